// Makes triangles of the arrays that a command or a host gives.
#pragma once

#include "shared/simulation/timeline/geometry.hpp"
#include "sparkwire/geometry.hpp"

namespace sparkwire {

/// Each throws an Error that names the array, the index in it and the cause.
TriangleMesh triangles_of(const MeshShape& shape);
TriangleMesh triangles_of(const HeightfieldShape& shape);

} // namespace sparkwire
