#include "shared/simulation/timeline/compiled_effect.hpp"

#include "shared/simulation/engine/table.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

template <class Field>
Field most_of_roots(const CompiledEffect& effect, Field Part::*field) {
    Field most{};
    for (const Part& part : effect.parts) {
        most = part.is_root ? std::max(most, part.*field) : most;
    }
    return most;
}

} // namespace

Senses Part::senses() const {
    Senses senses;
    for (const Program* program : {&birth, &step}) {
        for (const Instruction& instruction : program->code) {
            const Op op = instruction.op;
            senses = senses | Senses{is_question(op) && op != Op::pull && op != Op::look_up,
                                     op == Op::sweep || op == Op::collide, op == Op::pull};
        }
    }
    return senses;
}

std::optional<float> Part::constant_channel(std::size_t which) const {
    const std::optional<Register> source = channels[which];
    if (!source) {
        return channel::defaults[which];
    }
    return step.is_constant(*source) ? std::optional(to_finite(step.constants[*source - step.columns]))
                                     : std::nullopt;
}

std::uint32_t CompiledEffect::span() const {
    return most_of_roots(*this, &Part::span);
}

std::uint32_t CompiledEffect::horizon() const {
    return most_of_roots(*this, &Part::horizon);
}

Senses CompiledEffect::senses() const {
    Senses senses;
    for (const Part& part : parts) {
        senses = senses | part.senses();
    }
    return senses;
}

bool CompiledEffect::occludes() const {
    return std::ranges::any_of(
        parts, [](const Part& part) { return part.channels[channel::occlusion].has_value(); });
}

bool CompiledEffect::has_target() const {
    return std::ranges::any_of(parts, &Part::has_target);
}

Tick CompiledEffect::target_ticks() const {
    Tick ticks = 1;
    for (const Part& part : parts) {
        ticks = part.follows_target ? std::max(ticks, part.life) : ticks;
    }
    return ticks;
}

bool CompiledEffect::is_burst() const {
    return std::ranges::all_of(parts, [](const Part& part) {
        return !part.is_root || part.finished == emitter_column::once ||
               (part.tick.is_constant(part.finished) &&
                part.tick.constants[part.finished - part.tick.columns] == to_lane(1));
    });
}

bool CompiledEffect::follows_emitter() const {
    return most_of_roots(*this, &Part::follows_emitter) || std::ranges::any_of(parts, &Part::is_bound);
}

} // namespace sparkwire
