// What a material does to particles before they become sprites, and what stands in for the looks that a host
// cannot draw. Few effects need any of it, so it works a row at a time.
#pragma once

#include "client/view/draw/shaping.hpp"
#include "sparkwire/draw_list.hpp"

namespace sparkwire {

/// False if a host with these features is not given its sprites at all.
bool can_draw(const Material& material, const DrawFeatures& features);

/// Takes out of a material whatever such a host cannot draw.
void simplify(Material& material, const DrawFeatures& features);

/// Whether its sprites need details even if their particles have no values for them.
bool moves_texture(const Material& material);

/// Applies fades, the least size, blended frames and stand-ins to rows that have just been read. `pixels` is
/// the picture's height.
void style_rows(SpriteRows& rows, const Material& material, const DrawFeatures& features,
                const Frustum& frustum, float pixels);

/// Of one of those rows, whose texture has scrolled for `seconds`.
SpriteDetail detail_of(const SpriteRows& rows, std::size_t row, const Material& material, double seconds);

/// Lifts a decal that is drawn as a quad, so that it does not fight with its surface for depth.
void lift_flat_decal(Sprite& sprite);

} // namespace sparkwire
