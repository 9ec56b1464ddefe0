// A collider's mesh as a timeline carries it.
#pragma once

#include "shared/simulation/timeline/assets.hpp"
#include "shared/simulation/timeline/geometry.hpp"

namespace sparkwire {

/// What `cut_into_pieces` and `encode` have made of one part of a mesh.
struct EncodedPiece {
    Asset asset;
    ShapeBounds bounds;
    Names materials;
    std::size_t triangles = 0;
};
using EncodedMesh = std::shared_ptr<const std::vector<EncodedPiece>>;

/// Throws an Error if no triangle has an area.
EncodedMesh encode_in_pieces(const TriangleMesh& mesh);

} // namespace sparkwire
