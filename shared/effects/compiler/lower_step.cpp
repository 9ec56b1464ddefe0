// One step of a particle: its phase, its end, and what it fires.
//
// The order follows Snowstorm's previewer, so that effects play as their artists saw them: expressions see
// the age before the step, except those of the sprite, which see the age after it.
//
// `steps` counts the ticks that a particle has moved for. If its first step is short, the count starts that
// much below 0, so a birth's time needs no column of its own.
#include "shared/effects/compiler/lowering.hpp"
#include "shared/simulation/timeline/cell.hpp"

namespace sparkwire {
namespace {

/// The column keeps the count that the last step saw, so that looks follow from what is stored.
Value count_steps(const BirthValues& birth) {
    Graph& graph = birth.first_ticks.graph();
    // Taking 1 from a fractional count would round it. So a newborn's column holds the length of its first
    // step instead, scaled to far below any count.
    const bool is_whole = birth.first_ticks.is(1);
    const float scale = is_whole ? -1 : -0x1p30F;
    const Value last =
        graph.state(Stage::step, birth.first_ticks * scale, {scale, static_cast<float>(birth.horizon) - 1});
    const Value counted = last + 1;
    const Value steps = is_whole ? counted : max(counted, last * (1 / scale) + -1);
    graph.set_next(last, steps);
    return steps;
}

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

/// A particle that has its own copy of a variable takes the value that the game sets. It has a copy if its
/// steps assign the variable, or if it keeps the variable of the cue that it was born in.
void take_set_values(const Lowering& lowering, const EmitterValues& emitter, Value steps, Scope& scope) {
    Graph& graph = lowering.graph();
    for (const std::string& name : lowering.effect.adjustable) {
        const auto shared = emitter.variables.find(name);
        const Value is_older = greater(steps, 0); // a newborn has just read its emitter's
        if (lowering.expected.by_step.contains(name)) {
            scope.bind(name, lowering.unless_set(name, scope.binding(name), is_older));
        } else if (emitter.transform.cued && shared != emitter.variables.end() &&
                   !emitter.states.contains(name) &&
                   scope.binding(name).value == graph.frozen_at_birth(shared->second.value)) {
            const Binding born = scope.binding(name);
            const Binding held{graph.state(Stage::step, born.value, born.value.bounds()),
                               graph.state(Stage::step, born.given, {0, 1})};
            scope.bind(name, lowering.unless_set(name, held, is_older));
            lowering.close_states({{name, held}}, scope);
        }
    }
}

/// The step after a particle's last is never seen, so it need only stop where the lifetime ends if something
/// can be fired from there.
bool minds_its_end(const Effect& effect) {
    return std::ranges::any_of(effect.reactions, [](const Reaction& reaction) {
        return reaction.moment >= Reaction::Moment::contact && !reaction.is_of_emitter();
    });
}

StepTime time_step(const Lowering& lowering, const BirthValues& birth, Value steps, Value too_old) {
    const float h = lowering.step_seconds();
    const Value next_steps = steps + 1;
    StepTime time{.is_first = at_most(steps, 0),
                  .seconds = (birth.first_ticks.is(1) ? birth.first_ticks : min(next_steps, 1)) * h,
                  .tick_seconds = h,
                  .first_seconds = birth.first_ticks * h,
                  .age = max(steps, 0) * h,
                  .age_after = next_steps * h};
    // After a short first step, a path keeps to the time since the birth.
    time.path_age =
        birth.first_ticks.is(1) ? time.age : select(equal(floor(steps), steps), time.age, time.age_after);
    if (minds_its_end(lowering.effect)) {
        time.seconds = select(too_old, clamp(birth.lifetime - time.age, 0, h), time.seconds);
        time.first_seconds.reset();
        time.path_age = select(too_old, birth.lifetime, time.path_age);
    }

    // Forces are taken in the middle of the step. Snowstorm takes them at the start of its own, which is the
    // same as half of that step earlier. An expression may look for an age of 0, so the first step has that.
    const float lag = lowering.effect.motion.exact ? 0 : previewer_step_seconds;
    const Value midway = time.age + (time.seconds - lag) * 0.5F;
    time.force_age = midway == time.age ? midway : select(time.is_first, 0, max(midway, 0));
    return time;
}

/// How a particle stands in this step.
struct Moments {
    Value steps;
    Value is_first;
    Value too_old;
    Value lives;
    Value dies;
    Value key;
};

Value is_due(const Lowering& lowering, const Reaction& reaction, const BirthValues& birth,
             const Travel& travel, const Moments& moments) {
    switch (reaction.moment) {
    case Reaction::Moment::birth:
        return moments.is_first;
    case Reaction::Moment::tick:
        return moments.lives;
    case Reaction::Moment::death:
        return moments.dies;
    case Reaction::Moment::contact:
        return reaction.at > 0 ? both(travel.struck, at_least(travel.impact, reaction.at)) : travel.struck;
    default: {
        const Value is_reached = at_least(birth.lifetime, reaction.at);
        const float at = reaction.at * lowering.tick_rate + tick_tolerance;
        const Value has_lived_out = both(moments.too_old, moments.dies);
        const Value ends_after = either(has_lived_out, greater(moments.steps + 1, at));
        return both(both(is_reached, ends_after), at_most(moments.steps, at));
    }
    }
}

Value touches(const SurfaceFilter& filter, const Travel& travel) {
    Value is_listed = travel.surface.graph().constant(0);
    for (const std::string& name : filter.names) {
        is_listed = either(is_listed, equal(travel.surface, medium_number(name)));
    }
    return both(truth(travel.normal), filter.excludes ? negation(is_listed) : is_listed);
}

ContactValues contact_of(const Travel& travel) {
    const Vector normal = normalised(travel.normal); // in a corner of blocks it is longer
    const Value speed = sqrt(dot(travel.velocity, travel.velocity));
    return {normal[0], normal[1], normal[2], travel.surface,
            select(truth(travel.normal), travel.impact, speed)};
}

/// A sub-emitter's place is rounded, and what is born on a triangle moves to its front. Neither may take its
/// particles through the triangle that their parent has hit from behind.
Vector lift_off_collider(const Reaction& reaction, const Travel& travel) {
    const float height = reaction.moment == Reaction::Moment::birth ? 0 : 2.0F / Place::steps_per_block;
    return travel.normal * select(travel.on_collider, height, 0);
}

ReactionTrigger trigger_of(const Lowering& lowering, const Reaction& reaction, const BirthValues& birth,
                           const Travel& travel, const Moments& moments) {
    using Moment = Reaction::Moment;
    const bool repeats = reaction.moment == Moment::tick || reaction.moment == Moment::contact;
    const Vector position = reaction.moment == Moment::birth ? travel.from : travel.to;
    const Value lag = moments.is_first; // a tick's births come after its emitters have run
    const Value goes_on = reaction.moment == Moment::tick ? negation(lag) : lowering.graph().constant(0);
    Value due = is_due(lowering, reaction, birth, travel, moments);
    if (reaction.surfaces) {
        due = both(due, touches(*reaction.surfaces, travel));
    }
    return {.due = both(due, negation(birth.absent)),
            .key = moments.key,
            .position = birth.space.placed(position),
            .velocity = birth.space.outward(travel.velocity),
            .normal = travel.normal,
            .move = birth.space.outward(travel.to - travel.from) * goes_on,
            .lag = lag,
            .most_speed = travel.most_speed,
            .most_times = repeats ? static_cast<float>(birth.horizon) : 1,
            .contact = contact_of(travel),
            .lift = lift_off_collider(reaction, travel)};
}

/// As a state, so that a newborn is drawn from its birthplace.
Vector shown_position(const BirthValues& birth, const Travel& travel) {
    const Vector shown = birth.space.placed(travel.to);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (Graph& graph = shown[axis].graph(); shown[axis] != travel.to[axis]) {
            graph.set_next(graph.state(Stage::step, birth.shown[axis]), shown[axis]);
        }
    }
    return shown;
}

} // namespace

StepValues lower_step(Lowering& lowering, const EmitterValues& emitter, BirthValues birth) {
    const Motion& motion = lowering.effect.motion;
    Graph& graph = lowering.graph();
    graph.begin_step();
    const bool stays_on_way = motion.follows_emitter && !birth.toward_target.is(0);
    if (stays_on_way) {
        birth.space.origin = birth.way * birth.toward_target + birth.space.origin;
    }

    const Value steps = count_steps(birth);
    const Value too_old = greater(steps + 1, birth.last_ticks);
    const StepTime time = time_step(lowering, birth, steps, too_old);

    Scope scope(lowering.compilation, birth.variables);
    if (!motion.follows_emitter) {
        provide_target(lowering, emitter.transform, true, scope);
    }
    const Bindings states = lowering.make_states(Stage::step, lowering.expected.by_step, scope);
    take_set_values(lowering, emitter, steps, scope);
    const Value key = apply(Op::mix, birth.own_key, steps);
    scope.use_keys(key, birth.key);
    scope.provide("variable.particle_age", time.age);
    Mover mover(lowering, birth, time, scope);
    if (!motion.phase_ends.empty()) {
        enter_phase(lowering, scope);
    }
    for (const Expression& statement : motion.on_step) {
        scope.evaluate(statement);
    }

    const Value expires = truth(scope.evaluate(motion.ends));
    const Travel travel = mover.step(emitter);
    const Value ends = either(either(expires, travel.ends), birth.absent);
    const Value by_age = too_old * select(birth.cut_short, fate_horizon, 1);
    StepValues values{.fate = either(by_age, ends), .leash = travel.leash};
    if (travel.leash) {
        values.fate = select(values.fate, values.fate, travel.strayed * fate_horizon);
    }

    const Moments moments{steps, time.is_first, too_old, negation(values.fate), equal(values.fate, 1), key};
    for (const Reaction& reaction : lowering.effect.reactions) {
        if (!reaction.is_of_emitter()) {
            lower_reaction(lowering, emitter.transform, reaction,
                           trigger_of(lowering, reaction, birth, travel, moments), scope);
        }
    }
    values.channels.fill(graph.constant(0));
    std::ranges::copy(shown_position(birth, travel), values.channels.begin() + channel::position);
    values.most_distance = travel.most_distance + lower_look(lowering, emitter.transform, birth, travel, time,
                                                             scope, values.channels);
    if (const std::optional<TailLook>& tail = lowering.effect.look.tail) {
        values.tail = timed_tail(*tail, lowering.tick_rate);
        values.tail_places = lower_tail(lowering, *tail, birth, travel);
    }

    for (const std::size_t side : {channel::size, channel::size + 1, channel::depth}) {
        values.channels[side] = values.channels[side] * birth.width;
    }
    values.channels[channel::toward_target] = birth.toward_target;
    values.channels[channel::branch] = birth.branch;
    const auto is_of_target = [](const std::string& name) { return name.starts_with(target_variable + "."); };
    values.follows_target =
        lowering.effect.has_target && (stays_on_way || std::ranges::any_of(scope.read_first(), is_of_target));

    lowering.close_states(states, scope);
    lowering.found.by_step = scope.assigned();
    return values;
}

} // namespace sparkwire
