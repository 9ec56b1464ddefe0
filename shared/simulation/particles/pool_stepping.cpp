// How a pool's particles step, fire and die.
//
// The rows are cut into slices by their number alone, and each slice is stepped by itself. So the order in
// which they end up is the same with any number of threads.
#include "shared/simulation/particles/pool.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

/// A slice has up to twice as many, and so is still in the cache when its holes are closed. Fewer would not
/// repay the waking of a thread.
constexpr std::size_t slice_rows = 8192;

} // namespace

void Pool::step(const TickContext& context) {
    step_from(0, false, context);
}

void Pool::step_from(std::size_t first, bool newborn, const TickContext& context) {
    const std::size_t rows = size() - first;
    if (rows == 0) {
        return;
    }
    spend((newborn && !emitters_.ordered() ? routines_.birth.cost(rows) : 0) + routines_.step.cost(rows) +
          (part_.firings.size() + channel::uv) * (cost::visit + rows));
    const std::size_t slices = std::max<std::size_t>(rows / slice_rows, 1);
    const auto start_of = [&](std::size_t slice) {
        return slice == slices ? size() : first + rows / block_rows * slice / slices * block_rows;
    };
    slice_ends_.resize(slices);
    // The world's caches, and the list of what is fired, are for one thread.
    const std::size_t threads = senses_.any() || !part_.firings.empty() ? 1 : slices;
    context.job_runner.share(slices, threads, [&](WorkerState& worker, std::size_t slice) {
        slice_ends_[slice] = step_slice(start_of(slice), start_of(slice + 1), newborn, worker, context);
    });
    std::size_t deaths = 0;
    for (std::size_t slice = 0; slice < slices; ++slice) {
        deaths += start_of(slice + 1) - slice_ends_[slice];
    }
    if (deaths == 0) {
        return;
    }
    // Each slice has left a gap at its end.
    context.job_runner.share(table_.columns(), std::min(threads, deaths / slice_rows),
                             [&](WorkerState& /*worker*/, std::size_t column) {
                                 for (std::size_t slice = slices, end = size(); slice-- != 0;) {
                                     const std::size_t gap = start_of(slice + 1) - slice_ends_[slice];
                                     table_.close_gap(column, slice_ends_[slice], gap, end);
                                     end -= gap;
                                 }
                             });
    table_.resize(size() - deaths);
    count_deaths(deaths, context);
}

std::size_t Pool::step_slice(std::size_t first, std::size_t end, bool newborn, WorkerState& worker,
                             const TickContext& context) {
    Machine& machine = worker.machine;
    const Outside reach = outside(context.probe);
    if (newborn && !emitters_.ordered()) {
        machine.run_rows(routines_.birth, table_, first, end, reach);
    }
    machine.load(routines_.step, std::min(block_rows, end - first));
    worker.dead.clear();
    for (std::size_t begin = first; begin < end; begin += block_rows) {
        const std::size_t count = std::min(block_rows, end - begin);
        // Before its first step a particle has a position, but no look yet.
        remember(begin, count, channel::position, newborn ? channel::size : channel::uv);
        machine.run_block(table_, begin, count, reach);
        if (newborn) {
            remember(begin, count, channel::size, channel::uv);
            carry_newborns(begin, count);
        }
        for (std::size_t site = 0; site < part_.firings.size(); ++site) {
            for (const std::uint32_t offset : machine.find_true(part_.firings[site].flag, count)) {
                fire(site, begin + offset, context);
            }
        }
        if (const std::span<const std::uint32_t> dead = machine.find_true(part_.fate, count); !dead.empty()) {
            const Lane* fates = machine.lanes(part_.fate);
            worker.dead.insert(worker.dead.end(), dead.begin(), dead.end());
            std::uint64_t cut_short = 0;
            for (std::uint32_t& row : std::span(worker.dead).last(dead.size())) {
                cut_short += fates[row] == to_lane(fate_horizon) ? 1 : 0;
                row += static_cast<std::uint32_t>(begin);
            }
            worker.death_counts.cut_short += cut_short;
        }
    }
    note_deaths(worker, context.now);
    return table_.close_holes(worker.dead, end);
}

void Pool::note_deaths(WorkerState& worker, Tick now) const {
    const Lane* emitter_rows = table_.column(particle_column::emitter);
    const Lane* births = table_.column(birth_column());
    std::uint64_t ages = 0;
    for (auto dead = worker.dead.begin(), end = worker.dead.end(); dead != end;) {
        const auto first = dead;
        const std::uint32_t row = emitter_rows[*dead];
        for (; dead != end && emitter_rows[*dead] == row; ++dead) {
            ages += now - births[*dead];
        }
        DeathCounts::Loss& loss = worker.death_counts.losses.emplace_back();
        loss = {row, static_cast<std::uint32_t>(dead - first)};
    }
    worker.death_counts.ages += ages;
}

void Pool::count_deaths(std::size_t count, const TickContext& context) {
    spend(table_.columns() * (cost::visit + count * cost::byte));
    std::uint64_t ages = 0;
    for (WorkerState& worker : context.job_runner.workers()) {
        for (const DeathCounts::Loss& loss : worker.death_counts.losses) {
            emitters_[loss.row].live -= loss.count;
        }
        worker.death_counts.losses.clear();
        ages += std::exchange(worker.death_counts.ages, 0);
        context.counters.cut_short += std::exchange(worker.death_counts.cut_short, 0);
    }
    constexpr double remembered_deaths = 32;
    const auto deaths = static_cast<double>(count);
    const double life = std::max(static_cast<double>(ages) / deaths, 1.0);
    typical_life_ =
        (typical_life_.value_or(life) * remembered_deaths + life * deaths) / (remembered_deaths + deaths);
    context.counters.expired += count;
}

Outside Pool::outside(Probe& probe) const {
    return {&emitters_.table(), [this, &probe](const Questions& questions) { ask(probe, questions); }};
}

void Pool::ask(Probe& probe, Questions questions) const {
    std::array<BlockColumn, 3> room;
    Origins origins;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        origins[axis] = cells(axis, questions.first, questions.count, room[axis].data());
    }
    for (std::size_t left = questions.count; left != 0; left -= questions.count) {
        const Emitter& first = emitter_of(questions.first);
        const auto is_alike = [&](const Emitter& other) {
            return other.world == first.world && other.scope == first.scope;
        };
        questions.count =
            emitters_.spans_worlds() || (questions.op == Op::pull && probe.has_scopes()) ? 1 : left;
        while (questions.count < left && is_alike(emitter_of(questions.first + questions.count))) {
            ++questions.count;
        }
        probe.answer(first.world, origins, questions, first.scope);
        questions.skip(questions.count);
        for (const Lane*& lanes : origins) {
            lanes += questions.count;
        }
    }
}

void Pool::fire(std::size_t site, std::size_t index, const TickContext& context) const {
    const std::uint32_t row = table_.column(particle_column::emitter)[index];
    const Emitter& parent = emitters_[row];
    const Tick born = birth_ticks()[index];
    context.fired.add({part_.firings[site],
                       parent,
                       emitters_.result(emitter_column::seed, row),
                       {parent.id, table_.column(particle_column::ordinal)[index], born},
                       std::uint64_t{context.now - born} << 32 | site,
                       origin_of(index, parent.place),
                       part_.step,
                       table_,
                       index},
                      number(), definition_->effect, context.now);
}

void Pool::fire_emitters(const TickContext& context) const {
    for (std::size_t site = 0; site < part_.emitter_firings.size(); ++site) {
        const Firing& firing = part_.emitter_firings[site];
        for (std::uint32_t row = 0; row < emitters_.rows(); ++row) {
            if (const Emitter& parent = emitters_[row];
                parent.has_run && to_float(emitters_.result(firing.flag, row)) != 0) {
                context.fired.add({firing,
                                   parent,
                                   emitters_.result(emitter_column::seed, row),
                                   {parent.id, Ancestor::no_particle, context.now},
                                   std::uint64_t{emitters_.result(part_.age, row)} << 32 | site,
                                   parent.place.position(),
                                   part_.tick,
                                   emitters_.table(),
                                   row},
                                  number(), definition_->effect, context.now);
            }
        }
    }
}

void Pool::remember(std::size_t first, std::size_t count, std::size_t from_channel, std::size_t to_channel) {
    for (std::size_t c = from_channel; c < to_channel; ++c) {
        if (previous_columns_[c] != 0) {
            std::copy_n(table_.column(part_.channels[c]) + first, count,
                        table_.column(previous_columns_[c]) + first);
        }
    }
}

void Pool::carry_newborns(std::size_t first, std::size_t count) {
    for (std::size_t axis = 0; axis < 3 && carries_newborns(); ++axis) {
        const Register column = previous_columns_[channel::position + axis];
        for (std::size_t index = first; column != 0 && index < first + count; ++index) {
            const Emitter& emitter = emitter_of(index);
            const double shift = emitter.place.coordinate(axis) - emitter.previous_place.coordinate(axis);
            Lane& lane = table_.column(column)[index];
            lane = to_lane(to_float(lane) - static_cast<float>(shift));
        }
    }
}

} // namespace sparkwire
