// The emitters of one part of an effect: all the state that a checkpoint holds, and all that a server steps.
//
// Nothing here depends on which particles exist, so every viewer and the server agree on it whatever their
// budgets. An emitter keeps its row and its record while it has particles. Its columns are in a table with no
// gaps, which it leaves when it finishes, unless its particles read something that still changes. So a burst
// is in the table for one tick, and costs nothing in the rest.
#pragma once

#include "shared/simulation/engine/machine.hpp"
#include "shared/simulation/particles/definitions.hpp"
#include "shared/simulation/particles/emitter.hpp"
#include "shared/simulation/particles/free_rows.hpp"

#include <functional>

namespace sparkwire {

class Emitters {
public:
    /// Is told of the row of a root or a bound emitter that has been freed, and of its root.
    using OnRetired = std::function<void(Id root, std::uint32_t row)>;
    /// Is told which emitters are about to have the birth with this index among their `due`.
    using BeforeBirth = std::function<void(std::span<const std::uint32_t> rows, std::uint32_t index)>;

    /// `part`, `routines` and `machine` must outlive this. The machine is for calls between ticks.
    Emitters(const Part& part, const Routines& routines, Machine& machine, bool has_particles);

    // Each returns the new emitter's row.

    /// Its columns are 0 until they are `preset`. If the part `is_anchored`, it needs an `anchor` too.
    std::uint32_t begin(const EmitterOrigin& origin, Lane seed, bool once);
    std::uint32_t resume(const EmitterOrigin& origin, const Attitude& attitude, const PartState& state);
    std::uint32_t adopt(const Emitters& other, std::uint32_t other_row);

    // These are for emitters that have just begun.

    /// The lanes of a column for the last so many.
    [[nodiscard]] Lane* presets(Register column, std::size_t count) {
        return table_.column(column) + table_.rows() - count;
    }
    void preset(Register column, Lane value) { *presets(column, 1) = value; }
    void anchor(std::uint32_t row, const Attitude& attitude, const Place& offset);
    /// `before` are the ancestors of `parent`.
    void set_ancestors(std::uint32_t row, std::span<const Ancestor> before, const Ancestor& parent) {
        Ancestor* next = &ancestors_[row * routines_.generation];
        for (const Ancestor& ancestor : before) {
            *next++ = ancestor;
        }
        *next = parent;
        emitters_[row].generation = static_cast<std::uint8_t>(before.size() + 1);
    }

    /// Runs `start` over those that have begun since the last call.
    void run_start(Machine& machine);

    /// `sample.tick` is the next to run.
    void move(std::uint32_t row, const Sample& sample);

    /// Does nothing unless the part has a target. An emitter that has just begun must jump to its first.
    void move_target(std::uint32_t row, const Place& target, bool jumps);

    /// Gives an emitter a new value, wherever its part takes that parameter.
    void set(std::uint32_t row, const Argument& argument);
    void widen(std::uint32_t row, Tick horizon);

    /// The part's, or less if all of its emitters so far have had less.
    [[nodiscard]] Tick horizon() const { return std::min(part_.horizon, longest_horizon_); }

    /// Gives an emitter that has run `start` its `Part::shared` values, from a model that has run this tick.
    void take_shared(std::uint32_t row, const Emitters& model, std::uint32_t model_row);

    /// Steps every emitter, sets its `due` and admits them all. Appends to `finished` the roots of those that
    /// will have no births after these.
    void tick(Machine& machine, Tick now, std::vector<Id>& finished);

    /// What a register of the `tick` program holds, for an emitter that has run in the last tick.
    [[nodiscard]] Lane result(Register source, std::uint32_t row) const {
        return read(part_.tick, source, table_, emitters_[row].table_row);
    }

    /// Those that had births due in the last tick.
    [[nodiscard]] std::span<const std::uint32_t> due_rows() const { return due_rows_; }

    /// The sum of their `due`.
    [[nodiscard]] std::uint64_t due() const { return due_; }

    /// Each birth changes what the next one sees.
    [[nodiscard]] bool ordered() const { return part_.tally && !part_.tally->carries.empty(); }

    /// Accounts for every birth that is due, made or not, and moves each emitter's ordinal past them. If they
    /// are `ordered`, it takes every emitter's first birth, then every second, and so on.
    void count_births(Machine& machine, Tick now, const BeforeBirth& before_ordered = {});

    /// The same, and leaves none due.
    void pass_over_births(Machine& machine, Tick now);

    /// As `Part::crowd`.
    [[nodiscard]] double crowd(std::uint32_t row) const;

    /// At least the sum of that over them all.
    [[nodiscard]] double most_crowd() const;

    void lose_particles(std::uint32_t row, std::uint32_t count) {
        Emitter& emitter = emitters_[row];
        if ((emitter.live -= count) != 0 || !emitter.finished) {
            return;
        }
        if (emitter.table_row == Emitter::no_row && !is_anchored()) {
            free_row(row); // nothing else knows of it, and now it is in the cache
        } else {
            spent_rows_.push_back(row);
        }
    }

    /// Frees the rows of finished emitters that have no particles. One that a budget has kept from showing
    /// any stays for `linger` ticks, as a sign of demand. They must all have run `start`.
    void retire(Tick now, double linger, const OnRetired& on_retired);

    /// The same for those that are marked for removal.
    void retire_marked(const OnRetired& on_retired);

    [[nodiscard]] PartState state(std::uint32_t row) const;

    /// They have not all been in one world.
    [[nodiscard]] bool spans_worlds() const { return spans_worlds_; }

    /// Its emitters have an `Anchoring`.
    [[nodiscard]] bool is_anchored() const { return part_.is_root || part_.is_bound || part_.figure; }
    [[nodiscard]] const Anchoring& anchoring(std::uint32_t row) const { return anchorings_[row]; }
    /// Only if the part has a target.
    [[nodiscard]] const Aim& aim(std::uint32_t row) const { return aims_[row]; }
    [[nodiscard]] AnchoredPart& next_part(std::uint32_t row) { return anchorings_[row].next_part; }
    [[nodiscard]] const Place& previous_place(std::uint32_t row) const {
        return is_anchored() ? anchorings_[row].previous_place : emitters_[row].place;
    }

    /// Some emitter has moved in the last tick.
    [[nodiscard]] bool has_moved(Tick now) const { return last_move_ >= now; }

    /// The earliest first.
    [[nodiscard]] std::span<const Ancestor> ancestors(std::uint32_t row) const {
        return {ancestors_.data() + row * routines_.generation, emitters_[row].generation};
    }

    /// The row of each emitter that is in the table.
    [[nodiscard]] std::span<const std::uint32_t> table_rows() const {
        return {table_.column(part_.tick.columns), table_.rows()};
    }

    [[nodiscard]] const Routines& routines() const { return routines_; }
    [[nodiscard]] const Table& table() const { return table_; }
    [[nodiscard]] const Records& records() const { return records_; }
    /// For each row, the cell that its emitter is in, and then its seed.
    [[nodiscard]] const Lane* cells() const { return cells_.front().data(); }
    [[nodiscard]] Lane seed(std::uint32_t row) const { return cells_[row].back(); }
    /// Those that are not free.
    [[nodiscard]] std::size_t count() const { return free_rows_.used(); }
    [[nodiscard]] std::uint32_t rows() const { return rows_; }
    [[nodiscard]] Emitter& operator[](std::size_t row) { return emitters_[row]; }
    [[nodiscard]] const Emitter& operator[](std::size_t row) const { return emitters_[row]; }

private:
    /// The particles that count against `Part::cap`.
    struct Counted {
        std::vector<Deaths> deaths;
        std::uint64_t count = 0; ///< the sum over `deaths`
    };

    std::uint32_t take_row(const EmitterOrigin& origin, Lane seed);
    void add_rows();
    void enter_table(std::uint32_t row);
    void free_row(std::uint32_t row);
    void retire_row(std::uint32_t row, const OnRetired& on_retired);
    void leave_table(Emitter& emitter);
    void close_table();
    void count_memory();

    void set_place(std::uint32_t row);
    void settle(std::uint32_t row);
    /// Copies one kind of gathered column to the records, from this row of the table on.
    enum class Gathered : std::uint8_t { fixed, changing };
    void copy_to_records(Gathered kind, std::size_t first = 0);
    void prepare(Tick now);
    void update_aims();
    [[nodiscard]] std::uint32_t room_under_cap(std::uint32_t row, Register cap, Tick now);
    void queue_tallies(Machine& machine, Emitter& emitter, std::uint32_t count, Tick now);
    void run_tallies(Machine& machine, Tick now);
    void expect_deaths(Counted& counted, const Deaths& more);

    const Part& part_;
    const Routines& routines_;
    Machine& machine_;

    // By row. The last four are empty for a part that has no use for them.
    std::vector<Emitter> emitters_;
    std::vector<std::array<Lane, Records::least_fields>> cells_;
    Records records_;
    std::vector<Anchoring> anchorings_;
    std::vector<Aim> aims_;
    std::vector<Ancestor> ancestors_;
    std::vector<Counted> counted_;
    FreeRows free_rows_;
    std::uint32_t rows_ = 0; ///< all from here on are free

    Table table_;             ///< the programs' columns, and then one for `table_rows`
    std::size_t started_ = 0; ///< its rows that have run `start`
    std::size_t cleared_ = 0; ///< past its end and up to this row, it holds only 0
    Table tallies_;

    // These spare a tick a visit to every emitter.
    std::vector<std::uint32_t> due_rows_;
    std::vector<std::uint32_t> finished_rows_; ///< that finished in this tick
    std::vector<std::uint32_t> spent_rows_;    ///< that may be ready to retire
    std::vector<std::uint32_t> holes_;         ///< rows of the table that have been left
    std::vector<std::uint32_t> waiting_rows_;  ///< for their next ordered birth
    std::uint64_t due_ = 0;
    Tick last_move_ = 0;
    Tick longest_horizon_ = 1;
    std::optional<NameKey> first_world_;
    bool spans_worlds_ = false;
    std::size_t deaths_ = 0; ///< that `counted_` has room for
    HeldMemory held_;
};

} // namespace sparkwire
