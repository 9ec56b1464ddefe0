// Finds the emitters that might be in range of a place, without looking at the others.
//
// Ranges differ, so there is a grid for each power of two. An emitter is in the finest one whose cells are
// wider than its range, where it can only be seen from its own cell and the eight around it. Worlds are wide
// and shallow, so cells are columns of any height.
#pragma once

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/timeline/entry.hpp"

#include <bit>
#include <compare>
#include <map>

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

    /// A bit for each level that is in use.
    using Levels = std::uint64_t;

    static Cell cell_of(const std::string& world, const Place& place, double range);

    /// Calls `visit` with each cell that can be seen from `location`.
    template <class Visit>
    static void for_each_cell(const WorldLocation& location, Levels levels, Visit visit) {
        for (; levels != 0; levels &= levels - 1) {
            const Cell own = cell_at(location.world, location.place, std::countr_zero(levels));
            for (std::int64_t x = own.x - 1; x <= own.x + 1; ++x) {
                for (std::int64_t z = own.z - 1; z <= own.z + 1; ++z) {
                    visit(Cell{own.world, own.level, x, z});
                }
            }
        }
    }

    /// Lists an emitter that is seen from within `range` blocks, and that has been in `cell`.
    [[nodiscard]] Entry insert(const Cell& cell, const EmitterHistory& emitter, double range);
    void erase(const Entry& entry);

    /// Appends at least every id in range of `location`, or without one every id, some perhaps more than
    /// once.
    void find(const std::optional<WorldLocation>& location, std::vector<Id>& ids) const;

    /// The same for the emitters whose range, plus one or two margins, ends between `from` and `to`.
    void find_crossed(const WorldLocation& from, const WorldLocation& to, double margin,
                      std::vector<Id>& ids) const;

private:
    struct Listing {
        enum class Kind : std::uint8_t { vacant, fixed, moving };

        Id id = 0;
        Place place; ///< if it is fixed
        double range = 0;
        Kind kind = Kind::vacant;
    };
    struct Members {
        Cell cell;
        std::vector<Listing> all;
        std::vector<std::size_t> vacant;
        HeldMemory held;

        /// Appends the emitters that move, and the fixed ones that pass `test`.
        template <class Test>
        void find(const Test& test, std::vector<Id>& ids) const;
    };

    static Cell cell_at(const std::string& world, const Place& place, int level);
    /// Adds those that are not in `found` yet.
    void find_cells(const WorldLocation& location, std::vector<const Members*>& found) const;

    std::map<Cell, Members> cells_;
    Levels levels_ = 0;
};

} // namespace sparkwire
