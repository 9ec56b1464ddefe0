// How a pool's particles step and die.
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

/// Specialising a step takes about as long as so many steps of one particle.
constexpr std::size_t steps_before_specialising = 32'768;

} // namespace

const StepRoutines& Pool::step_routines() const {
    const bool holds = specialised_ && specialised_->fields == emitters_.records().fields() &&
                       specialised_->meets_colliders == meets_colliders_;
    return holds ? specialised_->routines : routines_.step;
}

void Pool::specialise(std::size_t rows) {
    const Records& records = emitters_.records();
    if (&step_routines() != &routines_.step ||
        (records.fields() == records.columns() && !senses_.collisions) ||
        (unspecialised_steps_ += rows) < steps_before_specialising) {
        return;
    }
    unspecialised_steps_ = 0;
    spend(cost::entry + (part_.step.code.size() + part_.step.registers()) * 4 * cost::lookup);
    specialised_ = {StepRoutines(routines_.step_programs, &records, meets_colliders_), records.fields(),
                    meets_colliders_};
    specialised_->held.set(specialised_->routines.bytes());
}

std::size_t Pool::divisible_rows() const {
    return part_.firings.empty() && size() >= 2 * slice_rows ? size() : 0;
}

void Pool::step(TickContext& context) {
    if (part_.is_beam() && context.is_drawn) {
        note_predecessors();
    }
    for (const Carry& swap : look_swaps_) {
        table_.swap_columns(swap.from, swap.to);
    }
    step_from(0, false, context);
    has_stale_positions_ = !context.is_drawn;
}

void Pool::step_from(std::size_t first, bool newborn, TickContext& context) {
    const std::size_t rows = size() - first;
    if (rows == 0) {
        return;
    }
    meets_colliders_ = senses_.collisions && context.job_runner.own().probe.has_colliders();
    specialise(rows);
    has_looks_ = routines_.step_programs.look_columns.none();
    spend((newborn && !emitters_.ordered() ? routines_.birth.cost(rows) : 0) +
          step_routines().motion.cost(rows) + step_routines().looks.cost(rows) +
          (part_.firings.size() + std::max(channel::uv, look_copies_.size() + look_swaps_.size())) *
              (cost::visit + rows));
    const std::size_t slices = std::max<std::size_t>(rows / slice_rows, 1);
    const auto start_of = [&](std::size_t slice) {
        return slice == slices ? size() : first + rows / block_rows * slice / slices * block_rows;
    };
    gaps_.resize(slices);
    // Emitters are fired in the order of their particles.
    const std::size_t threads = part_.firings.empty() ? slices : 1;
    context.job_runner.share(slices, threads, [&](WorkerState& worker, std::size_t slice) {
        gaps_[slice] = step_slice(start_of(slice), start_of(slice + 1), newborn, worker, context);
    });
    std::size_t deaths = 0;
    for (const Gap& gap : gaps_) {
        deaths += gap.count;
    }
    if (deaths == 0) {
        return;
    }
    const ColumnSet& looks = routines_.step_programs.look_columns;
    context.job_runner.share(table_.columns(), deaths / slice_rows,
                             [&](WorkerState& /*worker*/, std::size_t column) {
                                 for (std::size_t slice = slices, end = size();
                                      !looks[column] && slice-- != 0; end -= gaps_[slice].count) {
                                     table_.close_gap(column, gaps_[slice].first, gaps_[slice].count, end);
                                 }
                             });
    table_.resize(size() - deaths);
    count_deaths(deaths, context);
}

Pool::Gap Pool::step_slice(std::size_t first, std::size_t end, bool newborn, WorkerState& worker,
                           TickContext& context) {
    const StepPrograms& programs = routines_.step_programs;
    Machine& machine = worker.machine;
    if (newborn) {
        if (!emitters_.ordered()) {
            run_births(first, end, worker);
        }
        std::fill(table_.column(birth_column()) + first, table_.column(birth_column()) + end, context.now);
    }
    const bool remembers_positions =
        context.is_drawn &&
        (newborn || has_stale_positions_ ||
         std::ranges::any_of(position_copies_, [&](Carry copy) { return programs.written[copy.from]; }));
    const Outside reach = outside(worker.probe);
    machine.load(step_routines().motion, std::min(block_rows, end - first));
    worker.dead.clear();
    for (std::size_t begin = first; begin < end; begin += block_rows) {
        const std::size_t count = std::min(block_rows, end - begin);
        if (remembers_positions) {
            remember(begin, count, position_copies_);
        }
        if (context.is_drawn && !newborn) { // before its first step, a particle has no look
            remember(begin, count, look_copies_);
        }
        machine.run_block(table_, begin, count, reach);
        fire_particles(machine, begin, count, newborn, context);
        if (const std::span<const std::uint32_t> dead = machine.find_true(programs.fate, count);
            !dead.empty()) {
            const Lane* fates = machine.lanes(programs.fate);
            worker.dead.insert(worker.dead.end(), dead.begin(), dead.end());
            std::uint64_t cut_short = 0;
            for (std::uint32_t& row : std::span(worker.dead).last(dead.size())) {
                cut_short += fates[row] == to_lane(fate_horizon) ? 1 : 0;
                row += static_cast<std::uint32_t>(begin);
            }
            worker.report.counters.cut_short += cut_short;
        }
    }
    note_deaths(worker, context.now);
    return {table_.join_holes(worker.dead, end, programs.look_columns), worker.dead.size()};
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
            emitters_.lose_particles(loss.row, loss.count);
        }
        worker.death_counts.losses.clear();
        ages += std::exchange(worker.death_counts.ages, 0);
    }
    constexpr double remembered_deaths = 32;
    const auto deaths = static_cast<double>(count);
    const double life = std::max(static_cast<double>(ages) / deaths, 1.0);
    typical_life_ =
        (typical_life_.value_or(life) * remembered_deaths + life * deaths) / (remembered_deaths + deaths);
    context.job_runner.own().report.counters.expired += count;
}

Outside Pool::outside(Probe& probe) const {
    return {.records = &emitters_.records(),
            .world = [this, &probe](const Questions& questions) { ask(probe, questions); }};
}

void Pool::ask(Probe& probe, Questions questions) const {
    CellRoom room;
    Origins origins = cells(questions.first, questions.count, room);
    for (std::size_t left = questions.count; left != 0; left -= questions.count) {
        const Emitter& first = emitter_of(questions.first);
        const auto is_alike = [&](const Emitter& other) {
            return other.world == first.world && other.scope == first.scope;
        };
        questions.count = emitters_.spans_worlds() || probe.minds_scopes(questions.op) ? 1 : left;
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

void Pool::remember(std::size_t first, std::size_t count, std::span<const Carry> copies) {
    for (const Carry& copy : copies) {
        std::copy_n(table_.column(copy.from) + first, count, table_.column(copy.to) + first);
    }
}

void Pool::work_out_looks(const JobRunner& job_runner) {
    const std::size_t slices = std::exchange(has_looks_, true) ? 0 : (size() + slice_rows - 1) / slice_rows;
    job_runner.share(slices, size() / slice_rows, [&](WorkerState& worker, std::size_t slice) {
        worker.machine.run_rows(step_routines().looks, table_, slice * slice_rows,
                                std::min(size(), (slice + 1) * slice_rows), outside(worker.probe));
    });
}

} // namespace sparkwire
