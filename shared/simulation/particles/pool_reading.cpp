// What can be seen of a pool's particles.
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/particles/pool.hpp"

#include <algorithm>

namespace sparkwire {

void Pool::require_looks() const {
    if (!has_looks_) {
        const FloatMode mode;
        has_looks_ = true;
        machine_.run_rows(step_routines().looks, table_, 0, size(), {.records = &emitters_.records()});
    }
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
        origin[axis] = part_.follows_emitter ? emitter_place.coordinate(axis)
                       : first_cell_column_
                           ? static_cast<std::int32_t>(table_.column(*first_cell_column_ + axis)[index])
                           : emitter_of(index).place.cell(axis);
    }
    return origin;
}

Particle Pool::read_particle(std::size_t index, bool previous) const {
    const FloatMode mode;
    require_looks();
    const auto value = [&](std::size_t c) {
        if (previous && previous_columns_[c] != 0) {
            return to_finite(table_.column(previous_columns_[c])[index]);
        }
        return part_.channels[c] ? result(*part_.channels[c], index) : channel::defaults[c];
    };
    const Emitter& emitter = emitter_of(index);
    Particle particle{.emitter = emitter.id,
                      .ordinal = table_.column(particle_column::ordinal)[index],
                      .position = origin_of(index, previous ? emitters_.previous_place(emitter_rows()[index])
                                                            : emitter.place),
                      .rotation = value(channel::rotation),
                      .glow = std::clamp(value(channel::glow), 0.0F, 1.0F),
                      .light = std::max(0.0F, value(channel::light))};
    channel::each_optional(particle, [&](const char* /*name*/, std::size_t which, std::span<float> values) {
        for (float& each : values) {
            each = value(which++);
        }
    });
    particle.occlusion = std::clamp(particle.occlusion, 0.0F, 1.0F);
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

void Pool::fetch_cells(std::size_t first, std::size_t count, const std::array<Lane*, 3>& results) const {
    const std::array<Lane*, Records::least_fields> fields{results[0], results[1], results[2]};
    machine_.kernels().gather_fields(fields, emitters_.cells(), emitter_rows().data() + first, count);
}

Origins Pool::cells(std::size_t first, std::size_t count, CellRoom& room) const {
    if (first_cell_column_) {
        const auto lanes = [&](std::size_t axis) {
            return table_.column(*first_cell_column_ + axis) + first;
        };
        return {lanes(0), lanes(1), lanes(2)};
    }
    fetch_cells(first, count, {room[0].data(), room[1].data(), room[2].data()});
    return {room[0].data(), room[1].data(), room[2].data()};
}

} // namespace sparkwire
