#pragma once

#include "sparkwire/basics.hpp"

namespace sparkwire {

/// What can be seen of a particle. Every number is finite.
struct Particle {
    Id emitter = 0;            ///< with `ordinal`, names the same particle on every viewer
    std::uint32_t ordinal = 0; ///< how many births came before it in its emitter
    Position position{};
    std::array<float, 2> size{};      ///< full width and height in blocks, at least 0
    std::array<float, 4> color{};     ///< red, green, blue and alpha from 0 to 1, not premultiplied
    float rotation = 0;               ///< degrees, anticlockwise as seen from the front
    std::array<float, 3> direction{}; ///< for facings that use one; of any length, perhaps 0
    std::array<float, 4> uv{}; ///< left, top, width, height as fractions of the texture; negative mirrors
    float glow = 0;            ///< from 0, lit by the world, to 1, lit by itself
    float light = 0;           ///< blocks that its own light reaches

    // Each of the rest is 0 unless its effect uses it.
    float occlusion = 0; ///< from 0 to 1, the share of a line of sight through its middle that it stops
    float depth = 0;     ///< of a mesh or a decal, in blocks; 0 is as deep as it is wide
    /// A quaternion's x, y, z and w, of any length. It turns the particle within its facing, and `rotation`
    /// then turns it about its own z. With all 0, a mesh is turned about its `direction` instead.
    std::array<float, 4> orientation{};
    float emissive = 0; ///< as in `SpriteDetail`, like the next two
    float dissolve = 0;
    std::array<float, 4> custom{};
    std::array<float, 2> uv_offset{}; ///< repeats by which its texture has moved, right and down
    /// To blend between cells: a fractional frame, and the first cell and the count of those that repeat.
    std::array<float, 3> flipbook{};
    float toward_target = 0; ///< from 0 to 1: how much it follows a beam's target, and not its emitter
    float branch = 0;        ///< of a beam: each is a ribbon of its own
    bool operator==(const Particle&) const = default;
};

/// A moment that an effect has marked with a name, such as a contact or a death. The host plays a sound of
/// its own for it, or leaves a decal.
struct Sound {
    Id id = 0; ///< the same on every viewer
    Tick tick = 0;
    std::string name;
    Position position{};
    Id emitter = 0;     ///< of the whole effect
    std::string effect; ///< the name of that effect
    /// Of what its particle was touching: of length 1, and towards the particle. 0 if it was touching
    /// nothing.
    std::array<float, 3> normal{};
    std::string surface; ///< of that: a collider's surface, or a block's name
    float speed = 0;     ///< of its particle before any contact, in blocks a second
    bool operator==(const Sound&) const = default;
};

} // namespace sparkwire
