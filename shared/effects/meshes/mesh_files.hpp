// The triangles in a collider's file. Each reader throws an Error that names the file, the place and the
// cause.
#pragma once

#include "shared/simulation/timeline/geometry.hpp"
#include "sparkwire/error.hpp"

#include <functional>

namespace sparkwire {

/// Gives a file by its path from the one that is being read, or throws an Error.
using ReadBeside = std::function<Bytes(const std::string& path)>;

/// Materials have the names that `usemtl` gives, so no other file is read.
TriangleMesh read_obj_triangles(ByteSpan content, const Location& file, const ReadBeside& read_beside);

/// The default scene of a .gltf or .glb file. Only its buffers are read beside it.
TriangleMesh read_gltf_triangles(ByteSpan content, const Location& file, const ReadBeside& read_beside);

} // namespace sparkwire
