// Collects a collider's triangles from any source, rounds them, and keeps them within the limits.
#pragma once

#include "shared/simulation/timeline/geometry.hpp"

#include <map>

namespace sparkwire {

/// Each function throws an Error that names the cause, but no place.
class MeshBuilder {
public:
    void add_vertex(const Position& vertex);
    [[nodiscard]] const ShapePoint& vertex(std::uint32_t index) const { return mesh_.vertices[index]; }
    [[nodiscard]] std::size_t vertex_count() const { return mesh_.vertices.size(); }

    /// For the triangles that follow. A name that no command could give is shortened, with its bad bytes
    /// escaped.
    void use_material(const std::string& name);

    /// Of vertices that have been added.
    void add_triangle(const std::array<std::uint32_t, 3>& corners);

    /// Refuses early what `add_triangle` would refuse later.
    void require_room(std::size_t more_triangles) const;

    TriangleMesh take() { return std::move(mesh_); }

private:
    TriangleMesh mesh_{.materials = {""}};
    std::map<std::string, std::uint32_t> material_numbers_{{"", 0}};
    std::uint32_t material_ = 0;
};

/// The nearest number of steps. `blocks` must be within `limits::shape_coordinate` of 0.
std::int32_t shape_steps(double blocks);

} // namespace sparkwire
