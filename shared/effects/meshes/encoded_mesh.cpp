#include "shared/effects/meshes/encoded_mesh.hpp"

#include "shared/platform/content.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {

EncodedMesh encode_in_pieces(const TriangleMesh& mesh) {
    if (mesh.triangles.empty()) {
        throw Error("the mesh has no triangles");
    }
    std::vector<EncodedPiece> pieces;
    for (const TriangleMesh& piece : cut_into_pieces(mesh)) {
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
