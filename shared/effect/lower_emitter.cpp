// An emitter's cycles, bursts and rate.
#include "shared/effect/lowering.hpp"

#include "shared/text/limits.hpp"
#include "shared/timeline/place.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// An event has no handle to stop it by, so one with no end of its own plays for this long.
constexpr float endless_event_seconds = 1;

/// Separate keys for separate uses of an emitter's seed.
enum KeyUse : Lane { for_start, for_cycles, for_ticks, for_particles, for_pattern, for_companions };

Value key_for(Value seed, KeyUse use) {
    return apply(Op::mix, seed, seed.graph().bits(use));
}

/// `value` as it was when `fresh` was last 1.
Value latch(Value fresh, Value value) {
    if (value.stage() < Stage::tick) {
        return value;
    }
    Graph& graph = value.graph();
    const Value held = graph.state(Stage::tick, graph.constant(0), value.bounds());
    const Value current = select(fresh, value, held);
    graph.set_next(held, current);
    return current;
}

/// 1 on the ticks when `flag` turns from 0 to 1.
Value rising_edge(Value flag) {
    Graph& graph = flag.graph();
    const Value before = graph.state(Stage::tick, graph.constant(0));
    graph.set_next(before, flag);
    return both(flag, negation(before));
}

/// The particles that the ticks before this one have earned. Credit is counted in units of the rate, so a
/// whole-number rate never gains or loses a particle by rounding.
Value steady_births(Value rate, float tick_rate) {
    if (rate.is(0)) {
        return rate;
    }
    Graph& graph = rate.graph();
    const Value credit = graph.state(Stage::tick, graph.constant(0));
    const Value births = floor(credit / tick_rate);
    const Value earned = clamp(rate, 0, tick_rate * limits::births_per_tick);
    graph.set_next(credit, max(credit - births * tick_rate, 0) + earned);
    return births;
}

/// How many ticks this tick's move took, since a game may send fewer moves than there are ticks. After a rest
/// there is no telling, so it took as long as the move before.
Value ticks_of_move(Value has_moved, float tick_rate) {
    constexpr float rest_seconds = 0.5F;
    Graph& graph = has_moved.graph();
    const Value waited = graph.state(Stage::tick, graph.constant(0));
    graph.set_next(waited, select(has_moved, 1, waited + 1));
    const Value before = graph.state(Stage::tick, graph.constant(1));
    const Value ticks =
        select(both(has_moved, at_most(waited, rest_seconds * tick_rate)), max(waited, 1), before);
    graph.set_next(before, ticks);
    return ticks;
}

TrailValues trail_births(const Trail& trail, Value running, float tick_rate, Scope& scope) {
    Graph& graph = running.graph();
    TrailValues values;
    for (Register axis = 0; axis < 3; ++axis) {
        values.shift[axis] = graph.input(Stage::tick, emitter_column::shift + axis);
    }
    values.spacing = clamp(scope.evaluate(trail.spacing), 1.0F / Place::steps_per_block, limits::reach);
    const Value most = floor(clamp(scope.evaluate(trail.most), 0, limits::births_per_tick));
    values.distance = sqrt(dot(values.shift, values.shift));
    const Value before = graph.state(Stage::tick, graph.constant(0));
    const Value travelled = before + values.distance;
    const Value marks = floor(travelled / values.spacing + tick_tolerance);
    values.behind = clamp(travelled - marks * values.spacing, 0, values.spacing);
    graph.set_next(before, values.behind);
    values.births = select(running, clamp(marks, 0, most), 0);
    values.velocity =
        trail.inherit.is_zero()
            ? values.shift * 0
            : values.shift * (tick_rate / ticks_of_move(greater(values.distance, 0), tick_rate));
    return values;
}

} // namespace

EmitterValues lower_emitter(Lowering& lowering) {
    const Emission& emission = lowering.effect.emission;
    Graph& graph = lowering.graph();
    const float tick_rate = lowering.tick_rate;
    const Value zero = graph.constant(0);
    const Value shared_seed = graph.input(Stage::start, emitter_column::seed);
    const Value seed = lowering.root == 0
                           ? shared_seed
                           : apply(Op::mix, key_for(shared_seed, for_companions), graph.bits(lowering.root));
    const Value once = graph.input(Stage::start, emitter_column::once);
    const auto whole_ticks = [&](Value seconds) {
        return max(ceil(seconds * tick_rate - tick_tolerance), 0);
    };

    // Counters are integers, since a float would stop counting after ten days.
    const Value ticks = graph.state(Stage::tick, zero);
    graph.set_next(ticks, apply(Op::increment, ticks));
    const Value cycle = emission.loops ? graph.state(Stage::tick, zero) : zero;
    const Value cycle_ticks = emission.loops ? graph.state(Stage::tick, zero) : ticks;
    const Value counted = apply(Op::to_float, cycle_ticks);
    const Value first = equal(counted, 0);
    const Value cycle_key = apply(Op::mix, key_for(seed, for_cycles), cycle);
    const Value first_cycle_key = apply(Op::mix, key_for(seed, for_cycles), zero);

    const auto provide_builtins = [&](Scope& scope, Value key, Value age) {
        for (Lane i = 1; i <= 4; ++i) {
            scope.provide("variable.emitter_random_" + std::to_string(i), numbered_random(key, i));
        }
        scope.provide("variable.emitter_age", age);
        scope.provide("variable.emitter_lifetime", zero);
    };

    Scope start(lowering.compilation);
    provide_builtins(start, first_cycle_key, zero);
    start.use_keys(key_for(seed, for_start), first_cycle_key);
    start.evaluate(emission.on_start);

    Scope scope(lowering.compilation, start.variables());
    std::set<std::string> changing = lowering.expected.by_tick;
    changing.insert(lowering.expected.by_birth.begin(), lowering.expected.by_birth.end());
    const Bindings states = lowering.make_states(Stage::tick, changing, scope);
    provide_builtins(scope, cycle_key, zero);

    scope.use_keys(cycle_key, cycle_key);
    const Value delay =
        whole_ticks(min(latch(first, scope.evaluate_if(first, emission.delay)), limits::seconds_ahead));
    const Value elapsed = counted - delay;
    const Value begun = delay.is(0) ? graph.constant(1) : at_least(elapsed, 0);
    const Value fresh = equal(elapsed, 0);
    scope.provide("variable.emitter_age", (delay.is(0) ? elapsed : max(elapsed, 0)) / tick_rate);
    std::optional<Value> duration;
    if (emission.duration) {
        duration = latch(first, scope.evaluate_if(first, *emission.duration));
        scope.provide("variable.emitter_lifetime", *duration);
    }
    const Value pause = latch(first, scope.evaluate_if(first, emission.pause));

    scope.use_keys(apply(Op::mix, key_for(seed, for_ticks), ticks), cycle_key);
    scope.evaluate(emission.on_tick);
    const Value active = truth(scope.evaluate(emission.active));
    const Value ends = truth(scope.evaluate(emission.ends));
    const Value bursting =
        active.constant() ? both(fresh, active) : either(both(fresh, active), rising_edge(active));
    const Value burst = max(floor(scope.evaluate_if(bursting, emission.burst) + tick_tolerance), 0);
    const Value rate = scope.evaluate(emission.rate);

    const float longest_event = duration     ? limits::horizon_seconds
                                : ends.is(0) ? endless_event_seconds
                                             : limits::default_horizon_seconds;
    const Value own_ticks = duration ? whole_ticks(*duration) : graph.constant(Bounds{}.high);
    const Value event_ticks = min(own_ticks, longest_event * tick_rate);
    const Value active_ticks = select(once, event_ticks, own_ticks);
    const Value over = at_least(elapsed, active_ticks);
    const Value running = both(begun, negation(over));
    const Value steady = steady_births(select(both(running, active), rate, 0), tick_rate);

    const Value last_cycle = emission.loops ? once : graph.constant(1);
    if (emission.loops) {
        const Value period = active_ticks + whole_ticks(pause);
        const Value wraps = both(at_least(elapsed + 1, period), negation(once));
        graph.set_next(cycle_ticks, select(wraps, zero, apply(Op::increment, cycle_ticks)));
        graph.set_next(cycle, select(wraps, apply(Op::increment, cycle), cycle));
    }
    const bool is_steady = rate.stage() <= Stage::start && active.is(1) && ends.is(0) && delay.is(0);
    const bool only_bursts = rate.is(0) && active.constant() && !emission.trail;

    scope.use_keys(cycle_key, cycle_key);
    EmitterValues values{
        .births_each = select(bursting, burst, 0) + steady,
        .copies = graph.constant(1),
        .pattern_key = apply(Op::mix, key_for(shared_seed, for_pattern), cycle),
        .seconds = apply(Op::to_float, ticks) / tick_rate,
        .span = delay.bounds().high + (only_bursts ? 0 : event_ticks.bounds().high) + 1,
        .endless = emission.loops || (!duration && !only_bursts),
        .most_births = burst.bounds().high + 1,
        .most_rate = std::max(rate.bounds().high, 0.0F) / tick_rate +
                     (emission.loops || !active.constant() ? burst.bounds().high : 0),
        .sure_rate = is_steady ? max(rate, 0) / tick_rate : zero,
        .ticks_left = max(active_ticks - elapsed - 1, 0),
        .finished = either(ends, both(last_cycle, only_bursts ? begun : over)),
        .particle_key = key_for(seed, for_particles),
        .states = states,
    };
    if (emission.trail) {
        values.trail = trail_births(*emission.trail, both(running, active), tick_rate, scope);
        values.births_each = values.births_each + values.trail->births;
        values.most_rate += values.trail->births.bounds().high;
    }
    if (const std::optional<Pattern>& pattern = lowering.effect.birth.pattern) {
        values.copies = copies_in(*pattern, scope.evaluate(pattern->count));
        values.most_births *= values.copies.bounds().high;
        values.most_rate *= values.copies.bounds().high;
        values.sure_rate = values.sure_rate * values.copies;
    }
    values.births = values.births_each * values.copies;
    if (emission.cap) {
        values.cap = scope.evaluate(*emission.cap) * values.copies;
    }
    lowering.close_states(states, scope);
    lowering.found.by_tick = scope.assigned();
    values.variables = scope.variables();
    return values;
}

} // namespace sparkwire
