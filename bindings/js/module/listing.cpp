#include "bindings/js/module/listing.hpp"

#include "shared/simulation/timeline/assets.hpp"

namespace sparkwire {
namespace {

// src/types.d.ts gives these layouts.
static_assert(sizeof(Sprite) == 80 && sizeof(SpriteDetail) == 13 * sizeof(float) &&
              sizeof(Light) == 7 * sizeof(float) && sizeof(Vertex) == 16);

constexpr std::array<const char*, blend_count> js_blends{"alpha",    "additive", "cutout", "opaque",
                                                         "multiply", "subtract", "distort"};
constexpr std::array js_shadings{"faces", "up", "none"};
constexpr std::array js_passes{"blocks", "solid", "translucentBlocks", "alpha", "additive", "distortion"};

template <class Enum, std::size_t count>
std::string name_among(const std::array<const char*, count>& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

val hash_or_null(const std::optional<ContentHash>& hash) {
    return hash ? val(to_hex(*hash)) : val::null();
}

val mesh_object(const Material& material) {
    static const MeshAttributes none;
    const MeshAttributes& attributes = material.attributes ? *material.attributes : none;
    return object_of({{"vertices", view_of(*material.model)},
                      {"uvs", view_of<float>(attributes.uvs)},
                      {"normals", view_of<float>(attributes.normals)},
                      {"twoSided", material.two_sided}});
}

val material_object(const Material& material) {
    const DissolveEdge& edge = material.edge;
    const Rim& rim = material.rim;
    return object_of(
        {{"texture", hash_or_null(material.texture)},
         {"mask", hash_or_null(material.mask)},
         {"ramp", hash_or_null(material.ramp)},
         {"normalMap", hash_or_null(material.normal_map)},
         {"blend", name_among(js_blends, material.blend)},
         {"shading", name_among(js_shadings, material.shading)},
         {"smooth", material.smooth},
         {"softness", material.softness},
         {"shadows", material.shadows},
         {"tag", material.tag},
         {"hasDetails", material.has_details},
         {"mesh", material.model ? mesh_object(material) : val::null()},
         {"edge",
          object_of({{"width", edge.width}, {"color", array_of(edge.color)}, {"emissive", edge.emissive}})},
         {"rim",
          object_of({{"color", array_of(rim.color)}, {"alpha", array_of(rim.alpha)}, {"power", rim.power}})},
         {"distortion", material.distortion},
         {"decalAngle", material.decal_angle}});
}

val batch_object(const Batch& batch) {
    return object_of(
        {{"pass", name_among(js_passes, batch.pass)}, {"first", batch.first}, {"count", batch.count}});
}

template <class Item>
val objects_of(std::span<const Item> items, val (*convert)(const Item&)) {
    val array = val::array();
    for (const Item& item : items) {
        array.call<void>("push", convert(item));
    }
    return array;
}

} // namespace

val list_object(const DrawList& list) {
    return object_of({{"materials", objects_of(list.materials(), material_object)},
                      {"batches", objects_of(list.batches(), batch_object)},
                      {"sprites", view_of<float>(list.sprites())},
                      {"details", view_of<float>(list.details())},
                      {"order", view_of<std::uint32_t>(list.order())},
                      {"lights", view_of<float>(list.lights())}});
}

} // namespace sparkwire
