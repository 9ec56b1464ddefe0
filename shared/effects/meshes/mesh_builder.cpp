#include "shared/effects/meshes/mesh_builder.hpp"

#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sparkwire {

std::int32_t shape_steps(double blocks) {
    return static_cast<std::int32_t>(std::lround(blocks * shape_steps_per_block));
}

void MeshBuilder::add_vertex(const Position& vertex, const Tint& /*color*/) {
    if (!std::ranges::all_of(vertex, [](double x) { return std::abs(x) <= limits::shape_coordinate; })) {
        throw Error(fmt::format("a vertex must be within {:.0f} blocks of the origin, not at [{}, {}, {}]",
                                limits::shape_coordinate, vertex[0], vertex[1], vertex[2]));
    }
    if (vertex_count() == limits::mesh_vertices) {
        throw Error(fmt::format("a collider's mesh has a limit of {} vertices", limits::mesh_vertices));
    }
    mesh_.vertices.push_back({shape_steps(vertex[0]), shape_steps(vertex[1]), shape_steps(vertex[2])});
}

void MeshBuilder::use_material(const std::string& name) {
    if (!material_numbers_.contains(name)) {
        if (mesh_.materials.size() > limits::mesh_materials) {
            throw Error(fmt::format("a collider's mesh has a limit of {} materials", limits::mesh_materials));
        }
        material_numbers_[name] = static_cast<std::uint32_t>(mesh_.materials.size());
        mesh_.materials.push_back(
            is_name(name) ? name : std::string(shortened(printable(name), limits::name_bytes)));
    }
    material_ = material_numbers_.at(name);
}

void MeshBuilder::add_indices(const std::array<std::uint32_t, 3>& corners) {
    if (const std::uint32_t highest = std::ranges::max(corners); highest >= vertex_count()) {
        throw Error(
            fmt::format("there is no vertex {} among the {}, which count from 0", highest, vertex_count()));
    }
    require_room(1);
    mesh_.triangles.push_back({corners, material_});
}

void MeshBuilder::require_room(std::size_t more_triangles) const {
    if (more_triangles > limits::mesh_triangles - mesh_.triangles.size()) {
        throw Error(fmt::format("a collider's mesh has a limit of {} triangles", limits::mesh_triangles));
    }
}

} // namespace sparkwire
