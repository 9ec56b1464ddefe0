// A particle's lifetime, birthplace and first velocity.
#include "shared/effects/compiler/lowering.hpp"
#include "shared/simulation/text/limits.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

namespace sparkwire {
namespace {

Vector aim(const Thrust& thrust, const ShapeSpot& spot, Scope& scope, Sampler& sampler) {
    if (thrust.aim == Thrust::Aim::planar) {
        const Value angle = scope.evaluate(thrust.angle.value());
        return {cos(angle), sin(angle), sampler.constant(0)};
    }
    if (thrust.aim != Thrust::Aim::along) {
        return thrust.aim == Thrust::Aim::outwards ? spot.outwards : sampler.direction();
    }
    const Vector axis = normalised(evaluate(scope, thrust.direction));
    return thrust.angle ? sampler.within_cone(axis_of(axis), scope.evaluate(*thrust.angle)) : axis;
}

/// A particle is seen after each step that ends within its lifetime. If that is less than a tick, its one
/// step takes all of it.
void set_life(const Lowering& lowering, const BirthTime& time, BirthValues& values) {
    Graph& graph = lowering.graph();
    const float tick_rate = lowering.tick_rate;
    const Value span = values.lifetime * tick_rate;
    const Value fitting = floor(span + tick_tolerance);
    const Value is_born = greater(values.lifetime, 0);
    const Value least_ticks = max(fitting, is_born);
    const Value ticks = time.is_spread.is(0) ? least_ticks : max(ceil(span - tick_tolerance), is_born);
    const float longest = ticks.bounds().high;
    const auto seconds = static_cast<float>(longest < Bounds{}.high ? limits::horizon_seconds
                                                                    : limits::default_horizon_seconds);
    const float limit = tick_rate * std::min(seconds, lowering.effect.birth.longest_life.value_or(seconds));
    values.horizon = static_cast<std::uint32_t>(std::clamp(longest, 1.0F, limit));
    values.life = values.last_ticks = longest > limit ? min(ticks, limit) : ticks;
    values.least_life = longest > limit ? min(least_ticks, limit) : least_ticks;
    values.cut_short = longest > limit ? greater(ticks, limit) : graph.constant(0);
    values.first_ticks = graph.constant(1);
    const Value is_brief = fitting.bounds().low >= 1 ? graph.constant(0) : less(fitting, 1);
    if (time.is_spread.is(0) && is_brief.is(0)) {
        return;
    }

    // A particle counts its ticks in one float, which must keep a trace of this fraction up to the horizon.
    const float least = static_cast<float>(std::bit_ceil(values.horizon)) * 0x1p-22F;
    const Value fraction = clamp(select(is_brief, span, time.ticks_ago), least, 1 - least);
    values.first_ticks = select(either(is_brief, time.is_spread), fraction, 1);
    values.last_ticks = min(max(span + tick_tolerance, least), values.life);
    values.life = floor(values.last_ticks - values.first_ticks) + 1;
}

/// Moves a birth back along the way that its emitter has come in this tick.
void follow_path(const Lowering& lowering, const EmitterValues& emitter, Value ticks_ago,
                 BirthValues& values) {
    /// Blocks a second. An emitter's reach can only allow for so much, so a faster one leaves gaps.
    constexpr float fastest_sensing_emitter = 80;
    const Effect& effect = lowering.effect;
    if (ticks_ago.is(0) || (effect.motion.follows_emitter && !effect.emission.trail)) {
        return;
    }
    Vector shift = emitter.transform.shift;
    if (lowering.leashed && !effect.emission.trail && !effect.birth.inherits) {
        const float longest = std::min(fastest_sensing_emitter * lowering.step_seconds(),
                                       static_cast<float>(effect.reach.value_or(limits::reach)) / 2);
        shift = shift * min(longest / sqrt(dot(shift, shift)), 1);
        values.most_offset += longest;
    }
    values.position = values.position - values.space.inward(shift) * ticks_ago;
    values.most_offset += emitter.longest_trail;
}

/// Gives a particle its share of the emitter's velocity.
void inherit_velocity(const Lowering& lowering, const EmitterValues& emitter, Value ticks_ago, Scope& scope,
                      BirthValues& values) {
    const Effect& effect = lowering.effect;
    Value share = lowering.graph().constant(effect.birth.inherits ? 1 : 0);
    if (effect.emission.trail) {
        share = share + scope.evaluate(effect.emission.trail->inherit);
    }
    if (share.is(0)) {
        return;
    }
    const Vector velocity =
        values.space.inward(emitter_velocity(emitter.transform.shift, lowering.tick_rate)) * share;
    values.velocity = velocity + values.velocity;
    values.most_speed = Bounds{}.high;
    // A first step that is longer than the time since its birth would carry it past the emitter.
    const Value early = max(values.first_ticks - ticks_ago, 0) * lowering.step_seconds();
    values.position = values.position - velocity * early;
}

/// Chooses the space that the particle moves in, and takes its birth from the emitter's axes into that.
void enter_space(const Lowering& lowering, const EmitterValues& emitter, Value ticks_ago,
                 BirthValues& values) {
    const EmitterTransform& transform = emitter.transform;
    const Motion& motion = lowering.effect.motion;
    Graph& graph = lowering.graph();
    values.space = values.bearing = Space::world(graph);
    if (motion.turns_with_emitter) {
        values.space.axes = transform.scaled_axes;
    } else {
        values.bearing.axes = axes_at_birth(emitter, ticks_ago);
    }
    values.origin = values.space.origin;
    if (motion.follows_emitter) {
        values.space.origin = transform.space.origin;
    } else {
        for (Register axis = 0; axis < 3; ++axis) {
            values.origin[axis] = graph.latest(graph.input(Stage::start, emitter_column::origin + axis)) +
                                  transform.space.origin[axis];
        }
    }
    values.position = values.bearing.outward(values.position);
    values.velocity = values.bearing.outward(values.velocity);
    values.most_offset += transform.extent;
}

/// An emitter that restarts is a new one to its variables, but particles in the air are still the old one's.
void keep_variables_of_cue(const EmitterValues& emitter, Scope& scope) {
    for (const auto& [name, binding] : emitter.variables) {
        const auto of_model = emitter.transform.of_model.find(name);
        const bool is_models = of_model != emitter.transform.of_model.end() &&
                               of_model->second.value == binding.value && name != Animator::animation_time &&
                               name != Animator::life_time;
        if (!emitter.states.contains(name) && name != "variable.emitter_age" && !is_models) {
            Graph& graph = binding.value.graph();
            scope.bind(name, {graph.frozen_at_birth(binding.value), graph.frozen_at_birth(binding.given)});
        }
    }
}

} // namespace

BirthValues lower_birth(Lowering& lowering, const EmitterValues& emitter) {
    const Birth& birth = lowering.effect.birth;
    Graph& graph = lowering.graph();
    BirthValues values;
    const Value ordinal = graph.input(Stage::birth, particle_column::ordinal);
    values.key = values.own_key = apply(Op::mix, emitter.particle_key, ordinal);
    if (lowering.effect.beam) {
        values.key = apply(Op::mix, emitter.particle_key, emitter.pattern_key);
    }
    Sampler sampler(lowering.compilation, values.key);

    Scope scope(lowering.compilation, emitter.variables);
    scope.use_keys(values.own_key, values.key);
    if (emitter.transform.cued) {
        keep_variables_of_cue(emitter, scope);
    }
    for (const std::string& name : lowering.expected.by_birth) {
        const Binding& state = emitter.states.at(name);
        scope.bind(name, {graph.latest(state.value), graph.latest(state.given)});
    }
    const BirthIndex index = birth_index(lowering, emitter, ordinal);
    const BirthTime time = birth_time(emitter, index.index);
    const Binding emitter_age = scope.binding("variable.emitter_age");
    if (!time.ticks_ago.is(0)) {
        scope.provide("variable.emitter_age",
                      max(emitter_age.value - time.ticks_ago * lowering.step_seconds(), 0));
    }
    for (Lane i = 1; i <= 4; ++i) {
        scope.provide("variable.particle_random_" + std::to_string(i), numbered_random(values.key, i));
    }
    scope.provide("variable.particle_age", graph.constant(0));
    scope.provide("variable.particle_lifetime", graph.constant(0));

    values.lifetime = lowering.effect.beam ? graph.constant(lowering.step_seconds())
                                           : graph.frozen_at_birth(scope.evaluate(birth.lifetime));
    scope.provide("variable.particle_lifetime", values.lifetime);
    set_life(lowering, time, values);
    values.rotation = graph.frozen_at_birth(scope.evaluate(birth.rotation));
    values.spin = graph.frozen_at_birth(scope.evaluate(birth.spin));
    values.angles = frozen_at_birth(evaluate(scope, lowering.effect.orientation.rotation));

    const Vector offset = evaluate(scope, birth.shape.offset);
    const ShapeSpot spot = lower_shape(birth.shape, scope, sampler);
    values.velocity = evaluate(scope, birth.velocity);
    values.most_offset = most(offset) + spot.most_distance;
    values.most_speed = most(values.velocity);
    for (const Thrust& thrust : birth.thrusts) {
        const Vector direction = aim(thrust, spot, scope, sampler);
        const Value speed = scope.evaluate(thrust.speed);
        values.velocity = direction * speed + values.velocity;
        values.most_speed += most(speed);
    }
    values.position = spot.position + offset;
    if (birth.normal) {
        values.normal = frozen_at_birth(axis_of(evaluate(scope, *birth.normal)));
        values.position = turned(values.position, *values.normal);
        values.velocity = turned(values.velocity, *values.normal);
    }
    if (spot.normal && lowering.effect.orientation.follows_surface) {
        values.normal = values.normal ? turned(*spot.normal, *values.normal) : *spot.normal;
    }
    enter_space(lowering, emitter, time.ticks_ago, values);
    const Vector push = values.space.inward(evaluate(scope, birth.push));
    const Placement placement = lower_pattern(lowering, emitter, index.copy, scope);
    values.position = values.position + placement.offset;
    values.velocity = values.velocity + push + placement.velocity;
    values.most_offset += placement.most_offset;
    values.most_sensed = placement.most_offset;
    values.most_speed += most(push) + placement.most_speed;
    values.absent = placement.absent;
    values.tint = placement.tint;
    lower_way(lowering, emitter, index.index, scope, values);
    follow_path(lowering, emitter, time.ticks_ago * (1 - values.toward_target), values);
    inherit_velocity(lowering, emitter, time.ticks_ago, scope, values);
    values.velocity = frozen_at_birth(values.velocity);
    values.position = values.position + values.origin;
    values.shown = values.space.placed(values.position);
    if (lowering.effect.motion.follows_emitter) {
        values.shown = values.way * values.toward_target + values.shown;
    }

    for (const std::string& name : lowering.expected.by_birth) {
        const Binding& state = emitter.states.at(name);
        const Binding next = scope.binding(name);
        values.carries.insert(values.carries.end(), {{state.value, next.value}, {state.given, next.given}});
    }
    // What a birth writes is the particle's own from then on; the rest it reads from its emitter.
    for (const std::string& name : scope.assigned()) {
        const Binding own = scope.binding(name);
        scope.bind(name, {graph.frozen_at_birth(own.value), graph.frozen_at_birth(own.given)});
    }
    scope.bind("variable.emitter_age", emitter_age);
    values.variables = scope.variables();
    std::ranges::set_intersection(scope.assigned(), scope.read_first(),
                                  std::inserter(lowering.found.by_birth, lowering.found.by_birth.end()));
    return values;
}

} // namespace sparkwire
