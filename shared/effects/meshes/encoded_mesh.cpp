#include "shared/effects/meshes/encoded_mesh.hpp"

#include "shared/platform/content.hpp"
#include "shared/simulation/world/transform.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// A mesh that has ceilings and no floor is taken for a floor that is wound the wrong way.
bool is_upside_down(const TriangleMesh& mesh) {
    bool has_ceiling = false;
    for (const MeshTriangle& triangle : mesh.triangles) {
        const auto corner = [&](std::size_t which) {
            return in_blocks(mesh.vertices[triangle.corners[which]]);
        };
        const Double3 area = cross(corner(1) - corner(0), corner(2) - corner(0));
        if (4 * area.y * area.y > dot(area, area)) { // within 60 degrees of level
            if (area.y > 0) {
                return false;
            }
            has_ceiling = true;
        }
    }
    return has_ceiling;
}

TriangleMesh turned_over(TriangleMesh mesh) {
    for (MeshTriangle& triangle : mesh.triangles) {
        std::swap(triangle.corners[1], triangle.corners[2]);
    }
    return mesh;
}

} // namespace

EncodedMesh encode_in_pieces(const TriangleMesh& mesh) {
    if (mesh.triangles.empty()) {
        throw Error("the mesh has no triangles");
    }
    std::vector<EncodedPiece> pieces;
    for (const TriangleMesh& piece :
         is_upside_down(mesh) ? cut_into_pieces(turned_over(mesh)) : cut_into_pieces(mesh)) {
        pieces.push_back(
            {make_asset(encode(piece)), piece.bounds(), piece.materials, piece.triangles.size()});
    }
    if (pieces.empty()) {
        throw Error(fmt::format("no triangle of the mesh has an area, with its corners rounded to 1/{} block",
                                shape_steps_per_block));
    }
    return std::make_shared<const std::vector<EncodedPiece>>(std::move(pieces));
}

} // namespace sparkwire
