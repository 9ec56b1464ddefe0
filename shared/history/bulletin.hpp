// The emitters that one frame has changed, by place. Every viewer searches it at every tick, so unlike a
// `Grid` it is one sorted array, and holds enough to turn away what is out of range.
#pragma once

#include "shared/history/grid.hpp"

#include <functional>

namespace sparkwire {

struct Kept;

/// An emitter for a viewer to look at.
struct Candidate {
    Id id = 0;
    const Kept* kept = nullptr; ///< null if it is gone
};

class Bulletin {
public:
    void clear();

    /// For the viewers within `range` blocks of `place`, which is in `cell`.
    void add(const Grid::Cell& cell, const Place& place, double range, Id id);

    /// For every viewer that could see into `cell`.
    void add(const Grid::Cell& cell, Id id);

    /// Call it between adding and finding. It looks each emitter up, so that no viewer need.
    void close(const std::function<const Kept*(Id)>& look_up);

    /// Appends the emitters for a viewer up to `margin` blocks from `vantage`, or without one all, some
    /// perhaps more than once.
    void find(const std::optional<Vantage>& vantage, double margin, std::vector<Candidate>& candidates) const;

private:
    struct Notice {
        Grid::Cell cell;
        Position position;
        double range;
        Candidate emitter;
    };

    std::vector<Notice> notices_;
    std::set<int> levels_;
};

} // namespace sparkwire
