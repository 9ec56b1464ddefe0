#include "shared/effect/compiler.hpp"

#include "shared/effect/lowering.hpp"
#include "shared/expression/assembler.hpp"
#include "shared/text/limits.hpp"

namespace sparkwire {
namespace {

/// An effect as a graph, with the values that the simulation reads.
struct Lowered {
    Lowered(const Effect& effect, std::uint32_t tick_rate, const Mutations& expected) {
        compilation.definitions = effect.curves;
        for (const auto& [name, value] : effect.defaults) {
            compilation.defaulted.insert(name);
        }
        Lowering lowering{effect, static_cast<float>(tick_rate), compilation, expected};
        emitter = lower_emitter(lowering);
        birth = lower_birth(lowering, emitter);
        step = lower_step(lowering, birth);
        found = lowering.found;

        const bool dies_early = !effect.motion.ends.is_zero() || effect.motion.kill_plane;
        const Value life = birth.life.stage() <= Stage::start
                               ? birth.life
                               : compilation.graph.constant(birth.life.bounds().low);
        crowd = floor(emitter.sure_rate * min(emitter.ticks_left, life) * (dies_early ? 0.0F : 1.0F));
        if (cap_can_bind()) {
            crowd = min(crowd, *emitter.cap);
        }
    }

    [[nodiscard]] std::uint32_t reach() const {
        const bool known = step.most_distance <= limits::reach;
        return known ? static_cast<std::uint32_t>(std::ceil(step.most_distance)) : limits::default_reach;
    }

    /// A cap that can never be reached costs nothing.
    [[nodiscard]] bool cap_can_bind() const {
        const float most_alive = emitter.most_births + emitter.most_rate * static_cast<float>(birth.horizon);
        return emitter.cap && most_alive > emitter.cap->bounds().low;
    }

    Compilation compilation;
    EmitterValues emitter;
    BirthValues birth;
    StepValues step;
    Value crowd;
    Mutations found;
};

void want_results(const Lowered& lowered, Assembler& assembler) {
    for (const Value value : lowered.step.channels) {
        assembler.want(Pass::step, value);
    }
    assembler.want(Pass::step, lowered.step.fate, true);
    assembler.want(Pass::tick, lowered.emitter.births);
    assembler.want(Pass::tick, lowered.emitter.finished);
    assembler.want(Pass::tick, lowered.crowd);
    if (lowered.cap_can_bind()) {
        assembler.want(Pass::tick, *lowered.emitter.cap);
        assembler.want(Pass::tally, lowered.birth.life);
    }
    for (const auto& [state, next] : lowered.birth.carries) {
        assembler.want(Pass::tally, next);
    }
}

/// The inputs that something reads.
std::vector<Parameter> parameters(const Effect& effect, const Bindings& inputs, Assembler& assembler) {
    std::vector<Parameter> list;
    std::optional<Register> spare;
    const auto or_spare = [&](std::optional<Register> column) {
        if (!column && !spare) {
            spare = assembler.spare_emitter_column();
        }
        return column ? *column : *spare;
    };
    for (const auto& [name, input] : inputs) {
        const std::optional<Register> value = assembler.column(input.value);
        const std::optional<Register> given = assembler.column(input.given);
        if (value || given) {
            const auto fallback = effect.defaults.find(name);
            list.push_back({name, fallback == effect.defaults.end() ? 0 : fallback->second, or_spare(value),
                            or_spare(given)});
        }
    }
    return list;
}

std::optional<Tally> tally(const Lowered& lowered, const Assembler& assembler) {
    Tally result{.program = assembler.program(Pass::tally)};
    if (lowered.cap_can_bind()) {
        result.life = assembler.result(Pass::tally, lowered.birth.life);
    }
    for (const auto& [state, next] : lowered.birth.carries) {
        if (const std::optional<Register> column = assembler.column(state)) {
            result.carries.push_back({assembler.result(Pass::tally, next), *column});
        }
    }
    return lowered.cap_can_bind() || !result.carries.empty() ? std::optional(result) : std::nullopt;
}

} // namespace

CompiledEffect compile(const Effect& effect, std::uint32_t tick_rate) {
    const Lowered lowered(effect, tick_rate, Lowered(effect, tick_rate, {}).found);
    Assembler assembler(lowered.compilation.graph, emitter_column::count, particle_column::count);
    want_results(lowered, assembler);
    assembler.assemble();

    // Register numbers depend on the width of the tables, which is final once parameters have columns.
    CompiledEffect compiled{.parameters = parameters(effect, lowered.compilation.inputs, assembler)};
    compiled.start = assembler.program(Pass::start);
    compiled.tick = assembler.program(Pass::tick);
    compiled.birth = assembler.program(Pass::birth);
    compiled.step = assembler.program(Pass::step);
    compiled.tally = tally(lowered, assembler);
    compiled.births = assembler.result(Pass::tick, lowered.emitter.births);
    compiled.finished = assembler.result(Pass::tick, lowered.emitter.finished);
    if (lowered.cap_can_bind()) {
        compiled.cap = assembler.result(Pass::tick, *lowered.emitter.cap);
    }
    compiled.crowd = assembler.result(Pass::tick, lowered.crowd);
    compiled.fate = assembler.result(Pass::step, lowered.step.fate);
    for (std::size_t c = 0; c < channel::count; ++c) {
        compiled.channels[c] = assembler.result(Pass::step, lowered.step.channels[c]);
    }
    compiled.horizon = lowered.birth.horizon;
    compiled.reach = effect.reach.value_or(lowered.reach());
    compiled.follows_emitter = effect.motion.follows_emitter;
    compiled.material = effect.look.material;
    return compiled;
}

} // namespace sparkwire
