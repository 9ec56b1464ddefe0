// Tables from which a program picks uniform points of a mesh. Each row's key is the share of the whole that
// it and the rows before it stand for.
#pragma once

#include "shared/simulation/engine/program.hpp"
#include "sparkwire/material.hpp"

namespace sparkwire {

/// Each row has the three corners of a triangle. Throws an Error if the mesh has no area.
std::vector<LookupRow> surface_table(const Mesh& mesh);

/// Each row has the two ends of a chord, which is wholly inside the mesh. The mesh may be concave or hollow,
/// and its parts may overlap. Throws an Error if it is not closed.
std::vector<LookupRow> volume_table(const Mesh& mesh);

} // namespace sparkwire
