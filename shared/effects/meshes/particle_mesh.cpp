#include "shared/effects/meshes/particle_mesh.hpp"

#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace sparkwire {
namespace {

std::optional<Float3> unit_normal(const Double3& normal) {
    const double length = std::sqrt(dot(normal, normal));
    return std::isnormal(length) ? std::optional((normal * (1 / length)).floats()) : std::nullopt;
}

} // namespace

AlignedBox ParticleMesh::box() const {
    AlignedBox box{Double3::of(corners[0].position), Double3::of(corners[0].position)};
    for (const Vertex& corner : corners) {
        box = box | AlignedBox{Double3::of(corner.position), Double3::of(corner.position)};
    }
    return box;
}

void ParticleMesh::transform(const Double3& shift, double divisor) {
    for (Vertex& corner : corners) {
        const Double3 moved = Double3::of(corner.position) + shift;
        corner.position = Double3{moved.x / divisor, moved.y / divisor, moved.z / divisor}.floats();
    }
}

void ParticleMesh::fit() {
    const auto [low, high] = box();
    const double longest = std::max({high.x - low.x, high.y - low.y, high.z - low.z});
    transform(Double3() - (low + high) * 0.5, longest > 0 ? longest : 1);
}

void ParticleMeshBuilder::add_vertex(const Position& vertex, const Tint& color) {
    constexpr double furthest = 1e30;
    if (!std::ranges::all_of(vertex, [](double x) { return std::abs(x) < furthest; })) {
        throw Error(fmt::format("a vertex cannot be at [{}, {}, {}]", vertex[0], vertex[1], vertex[2]));
    }
    vertices_.push_back({Double3::of(vertex).floats(), color});
}

void ParticleMeshBuilder::add_triangle(const std::array<MeshCorner, 3>& corners) {
    require_room(1);
    const Double3 first = vertex(corners[0].vertex);
    const Float3 of_face =
        unit_normal(cross(vertex(corners[1].vertex) - first, vertex(corners[2].vertex) - first))
            .value_or(Float3{0, 1, 0});
    for (const auto& [index, uv, normal] : corners) {
        const bool has_uv = uv && std::isfinite((*uv)[0]) && std::isfinite((*uv)[1]);
        mesh_.corners.push_back(vertices_[index]);
        mesh_.attributes.uvs.push_back(has_uv ? *uv : std::array<float, 2>());
        mesh_.attributes.normals.push_back(unit_normal(normal.value_or(Double3())).value_or(of_face));
        has_uvs_ = has_uvs_ || has_uv;
        has_normals_ = has_normals_ || normal;
    }
}

void ParticleMeshBuilder::require_room(std::size_t more_triangles) const {
    require_few_triangles(mesh_.corners.size() / 3 + more_triangles);
}

ParticleMesh ParticleMeshBuilder::take() {
    mesh_.attributes.uvs.resize(has_uvs_ ? mesh_.corners.size() : 0);
    mesh_.attributes.normals.resize(has_normals_ ? mesh_.corners.size() : 0);
    return std::move(mesh_);
}

void require_few_triangles(std::size_t triangles) {
    if (triangles > limits::model_triangles) {
        throw Error(fmt::format("a particle's model can have {} triangles at most", limits::model_triangles));
    }
}

} // namespace sparkwire
