#pragma once

#include "sparkwire/draw_list.hpp"
#include "sparkwire/sparkwire.h"

#include <map>
#include <tuple>

namespace sparkwire::c {

/// From a sum of the SPARKWIRE_DRAWS_ constants. Those of a later release mean nothing to this one.
DrawFeatures features_of(std::uint32_t sum);

/// One viewer's draw lists as C sees them. Sprites, lights and meshes are not copied.
class DrawListing {
public:
    /// It points into `list` and into this, until the next call.
    sparkwire_draw_list of(const DrawList& list);

    /// A material that has the texture of this number.
    [[nodiscard]] const Material& with_texture(std::uint32_t number) const;

private:
    sparkwire_material listed(const Material& material);
    std::uint32_t texture_number(const Material& material);

    std::vector<sparkwire_material> materials_;
    std::vector<const sparkwire_material*> material_pointers_;
    std::vector<sparkwire_batch> batches_;
    /// By hash, and by whether it is opaque and essential, which is all that changes the texels.
    std::map<std::tuple<ContentHash, bool, bool>, std::uint32_t> texture_numbers_;
    std::vector<Material> textures_{Material()};
};

} // namespace sparkwire::c
