// The emitters that one frame has changed, by place. Every viewer searches it at every tick, so unlike a
// `Grid` it is a few flat arrays, which are built once for each frame and keep their memory.
#pragma once

#include "shared/simulation/history/grid.hpp"

#include <functional>

namespace sparkwire {

struct TrackedEmitter;

/// An emitter for a viewer to look at.
struct Candidate {
    Id id = 0;
    const TrackedEmitter* tracked = nullptr; ///< null if it is gone
};

class ChangeIndex {
public:
    void clear();

    /// For the viewers within `range` blocks of `place`, which is in `cell`.
    void add(const Grid::Cell& cell, const Place& place, double range, Id id);

    /// For every viewer that could see into `cell`.
    void add(const Grid::Cell& cell, Id id);

    /// Call it between adding and finding. It looks each emitter up, so that no viewer need.
    void close(const std::function<const TrackedEmitter*(Id)>& look_up);

    /// In order of id.
    [[nodiscard]] const std::vector<Candidate>& all() const { return emitters_; }

    /// Appends, in order of id, at least the emitters for a viewer up to `margin` blocks from `location`.
    void find(const WorldLocation& location, double margin, std::vector<Candidate>& candidates) const;

private:
    struct Change {
        Position position;
        double range;
        std::uint32_t cell_hash;
        std::uint32_t emitter; ///< in `emitters_`
    };

    /// Cells that share a bucket only add candidates.
    [[nodiscard]] std::size_t bucket_of(std::uint32_t cell_hash) const {
        return cell_hash & (bucket_starts_.size() - 2);
    }

    std::vector<Change> added_;
    std::vector<std::pair<Id, std::size_t>> ids_; ///< each with its index in `added_`
    std::vector<Candidate> emitters_;
    std::vector<Change> by_bucket_;
    std::vector<std::uint32_t> bucket_starts_; ///< for a power of two of buckets, and then the end
    Grid::Levels levels_ = 0;
};

} // namespace sparkwire
