// Turns the many small edits of one tick into a few for each chunk, so that a level that a game sets block by
// block costs its viewers what the same level would as chunks.
//
// Each cell is still given the same blocks in the same order, and no edit passes a carve. A carve's debris
// depends on both.
#pragma once

#include "shared/simulation/timeline/entry.hpp"
#include "shared/simulation/world/terrain.hpp"

namespace sparkwire {

/// A frame that makes the same particles, for `terrain` to take next. Nothing if `frame` has few edits.
std::optional<Frame> with_merged_edits(const Frame& frame, const Terrain& terrain);

} // namespace sparkwire
