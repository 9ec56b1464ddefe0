// A mesh that particles are drawn as, or are born on.
#pragma once

#include "shared/effects/meshes/mesh_collector.hpp"

#include <vector>

namespace sparkwire {

struct ParticleMesh {
    Mesh corners; ///< of at least one triangle, of any size and anywhere
    MeshAttributes attributes;

    [[nodiscard]] AlignedBox box() const;

    /// Moves it by `shift`, and then divides it by `divisor`.
    void transform(const Double3& shift, double divisor);

    /// Makes its longest side 1, and puts its middle at the origin.
    void fit();
};

/// If only some corners have a uv or a normal, the others get (0, 0), or the normal of their face.
class ParticleMeshBuilder final : public MeshCollector {
public:
    [[nodiscard]] bool is_for_particles() const override { return true; }
    void add_vertex(const Position& vertex, const Tint& color) override;
    [[nodiscard]] std::size_t vertex_count() const override { return vertices_.size(); }
    [[nodiscard]] Double3 vertex(std::uint32_t index) const override {
        return Double3::of(vertices_[index].position);
    }
    void use_material(const std::string& /*name*/) override {}
    void add_triangle(const std::array<MeshCorner, 3>& corners) override;
    void require_room(std::size_t more_triangles) const override;

    ParticleMesh take();

private:
    std::vector<Vertex> vertices_;
    ParticleMesh mesh_;
    bool has_uvs_ = false;
    bool has_normals_ = false;
};

/// Throws an Error if a particle's mesh cannot have so many.
void require_few_triangles(std::size_t triangles);

} // namespace sparkwire
