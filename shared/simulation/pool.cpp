#include "shared/simulation/pool.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sparkwire {

Pool::Pool(std::shared_ptr<const Definition> definition, std::uint16_t part, bool interpolate)
    : definition_(std::move(definition)), part_number_(part), part_(definition_->effect.parts[part]),
      senses_(part_.senses()), emitters_(part_), table_(0) {
    std::size_t columns = strand_column() + (part_.material.ribbon ? 1 : 0);
    for (std::size_t c = 0; interpolate && c < channel::uv; ++c) {
        if (!part_.step.is_constant(part_.channels[c])) {
            previous_columns_[c] = static_cast<Register>(columns++);
        }
    }
    table_ = Table(columns);
    spend(cost::entry +
          (columns + part_.tick.columns + part_.birth.code.size() + part_.step.code.size()) * cost::visit);
}

void Pool::step(const TickContext& context) {
    step_from(0, false, context);
}

void Pool::give_birth(const TickContext& context) {
    const std::size_t first = size();
    for (std::uint32_t row = 0; row < emitters_.rows(); ++row) {
        const Emitter& emitter = emitters_[row];
        if (emitter.due == 0) {
            continue;
        }
        choose_ordinals(emitter);
        if (!emitters_.ordered()) {
            append(row, chosen_, context.now);
            emitters_.tally(context.machine, row, emitter.due, context.now);
            continue;
        }
        for (std::uint32_t done = 0, made = 0; done < emitter.due; ++done) {
            if (made < chosen_.size() && chosen_[made] == emitter.next_ordinal) {
                append(row, {&chosen_[made++], 1}, context.now);
                context.machine.run(part_.birth, table_, size() - 1, outside(context.probe));
            }
            emitters_.tally(context.machine, row, 1, context.now);
        }
    }
    if (emitters_.rows() != 0) {
        peak_ = std::max(peak_.value_or(0), size());
    }
    if (size() == first) {
        return;
    }
    context.counters.spawned += size() - first;
    if (!emitters_.ordered()) {
        context.machine.run(part_.birth, table_, first, outside(context.probe));
    }
    step_from(first, true, context);
}

void Pool::choose_ordinals(const Emitter& emitter) {
    spend((1 + std::uint64_t{emitter.admitted}) * cost::visit);
    const std::uint32_t next = emitter.next_ordinal;
    if (emitter.roster != nullptr) {
        const auto from = std::ranges::lower_bound(*emitter.roster, next);
        chosen_.assign(from,
                       std::lower_bound(from, emitter.roster->end(), std::uint64_t{next} + emitter.due));
        return;
    }
    chosen_.resize(emitter.admitted);
    std::iota(chosen_.begin(), chosen_.end(), next);
    // When only some are admitted, take them evenly from the whole batch.
    for (std::uint32_t i = 0; emitter.admitted != emitter.due && i < emitter.admitted; ++i) {
        chosen_[i] = next + static_cast<std::uint32_t>(std::uint64_t{i} * emitter.due / emitter.admitted);
    }
}

void Pool::append(std::uint32_t row, std::span<const std::uint32_t> ordinals, Tick now) {
    Emitter& emitter = emitters_[row];
    const std::size_t first = size();
    const std::size_t count = ordinals.size();
    table_.resize(first + count);
    emitter.live += count;
    emitter.has_shown = emitter.has_shown || count != 0;
    std::ranges::copy(ordinals, table_.column(particle_column::ordinal) + first);
    std::fill_n(table_.column(particle_column::emitter) + first, count, row);
    std::fill_n(table_.column(birth_column()) + first, count, now);
    if (part_.material.ribbon) {
        std::fill_n(table_.column(strand_column()) + first, count,
                    part_.follows_emitter ? 0 : emitter.teleports);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::fill_n(table_.column(cell_column(axis)) + first, count, emitter.place.cell(axis));
    }
}

// Blocks go from last to first. The rows that fill a block's holes have then been stepped already, and the
// holes are still in cache.
void Pool::step_from(std::size_t first, bool newborn, const TickContext& context) {
    constexpr std::size_t block = Machine::block_rows;
    context.machine.load(part_.step);
    for (std::size_t end = size(); end > first;) {
        const std::size_t begin = first + (end - first - 1) / block * block;
        const std::size_t count = end - begin;
        spend((part_.firings.size() + channel::uv) * (cost::visit + count));
        // Before its first step a particle has a position, but no look yet.
        remember(begin, count, channel::position, newborn ? channel::size : channel::uv);
        context.machine.run_block(table_, begin, count, outside(context.probe));
        if (newborn) {
            remember(begin, count, channel::size, channel::uv);
        }
        for (std::size_t site = 0; site < part_.firings.size(); ++site) {
            for (const std::uint32_t offset : context.machine.find_true(part_.firings[site].flag, count)) {
                fire(site, begin + offset, context);
            }
        }
        expire(begin, context.machine.find_true(part_.fate, count), context);
        end = begin;
    }
}

Outside Pool::outside(Probe& probe) const {
    return {&emitters_.table(), [this, &probe](Op op, std::size_t index, const Question& question) {
                const auto cell = [&](std::size_t axis) {
                    return static_cast<std::int32_t>(table_.column(cell_column(axis))[index]);
                };
                const Emitter& emitter = emitter_of(index);
                return probe.answer(op, emitter.world,
                                    part_.follows_emitter ? cell_of(emitter.place)
                                                          : Cell{cell(0), cell(1), cell(2)},
                                    question);
            }};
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

void Pool::expire(std::size_t first, std::span<const std::uint32_t> offsets, const TickContext& context) {
    if (offsets.empty()) {
        return;
    }
    const Lane* emitter_rows = table_.column(particle_column::emitter) + first;
    const Lane* births = table_.column(birth_column()) + first;
    const Lane* fates = table_.column(part_.fate) + first;
    std::uint64_t ages = 0;
    for (const std::uint32_t offset : offsets) {
        --emitters_[emitter_rows[offset]].live;
        ages += context.now - births[offset];
        context.counters.cut_short += fates[offset] == to_lane(fate_horizon) ? 1 : 0;
    }
    constexpr double remembered_deaths = 32;
    const auto deaths = static_cast<double>(offsets.size());
    const double life = std::max(static_cast<double>(ages) / deaths, 1.0);
    typical_life_ =
        (typical_life_.value_or(life) * remembered_deaths + life * deaths) / (remembered_deaths + deaths);
    context.counters.expired += offsets.size();
    table_.remove(first, offsets);
}

template <class Predicate>
void Pool::remove_where(Predicate is_gone) {
    spend(cost::visit * size());
    chosen_.clear();
    for (std::uint32_t index = 0; index < size(); ++index) {
        if (Emitter& emitter = emitters_[table_.column(particle_column::emitter)[index]];
            is_gone(emitter, index)) {
            --emitter.live;
            emitter.account.thinned = true;
            chosen_.push_back(index);
        }
    }
    table_.remove(0, chosen_);
}

void Pool::evict(Tick tick, std::size_t& ties) {
    remove_where([&](Emitter& /*emitter*/, std::size_t index) {
        const Tick born = birth_ticks()[index];
        const bool takes_tie = born == tick && ties != 0;
        ties -= takes_tie ? 1 : 0;
        return born < tick || takes_tie;
    });
}

std::size_t Pool::keep_within(std::uint32_t most) {
    const std::size_t before = size();
    remove_where([most](const Emitter& emitter, std::size_t /*index*/) { return emitter.live > most; });
    return before - size();
}

void Pool::doom(std::uint32_t row) {
    emitters_[row].doomed = true;
    has_doomed_ = true;
}

std::size_t Pool::remove_doomed(std::vector<Retired>& retired) {
    const std::size_t before = size();
    if (std::exchange(has_doomed_, false)) {
        remove_where([](const Emitter& emitter, std::size_t /*index*/) { return emitter.doomed; });
        emitters_.retire_doomed(retired);
    }
    return before - size();
}

std::vector<std::uint32_t> Pool::adopt(const Pool& other) {
    std::vector<std::uint32_t> taken;
    std::vector<std::uint32_t> rows(other.emitters_.rows());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        if (other.emitters_[row].id != 0) {
            rows[row] = taken.emplace_back(emitters_.adopt(other.emitters_, row));
        }
    }
    const std::size_t first = size();
    spend(other.size() * table_.columns() * cost::byte);
    table_.resize(first + other.size());
    for (std::size_t column = 0; column < table_.columns(); ++column) {
        std::copy_n(other.table_.column(column), other.size(), table_.column(column) + first);
    }
    for (Lane& row : std::span(table_.column(particle_column::emitter) + first, other.size())) {
        row = rows[row];
    }
    typical_life_ = typical_life_ ? typical_life_ : other.typical_life_;
    peak_ = std::max(peak_.value_or(0), size());
    return taken;
}

void Pool::list_ordinals(const std::set<Id>& roots, Rosters& rosters) const {
    spend((emitters_.rows() + size()) * cost::lookup);
    std::vector<std::vector<std::uint32_t>*> lists(emitters_.rows());
    for (std::uint32_t row = 0; row < lists.size(); ++row) {
        if (const Emitter& emitter = emitters_[row]; emitter.id != 0 && roots.contains(emitter.root)) {
            Roster& roster = rosters[emitter.id];
            roster.account = emitter.account;
            lists[row] = &roster.ordinals;
            for (const Ancestor& ancestor : std::span(emitter.ancestors).first(emitter.generation)) {
                rosters[ancestor.emitter].ordinals.push_back(ancestor.ordinal);
            }
        }
    }
    for (std::size_t index = 0; index < size(); ++index) {
        if (auto* list = lists[table_.column(particle_column::emitter)[index]]) {
            list->push_back(table_.column(particle_column::ordinal)[index]);
        }
    }
}

bool Pool::trim() {
    const std::optional<std::size_t> peak = std::exchange(peak_, std::nullopt);
    table_.trim(std::max(peak.value_or(0), size()));
    return peak || emitters_.rows() != 0;
}

Particle Pool::particle(std::size_t index) const {
    return read_particle(index, false);
}

Particle Pool::previous(std::size_t index) const {
    return read_particle(index, true);
}

Position Pool::origin_of(std::size_t index, const Place& emitter_place) const {
    Position origin;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        origin[axis] = part_.follows_emitter
                           ? emitter_place.coordinate(axis)
                           : static_cast<std::int32_t>(table_.column(cell_column(axis))[index]);
    }
    return origin;
}

Particle Pool::read_particle(std::size_t index, bool previous) const {
    const auto value = [&](std::size_t c) {
        return to_finite(previous && previous_columns_[c] != 0
                             ? table_.column(previous_columns_[c])[index]
                             : read(part_.step, part_.channels[c], table_, index));
    };
    const Emitter& emitter = emitter_of(index);
    Particle particle{.emitter = emitter.id,
                      .ordinal = table_.column(particle_column::ordinal)[index],
                      .position = origin_of(index, previous ? emitter.previous_place : emitter.place),
                      .rotation = value(channel::rotation),
                      .glow = std::clamp(value(channel::glow), 0.0F, 1.0F),
                      .light = std::max(0.0F, value(channel::light))};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        particle.position[axis] += value(channel::position + axis);
        particle.direction[axis] = value(channel::direction + axis);
    }
    for (std::size_t i = 0; i < 2; ++i) {
        particle.size[i] = std::max(0.0F, value(channel::size + i));
    }
    for (std::size_t i = 0; i < 4; ++i) {
        particle.color[i] = std::clamp(value(channel::color + i), 0.0F, 1.0F);
        particle.uv[i] = value(channel::uv + i);
    }
    return particle;
}

} // namespace sparkwire
