// The emitters that one frame has changed, by place. Every viewer searches it at every tick, so unlike a
// `Grid` it is one sorted array, and holds enough to turn away what is out of range.
#pragma once

#include "shared/history/grid.hpp"

namespace sparkwire {

class Bulletin {
public:
    void clear();

    /// For the viewers within `range` blocks of `place`, which is in `cell`.
    void add(const Grid::Cell& cell, const Place& place, double range, Id id);

    /// For every viewer that could see into `cell`.
    void add(const Grid::Cell& cell, Id id);

    /// Call it between adding and finding.
    void sort();

    /// Appends the ids for a viewer up to `margin` blocks from `vantage`, or without one every id, some
    /// perhaps more than once.
    void find(const std::optional<Vantage>& vantage, double margin, std::vector<Id>& ids) const;

private:
    struct Notice {
        Grid::Cell cell;
        Position position;
        double range;
        Id id;
    };

    std::vector<Notice> notices_;
    std::set<int> levels_;
};

} // namespace sparkwire
