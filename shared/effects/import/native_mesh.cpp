// The fields that name a mesh: a particle's `model`, and the `mesh` of a shape.
#include "shared/effects/import/mesh.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/effects/meshes/mesh_sampling.hpp"
#include "shared/effects/meshes/round_meshes.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

constexpr std::array builtin_mesh_names{"cube", "ring", "cylinder", "cone", "sphere"};

float read_mesh_number(Fields& fields, std::string_view key, float fallback, float least, float most) {
    const Json* json = fields.find(key);
    if (json != nullptr && (json->real() < least || json->real() > most)) {
        json->expected(fmt::format("from {} to {}", least, most));
    }
    return json != nullptr ? json->real() : fallback;
}

/// `type` is one of `builtin_mesh_names`.
ParticleMesh read_builtin_mesh(const std::string& type, Fields& fields) {
    if (type == "cube") {
        ParticleMesh cube{mesh_of({{{Cell{}, 0}}, {Vertex().color}})};
        cube.fit();
        return cube;
    }
    MeshArc arc{read_mesh_number(fields, "arc", 360, 1, 360)};
    fields.read("segments", arc.segments,
                [](const Json& json) { return json.whole(3, limits::mesh_segments); });
    if (type == "sphere") {
        return sphere_mesh(arc);
    }
    if (type == "ring") {
        return ring_mesh(arc, read_mesh_number(fields, "inner", 0.5F, 0, 0.999F));
    }
    const float top = read_mesh_number(fields, "top", type == "cone" ? 0 : 1, 0, 1);
    const float bottom = read_mesh_number(fields, "bottom", 1, 0, 1);
    if (top / 2 == 0 && bottom / 2 == 0) {
        fields.need("bottom").fail(R"("top" and "bottom" cannot both be 0)");
    }
    bool has_caps = false;
    fields.read("caps", has_caps, &Json::boolean);
    return cylinder_mesh(arc, top, bottom, has_caps);
}

ParticleMesh read_file_mesh(const Json& path, Library& library, bool fits) {
    ParticleMesh mesh = library.mesh(path);
    if (fits) {
        mesh.fit();
    }
    return mesh;
}

/// A name, a path, or an object. `fits` is the default for a file.
ParticleMesh read_any_mesh(const Json& json, Library& library, bool fits) {
    const auto is_builtin = [](const Json& name) {
        return std::ranges::count(builtin_mesh_names, name.text()) != 0;
    };
    if (!json.is(Json::Kind::object)) {
        Fields defaults(std::vector<const Json*>(), "this mesh");
        return is_builtin(json) ? read_builtin_mesh(json.text(), defaults)
                                : read_file_mesh(json, library, fits);
    }
    Fields fields(json, "this mesh");
    const Json& type = fields.need("type");
    ParticleMesh mesh;
    if (type.text() == "file") {
        fields.read("fit", fits, &Json::boolean);
        mesh = read_file_mesh(fields.need("path"), library, fits);
    } else if (is_builtin(type)) {
        mesh = read_builtin_mesh(type.text(), fields);
    } else {
        type.expected(R"("cube", "ring", "cylinder", "cone", "sphere" or "file")");
    }
    if (const Json* offset = fields.find("offset")) {
        const std::span<const Json> parts = offset->items(3, 3);
        mesh.transform({parts[0].real(), parts[1].real(), parts[2].real()}, 1);
    }
    fields.refuse_unknown();
    return mesh;
}

/// The furthest that it reaches from its origin along each axis. Refuses a mesh that is out of all range.
Double3 mesh_reach(const ParticleMesh& mesh, const Json& json) {
    const auto [low, high] = mesh.box();
    const Double3 reach = highest(high, Double3() - low);
    if (!(std::max({reach.x, reach.y, reach.z}) <= limits::shape_coordinate)) {
        json.fail(
            fmt::format("the mesh must be within {:.0f} blocks of its origin", limits::shape_coordinate));
    }
    return reach;
}

/// A renderer projects a texture onto a mesh that has no uvs as if the mesh were fitted. If it is not, this
/// gives it the uvs that it would then have.
void keep_fitted_projection(ParticleMesh& mesh) {
    ParticleMesh fitted = mesh;
    fitted.fit();
    const Double3 low_gap = fitted.box().low - mesh.box().low;
    const Double3 high_gap = fitted.box().high - mesh.box().high;
    if (dot(low_gap, low_gap) + dot(high_gap, high_gap) < 1e-10) {
        return;
    }
    for (std::size_t i = 0; i < fitted.corners.size(); ++i) {
        const auto corner = [&](std::size_t n) {
            return Double3::of(fitted.corners[i - i % 3 + n].position);
        };
        const Double3 normal = cross(corner(1) - corner(0), corner(2) - corner(0));
        const Double3 lean = highest(normal, Double3() - normal);
        const auto [x, y, z] = fitted.corners[i].position;
        const float across = lean.x > lean.z ? (normal.x > 0 ? -z : z) : (normal.z > 0 ? x : -x);
        mesh.attributes.uvs.push_back(lean.y >= std::max(lean.x, lean.z) ? std::array{x, z}
                                                                         : std::array{across, -y});
    }
}

} // namespace

void read_birth_mesh(const Json& json, const NativeReader& reader, Shape& shape) {
    const FloatMode mode;
    const ParticleMesh mesh = read_any_mesh(json, reader.library, false);
    const Double3 reach = mesh_reach(mesh, json);
    shape.extent = static_cast<float>(std::sqrt(dot(reach, reach)));
    try {
        shape.table = std::make_shared<const std::vector<LookupRow>>(
            shape.surface ? surface_table(mesh.corners)
                          : volume_table(mesh.corners, reader.work.crossing_tests));
    } catch (const Error& error) {
        json.fail(error.what());
    }
}

void read_native_model(const NativeReader& reader) {
    const Json* json = reader.fields.find("model");
    if (json == nullptr) {
        return;
    }
    const FloatMode mode;
    Look& look = reader.effect.look;
    ParticleMesh mesh = read_any_mesh(*json, reader.library, true);
    const Double3 reach = mesh_reach(mesh, *json);
    if (mesh.attributes.uvs.empty()) {
        keep_fitted_projection(mesh);
    }
    look.model_scale = static_cast<float>(2 * std::max({0.5, reach.x, reach.y, reach.z}));
    mesh.transform({}, look.model_scale);
    const AlignedBox box = mesh.box();
    look.model_sides = (box.high - box.low).floats();
    look.material.model = std::make_shared<const Mesh>(std::move(mesh.corners));
    if (mesh.attributes != MeshAttributes()) {
        look.material.attributes = std::make_shared<const MeshAttributes>(std::move(mesh.attributes));
    }
}

} // namespace sparkwire
