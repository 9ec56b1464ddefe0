#include "client/view/draw/styling.hpp"

#include "client/view/draw/vectors.hpp"
#include "shared/simulation/text/limits.hpp"

#include <glm/geometric.hpp>

namespace sparkwire {
namespace {

/// From 0 to 1 as `distance` passes from the first of `ends` to the second.
float share_past(const std::array<float, 2>& ends, float distance) {
    return distance >= ends[1] ? 1 : distance <= ends[0] ? 0 : (distance - ends[0]) / (ends[1] - ends[0]);
}

/// Multiplies one of the colour's channels, as it will be drawn, by `factor` of each row.
template <class Factor>
void multiply_color(SpriteRows& rows, std::size_t part, Factor factor) {
    SpriteRows::Column<float>& column = rows.edit(channel::color + part);
    for (std::size_t row = 0; row < rows.count; ++row) {
        column[row] = std::clamp(column[row], 0.0F, 1.0F) * factor(row);
    }
}

/// A solid sprite has no alpha to lose, so it shrinks.
template <class Factor>
void fade_rows(SpriteRows& rows, const Material& material, Factor factor) {
    if (!is_solid(material.blend)) {
        return multiply_color(rows, 3, factor);
    }
    for (const std::size_t which : {channel::size, channel::size + 1, channel::depth}) {
        SpriteRows::Column<float>& column = rows.edit(which);
        for (std::size_t row = 0; row < rows.count; ++row) {
            column[row] *= factor(row);
        }
    }
}

void widen_rows(SpriteRows& rows, float share_of_picture, const Frustum& frustum) {
    const Frustum::Sides& sides = frustum.sides[1];
    for (std::size_t row = 0; row < rows.count; ++row) {
        const float least =
            2 * share_of_picture * (sides.half + sides.slope * frustum.depth_of(rows.position(row)));
        for (const std::size_t which : {channel::size, channel::size + 1}) {
            float& size = rows.edit(which)[row];
            size = size > 0 ? std::max(size, least) : 0;
        }
    }
}

/// The left and top of the cell that a row's flipbook shows, so many frames later.
std::array<float, 2> cell_of_frame(const SpriteRows& rows, std::size_t row, float later) {
    const auto value = [&](std::size_t which) { return rows.channels[which][row]; };
    const float columns = std::max(std::round(1 / std::max(value(channel::uv + 2), 1e-6F)), 1.0F);
    const float lines = std::max(std::round(1 / std::max(value(channel::uv + 3), 1e-6F)), 1.0F);
    const float count = std::max(std::floor(value(channel::flipbook + 2)), 1.0F);
    const float played = std::fmod(std::floor(value(channel::flipbook)) + later, count);
    const float cell =
        std::clamp(std::floor(value(channel::flipbook + 1)) + played + (played < 0 ? count : 0), 0.0F,
                   columns * lines - 1);
    return {std::fmod(cell, columns) / columns, std::floor(cell / columns) / lines};
}

bool blends_frames(const SpriteRows& rows, std::size_t row) {
    return rows.channels[channel::flipbook + 2][row] > 0;
}

void add_stand_ins(SpriteRows& rows, const Material& material, const DrawFeatures& features) {
    for (std::size_t part = 0; !features.mapping && part < 4; ++part) {
        if (const float share = static_cast<float>(material.plain_tint[part]) / 255; share != 1) {
            multiply_color(rows, part, [share](std::size_t /*row*/) { return share; });
        }
    }
    const float rim = is_solid(material.blend) ? 1 : (material.rim.alpha[0] + material.rim.alpha[1]) / 2;
    if (!features.shading && (rim != 1 || rows.uses(channel::dissolve))) {
        fade_rows(rows, material, [&](std::size_t row) {
            return rim * std::clamp(1 - rows.channels[channel::dissolve][row], 0.0F, 1.0F);
        });
        rows.edit(channel::dissolve).fill(0);
    }
}

} // namespace

bool can_draw(const Material& material, const DrawFeatures& features) {
    return material.blend == Blend::distort
               ? features.distortion
               : features.blends || blend_function(material.blend) == Blend::alpha;
}

void simplify(Material& material, const DrawFeatures& features) {
    const Material plain;
    if (!features.mapping) {
        material.texture = material.has_uvs() ? std::nullopt : material.texture;
        material.ramp = plain.ramp;
        material.tiling = plain.tiling;
        material.scroll = plain.scroll;
        material.along = plain.along;
    }
    if (!features.shading) {
        material.mask = plain.mask;
        material.edge = plain.edge;
        material.rim = plain.rim;
    }
    material.decal_angle = features.decals ? material.decal_angle : 0;
}

bool moves_texture(const Material& material) {
    return material.tiling != std::array{1.0F, 1.0F} || material.scroll != std::array{0.0F, 0.0F} ||
           material.along != Along::middle;
}

void style_rows(SpriteRows& rows, const Material& material, const DrawFeatures& features,
                const Frustum& frustum, float pixels) {
    if (material.min_pixels > 0) {
        widen_rows(rows, material.min_pixels / pixels, frustum);
    }
    if (material.fade_near[1] > 0 || material.fade_far[1] > 0) {
        fade_rows(rows, material, [&](std::size_t row) {
            // An orthographic view has no distance from the eye to speak of.
            const float distance = glm::length(as_vector(rows.position(row)));
            return frustum.view.is_orthographic()
                       ? 1
                       : share_past(material.fade_near, distance) *
                             (material.fade_far[1] > 0 ? 1 - share_past(material.fade_far, distance) : 1);
        });
    }
    for (std::size_t row = 0; rows.uses(channel::flipbook + 2) && row < rows.count; ++row) {
        if (blends_frames(rows, row)) {
            const auto [left, top] = cell_of_frame(rows, row, 0);
            rows.edit(channel::uv)[row] = left;
            rows.edit(channel::uv + 1)[row] = top;
        }
    }
    add_stand_ins(rows, material, features);
}

SpriteDetail detail_of(const SpriteRows& rows, std::size_t row, const Material& material, double seconds) {
    const auto value = [&](std::size_t which) { return rows.channels[which][row]; };
    SpriteDetail detail{.tiling = material.tiling,
                        .dissolve = std::clamp(value(channel::dissolve), 0.0F, 1.0F),
                        .custom = {value(channel::custom), value(channel::custom + 1),
                                   value(channel::custom + 2), value(channel::custom + 3)},
                        .emissive = std::clamp(value(channel::emissive), 0.0F, limits::emissive)};
    for (std::size_t i = 0; i < 2; ++i) {
        const double scrolled = material.scroll[i] * seconds;
        detail.offset[i] =
            static_cast<float>(std::floor(scrolled) - scrolled) - value(channel::uv_offset + i);
    }
    if (blends_frames(rows, row)) {
        detail.next_cell = cell_of_frame(rows, row, 1);
        detail.next_share = value(channel::flipbook) - std::floor(value(channel::flipbook));
    }
    return detail;
}

void lift_flat_decal(Sprite& sprite) {
    constexpr double lift = 1.0 / 128; // blocks
    const glm::dvec3 normal = glm::cross(in_doubles(sprite.axes[0]), in_doubles(sprite.axes[1]));
    if (glm::length(normal) > 0) {
        sprite.position = as_floats(in_doubles(sprite.position) + glm::normalize(normal) * lift);
    }
}

} // namespace sparkwire
