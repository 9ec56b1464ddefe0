// Finds the emitters that might be in range of a place, without looking at the others.
//
// Ranges differ, so there is a grid for each power of two. An emitter is in the finest one whose cells are
// wider than its range, where it can only be seen from its own cell and the eight around it. Worlds are wide
// and shallow, so cells are columns of any height.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

#include <compare>
#include <map>
#include <set>

namespace sparkwire {

class Grid {
    struct Members;

public:
    /// Emitters are found from up to this many blocks beyond their range.
    static constexpr double slack = 64;

    struct Cell {
        std::size_t world = 0; ///< a hash; a clash only adds candidates
        int level = 0;
        std::int64_t x = 0;
        std::int64_t z = 0;
        auto operator<=>(const Cell&) const = default;
    };

    /// About how much memory a cell with one emitter takes.
    static constexpr std::size_t cell_bytes = 256;

    /// One emitter's place in one cell.
    class Entry {
    public:
        [[nodiscard]] const Cell& cell() const { return members_->cell; }

    private:
        friend class Grid;

        Members* members_ = nullptr;
        std::size_t index_ = 0;
    };

    static Cell cell_of(const std::string& world, const Place& place, double range);

    /// Calls `visit` with the first cell and the end of each row of those that can be seen from `location`.
    template <class Visit>
    static void for_each_row(const WorldLocation& location, const std::set<int>& levels, Visit visit) {
        for (const int level : levels) {
            const Cell own = cell_at(location.world, location.place, level);
            for (std::int64_t x = own.x - 1; x <= own.x + 1; ++x) {
                visit(Cell{own.world, level, x, own.z - 1}, Cell{own.world, level, x, own.z + 2});
            }
        }
    }

    [[nodiscard]] Entry insert(const Cell& cell, Id id);
    void erase(const Entry& entry);

    /// Appends at least every id in range of `location`, or without one every id, some perhaps more than
    /// once.
    void find(const std::optional<WorldLocation>& location, std::vector<Id>& ids) const;

private:
    struct Members {
        Cell cell;
        std::vector<Id> ids; ///< 0 where one has been erased
        std::vector<std::size_t> free;
    };

    static Cell cell_at(const std::string& world, const Place& place, int level);

    std::map<Cell, Members> cells_;
    std::set<int> levels_;
};

} // namespace sparkwire
