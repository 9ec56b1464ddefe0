// How an effect's particles are drawn. The numbers are stored in logs.
#pragma once

#include "sparkwire/basics.hpp"

#include <memory>
#include <optional>

namespace sparkwire {

enum class Blend : std::uint8_t {
    alpha,    ///< covers what is behind it in proportion to its alpha
    additive, ///< adds its colour times its alpha
    cutout,   ///< opaque where the texture's alpha is at least a half, absent elsewhere
    opaque,   ///< ignores alpha
};
inline constexpr std::uint8_t blend_count = static_cast<std::uint8_t>(Blend::opaque) + 1;

/// Which way a quad turns before its own rotation. Its x axis is its width and its y axis its height.
enum class Facing : std::uint8_t {
    screen,         ///< parallel to the screen
    camera,         ///< towards the camera's position
    upright_screen, ///< as `screen`, but turning only about the vertical
    upright_camera, ///< as `camera`, but turning only about the vertical
    streak,         ///< x along the particle's direction, rolled towards the camera
    direction_x,    ///< x along the direction, y as near to up as it can be
    direction_y,    ///< y along the direction, x level
    direction_z,    ///< square to the direction, x level
    plane_xy,       ///< in a plane of the world's axes
    plane_xz,
    plane_yz,
};
inline constexpr std::uint8_t facing_count = static_cast<std::uint8_t>(Facing::plane_yz) + 1;

/// How a model's faces are shaded.
enum class Shading : std::uint8_t {
    faces, ///< by the way that each turns
    up,    ///< all as if they turned upwards, so that nothing changes as it tumbles
    none,  ///< at full brightness, whatever the world's light
};

struct Vertex {
    std::array<float, 3> position{};
    std::array<std::uint8_t, 4> color{255, 255, 255, 255};
    bool operator==(const Vertex&) const = default;
};

/// Triangles, anticlockwise from outside, within a cube of side 1 about the origin.
using Mesh = std::vector<Vertex>;

struct Material {
    std::optional<ContentHash> texture; ///< a PNG; without one the quad is white
    Blend blend = Blend::alpha;
    Facing facing = Facing::screen;
    bool smooth = false; ///< filter the texture, rather than keep its pixels crisp
    float softness = 0;  ///< blocks over which it fades where it meets the scene
    bool ribbon = false; ///< an emitter's particles are joined into a strip, in order of birth
    /// In place of a quad. It is scaled by the width, height and width, and turned about the particle's
    /// direction.
    std::shared_ptr<const Mesh> model;
    Shading shading = Shading::faces;
    bool shadows = false;
    std::string tag; ///< for a host's own shader
    bool essential =
        false; ///< in a draw list: it is an essential effect's, so no texture pack replaces its texture
    bool operator==(const Material&) const = default;
};

} // namespace sparkwire
