#include "shared/simulation/emitters.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace sparkwire {
namespace {

constexpr std::uint32_t no_row = ~0U;

/// A lane as a whole number from 0 to `most`. NaN is 0.
std::uint32_t whole_number(Lane lane, std::uint32_t most) {
    const float value = to_float(lane);
    return value >= static_cast<float>(most) ? most : value > 0 ? static_cast<std::uint32_t>(value) : 0;
}

void set_place(Table& table, std::size_t row, const Emitter& emitter) {
    const Place shift = emitter.place - emitter.previous_place;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        table.column(emitter_column::origin + axis)[row] =
            to_lane(static_cast<float>(emitter.place.steps_within_cell(axis)) / Place::steps_per_block);
        table.column(emitter_column::shift + axis)[row] = to_lane(static_cast<float>(shift.coordinate(axis)));
        table.column(emitter_column::attitude + axis)[row] = to_lane(emitter.attitude.degrees(axis));
    }
    table.column(emitter_column::attitude + 3)[row] = to_lane(emitter.attitude.scale());
    table.column(emitter_column::attitude + 4)[row] = to_lane(emitter.attitude.sneaking ? 1 : 0);
}

/// It has not moved in this tick, so far.
void settle(Emitter& emitter) {
    emitter.previous_place = emitter.place;
    emitter.previous_attitude = emitter.attitude;
}

void expect_death(Emitter& emitter, Tick tick) {
    auto slot = std::ranges::lower_bound(emitter.deaths, tick, {}, &Deaths::tick);
    if (slot == emitter.deaths.end() || slot->tick != tick) {
        spend(cost::lookup + static_cast<std::size_t>(emitter.deaths.end() - slot) * cost::byte);
        slot = emitter.deaths.insert(slot, {tick, 0});
    }
    ++slot->count;
    ++emitter.counted;
}

} // namespace

Emitters::Emitters(const Part& part)
    : part_(part), table_(part.tick.columns), staged_(part.tick.columns),
      tallies_(part.tally ? part.tally->program.columns : 0) {}

void Emitters::count_memory() {
    // Each has a place in the simulation's index and the budget's lists, and each table begins with a vector.
    constexpr std::size_t listed = 160;
    held_.set(emitters_.capacity() * (sizeof(Emitter) + listed) + deaths_ * sizeof(Deaths) +
              (2 * table_.columns() + tallies_.columns() + part_.step.columns) * sizeof(LaneGroup));
}

std::uint32_t Emitters::take_row(Emitter emitter) {
    spend(2 * cost::lookup + (table_.columns() + emitter.deaths.size()) * cost::visit);
    deaths_ += emitter.deaths.size();
    count_memory();
    // Rows that `retire` cut off the end are still in the heap, below every usable one.
    if (!free_rows_.empty() && free_rows_.front() < rows()) {
        std::ranges::pop_heap(free_rows_, std::greater());
        const std::uint32_t row = free_rows_.back();
        free_rows_.pop_back();
        emitters_[row] = std::move(emitter);
        return row;
    }
    free_rows_.clear();
    emitters_.push_back(std::move(emitter));
    table_.resize(emitters_.size());
    return rows() - 1;
}

std::uint32_t Emitters::begin(Emitter emitter, std::span<const Preset> presets) {
    const std::size_t staged = staged_.rows();
    staged_.resize(staged + 1);
    for (std::size_t column = 0; column < staged_.columns(); ++column) {
        staged_.column(column)[staged] = 0;
    }
    for (const Preset& preset : presets) {
        staged_.column(preset.column)[staged] = preset.value;
    }
    return staged_rows_.emplace_back(take_row(std::move(emitter)));
}

std::uint32_t Emitters::resume(Emitter emitter, const PartState& state) {
    emitter.has_ticked = true;
    emitter.next_ordinal = state.next_ordinal;
    emitter.deaths = state.deaths;
    for (const Deaths& deaths : emitter.deaths) {
        emitter.counted += deaths.count;
    }
    const std::uint32_t row = take_row(std::move(emitter));
    for (std::size_t column = 0; column < table_.columns(); ++column) {
        table_.column(column)[row] = state.row[column];
    }
    set_place(table_, row, emitters_[row]);
    return row;
}

std::uint32_t Emitters::adopt(const Emitters& other, std::uint32_t other_row) {
    const std::uint32_t row = take_row(other[other_row]);
    emitters_[row].roster = nullptr;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
        table_.column(column)[row] = other.table_.column(column)[other_row];
    }
    return row;
}

void Emitters::run_start(Machine& machine) {
    if (staged_rows_.empty()) {
        return;
    }
    machine.run(part_.start, staged_);
    for (std::size_t staged = 0; staged < staged_rows_.size(); ++staged) {
        const std::uint32_t row = staged_rows_[staged];
        if (row == no_row) {
            continue;
        }
        for (std::size_t column = 0; column < table_.columns(); ++column) {
            table_.column(column)[row] = staged_.column(column)[staged];
        }
        set_place(table_, row, emitters_[row]);
    }
    staged_.resize(0);
    staged_rows_.clear();
}

void Emitters::move(std::uint32_t row, const Sample& sample) {
    spend(cost::lookup);
    Emitter& emitter = emitters_[row];
    if (std::exchange(emitter.moved, sample.tick) != sample.tick) {
        settle(emitter);
    }
    emitter.place = sample.place + emitter.offset;
    emitter.attitude = sample.attitude;
    emitter.teleports += sample.jumps ? 1 : 0;
    if (sample.jumps || !emitter.has_ticked) {
        settle(emitter);
    }
    set_place(table_, row, emitter);
}

std::uint32_t Emitters::births_due(std::uint32_t row, Tick now) {
    const std::uint32_t wanted = whole_number(
        result(part_.births, row), ordered() ? limits::ordered_births_per_tick : limits::births_per_tick);
    if (!part_.cap) {
        return wanted;
    }
    Emitter& emitter = emitters_[row];
    const auto coming = std::ranges::find_if(emitter.deaths, [now](Deaths d) { return d.tick > now; });
    std::for_each(emitter.deaths.begin(), coming, [&](Deaths d) { emitter.counted -= d.count; });
    emitter.deaths.erase(emitter.deaths.begin(), coming);
    const std::uint64_t cap = whole_number(result(*part_.cap, row), 1U << 31);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(wanted, cap - std::min(cap, emitter.counted)));
}

void Emitters::tick(Machine& machine, Tick now, std::vector<Id>& finished) {
    run_start(machine);
    deaths_ = 0;
    for (std::uint32_t row = 0; row < rows(); ++row) {
        Emitter& emitter = emitters_[row];
        deaths_ += emitter.deaths.capacity();
        if (emitter.moved + 1 == now) {
            settle(emitter);
            set_place(table_, row, emitter);
        }
        table_.column(emitter_column::first_ordinal)[row] = emitter.next_ordinal;
        for (std::size_t i = 0; part_.figure && i < emitter.previous_times.size(); ++i) {
            emitter.previous_times[i] =
                emitter.has_ticked ? to_finite(result(part_.figure->inputs[i], row)) : 0;
        }
    }
    count_memory();
    spend(cost::lookup + rows() * (6 + part_.emitter_firings.size()) * cost::visit + deaths_ * cost::byte);
    machine.run(part_.tick, table_);
    for (std::uint32_t row = 0; row < rows(); ++row) {
        Emitter& emitter = emitters_[row];
        emitter.due = 0;
        emitter.has_ticked = true;
        emitter.has_run = false;
        if (emitter.id == 0 || emitter.finished) {
            continue;
        }
        const bool stopped = now >= emitter.stop;
        emitter.has_run = !stopped;
        emitter.due = stopped ? 0 : births_due(row, now);
        if (stopped || to_float(result(part_.finished, row)) != 0) {
            emitter.finished = now;
            if (part_.is_root) {
                finished.push_back(emitter.root);
            }
        }
    }
}

std::uint64_t Emitters::admit_all() {
    std::uint64_t sum = 0;
    for (Emitter& emitter : emitters_) {
        emitter.admitted = emitter.due;
        sum += emitter.due;
    }
    return sum;
}

void Emitters::pass_over_births(Machine& machine, Tick now) {
    for (std::uint32_t row = 0; row < rows(); ++row) {
        for (std::uint32_t& due = emitters_[row].due; due != 0;) {
            const std::uint32_t batch = ordered() ? 1 : due;
            tally(machine, row, batch, now);
            due -= batch;
        }
    }
}

double Emitters::crowd(std::uint32_t row) const {
    return emitters_[row].finished ? 0 : whole_number(result(part_.crowd, row), 1U << 31);
}

void Emitters::tally(Machine& machine, std::uint32_t row, std::uint32_t count, Tick now) {
    Emitter& emitter = emitters_[row];
    if (part_.tally) {
        const Tally& tally = *part_.tally;
        spend(cost::lookup + ((part_.cap ? 4 * count : 0) + tally.carries.size()) * cost::visit + count);
        tallies_.resize(count);
        std::fill_n(tallies_.column(particle_column::emitter), count, row);
        Lane* ordinals = tallies_.column(particle_column::ordinal);
        std::iota(ordinals, ordinals + count, emitter.next_ordinal);
        machine.run(tally.program, tallies_, 0, {&table_});
        for (std::uint32_t i = 0; part_.cap && i < count; ++i) {
            expect_death(emitter,
                         now + whole_number(read(tally.program, tally.life, tallies_, i), part_.life));
        }
        for (const Carry& carry : tally.carries) {
            table_.column(carry.to)[row] = read(tally.program, carry.from, tallies_, 0);
        }
    }
    emitter.next_ordinal += count;
}

template <class Predicate>
void Emitters::free_rows(Predicate is_done, std::vector<Retired>& retired) {
    for (std::uint32_t row = 0; row < rows(); ++row) {
        if (Emitter& emitter = emitters_[row]; emitter.id != 0 && is_done(emitter)) {
            emitter.id = 0;
            retired.emplace_back(emitter.root, row);
            free_rows_.push_back(row);
            std::ranges::push_heap(free_rows_, std::greater());
        }
    }
    while (!emitters_.empty() && emitters_.back().id == 0) {
        emitters_.pop_back();
    }
    table_.resize(emitters_.size());
}

void Emitters::retire(Tick now, double linger, std::vector<Retired>& retired) {
    free_rows(
        [=](const Emitter& emitter) {
            return emitter.finished && emitter.live == 0 &&
                   (emitter.has_shown || !emitter.account.thinned || now - *emitter.finished >= linger);
        },
        retired);
}

void Emitters::retire_doomed(std::vector<Retired>& retired) {
    // An emitter that has not yet run its start must not be written into its row later.
    for (std::uint32_t& row : staged_rows_) {
        row = row != no_row && emitters_[row].doomed ? no_row : row;
    }
    free_rows([](const Emitter& emitter) { return emitter.doomed; }, retired);
}

PartState Emitters::state(std::uint32_t row) const {
    const Emitter& emitter = emitters_[row];
    PartState state{.next_ordinal = emitter.next_ordinal, .deaths = emitter.deaths};
    for (std::size_t column = 0; column < table_.columns(); ++column) {
        const bool is_set_each_tick = column >= emitter_column::origin && column < emitter_column::count;
        state.row.push_back(is_set_each_tick ? 0 : table_.column(column)[row]);
    }
    keep(sizeof(PartState) + state.row.size() * sizeof(Lane) + state.deaths.size() * sizeof(Deaths));
    return state;
}

} // namespace sparkwire
