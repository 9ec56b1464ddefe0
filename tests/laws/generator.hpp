// Random scenes from the whole vocabulary of effects and commands. A feature is finished when it is made
// here.
#pragma once

#include "tests/support/dice.hpp"
#include "tests/support/playing.hpp"

namespace sparkwire::test {

/// What a scene is made of.
struct Cast {
    /// By file: the effects e0 to e3, and whatever they and the model need.
    std::map<std::string, std::string> files;
    std::string model = "m"; ///< or none, if it is empty
    std::vector<std::string> animations{"idle", "held", "once"};
    std::vector<std::filesystem::path> paths; ///< of other effects and models
};

Cast random_cast(Dice& dice);

/// In either format.
std::string random_effect(Dice& dice);

std::string random_pattern(Dice& dice);

/// With the animations of a default `Cast`, whose keyframes play e0 to e3.
std::string random_model(Dice& dice);

/// Commands for ticks 0 to `last`.
std::string random_script(Dice& dice, const Cast& cast, Tick last);

/// With no caps.
Viewpoint random_viewpoint(Dice& dice);

Caps random_caps(Dice& dice);

} // namespace sparkwire::test
