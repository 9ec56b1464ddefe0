// Cuts a polygon into triangles.
#pragma once

#include "shared/effects/meshes/mesh_collector.hpp"

#include <vector>

namespace sparkwire {

/// `corners` are in order round a polygon that may be concave. Every edge of the
/// polygon is the edge of a triangle, so no gap opens beside it, even if it is bent or crosses itself. One
/// with more than `limits::polygon_corners` is taken to be convex.
void add_polygon(std::vector<MeshCorner> corners, MeshCollector& mesh);

} // namespace sparkwire
