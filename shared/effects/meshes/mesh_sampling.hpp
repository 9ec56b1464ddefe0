// Tables from which a program picks uniform points of a mesh. Each row's key is the share of the whole that
// it and the rows before it stand for.
#pragma once

#include "shared/simulation/engine/program.hpp"
#include "sparkwire/material.hpp"

namespace sparkwire {

/// Of a line against a triangle, for all the volumes of one effect.
inline constexpr std::size_t most_crossing_tests = 50'000'000;

/// Each row has the three corners of a triangle. Throws an Error if the mesh has no area.
std::vector<LookupRow> surface_table(const Mesh& mesh);

/// Each row has the two ends of a chord, which is wholly inside the mesh. The mesh may be concave or hollow,
/// and its parts may overlap. Throws an Error if it is not closed, or if adding to `tests`, which counts the
/// effect's crossing tests, takes that over the limit.
std::vector<LookupRow> volume_table(const Mesh& mesh, std::size_t& tests);

} // namespace sparkwire
