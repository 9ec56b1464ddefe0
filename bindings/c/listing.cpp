#include "bindings/c/listing.hpp"

#include "sparkwire/error.hpp"

#include <cstddef>

namespace sparkwire::c {
namespace {

// These are handed over in place. If C++'s ever change, they must be copied instead.
#define SAME_PLACE(Ours, Theirs, field) (offsetof(Ours, field) == offsetof(Theirs, field))
static_assert(sizeof(Sprite) == sizeof(sparkwire_sprite) && SAME_PLACE(Sprite, sparkwire_sprite, axes) &&
              SAME_PLACE(Sprite, sparkwire_sprite, uv) && SAME_PLACE(Sprite, sparkwire_sprite, color) &&
              SAME_PLACE(Sprite, sparkwire_sprite, end_color) &&
              SAME_PLACE(Sprite, sparkwire_sprite, material) && SAME_PLACE(Sprite, sparkwire_sprite, light) &&
              SAME_PLACE(Sprite, sparkwire_sprite, glow));
static_assert(sizeof(Light) == sizeof(sparkwire_light) && SAME_PLACE(Light, sparkwire_light, radius) &&
              SAME_PLACE(Light, sparkwire_light, color));
static_assert(sizeof(Vertex) == sizeof(sparkwire_vertex) && SAME_PLACE(Vertex, sparkwire_vertex, color));
#undef SAME_PLACE

template <auto... values>
constexpr bool count_from_zero() {
    int next = 0;
    return ((static_cast<int>(values) == next++) && ...);
}
static_assert(count_from_zero<Blend::alpha, Blend::additive, Blend::cutout, Blend::opaque>());
static_assert(count_from_zero<Shading::faces, Shading::up, Shading::none>());
static_assert(count_from_zero<DrawPass::blocks, DrawPass::solid, DrawPass::translucent_blocks,
                              DrawPass::alpha, DrawPass::additive>());

std::uint32_t narrow(std::size_t count) {
    return static_cast<std::uint32_t>(count);
}

} // namespace

sparkwire_draw_list DrawListing::of(const DrawList& list) {
    materials_.clear();
    for (const Material& material : list.materials()) {
        const Mesh* mesh = material.model.get();
        materials_.push_back(
            {.size = sizeof(sparkwire_material),
             .texture = texture_number(material),
             .blend = static_cast<std::int32_t>(material.blend),
             .smooth = material.smooth,
             .softness = material.softness,
             .shading = static_cast<std::int32_t>(material.shading),
             .shadows = material.shadows,
             .mesh = mesh != nullptr ? reinterpret_cast<const sparkwire_vertex*>(mesh->data()) : nullptr,
             .vertex_count = mesh != nullptr ? mesh->size() : 0,
             .tag = material.tag.c_str()});
    }
    material_pointers_.clear();
    for (const sparkwire_material& material : materials_) {
        material_pointers_.push_back(&material);
    }
    batches_.clear();
    for (const Batch& batch : list.batches()) {
        batches_.push_back({static_cast<std::int32_t>(batch.pass), narrow(batch.first), narrow(batch.count)});
    }
    return {.sprites = reinterpret_cast<const sparkwire_sprite*>(list.sprites().data()),
            .order = list.order().data(),
            .materials = material_pointers_.data(),
            .batches = batches_.data(),
            .lights = reinterpret_cast<const sparkwire_light*>(list.lights().data()),
            .sprite_count = narrow(list.sprites().size()),
            .material_count = narrow(materials_.size()),
            .batch_count = narrow(batches_.size()),
            .light_count = narrow(list.lights().size())};
}

std::uint32_t DrawListing::texture_number(const Material& material) {
    if (!material.texture) {
        return 0;
    }
    const auto [entry, is_new] = texture_numbers_.try_emplace(
        {*material.texture, material.blend == Blend::opaque, material.essential}, narrow(textures_.size()));
    if (is_new) {
        textures_.push_back(
            {.texture = material.texture, .blend = material.blend, .essential = material.essential});
    }
    return entry->second;
}

const Material& DrawListing::with_texture(std::uint32_t number) const {
    if (number >= textures_.size()) {
        throw Error("no draw list of this viewer's has had a texture " + std::to_string(number));
    }
    return textures_[number];
}

} // namespace sparkwire::c
