// The emitters of one effect: all the state that a checkpoint holds, and all that a server steps.
//
// Nothing here depends on which particles exist, so every viewer and the server agree on it whatever their
// budgets. An emitter keeps its row while it has particles, since they read it.
#pragma once

#include "shared/engine/machine.hpp"
#include "shared/simulation/budget.hpp"
#include "shared/timeline/compiled_effect.hpp"
#include "shared/timeline/entry.hpp"

#include <vector>

namespace sparkwire {

/// What is kept about an emitter beside its row of the table.
struct Emitter {
    Id id = 0; ///< 0 for a free row
    Place place;
    Place previous_place;
    std::uint32_t next_ordinal = 0;
    std::uint32_t due = 0;  ///< births this tick
    std::uint32_t live = 0; ///< particles in this simulation
    bool stopped = false;
    bool finished = false;
    Account account;
    std::vector<Deaths> deaths;
    std::uint64_t counted = 0; ///< the sum over `deaths`
};

class Emitters {
public:
    /// `effect` must outlive this.
    explicit Emitters(const CompiledEffect& effect);

    /// Returns the new emitter's row. Throws an Error if `start` does not fit the effect.
    std::uint32_t add(const Start& start);

    void move(std::uint32_t row, const Place& place);

    /// Steps every emitter, sets each one's `due` and returns their sum. Appends to `finished` those that
    /// will have no births after these.
    std::uint64_t tick(Machine& machine, Tick now, std::vector<Id>& finished);

    /// Accounts for an emitter's next `count` births, made or not, and moves its ordinal past them.
    /// If births are `ordered`, `count` must be 1.
    void tally(Machine& machine, std::uint32_t row, std::uint32_t count, Tick now);

    /// Each birth changes what the next one sees.
    [[nodiscard]] bool ordered() const { return effect_.tally && !effect_.tally->carries.empty(); }

    /// Frees the rows of finished emitters that have no particles, and appends their ids to `retired`.
    void retire(std::vector<Id>& retired);

    /// Call before a tick's moves, so that `previous_place` is one tick old.
    void remember_places();

    [[nodiscard]] Checkpoint checkpoint(std::uint32_t row) const;

    [[nodiscard]] const Table& table() const { return table_; }
    [[nodiscard]] std::uint32_t rows() const { return static_cast<std::uint32_t>(emitters_.size()); }
    [[nodiscard]] Emitter& operator[](std::size_t row) { return emitters_[row]; }
    [[nodiscard]] const Emitter& operator[](std::size_t row) const { return emitters_[row]; }

private:
    std::uint32_t take_row();
    void stage(const Start& start, std::uint32_t row);
    void run_start(Machine& machine);
    [[nodiscard]] std::uint32_t births_due(std::uint32_t row, Tick now);

    const CompiledEffect& effect_;
    Table table_;
    std::vector<Emitter> emitters_;
    std::vector<std::uint32_t> free_rows_; ///< a heap with the lowest on top, to keep the table short
    // Programs run over the end of a table, so new emitters begin in one of their own.
    Table staged_;
    std::vector<std::uint32_t> staged_rows_;
    Table tallies_;
};

} // namespace sparkwire
