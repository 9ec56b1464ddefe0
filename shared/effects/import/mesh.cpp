#include "shared/effects/import/mesh.hpp"

#include "shared/effects/meshes/particle_mesh.hpp"
#include "shared/simulation/world/box_face.hpp"

namespace sparkwire {

Mesh mesh_of(const Voxels& voxels) {
    Mesh mesh;
    for (const auto& [cell, color] : voxels.cells) {
        const std::array low{static_cast<float>(cell[0]), static_cast<float>(cell[1]),
                             static_cast<float>(cell[2])};
        for (std::size_t side = 0; side < cell_sides; ++side) {
            if (!voxels.cells.contains(cell_beyond(cell, side))) {
                add_face(low, {low[0] + 1, low[1] + 1, low[2] + 1}, side, voxels.palette[color], mesh);
            }
        }
        require_few_triangles(mesh.size() / 3);
    }
    return mesh;
}

Mesh read_vox_mesh(ByteSpan content) {
    return mesh_of(read_vox(content));
}

} // namespace sparkwire
