// The plain data of a draw list. Places are measured from the view's eye along the world's axes, so floats
// suffice anywhere in the world.
#pragma once

#include "sparkwire/material.hpp"

#include <cmath>

namespace sparkwire {

/// One quad, already turned to face as its material says, or one of that material's model.
struct Sprite {
    static constexpr std::uint16_t full = 0xffff;

    Float3 position{};
    /// Of a quad: its width, its height, and how much its height changes from left to right, which is 0
    /// except in a ribbon. Of a model or a decal's box: what its own x, y and z become.
    std::array<Float3, 3> axes{};
    std::array<float, 4> uv{0, 0, 1, 1}; ///< as in `Particle`
    Tint color{255, 255, 255, 255};
    Tint end_color = color;     ///< at a quad's right edge; it differs only in a ribbon
    std::uint32_t material = 0; ///< in `DrawList::materials`
    std::uint16_t light = full; ///< how brightly the world and its own glow light it
    std::uint16_t glow = 0;     ///< how much of it point lights leave alone

    /// The point of a quad that is `x` of its width to the right of its middle, and `y` of its height above.
    [[nodiscard]] constexpr Float3 on_quad(float x, float y) const { return on_model({x, y, x * y}); }

    /// Where a model's vertex is.
    [[nodiscard]] constexpr Float3 on_model(const Float3& vertex) const {
        Float3 point = position;
        for (std::size_t i = 0; i < 3; ++i) {
            point[i] += vertex[0] * axes[0][i] + vertex[1] * axes[1][i] + vertex[2] * axes[2][i];
        }
        return point;
    }

    /// No point of it is farther from its position.
    [[nodiscard]] float reach() const {
        const auto extent = [this](std::size_t i) {
            return std::abs(axes[0][i]) + std::abs(axes[1][i]) + std::abs(axes[2][i]);
        };
        return std::hypot(extent(0), extent(1), extent(2)) / 2;
    }

    bool operator==(const Sprite&) const = default;
};

/// More of a sprite, for a material that `has_details`.
struct SpriteDetail {
    /// A point of a quad, from (0, 0) at its top left to (1, 1), or a mesh's uv, is multiplied by `tiling`,
    /// and `offset` is added. The fractional part of that is a place in the sprite's `uv`. A place in the
    /// mask is found alike, but with no `tiling` unless the sprite is a link of a ribbon.
    std::array<float, 2> offset{};
    std::array<float, 2> tiling{1, 1};
    std::array<float, 2> next_cell{}; ///< left and top of a flipbook's next frame
    float next_share = 0;             ///< how much of that is mixed in
    float dissolve = 0;               ///< from 0, whole, to 1, gone
    std::array<float, 4> custom{};    ///< for a host's own shader
    float emissive = 0;               ///< times its linear colour that it gives off as further light
    bool operator==(const SpriteDetail&) const = default;
};

/// A point light that a particle gives.
struct Light {
    Float3 position{};
    float radius = 0;
    Float3 color{}; ///< the particle's, times its alpha
};

/// In the order in which they are drawn.
enum class DrawPass : std::uint8_t {
    blocks,             ///< writes depth
    solid,              ///< writes depth
    translucent_blocks, ///< such as water
    alpha,              ///< decals, and then the rest from back to front, whatever their blend
    additive,           ///< unsorted, and used only when the pass `alpha` has nothing but decals
    distortion,         ///< reads the picture so far
};

constexpr bool writes_depth(DrawPass pass) {
    return pass <= DrawPass::solid;
}

/// Whether a sprite hides what is behind it wherever it is drawn at all.
constexpr bool is_solid(Blend blend) {
    return blend == Blend::cutout || blend == Blend::opaque;
}

/// The same for the blends that can share a batch: with premultiplied alpha, the first four are one.
constexpr Blend blend_function(Blend blend) {
    return blend <= Blend::opaque ? Blend::alpha : blend;
}

/// A run of sprites that are all quads, all decals or all of one model, and have one `blend_function`.
/// Their materials may differ otherwise.
struct Batch {
    DrawPass pass = DrawPass::solid;
    std::shared_ptr<const Mesh> model;
    std::size_t first = 0; ///< in `DrawList::order`
    std::size_t count = 0;
};

/// Points at the sun. Its length is how much brighter than `half_light` a face is that turns that way.
inline constexpr Float3 sunlight{0.1F, 0.28F, 0.16F};
inline constexpr float half_light = 0.72F;

/// How bright a face with this normal is: 1 if it turns upwards.
constexpr float face_shade(const Float3& normal) {
    return half_light + normal[0] * sunlight[0] + normal[1] * sunlight[1] + normal[2] * sunlight[2];
}

} // namespace sparkwire
