// Collects a collider's triangles from any source, rounds them, and keeps them within the limits.
#pragma once

#include "shared/effects/meshes/mesh_collector.hpp"
#include "shared/simulation/timeline/geometry.hpp"

#include <map>

namespace sparkwire {

class MeshBuilder final : public MeshCollector {
public:
    [[nodiscard]] bool is_for_particles() const override { return false; }
    void add_vertex(const Position& vertex, const Tint& color) override;
    [[nodiscard]] std::size_t vertex_count() const override { return mesh_.vertices.size(); }
    [[nodiscard]] Double3 vertex(std::uint32_t index) const override {
        return Double3::of(mesh_.vertices[index]);
    }

    /// A name that no command could give is shortened, with its bad bytes escaped.
    void use_material(const std::string& name) override;

    void add_triangle(const std::array<MeshCorner, 3>& corners) override {
        add_indices({corners[0].vertex, corners[1].vertex, corners[2].vertex});
    }
    void add_indices(const std::array<std::uint32_t, 3>& corners);
    void require_room(std::size_t more_triangles) const override;

    TriangleMesh take() { return std::move(mesh_); }

private:
    TriangleMesh mesh_{.materials = {""}};
    std::map<std::string, std::uint32_t> material_numbers_{{"", 0}};
    std::uint32_t material_ = 0;
};

/// The nearest number of steps. `blocks` must be within `limits::shape_coordinate` of 0.
std::int32_t shape_steps(double blocks);

} // namespace sparkwire
