// How emitters come, change and go.
#include "shared/simulation/particles/emitters.hpp"

#include "shared/platform/compiler/prefetch.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

std::array<Lane, Records::least_fields> cell_and_seed(const Place& place, Lane seed) {
    return {static_cast<Lane>(place.cell(0)), static_cast<Lane>(place.cell(1)),
            static_cast<Lane>(place.cell(2)), seed};
}

} // namespace

Emitters::Emitters(const Part& part, const Routines& routines, Machine& machine, bool has_particles)
    : part_(part), routines_(routines), machine_(machine),
      records_(has_particles ? routines.step_programs.gathered.size() : 0), table_(part.tick.columns + 1),
      tallies_(part.tally ? part.tally->program.columns : 0) {}

void Emitters::count_memory() {
    // Each has a place in the simulation's index and the budget's lists, and each table begins with a vector.
    constexpr std::size_t listed = 160;
    const std::size_t inputs = part_.figure ? part_.figure->inputs.size() * sizeof(Lane) : 0;
    held_.set(emitters_.capacity() * (sizeof(Emitter) + sizeof(cells_[0]) + listed + inputs) +
              anchorings_.capacity() * sizeof(Anchoring) + aims_.capacity() * sizeof(Aim) +
              ancestors_.capacity() * sizeof(Ancestor) + counted_.capacity() * sizeof(Counted) +
              deaths_ * sizeof(Deaths) +
              (table_.columns() + tallies_.columns() + part_.step.columns) * sizeof(LaneGroup));
}

void Emitters::add_rows() {
    const std::size_t room = Table::grown(emitters_.size() + 1);
    emitters_.reserve(room);
    emitters_.resize(room);
    cells_.resize(room);
    records_.grow_to(room);
    anchorings_.resize(is_anchored() ? room : 0);
    aims_.resize(part_.has_target() ? room : 0);
    ancestors_.resize(room * routines_.generation);
    counted_.resize(part_.cap ? room : 0);
    count_memory();
}

std::uint32_t Emitters::take_row(const EmitterOrigin& origin, Lane seed) {
    spend(cost::lookup + table_.columns() * 4 * cost::byte);
    longest_horizon_ = std::max(longest_horizon_, origin.horizon);
    first_world_ = first_world_.value_or(origin.world);
    spans_worlds_ = spans_worlds_ || first_world_ != origin.world;
    const std::uint32_t row = free_rows_.take();
    if (row >= emitters_.size()) {
        add_rows();
    }
    rows_ = std::max(rows_, row + 1);
    static const Emitter blank; // quicker to copy than to make
    Emitter& emitter = emitters_[row] = blank;
    emitter.id = origin.id;
    emitter.root = origin.root;
    emitter.world = origin.world;
    emitter.scope = origin.scope;
    emitter.place = origin.place;
    emitter.horizon = origin.horizon;
    cells_[row] = cell_and_seed(origin.place, seed);
    if (part_.cap) {
        counted_[row].deaths.clear();
        counted_[row].count = 0;
    }
    return row;
}

void Emitters::enter_table(std::uint32_t row) {
    const std::size_t table_row = table_.rows();
    table_.resize(table_row + 1);
    if (table_row >= cleared_) {
        cleared_ = table_row + widest_vector;
        for (std::size_t column = 0; column < table_.columns(); ++column) {
            std::fill_n(table_.column(column) + table_row, widest_vector, 0);
        }
    }
    emitters_[row].table_row = static_cast<std::uint32_t>(table_row);
    preset(part_.tick.columns, row);
}

std::uint32_t Emitters::begin(const EmitterOrigin& origin, Lane seed, bool once) {
    const std::uint32_t row = take_row(origin, seed);
    enter_table(row);
    preset(emitter_column::seed, seed);
    preset(emitter_column::once, to_lane(once ? 1 : 0));
    return row;
}

void Emitters::anchor(std::uint32_t row, const Attitude& attitude, const Place& offset) {
    anchorings_[row] = {.attitude = attitude, .offset = offset, .previous_place = emitters_[row].place};
    // The next to begin will probably have the next row, which is long gone from the caches.
    if (const std::size_t next = row + 1; next < anchorings_.size()) {
        prefetch_to_write(&emitters_[next].id);
        prefetch_to_write(&emitters_[next].world);
        prefetch_to_write(&anchorings_[next].offset);
        prefetch_to_write(&anchorings_[next].next_part);
        prefetch_to_write(&anchorings_[next].previous_inputs);
    }
}

std::uint32_t Emitters::resume(const EmitterOrigin& origin, const Attitude& attitude,
                               const PartState& state) {
    run_start(machine_);
    const std::uint32_t row = take_row(origin, state.row[emitter_column::seed]);
    emitters_[row].has_ticked = true;
    emitters_[row].next_ordinal = state.next_ordinal;
    anchor(row, attitude, {});
    if (part_.cap) {
        for (const Deaths& deaths : state.deaths) {
            expect_deaths(counted_[row], deaths);
        }
    }
    enter_table(row);
    for (Register column = 0; column < part_.tick.columns; ++column) {
        preset(column, state.row[column]);
    }
    preset(emitter_column::first_ordinal, state.next_ordinal);
    set_place(row);
    copy_to_records(Gathered::fixed, started_++);
    return row;
}

std::uint32_t Emitters::adopt(const Emitters& other, std::uint32_t other_row) {
    run_start(machine_);
    const Emitter& theirs = other[other_row];
    const std::uint32_t row =
        take_row({theirs.id, theirs.root, theirs.world, theirs.scope, theirs.place, theirs.horizon},
                 other.seed(other_row));
    emitters_[row] = theirs;
    emitters_[row].subset = nullptr;
    records_.copy(row, other.records_, other_row);
    std::ranges::copy(other.ancestors(other_row), ancestors_.data() + row * routines_.generation);
    if (is_anchored()) {
        anchorings_[row] = other.anchorings_[other_row];
        last_move_ = std::max(last_move_, anchorings_[row].moved);
    }
    if (part_.has_target()) {
        aims_[row] = other.aims_[other_row];
    }
    if (part_.cap) {
        for (const Deaths& deaths : other.counted_[other_row].deaths) {
            expect_deaths(counted_[row], deaths);
        }
    }
    if (theirs.finished && theirs.live == 0) {
        spent_rows_.push_back(row);
    }
    if (theirs.table_row != Emitter::no_row) {
        enter_table(row);
        for (Register column = 0; column < part_.tick.columns; ++column) {
            preset(column, other.table_.column(column)[theirs.table_row]);
        }
        preset(emitter_column::first_ordinal, theirs.next_ordinal);
        ++started_;
    }
    return row;
}

// `start` sees no place.
void Emitters::run_start(Machine& machine) {
    const std::size_t first = std::exchange(started_, table_.rows());
    if (first == started_) {
        return;
    }
    machine.run(routines_.start, table_, first);
    cleared_ = 0;
    for (const std::uint32_t row : table_rows().subspan(first)) {
        set_place(row);
    }
    copy_to_records(Gathered::fixed, first);
}

void Emitters::copy_to_records(Gathered kind, std::size_t first) {
    const bool changing = kind == Gathered::changing;
    const StepPrograms& step = routines_.step_programs;
    const std::size_t end = std::min(changing ? step.changing : step.gathered.size(), records_.columns());
    for (std::size_t index = changing ? 0 : step.changing; index < end; ++index) {
        records_.store(index, {table_.column(step.gathered[index]) + first, table_.rows() - first},
                       table_rows().data() + first);
    }
}

void Emitters::set_place(std::uint32_t row) {
    const Emitter& emitter = emitters_[row];
    const auto set = [&](std::size_t column, float value) {
        if (column < part_.emitter_builtins) {
            table_.column(column)[emitter.table_row] = to_lane(value);
        }
    };
    for (std::size_t axis = 0; axis < 3; ++axis) {
        set(emitter_column::origin + axis,
            static_cast<float>(emitter.place.steps_within_cell(axis)) / Place::steps_per_block);
    }
    if (!is_anchored()) {
        set(emitter_column::attitude + 3, 1);
        return;
    }
    const Anchoring& anchoring = anchorings_[row];
    const Place shift = emitter.place - anchoring.previous_place;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        set(emitter_column::shift + axis, static_cast<float>(shift.coordinate(axis)));
        set(emitter_column::attitude + axis, anchoring.attitude.degrees(axis));
    }
    set(emitter_column::attitude + 3, anchoring.attitude.scale());
    set(emitter_column::attitude + 4, anchoring.attitude.sneaking ? 1 : 0);
    if (part_.has_target()) {
        const Place target = emitter.place + way_to_target(emitter.place, aims_[row].target);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            table_.column(emitter_column::own_steps + axis)[emitter.table_row] =
                static_cast<Lane>(emitter.place.steps[axis]);
            table_.column(emitter_column::target_steps + axis)[emitter.table_row] =
                static_cast<Lane>(target.steps[axis]);
        }
    }
}

/// It has not moved in this tick, so far.
void Emitters::settle(std::uint32_t row) {
    anchorings_[row].previous_place = emitters_[row].place;
    anchorings_[row].previous_attitude = anchorings_[row].attitude;
}

void Emitters::move(std::uint32_t row, const Sample& sample) {
    spend(cost::lookup);
    Emitter& emitter = emitters_[row];
    Anchoring& anchoring = anchorings_[row];
    if (std::exchange(anchoring.moved, sample.tick) != sample.tick) {
        settle(row);
    }
    emitter.place = sample.place + anchoring.offset;
    anchoring.attitude = sample.attitude;
    anchoring.teleports += sample.jumps ? 1 : 0;
    if (sample.jumps || !emitter.has_ticked) {
        settle(row);
    }
    if (emitter.table_row < started_) {
        set_place(row);
    }
    cells_[row] = cell_and_seed(emitter.place, seed(row));
    last_move_ = std::max(last_move_, sample.tick);
}

void Emitters::move_target(std::uint32_t row, const Place& target, bool jumps) {
    if (!part_.has_target()) {
        return;
    }
    spend(cost::lookup);
    aims_[row].target = target;
    if (jumps || !emitters_[row].has_ticked) {
        aims_[row].previous_target = target;
    }
    if (emitters_[row].table_row < started_) {
        set_place(row);
    }
}

void Emitters::set(std::uint32_t row, const Argument& argument) {
    run_start(machine_); // it may have begun in this tick
    spend(cost::visit + part_.intakes.size() * cost::byte);
    const std::uint32_t table_row = emitters_[row].table_row;
    for (const Intake& intake : part_.intakes) {
        if (intake.parameter == argument.parameter && table_row != Emitter::no_row) {
            table_.column(intake.value)[table_row] = to_lane(argument.value);
            table_.column(intake.given)[table_row] = to_lane(1);
        }
    }
}

void Emitters::widen(std::uint32_t row, Tick horizon) {
    emitters_[row].horizon = horizon;
    longest_horizon_ = std::max(longest_horizon_, horizon);
}

void Emitters::take_shared(std::uint32_t row, const Emitters& model, std::uint32_t model_row) {
    spend((1 + part_.shared.size()) * cost::visit);
    const std::uint32_t table_row = emitters_[row].table_row;
    for (std::size_t i = 0; table_row != Emitter::no_row && i < part_.shared.size(); ++i) {
        table_.column(part_.shared[i].to)[table_row] = model.result(part_.shared[i].from, model_row);
    }
}

void Emitters::leave_table(Emitter& emitter) {
    if (emitter.table_row != Emitter::no_row) {
        holes_.push_back(std::exchange(emitter.table_row, Emitter::no_row));
        emitter.due = emitter.admitted = 0;
    }
}

void Emitters::close_table() {
    if (holes_.empty()) {
        return;
    }
    spend(holes_.size() * (cost::visit + table_.columns() * cost::byte));
    if (!std::ranges::is_sorted(holes_)) {
        std::ranges::sort(holes_);
    }
    const std::size_t gap = table_.remove(holes_);
    for (std::size_t i = 0; i < holes_.size(); ++i) {
        for (const std::size_t moved : {std::size_t{holes_[i]}, gap + i}) {
            if (moved < table_.rows()) {
                emitters_[table_rows()[moved]].table_row = static_cast<std::uint32_t>(moved);
            }
        }
    }
    holes_.clear();
    started_ = table_.rows();
    cleared_ = 0;
}

void Emitters::free_row(std::uint32_t row) {
    Emitter& emitter = emitters_[row];
    leave_table(emitter);
    emitter.id = 0;
    emitter.has_run = false;
    free_rows_.give_back(row);
    while (row + 1 == rows_ && rows_ != 0 && emitters_[row].id == 0) {
        rows_ = row--;
    }
}

void Emitters::retire_row(std::uint32_t row, const OnRetired& on_retired) {
    free_row(row);
    if (part_.is_root || part_.is_bound) {
        on_retired(emitters_[row].root, row);
    }
}

void Emitters::retire(Tick now, double linger, const OnRetired& on_retired) {
    const bool leaves = routines_.step_programs.changing == 0 && !part_.figure;
    for (const std::uint32_t row : finished_rows_) {
        if (emitters_[row].live == 0) {
            spent_rows_.push_back(row);
        }
        if (leaves) {
            leave_table(emitters_[row]);
        }
    }
    finished_rows_.clear();
    spend(spent_rows_.size() * 4 * cost::visit);
    std::erase_if(spent_rows_, [&](std::uint32_t row) {
        // A row may be listed twice, or have gone to another emitter since.
        if (emitters_[row].id == 0 || emitters_[row].live != 0 || !emitters_[row].finished) {
            return true;
        }
        const Emitter& emitter = emitters_[row];
        const bool lingers =
            !emitter.has_shown && emitter.account.thinned && now - *emitter.finished < linger;
        if (!lingers) {
            retire_row(row, on_retired);
        }
        return !lingers;
    });
    close_table();
}

void Emitters::retire_marked(const OnRetired& on_retired) {
    run_start(machine_);
    for (std::uint32_t row = 0; row < rows(); ++row) {
        if (emitters_[row].id != 0 && emitters_[row].is_marked) {
            retire_row(row, on_retired);
        }
    }
    close_table();
}

PartState Emitters::state(std::uint32_t row) const {
    PartState state{.next_ordinal = emitters_[row].next_ordinal};
    if (part_.cap) {
        state.deaths = counted_[row].deaths;
    }
    for (Register column = 0; column < part_.tick.columns; ++column) {
        state.row.push_back(routines_.unsaved[column] ? 0 : result(column, row));
    }
    keep(sizeof(PartState) + state.row.size() * sizeof(Lane) + state.deaths.size() * sizeof(Deaths));
    return state;
}

} // namespace sparkwire
