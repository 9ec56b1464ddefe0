#include "shared/simulation/pool.hpp"

#include <algorithm>

namespace sparkwire {

Pool::Pool(std::string name, CompiledEffect effect, bool interpolate)
    : name_(std::move(name)), effect_(std::move(effect)), emitters_(effect_), table_(0) {
    std::size_t columns = weight_column() + 1;
    for (std::size_t c = 0; interpolate && c < channel::uv; ++c) {
        if (!effect_.step.is_constant(effect_.channels[c])) {
            previous_columns_[c] = static_cast<Register>(columns++);
        }
    }
    table_ = Table(columns);
}

void Pool::step(const TickContext& context) {
    step_from(0, false, context);
}

void Pool::give_birth(const TickContext& context) {
    const std::size_t first = size();
    for (std::uint32_t row = 0; row < emitters_.rows(); ++row) {
        Emitter& emitter = emitters_[row];
        const std::uint32_t batch = emitters_.ordered() ? 1 : emitter.due;
        for (std::uint32_t done = 0; done < emitter.due; done += batch) {
            const Admission admission = context.budget.admit(batch, emitter.account);
            context.counters.born += admission.count;
            context.counters.dropped += batch - admission.count;
            append(row, batch, admission);
            if (emitters_.ordered() && admission.count != 0) {
                context.machine.run(effect_.birth, table_, size() - 1, &emitters_.table());
            }
            emitters_.tally(context.machine, row, batch, context.now);
        }
    }
    if (size() == first) {
        return;
    }
    if (!emitters_.ordered()) {
        context.machine.run(effect_.birth, table_, first, &emitters_.table());
    }
    step_from(first, true, context);
}

void Pool::append(std::uint32_t row, std::uint32_t due, Admission admission) {
    Emitter& emitter = emitters_[row];
    const std::size_t first = size();
    const std::uint32_t count = admission.count;
    table_.resize(first + count);
    emitter.live += count;
    std::fill_n(table_.column(particle_column::emitter) + first, count, row);
    std::fill_n(table_.column(weight_column()) + first, count, admission.weight);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::fill_n(table_.column(cell_column(axis)) + first, count, emitter.place.cell(axis));
    }
    // When only some are admitted, take them evenly from the whole batch.
    Lane* ordinals = table_.column(particle_column::ordinal) + first;
    const std::uint32_t next = emitter.next_ordinal;
    for (std::uint32_t i = 0; i < count; ++i) {
        ordinals[i] = next + (count == due ? i : static_cast<std::uint32_t>(std::uint64_t{i} * due / count));
    }
}

// Blocks go from last to first. The rows that fill a block's holes have then been stepped already, and the
// holes are still in cache.
void Pool::step_from(std::size_t first, bool newborn, const TickContext& context) {
    constexpr std::size_t block = Machine::block_rows;
    context.machine.load(effect_.step);
    for (std::size_t end = size(); end > first;) {
        const std::size_t begin = first + (end - first - 1) / block * block;
        const std::size_t count = end - begin;
        // Before its first step a particle has a position, but no look yet.
        remember(begin, count, channel::position, newborn ? channel::size : channel::uv);
        context.machine.run_block(table_, begin, count, &emitters_.table());
        if (newborn) {
            remember(begin, count, channel::size, channel::uv);
        }
        remove(begin, context.machine.find_true(effect_.fate, count), context);
        end = begin;
    }
}

void Pool::remember(std::size_t first, std::size_t count, std::size_t from_channel, std::size_t to_channel) {
    for (std::size_t c = from_channel; c < to_channel; ++c) {
        if (previous_columns_[c] != 0) {
            std::copy_n(table_.column(effect_.channels[c]) + first, count,
                        table_.column(previous_columns_[c]) + first);
        }
    }
}

void Pool::remove(std::size_t first, std::span<const std::uint32_t> offsets, const TickContext& context) {
    const Lane* emitter_rows = table_.column(particle_column::emitter) + first;
    const Lane* weights = table_.column(weight_column()) + first;
    const Lane* fates = table_.column(effect_.fate) + first;
    std::uint64_t weight = 0;
    for (const std::uint32_t offset : offsets) {
        --emitters_[emitter_rows[offset]].live;
        weight += weights[offset];
        context.counters.cut_short += fates[offset] == to_lane(fate_horizon) ? 1 : 0;
    }
    context.counters.expired += offsets.size();
    context.budget.release(offsets.size(), weight);
    table_.remove(first, offsets);
}

Particle Pool::particle(std::size_t index) const {
    return read_particle(index, false);
}

Particle Pool::previous(std::size_t index) const {
    return read_particle(index, true);
}

Particle Pool::read_particle(std::size_t index, bool previous) const {
    const auto value = [&](std::size_t c) {
        return to_finite(previous && previous_columns_[c] != 0
                             ? table_.column(previous_columns_[c])[index]
                             : read(effect_.step, effect_.channels[c], table_, index));
    };
    const Emitter& emitter = emitters_[table_.column(particle_column::emitter)[index]];
    const Place& place = previous ? emitter.previous_place : emitter.place;
    Particle particle{.emitter = emitter.id,
                      .ordinal = table_.column(particle_column::ordinal)[index],
                      .rotation = value(channel::rotation)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double origin = effect_.follows_emitter
                                  ? place.coordinate(axis)
                                  : static_cast<std::int32_t>(table_.column(cell_column(axis))[index]);
        particle.position[axis] = origin + value(channel::position + axis);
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
