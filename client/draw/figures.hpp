// The faces of the models that are playing, posed as they are after the last tick.
#pragma once

#include "shared/simulation/particle.hpp"
#include "shared/timeline/figure.hpp"

namespace sparkwire {

class Simulation;

/// A `Facet` in the world.
struct PosedFace {
    std::optional<ContentHash> texture;
    Position middle{};
    std::array<float, 3> across{};
    std::array<float, 3> up{};
    std::array<float, 4> uv{};
};

std::vector<PosedFace> posed_faces(const Simulation& simulation);

/// For `Facing::direction_z`, shaded by the way that it turns.
Particle as_quad(const PosedFace& face);

} // namespace sparkwire
