// Small models for particles. Each is scaled so that its longest side is 1, about its middle.
#pragma once

#include "shared/import/voxels.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

/// Adds the two triangles of one side of a box. Sides are numbered +x, -x, +y, -y, +z, -z.
void add_face(const std::array<float, 3>& low, const std::array<float, 3>& high, std::size_t side,
              const std::array<std::uint8_t, 4>& color, Mesh& mesh);

/// The faces that are not covered. Throws an Error if there are too many.
Mesh mesh_of(const Voxels& voxels);

/// The vertices, their colours if they have any, and the faces of a Wavefront file. Throws an Error that
/// names the line.
Mesh read_obj(std::string_view text, Location where);

} // namespace sparkwire
