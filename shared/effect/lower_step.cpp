// One step of a particle: its phase, its end, and what it fires.
//
// The order follows Snowstorm's previewer, so that effects play as their artists saw them: expressions see
// the age before the step, except those of the sprite, which see the age after it.
#include "shared/effect/lowering.hpp"

namespace sparkwire {
namespace {

/// Moves the particle on by one phase at most, going by how it stood after its last step.
void enter_phase(const Lowering& lowering, Scope& scope) {
    const std::vector<Expression>& ends = lowering.effect.motion.phase_ends;
    Graph& graph = lowering.graph();
    const Value zero = graph.constant(0);
    const Value before = graph.state(Stage::step, zero, {0, static_cast<float>(ends.size())});
    const Value steps_before = graph.state(Stage::step, zero);
    scope.provide("variable.particle_phase", before);
    scope.provide("variable.particle_phase_age", (steps_before + tick_tolerance) * lowering.step_seconds());
    Value is_over = zero;
    for (std::size_t phase = 0; phase < ends.size(); ++phase) {
        const Value is_current = equal(before, static_cast<float>(phase));
        is_over = either(is_over, both(is_current, truth(scope.evaluate_if(is_current, ends[phase]))));
    }
    const Value steps = select(is_over, 0, steps_before);
    graph.set_next(before, before + is_over);
    graph.set_next(steps_before, steps + 1);
    scope.provide("variable.particle_phase", before + is_over);
    scope.provide("variable.particle_phase_age", steps * lowering.step_seconds());
}

/// When in this step each kind of offspring is due.
struct Moments {
    Value born;
    Value lives;
    Value dies;
    Value too_old; ///< then its last step was never seen
    Value key;
};

FiringValues lower_firing(Lowering& lowering, const Offspring& offspring, const BirthValues& birth,
                          const Travel& travel, const Moments& moments, Scope& scope) {
    using Moment = Offspring::Moment;
    const Value chance = offspring.rate ? scope.evaluate(*offspring.rate) * lowering.step_seconds()
                                        : scope.evaluate(offspring.chance);
    const Value is_lucky = chance.bounds().low >= 1 ? lowering.graph().constant(1)
                                                    : less(lowering.compilation.draw(moments.key), chance);
    const Value is_due = offspring.moment == Moment::birth   ? moments.born
                         : offspring.moment == Moment::tick  ? moments.lives
                         : offspring.moment == Moment::death ? moments.dies
                                                             : both(travel.struck, negation(moments.too_old));
    const bool repeats = offspring.moment == Moment::tick || offspring.moment == Moment::contact;
    FiringValues firing{
        .flag = both(both(is_due, is_lucky), negation(birth.absent)),
        .position = offspring.moment == Moment::birth   ? travel.from
                    : offspring.moment == Moment::death ? select(moments.too_old, travel.from, travel.to)
                                                        : travel.to,
        .most_times =
            repeats ? std::max(static_cast<float>(birth.horizon) * std::min(chance.bounds().high, 1.0F), 1.0F)
                    : 1};

    for (const auto& [name, expression] : offspring.params) {
        Value value = scope.evaluate(expression);
        offspring.effect->each_emitter([&, &key = name](const Effect& emitter) {
            const auto range = emitter.ranges.find(key);
            value =
                range != emitter.ranges.end() ? clamp(value, range->second.low, range->second.high) : value;
        });
        firing.params[name] = {value, value.bounds()};
    }
    const auto pass_vector = [&](const std::string& name, const Vector& vector, float size) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            firing.params[name + "." + "xyz"[axis]] = {vector[axis], {-size, size}};
        }
    };
    if (!offspring.inherit.is_zero()) {
        const Value inherit = scope.evaluate(offspring.inherit);
        pass_vector(inherited_velocity, travel.velocity * inherit,
                    inherit.is(0) ? 0 : most(inherit) * travel.most_speed);
    }
    if (offspring.aligned) {
        pass_vector(inherited_normal, travel.normal, 1);
    }
    return firing;
}

} // namespace

StepValues lower_step(Lowering& lowering, const EmitterValues& emitter, const BirthValues& birth) {
    const Motion& motion = lowering.effect.motion;
    Graph& graph = lowering.graph();
    graph.begin_step();

    const Value steps = graph.state(Stage::step, graph.constant(0), {0, static_cast<float>(birth.horizon)});
    const Value next_steps = steps + 1;
    graph.set_next(steps, next_steps);

    Scope scope(lowering.compilation, birth.variables);
    const Bindings states = lowering.make_states(Stage::step, lowering.expected.by_step, scope);
    const Value key = apply(Op::mix, birth.key, steps);
    scope.use_keys(key, birth.key);
    scope.provide("variable.particle_age", steps * lowering.step_seconds());
    Mover mover(lowering, birth, scope);
    if (!motion.phase_ends.empty()) {
        enter_phase(lowering, scope);
    }
    for (const Expression& statement : motion.on_step) {
        scope.evaluate(statement);
    }

    const Value expires = truth(scope.evaluate(motion.ends));
    const Travel travel = mover.step(emitter, steps);
    const Value ends = either(either(expires, travel.ends), birth.absent);
    const Value too_old = greater(next_steps, birth.life);
    const Value by_age = too_old * select(birth.cut_short, fate_horizon, 1);
    StepValues values{.fate = either(by_age, ends), .leash = travel.leash};
    if (travel.leash) {
        values.fate = select(values.fate, values.fate, travel.strayed * fate_horizon);
    }

    const Moments moments{equal(steps, 0), negation(values.fate), equal(values.fate, 1), too_old, key};
    for (const Offspring& offspring : lowering.effect.offspring) {
        values.firings.push_back(lower_firing(lowering, offspring, birth, travel, moments, scope));
    }
    std::ranges::copy(travel.to, values.channels.begin() + channel::position);
    values.most_distance =
        travel.most_distance +
        lower_look(lowering, birth, travel, next_steps * lowering.step_seconds(), scope, values.channels);

    lowering.close_states(states, scope);
    lowering.found.by_step = scope.assigned();
    return values;
}

} // namespace sparkwire
