#include "shared/effects/compiler/part_compiler.hpp"

#include "shared/effects/compiler/figure_compiler.hpp"

#include <cmath>

namespace sparkwire {
namespace {

Register emitter_builtins_of(const Effect& effect) {
    return effect.has_target ? emitter_column::count_with_target : emitter_column::count;
}

Pass pass_of(const FiringValues& firing) {
    return firing.by_emitter ? Pass::tick : Pass::step;
}

bool has_channel(const StepValues& step, std::size_t which) {
    return which < channel::first_optional || !step.channels[which].is(0);
}

/// A first trial finds the members that copies of structs set, and only a second can see those change.
Mutations find_mutations(const Effect& effect, std::uint32_t tick_rate, const Role& role) {
    const Mutations first = Lowered(effect, tick_rate, role, {}).found;
    return first.struct_members.are_copied()
               ? Lowered(effect, tick_rate, role, {.struct_members = first.struct_members}).found
               : first;
}

/// The values of a model's first emitter, as inputs of another.
ModelValues receive(ModelValues model, Compilation& compilation,
                    std::vector<std::pair<Value, Value>>& shared) {
    Graph& graph = compilation.graph;
    std::map<std::uint32_t, Value> inputs;
    model.each_value([&](Value& value) {
        const auto [input, is_new] = inputs.try_emplace(value.index());
        if (is_new && value.constant()) {
            input->second = graph.constant(*value.constant());
        } else if (is_new) {
            input->second = graph.input(Stage::tick, std::nullopt, value.bounds());
            shared.emplace_back(value, input->second);
        }
        value = input->second;
    });
    for (const auto& [name, binding] : model.of_joints) {
        if (const auto inherited = inherited_names(name); compilation.inputs.contains(inherited[0])) {
            compilation.inputs[inherited[0]].value = binding.value;
            compilation.inputs[inherited[1]].value = binding.given;
        }
    }
    return model;
}

} // namespace

Lowered::Lowered(const Effect& effect, std::uint32_t tick_rate, const Role& role, const Mutations& expected) {
    compilation.definitions = effect.curves;
    if (effect.beam) {
        compilation.definitions["variable.particle_age"] = Expression::variable(beam_age_variable);
        compilation.definitions["variable.particle_lifetime"] = Expression::variable(beam_lifetime_variable);
    }
    compilation.ranges = effect.ranges;
    compilation.delta_time = 1 / static_cast<float>(tick_rate);
    compilation.struct_members = expected.struct_members;
    compilation.adjustable = effect.adjustable;
    for (const auto& [name, value] : effect.defaults) {
        compilation.defaulted.insert(name);
    }
    Graph& graph = compilation.graph;
    if (role.passed) {
        compilation.fixed = &effect.defaults;
        for (const auto& [name, bounds] : *role.passed) {
            compilation.inputs[name] = {graph.input(Stage::start, std::nullopt, bounds), graph.constant(1)};
        }
    }
    Lowering lowering{effect, static_cast<float>(tick_rate), compilation, expected, role.root, role.leashed};
    if (effect.rig) {
        lowering.model = lower_animator(lowering, *effect.rig);
    } else if (role.model != nullptr && effect.mount && effect.mount->is_on_model) {
        lowering.model = receive(*role.model, compilation, shared);
    }
    emitter = lower_emitter(lowering);
    birth = lower_birth(lowering, emitter);
    step = lower_step(lowering, emitter, birth);
    found = lowering.found;
    found.struct_members = compilation.struct_members;
    firings = std::move(lowering.firings);
    read_at_start = std::move(lowering.read_at_start);
    model = std::move(lowering.model);

    const Motion& motion = effect.motion;
    const bool dies_early = !motion.ends.is_zero() || motion.kill_plane || motion.box ||
                            !motion.media.empty() || !motion.fatal_media.empty() ||
                            (motion.collision && motion.collision->response == Collision::Response::remove);
    const Value life = birth.least_life.stage() <= Stage::start
                           ? birth.least_life
                           : graph.constant(birth.least_life.bounds().low);
    crowd = floor(emitter.sure_rate * min(emitter.ticks_left, life) * (dies_early ? 0.0F : 1.0F));
    if (cap_can_bind()) {
        crowd = min(crowd, *emitter.cap);
    }
}

bool Lowered::cap_can_bind() const {
    const float most_alive = emitter.most_births + emitter.most_rate * static_cast<float>(birth.horizon);
    return emitter.cap && !(most_alive <= emitter.cap->bounds().low);
}

PartCompiler::PartCompiler(const Effect& effect, std::uint32_t tick_rate, const Role& role)
    : effect_(effect), is_root_(!role.passed), is_bound_(role.is_bound),
      lowered_(effect, tick_rate, role, find_mutations(effect, tick_rate, role)),
      assembler_(lowered_.compilation.graph, emitter_builtins_of(effect), particle_column::count) {
    for (std::size_t c = 0; c < channel::count; ++c) {
        if (has_channel(lowered_.step, c)) {
            assembler_.want(Pass::step, lowered_.step.channels[c]);
        }
    }
    for (const Value value : lowered_.step.tail_places) {
        assembler_.want(Pass::step, value);
    }
    assembler_.want_briefly(Pass::step, lowered_.step.fate);
    for (const FiringValues& firing : lowered_.firings) {
        assembler_.want(pass_of(firing), firing.flag, true);
        for (const Value value : firing.position) {
            assembler_.want(pass_of(firing), value);
        }
        for (std::size_t i = 0; firing.contact && i < firing.contact->size(); ++i) {
            assembler_.want(pass_of(firing), (*firing.contact)[i]);
        }
        for (const auto& [name, param] : firing.params) {
            assembler_.want(pass_of(firing), param.first);
        }
        if (firing.by_emitter) {
            assembler_.want(Pass::tick, lowered_.emitter.age);
        }
    }
    for (const Value value : {lowered_.emitter.births, lowered_.emitter.finished, lowered_.crowd}) {
        assembler_.want(Pass::tick, value);
    }
    if (effect.rig) {
        std::ranges::for_each(figure_inputs(lowered_.model.of_joints), [this](Value value) { keep(value); });
    }
    if (lowered_.cap_can_bind()) {
        assembler_.want(Pass::tick, *lowered_.emitter.cap);
        assembler_.want(Pass::tally, lowered_.birth.life);
    }
    for (const auto& [state, next] : lowered_.birth.carries) {
        assembler_.want(Pass::tally, next);
    }
}

std::vector<std::pair<Value, Register>> PartCompiler::shared() const {
    std::vector<std::pair<Value, Register>> read;
    for (const auto& [value, input] : lowered_.shared) {
        if (const std::optional<Register> column = assembler_.column(input)) {
            read.emplace_back(value, *column);
        }
    }
    return read;
}

/// The inputs that something reads.
std::vector<Intake> PartCompiler::intakes(std::vector<std::string>& parameters) {
    std::vector<Intake> list;
    std::optional<Register> spare;
    const auto or_spare = [&](std::optional<Register> column) {
        if (!column && !spare) {
            spare = assembler_.spare_emitter_column();
        }
        return column ? *column : *spare;
    };
    for (const auto& [name, input] : lowered_.compilation.inputs) {
        const std::optional<Register> value = assembler_.column(input.value);
        const std::optional<Register> given = assembler_.column(input.given);
        if (!value && !given) {
            continue;
        }
        const auto number =
            static_cast<std::uint16_t>(std::ranges::find(parameters, name) - parameters.begin());
        if (number == parameters.size()) {
            parameters.push_back(name);
        }
        const auto fallback = effect_.defaults.find(name);
        list.push_back({number, fallback == effect_.defaults.end() ? 0 : fallback->second, or_spare(value),
                        or_spare(given)});
        const auto flag = lowered_.compilation.set_flags.find(name);
        if (const auto is_set = flag != lowered_.compilation.set_flags.end() ? assembler_.column(flag->second)
                                                                             : std::nullopt) {
            list.push_back({number, list.back().fallback, list.back().value, *is_set});
        }
    }
    return list;
}

std::optional<Tally> PartCompiler::tally() const {
    Tally result{.program = assembler_.program(Pass::tally)};
    if (lowered_.cap_can_bind()) {
        result.life = assembler_.result(Pass::tally, lowered_.birth.life);
    }
    for (const auto& [state, next] : lowered_.birth.carries) {
        if (const std::optional<Register> column = assembler_.column(state)) {
            result.carries.push_back({assembler_.result(Pass::tally, next), *column});
        }
    }
    return lowered_.cap_can_bind() || !result.carries.empty() ? std::optional(result) : std::nullopt;
}

Part PartCompiler::part(std::vector<std::string>& parameters) {
    assembler_.assemble();
    // Register numbers depend on the width of the tables, which is final once parameters have columns.
    Part part{.name = effect_.name,
              .is_root = is_root_,
              .intakes = is_root_ ? intakes(parameters) : std::vector<Intake>()};
    part.start = assembler_.program(Pass::start);
    part.tick = assembler_.program(Pass::tick);
    part.birth = assembler_.program(Pass::birth);
    if (const auto& table = effect_.birth.shape.table) {
        part.birth.lookup_table = *table;
    }
    part.step = assembler_.program(Pass::step);
    part.tally = tally();
    if (const EmitterValues& emitter = lowered_.emitter; part.tally) {
        const auto whole = [](float most) {
            return most < static_cast<float>(Part::unbounded)
                       ? static_cast<std::uint32_t>(std::max(most, 0.0F))
                       : Part::unbounded;
        };
        part.most_counted = whole(lowered_.cap_can_bind() ? emitter.cap->bounds().high : INFINITY);
        part.most_tallied = std::min(whole(emitter.most_births + emitter.most_rate + 1), part.most_counted);
    }
    part.births = assembler_.result(Pass::tick, lowered_.emitter.births);
    part.finished = assembler_.result(Pass::tick, lowered_.emitter.finished);
    if (lowered_.cap_can_bind()) {
        part.cap = assembler_.result(Pass::tick, *lowered_.emitter.cap);
    }
    part.crowd = assembler_.result(Pass::tick, lowered_.crowd);
    part.fate = assembler_.brief_result(Pass::step, lowered_.step.fate);
    for (std::size_t c = 0; c < channel::count; ++c) {
        if (has_channel(lowered_.step, c)) {
            part.channels[c] = assembler_.result(Pass::step, lowered_.step.channels[c]);
        }
    }
    part.tail = lowered_.step.tail;
    for (const Value value : lowered_.step.tail_places) {
        part.tail->places.push_back(assembler_.result(Pass::step, value));
    }
    part.span = static_cast<std::uint32_t>(lowered_.emitter.span);
    part.life = part.horizon = lowered_.birth.horizon;
    part.follows_emitter = effect_.motion.follows_emitter;
    part.follows_target = lowered_.step.follows_target;
    part.emitter_builtins = emitter_builtins_of(effect_);
    if (effect_.beam) {
        part.trunk_points = effect_.beam->segments + 1;
        ++part.horizon; // so that a rebuild has the points of the tick before, to draw from
    }
    part.material = effect_.look.material;
    if (effect_.look.texture) {
        part.material.texture = effect_.look.texture->hash;
    }
    part.material.facing = drawn_facing(effect_);
    part.is_bound = is_bound_;
    for (const FiringValues& firing : lowered_.firings) {
        if (!firing.offspring) {
            add_firing(part, firing);
        }
    }
    if (effect_.rig) {
        std::vector<Register> inputs;
        std::ranges::transform(figure_inputs(lowered_.model.of_joints), std::back_inserter(inputs),
                               [this](Value value) { return kept(value); });
        part.figure = compile_figure(*effect_.rig, lowered_.model.of_joints, std::move(inputs));
    }
    return part;
}

void PartCompiler::add_firing(Part& part, const FiringValues& values, const PartCompiler* child,
                              std::uint16_t fired) const {
    const auto result = [&](Value value) { return assembler_.result(pass_of(values), value); };
    Firing firing{.part = fired, .flag = result(values.flag), .sound = values.sound};
    std::ranges::transform(values.position, firing.position.begin(), result);
    if (values.contact) {
        std::ranges::transform(*values.contact, firing.contact.emplace().begin(), result);
    }
    for (const auto& [name, param] : values.params) {
        if (const auto column = child->assembler_.column(child->lowered_.compilation.inputs.at(name).value)) {
            firing.arguments.push_back({result(param.first), *column});
        }
    }
    if (values.by_emitter) {
        part.age = result(lowered_.emitter.age);
    }
    (values.by_emitter ? part.emitter_firings : part.firings).push_back(std::move(firing));
}

} // namespace sparkwire
