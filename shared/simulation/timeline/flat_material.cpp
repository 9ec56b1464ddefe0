#include "shared/simulation/timeline/flat_material.hpp"

#include <bit>

namespace sparkwire::flat {
namespace {

static_assert(sizeof(proto::Vertex) == 16 && sizeof(proto::Pair) == 8 && sizeof(proto::Normal) == 12 &&
                  sizeof(proto::DissolveEdge) == 12 && sizeof(proto::Rim) == 16,
              "stored structs can never change size");
static_assert(3 * limits::model_triangles <= 0x10000, "a corner's index has 16 bits");

/// A struct that is stored only if it is not the default.
template <class Packed>
class OptionalField {
public:
    OptionalField(bool is_stored, const Packed& packed) : is_stored_(is_stored), packed_(packed) {}
    [[nodiscard]] const Packed* get() const { return is_stored_ ? &packed_ : nullptr; }

private:
    bool is_stored_;
    Packed packed_;
};

/// A mesh with each vertex once.
struct IndexedMesh {
    explicit IndexedMesh(const Material& material) {
        if (!material.model) {
            return;
        }
        const MeshAttributes none;
        const MeshAttributes& more = material.attributes ? *material.attributes : none;
        std::map<std::array<std::uint32_t, 9>, std::uint16_t> indices;
        for (std::size_t i = 0; i < material.model->size(); ++i) {
            const struct {
                Vertex vertex;
                std::array<float, 2> uv;
                Float3 normal;
            } corner{(*material.model)[i], more.uvs.empty() ? std::array<float, 2>() : more.uvs[i],
                     more.normals.empty() ? Float3() : more.normals[i]};
            const auto [entry, is_new] =
                indices.try_emplace(std::bit_cast<std::array<std::uint32_t, 9>>(corner),
                                    static_cast<std::uint16_t>(indices.size()));
            corners.push_back(entry->second);
            if (is_new) {
                vertices.emplace_back(corner.vertex.position, pack_color(corner.vertex.color));
                uvs.insert(uvs.end(), more.uvs.empty() ? 0 : 1, proto::Pair(corner.uv));
                normals.insert(normals.end(), more.normals.empty() ? 0 : 1, proto::Normal(corner.normal));
            }
        }
    }

    std::vector<proto::Vertex> vertices;
    std::vector<proto::Pair> uvs;
    std::vector<proto::Normal> normals;
    std::vector<std::uint16_t> corners;
};

/// One of `items` for each corner of a mesh, or none if there are no items.
template <class Item, class Convert>
auto by_corner(const proto::Material& packed, const flatbuffers::Vector<Item>* items, Convert convert) {
    constexpr const char* what = "corners in a model";
    auto unique = map(items, 3 * limits::model_triangles, what, convert);
    require(unique.empty() || (packed.model() != nullptr && unique.size() == packed.model()->size()),
            "its model's lists differ in length");
    if (unique.empty() || packed.corners() == nullptr) {
        return unique;
    }
    return map(packed.corners(), 3 * limits::model_triangles, what, [&](std::uint16_t index) {
        require(index < unique.size(), "its model has a corner with no vertex");
        return unique[index];
    });
}

void unpack_mesh(const proto::Material& packed, Material& material) {
    Mesh mesh = by_corner(packed, packed.model(), [](const proto::Vertex* v) {
        const std::array position = unpack_numbers(v->position());
        require(std::ranges::all_of(position, [](float x) { return std::abs(x) <= 1; }),
                "its model is too large");
        return Vertex{position, unpack_color(v->color())};
    });
    MeshAttributes attributes{
        by_corner(packed, packed.uvs(), [](const proto::Pair* uv) { return unpack_numbers(uv->values()); }),
        by_corner(packed, packed.normals(),
                  [](const proto::Normal* n) { return unpack_numbers(n->vector()); })};
    require(mesh.size() % 3 == 0, "its model is not made of triangles");
    if (!mesh.empty()) {
        material.model = std::make_shared<const Mesh>(std::move(mesh));
    }
    if (attributes != MeshAttributes()) {
        material.attributes = std::make_shared<const MeshAttributes>(std::move(attributes));
    }
}

float finite_number(float number) {
    require(std::isfinite(number), "a number is not finite");
    return number;
}

std::optional<ContentHash> unpack_texture(const proto::Hash* packed) {
    return packed != nullptr ? std::optional(flat::unpack(*packed)) : std::nullopt;
}

void unpack_pair(const proto::Pair* packed, std::array<float, 2>& pair) {
    pair = packed != nullptr ? unpack_numbers(packed->values()) : pair;
}

} // namespace

Offset<proto::Material> pack_material(Builder& builder, const Material& m) {
    const Material plain;
    const IndexedMesh mesh(m);
    const auto texture = [](const std::optional<ContentHash>& hash) {
        return OptionalField(hash.has_value(), flat::pack(hash.value_or(ContentHash{})));
    };
    const auto pair = [&](std::array<float, 2> Material::*field) {
        return OptionalField(m.*field != plain.*field, proto::Pair(m.*field));
    };
    const OptionalField edge(m.edge != plain.edge,
                             proto::DissolveEdge(m.edge.width, pack_color(m.edge.color), m.edge.emissive));
    const OptionalField rim(m.rim != plain.rim,
                            proto::Rim(pack_color(m.rim.color), m.rim.alpha, m.rim.power));
    return proto::CreateMaterialDirect(
        builder, texture(m.texture).get(), static_cast<std::uint8_t>(m.blend),
        static_cast<std::uint8_t>(m.facing), m.smooth, m.softness, m.ribbon, unless_empty(mesh.vertices),
        static_cast<std::uint8_t>(m.shading), m.shadows, unless_empty(m.tag), unless_empty(mesh.uvs),
        unless_empty(mesh.normals), unless_empty(mesh.corners), m.two_sided, texture(m.mask).get(),
        texture(m.ramp).get(), texture(m.normal_map).get(), edge.get(), rim.get(), m.distortion,
        m.decal_angle, pair(&Material::tiling).get(), pair(&Material::scroll).get(),
        static_cast<std::uint8_t>(m.along), pair(&Material::fade_near).get(), pair(&Material::fade_far).get(),
        m.min_pixels, pack_color(m.plain_tint));
}

Offset<proto::Tail> pack_tail(Builder& builder, const Tail& tail) {
    const auto material = pack_material(builder, tail.material);
    const proto::Pair width(tail.width);
    return proto::CreateTailDirect(builder, material, tail.ticks, tail.interval, &width,
                                   pack_color(tail.tint[0]), pack_color(tail.tint[1]), tail.has_head,
                                   &tail.places);
}

Material unpack_material(const proto::Material& packed) {
    require(packed.blend() < blend_count && packed.facing() < facing_count &&
                packed.shading() <= static_cast<std::uint8_t>(Shading::none) &&
                packed.along() <= static_cast<std::uint8_t>(Along::tile),
            "its material is unknown");
    Material material{.texture = unpack_texture(packed.texture()),
                      .blend = static_cast<Blend>(packed.blend()),
                      .facing = static_cast<Facing>(packed.facing()),
                      .smooth = packed.smooth(),
                      .softness = finite_number(packed.softness()),
                      .ribbon = packed.ribbon(),
                      .shading = static_cast<Shading>(packed.shading()),
                      .shadows = packed.shadows(),
                      .tag = name(packed.tag()),
                      .two_sided = packed.two_sided(),
                      .mask = unpack_texture(packed.mask()),
                      .ramp = unpack_texture(packed.ramp()),
                      .normal_map = unpack_texture(packed.normal_map()),
                      .distortion = finite_number(packed.distortion()),
                      .decal_angle = finite_number(packed.decal_angle()),
                      .along = static_cast<Along>(packed.along()),
                      .min_pixels = finite_number(packed.min_pixels()),
                      .plain_tint = unpack_color(packed.plain_tint())};
    unpack_mesh(packed, material);
    if (const proto::DissolveEdge* edge = packed.edge()) {
        material.edge = {finite_number(edge->width()), unpack_color(edge->color()),
                         finite_number(edge->emissive())};
    }
    if (const proto::Rim* rim = packed.rim()) {
        material.rim = {unpack_color(rim->color()), unpack_numbers(rim->alpha()),
                        finite_number(rim->power())};
    }
    unpack_pair(packed.tiling(), material.tiling);
    unpack_pair(packed.scroll(), material.scroll);
    unpack_pair(packed.fade_near(), material.fade_near);
    unpack_pair(packed.fade_far(), material.fade_far);
    require(!material.is_decal() || (!material.model && !material.ribbon && material.blend != Blend::distort),
            "its decal is not a plain quad");
    require(material.rim.power > 0 && material.edge.width >= 0 && material.edge.emissive >= 0 &&
                material.edge.emissive <= limits::emissive,
            "its rim or its edge is out of range");
    return material;
}

Tail unpack_tail(const proto::Tail& packed) {
    return {unpack_material(*packed.material()),
            finite_number(packed.ticks()),
            packed.interval(),
            unpack_numbers(packed.width()->values()),
            {unpack_color(packed.first_tint()), unpack_color(packed.last_tint())},
            packed.has_head(),
            map(packed.places(), 3 * (limits::tail_segments + 1), "places in a tail",
                [](Register r) { return r; })};
}

} // namespace sparkwire::flat
