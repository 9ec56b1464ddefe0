#include "shared/simulation/emitters.hpp"

#include "shared/engine/random.hpp"

#include "shared/text/limits.hpp"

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

void set_origin(Table& table, std::size_t row, const Place& place) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        table.column(emitter_column::origin + axis)[row] =
            to_lane(static_cast<float>(place.steps_within_cell(axis)) / Place::steps_per_block);
    }
}

void expect_death(Emitter& emitter, Tick tick) {
    auto slot = std::ranges::lower_bound(emitter.deaths, tick, {}, &Deaths::tick);
    if (slot == emitter.deaths.end() || slot->tick != tick) {
        slot = emitter.deaths.insert(slot, {tick, 0});
    }
    ++slot->count;
    ++emitter.counted;
}

} // namespace

Emitters::Emitters(const CompiledEffect& effect)
    : effect_(effect), table_(effect.tick.columns), staged_(effect.tick.columns),
      tallies_(effect.tally ? effect.tally->program.columns : 0) {}

std::uint32_t Emitters::take_row() {
    // Rows that `retire` cut off the end are still in the heap, below every usable one.
    if (!free_rows_.empty() && free_rows_.front() < rows()) {
        std::ranges::pop_heap(free_rows_, std::greater());
        const std::uint32_t row = free_rows_.back();
        free_rows_.pop_back();
        return row;
    }
    free_rows_.clear();
    emitters_.emplace_back();
    table_.resize(emitters_.size());
    return rows() - 1;
}

std::uint32_t Emitters::add(const Start& start, const std::optional<Checkpoint>& checkpoint) {
    const std::uint32_t row = take_row();
    Emitter& emitter = emitters_[row];
    emitter = {.id = start.id, .place = start.place, .previous_place = start.place};
    // Spread the first admissions of equal emitters over time.
    emitter.account.credit = random_unit(mix(start.seed, static_cast<std::uint32_t>(start.id)), golden_step);
    if (checkpoint) {
        for (std::size_t column = 0; column < table_.columns(); ++column) {
            table_.column(column)[row] = checkpoint->row[column];
        }
        emitter.next_ordinal = checkpoint->next_ordinal;
        emitter.deaths = checkpoint->deaths;
        for (const Deaths& deaths : emitter.deaths) {
            emitter.counted += deaths.count;
        }
    } else {
        stage(start, row);
    }
    set_origin(table_, row, emitter.place);
    return row;
}

std::uint32_t Emitters::adopt(const Emitters& other, std::uint32_t other_row) {
    const std::uint32_t row = take_row();
    emitters_[row] = other[other_row];
    emitters_[row].roster = nullptr;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
        table_.column(column)[row] = other.table_.column(column)[other_row];
    }
    return row;
}

void Emitters::stage(const Start& start, std::uint32_t row) {
    const std::size_t staged = staged_.rows();
    staged_.resize(staged + 1);
    staged_rows_.push_back(row);
    for (std::size_t column = 0; column < staged_.columns(); ++column) {
        staged_.column(column)[staged] = 0;
    }
    staged_.column(emitter_column::seed)[staged] = start.seed;
    staged_.column(emitter_column::once)[staged] = to_lane(start.once ? 1 : 0);
    for (const Parameter& parameter : effect_.parameters) {
        staged_.column(parameter.value)[staged] = to_lane(parameter.fallback);
    }
    for (const Argument& argument : start.arguments) {
        const Parameter& parameter = effect_.parameters[argument.parameter];
        staged_.column(parameter.value)[staged] = to_lane(argument.value);
        staged_.column(parameter.given)[staged] = to_lane(1);
    }
}

void Emitters::run_start(Machine& machine) {
    machine.run(effect_.start, staged_);
    for (std::size_t staged = 0; staged < staged_rows_.size(); ++staged) {
        const std::uint32_t row = staged_rows_[staged];
        if (row == no_row) {
            continue;
        }
        for (std::size_t column = 0; column < table_.columns(); ++column) {
            table_.column(column)[row] = staged_.column(column)[staged];
        }
        set_origin(table_, row, emitters_[row].place);
    }
    staged_.resize(0);
    staged_rows_.clear();
}

void Emitters::move(std::uint32_t row, const Place& place, Tick tick) {
    Emitter& emitter = emitters_[row];
    if (std::exchange(emitter.moved, tick) != tick) {
        emitter.previous_place = emitter.place;
    }
    emitter.place = place;
    set_origin(table_, row, place);
}

std::uint32_t Emitters::births_due(std::uint32_t row, Tick now) {
    const std::uint32_t wanted =
        whole_number(read(effect_.tick, effect_.births, table_, row),
                     ordered() ? limits::ordered_births_per_tick : limits::births_per_tick);
    if (!effect_.cap) {
        return wanted;
    }
    Emitter& emitter = emitters_[row];
    const auto coming = std::ranges::find_if(emitter.deaths, [now](Deaths d) { return d.tick > now; });
    std::for_each(emitter.deaths.begin(), coming, [&](Deaths d) { emitter.counted -= d.count; });
    emitter.deaths.erase(emitter.deaths.begin(), coming);
    const std::uint64_t cap = whole_number(read(effect_.tick, *effect_.cap, table_, row), 1U << 31);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(wanted, cap - std::min(cap, emitter.counted)));
}

void Emitters::tick(Machine& machine, Tick now, std::vector<Id>& finished) {
    if (!staged_rows_.empty()) {
        run_start(machine);
    }
    machine.run(effect_.tick, table_);
    for (std::uint32_t row = 0; row < rows(); ++row) {
        Emitter& emitter = emitters_[row];
        emitter.due = 0;
        if (emitter.moved + 1 == now) {
            emitter.previous_place = emitter.place;
        }
        if (emitter.id == 0 || emitter.finished) {
            continue;
        }
        emitter.due = emitter.stopped ? 0 : births_due(row, now);
        if (emitter.stopped || to_float(read(effect_.tick, effect_.finished, table_, row)) != 0) {
            emitter.finished = now;
            finished.push_back(emitter.id);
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
    return emitters_[row].finished ? 0
                                   : whole_number(read(effect_.tick, effect_.crowd, table_, row), 1U << 31);
}

void Emitters::tally(Machine& machine, std::uint32_t row, std::uint32_t count, Tick now) {
    Emitter& emitter = emitters_[row];
    if (effect_.tally) {
        const Tally& tally = *effect_.tally;
        tallies_.resize(count);
        std::fill_n(tallies_.column(particle_column::emitter), count, row);
        Lane* ordinals = tallies_.column(particle_column::ordinal);
        std::iota(ordinals, ordinals + count, emitter.next_ordinal);
        machine.run(tally.program, tallies_, 0, &table_);
        for (std::uint32_t i = 0; effect_.cap && i < count; ++i) {
            expect_death(emitter,
                         now + whole_number(read(tally.program, tally.life, tallies_, i), effect_.horizon));
        }
        for (const Carry& carry : tally.carries) {
            table_.column(carry.to)[row] = read(tally.program, carry.from, tallies_, 0);
        }
    }
    emitter.next_ordinal += count;
}

template <class Predicate>
void Emitters::free_rows(Predicate is_done, std::vector<Id>& retired) {
    for (std::uint32_t row = 0; row < rows(); ++row) {
        if (Emitter& emitter = emitters_[row]; emitter.id != 0 && is_done(emitter)) {
            retired.push_back(std::exchange(emitter.id, 0));
            free_rows_.push_back(row);
            std::ranges::push_heap(free_rows_, std::greater());
        }
    }
    while (!emitters_.empty() && emitters_.back().id == 0) {
        emitters_.pop_back();
    }
    table_.resize(emitters_.size());
}

void Emitters::retire(Tick now, double linger, std::vector<Id>& retired) {
    free_rows(
        [=](const Emitter& emitter) {
            return emitter.finished && emitter.live == 0 &&
                   (emitter.has_shown || !emitter.account.thinned || now - *emitter.finished >= linger);
        },
        retired);
}

void Emitters::retire_doomed(std::vector<Id>& retired) {
    // An emitter that has not yet run its start must not be written into its row later.
    for (std::uint32_t& row : staged_rows_) {
        row = row != no_row && emitters_[row].doomed ? no_row : row;
    }
    free_rows([](const Emitter& emitter) { return emitter.doomed; }, retired);
}

Checkpoint Emitters::checkpoint(std::uint32_t row) const {
    const Emitter& emitter = emitters_[row];
    Checkpoint checkpoint{.next_ordinal = emitter.next_ordinal, .deaths = emitter.deaths};
    for (std::size_t column = 0; column < table_.columns(); ++column) {
        const bool is_place = column >= emitter_column::origin && column < emitter_column::count;
        checkpoint.row.push_back(is_place ? 0 : table_.column(column)[row]);
    }
    return checkpoint;
}

} // namespace sparkwire
