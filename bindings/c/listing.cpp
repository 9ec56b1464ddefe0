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
static_assert(sizeof(SpriteDetail) == sizeof(sparkwire_detail) &&
              SAME_PLACE(SpriteDetail, sparkwire_detail, tiling) &&
              SAME_PLACE(SpriteDetail, sparkwire_detail, next_cell) &&
              SAME_PLACE(SpriteDetail, sparkwire_detail, next_share) &&
              SAME_PLACE(SpriteDetail, sparkwire_detail, dissolve) &&
              SAME_PLACE(SpriteDetail, sparkwire_detail, custom) &&
              SAME_PLACE(SpriteDetail, sparkwire_detail, emissive));
#undef SAME_PLACE

template <auto... values>
constexpr bool count_from_zero() {
    int next = 0;
    return ((static_cast<int>(values) == next++) && ...);
}
static_assert(count_from_zero<Blend::alpha, Blend::additive, Blend::cutout, Blend::opaque, Blend::multiply,
                              Blend::subtract, Blend::distort>());
static_assert(count_from_zero<Shading::faces, Shading::up, Shading::none>());
static_assert(count_from_zero<DrawPass::blocks, DrawPass::solid, DrawPass::translucent_blocks,
                              DrawPass::alpha, DrawPass::additive, DrawPass::distortion>());

std::uint32_t narrow(std::size_t count) {
    return static_cast<std::uint32_t>(count);
}

} // namespace

DrawFeatures features_of(std::uint32_t sum) {
    const auto has = [sum](std::uint32_t feature) { return (sum & feature) != 0; };
    return {has(SPARKWIRE_DRAWS_BLENDS), has(SPARKWIRE_DRAWS_MAPPING), has(SPARKWIRE_DRAWS_SHADING),
            has(SPARKWIRE_DRAWS_DECALS), has(SPARKWIRE_DRAWS_DISTORTION)};
}

sparkwire_material DrawListing::listed(const Material& material) {
    const Mesh* mesh = material.model.get();
    const MeshAttributes* more = material.attributes.get();
    const auto& [edge_width, edge_color, edge_emissive] = material.edge;
    const auto& [rim_color, rim_alpha, rim_power] = material.rim;
    return {.size = sizeof(sparkwire_material),
            .texture = texture_number(material),
            .blend = static_cast<std::int32_t>(material.blend),
            .smooth = material.smooth,
            .softness = material.softness,
            .shading = static_cast<std::int32_t>(material.shading),
            .shadows = material.shadows,
            .mesh = mesh != nullptr ? reinterpret_cast<const sparkwire_vertex*>(mesh->data()) : nullptr,
            .vertex_count = mesh != nullptr ? mesh->size() : 0,
            .tag = material.tag.c_str(),
            .uvs = more != nullptr && !more->uvs.empty() ? more->uvs[0].data() : nullptr,
            .normals = more != nullptr && !more->normals.empty() ? more->normals[0].data() : nullptr,
            .two_sided = material.two_sided,
            .has_details = material.has_details,
            .mask = texture_number(material.only(TextureMap::mask)),
            .ramp = texture_number(material.only(TextureMap::ramp)),
            .normal_map = texture_number(material.only(TextureMap::normals)),
            .distortion = material.distortion,
            .decal_angle = material.decal_angle,
            .edge_width = edge_width,
            .edge_emissive = edge_emissive,
            .edge_color = {edge_color[0], edge_color[1], edge_color[2], edge_color[3]},
            .rim_color = {rim_color[0], rim_color[1], rim_color[2], rim_color[3]},
            .rim_alpha = {rim_alpha[0], rim_alpha[1]},
            .rim_power = rim_power,
            .ribbon = material.ribbon,
            .essential = material.essential};
}

sparkwire_draw_list DrawListing::of(const DrawList& list) {
    materials_.clear();
    for (const Material& material : list.materials()) {
        materials_.push_back(listed(material));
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
            .light_count = narrow(list.lights().size()),
            .details = list.details().empty()
                           ? nullptr
                           : reinterpret_cast<const sparkwire_detail*>(list.details().data())};
}

std::uint32_t DrawListing::texture_number(const Material& material) {
    if (!material.texture) {
        return 0;
    }
    const auto [entry, is_new] = texture_numbers_.try_emplace(
        {*material.texture, material.blend == Blend::opaque, material.essential}, narrow(textures_.size()));
    if (is_new) {
        textures_.push_back(material.only(TextureMap::color));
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
