// Cuts a polygon into triangles.
#pragma once

#include "shared/effects/meshes/mesh_builder.hpp"

namespace sparkwire {

/// `corners` are vertices of `builder`, in order round a polygon that may be concave. Every edge of the
/// polygon is the edge of a triangle, so no gap opens beside it, even if it is bent or crosses itself. Throws
/// an Error if it has too few corners, or too many.
void add_polygon(std::vector<std::uint32_t> corners, MeshBuilder& builder);

} // namespace sparkwire
