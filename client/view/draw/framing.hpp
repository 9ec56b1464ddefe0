// Aiming a camera so that the particles fill the picture.
#pragma once

#include "shared/simulation/world/posed_collider.hpp"
#include "sparkwire/camera.hpp"

#include <chrono>
#include <optional>

namespace sparkwire {

class Simulation;

/// A box along the world's axes.
struct Box {
    Position low{};
    Position high{};

    /// The least box that holds both.
    Box operator|(Box other) const;
};

/// The box around the models and the live particles, less the few that stray farthest. Nothing if there are
/// none.
std::optional<Box> particle_bounds(const Simulation& simulation);

/// With room to spare, since a level fills its corners as particles do not. Nothing if there are none.
std::optional<Box> collider_bounds(std::span<const PosedCollider> colliders);

/// `camera` at the distance from which `bounds` fit a picture `aspect` times as wide as it is high.
/// It looks at `target` if there is one, else at their middle.
OrbitCamera framed(OrbitCamera camera, const Box& bounds, double aspect,
                   const std::optional<Position>& target = {});

/// `camera`, moved forward past the colliders that would hide most of `bounds`, such as the walls of a room.
OrbitCamera unobstructed(OrbitCamera camera, const Box& bounds, std::span<const PosedCollider> colliders);

/// Frames particles as they play. It widens quickly and narrows slowly, so that bursts do not pump the zoom.
class Framing {
public:
    /// The camera will look at `target` if there is one.
    explicit Framing(const std::optional<Position>& target) : target_(target) {}

    /// Takes in where the particles are after a tick that lasted `elapsed`.
    void observe(const std::optional<Box>& bounds, std::chrono::duration<double> elapsed);

    /// Eases `camera` towards framing what has been observed. The first time, it jumps there. Until then, it
    /// frames `colliders`.
    void steer(OrbitCamera& camera, double aspect, std::chrono::duration<double> elapsed,
               std::span<const PosedCollider> colliders = {});

private:
    std::optional<Position> target_;
    std::optional<Box> held_;
    bool steered_ = false;
};

} // namespace sparkwire
