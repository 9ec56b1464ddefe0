// Keeps one clearing where particles are, so that moves within it need look nothing up.
//
// Moves that the clearing misses pay for the search for a better one, so searching costs little on rough
// ground, or where blocks change in every tick.
#pragma once

#include "shared/simulation/engine/questions.hpp"
#include "shared/simulation/world/block_reader.hpp"

namespace sparkwire {

/// A large clearing that stands on the ground below `seed`, found by looking at about `effort` cells at most.
/// It is empty if `seed` is solid.
Clearing find_clearing(BlockReader& blocks, NameKey world, const Cell& seed, std::int64_t effort);

class ClearingCache {
public:
    /// It is empty if none is known in that world.
    [[nodiscard]] Clearing in(NameKey world) const { return world == world_ ? clearing_ : Clearing(); }

    /// Counts moves that stayed in the clearing, and that did not. True if `search` is due.
    bool count(std::size_t hits, std::size_t misses);

    /// `seed` is near a move that missed.
    void search(BlockReader& blocks, NameKey world, const Cell& seed);

private:
    NameKey world_ = 0;
    Clearing clearing_;
    // Since the last search.
    std::uint64_t hits_ = 0;
    std::uint64_t misses_ = 0;
    std::uint64_t misses_due_ = 2048;
};

} // namespace sparkwire
