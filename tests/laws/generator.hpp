// Random scenes from the whole vocabulary of effects and commands. A feature is finished when it is made
// here.
#pragma once

#include "tests/support/playing.hpp"
#include "tests/support/seeded_random.hpp"

namespace sparkwire::test {

/// That a script has open at once.
inline constexpr std::uint32_t most_attractors = 3;

/// What a scene is made of.
struct SceneFiles {
    /// By file: the effects e0 to e3, and whatever they and the model need.
    std::map<std::string, std::string> files;
    std::string model = "m"; ///< or none, if it is empty
    std::string entity;      ///< another model with the same animations, if it is not empty
    std::vector<std::string> animations{"idle", "held", "once"};
    std::vector<std::filesystem::path> paths; ///< of other effects and models
};

SceneFiles random_scene_files(SeededRandom& rng);

/// In either format.
std::string random_effect(SeededRandom& rng);

/// It is essential, and has few enough particles whatever a command does to it. Most of them occlude.
std::string random_essential_effect(SeededRandom& rng);

/// A beam, with particles that are born on the way to its target or chase that.
std::string random_beam(SeededRandom& rng);

/// One burst that is large enough for threads to share, and lasts a few ticks.
std::string random_crowd(SeededRandom& rng, std::uint32_t tick_rate);

std::string random_pattern(SeededRandom& rng);

/// The fields that give a collider a shape, each after a comma.
std::string random_collider_shape(SeededRandom& rng);

/// With the animations of a default `SceneFiles`, whose keyframes play e0 to e3.
std::string random_model(SeededRandom& rng);

/// The files of the entity "n", which has those animations too, and controllers that play them.
std::map<std::string, std::string> random_entity(SeededRandom& rng);

/// Commands for ticks `first` to `last`, around an `origin` that is the corner of a chunk.
std::string random_script(SeededRandom& rng, const SceneFiles& scene_files, Tick last, Tick first = 0,
                          const Position& origin = {});

/// With no caps.
Viewpoint random_viewpoint(SeededRandom& rng, const Position& origin = {});

Caps random_caps(SeededRandom& rng);

} // namespace sparkwire::test
