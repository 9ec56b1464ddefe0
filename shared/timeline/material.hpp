// How an effect's quads are drawn. The numbers are stored in logs.
#pragma once

#include "shared/timeline/assets.hpp"

#include <cstdint>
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

struct Material {
    std::optional<ContentHash> texture; ///< a PNG; without one the quad is white
    Blend blend = Blend::alpha;
    Facing facing = Facing::screen;
    bool smooth = false; ///< filter the texture, rather than keep its pixels crisp
    bool operator==(const Material&) const = default;
};

} // namespace sparkwire
