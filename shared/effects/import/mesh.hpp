// Voxels as a particle's mesh, in which each is 1 across.
#pragma once

#include "shared/effects/import/voxels.hpp"

namespace sparkwire {

/// The faces that are not covered. Throws an Error if there are too many.
Mesh mesh_of(const Voxels& voxels);

/// `mesh_of` a MagicaVoxel file.
Mesh read_vox_mesh(ByteSpan content);

} // namespace sparkwire
