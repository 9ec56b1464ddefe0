// The triangles in the file of a collider's or a particle's mesh. Each reader throws an Error that names the
// file, the place and the cause.
#pragma once

#include "shared/effects/meshes/mesh_collector.hpp"
#include "sparkwire/error.hpp"

#include <functional>

namespace sparkwire {

/// Gives a file by its path from the one that is being read, or throws an Error.
using ReadBeside = std::function<Bytes(const std::string& path)>;

/// Materials have the names that `usemtl` gives, so no other file is read.
void read_obj_triangles(ByteSpan content, const Location& file, const ReadBeside& read_beside,
                        MeshCollector& mesh);

/// The default scene of a .gltf or .glb file. Only its buffers are read beside it.
void read_gltf_triangles(ByteSpan content, const Location& file, const ReadBeside& read_beside,
                         MeshCollector& mesh);

} // namespace sparkwire
