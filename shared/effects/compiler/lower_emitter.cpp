// An emitter's cycles, bursts and rate, and the moments at which it reacts.
#include "shared/effects/compiler/lowering.hpp"
#include "shared/simulation/text/limits.hpp"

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

/// 1 on the ticks when `flag` turns from 0 to 1.
Value rising_edge(Value flag) {
    Graph& graph = flag.graph();
    const Value before = graph.state(Stage::tick, graph.constant(0));
    graph.set_next(before, flag);
    return both(flag, negation(before));
}

/// 1 on the ticks when it has come `length` blocks since `started` was 1, or with `again`, that much further.
Value has_travelled(Value step, Value started, float length, bool again) {
    Graph& graph = step.graph();
    const Value before = graph.state(Stage::tick, graph.constant(0));
    const Value total = select(started, 0, before + step);
    const Value is_there = at_least(total + tick_tolerance, length);
    if (again) {
        const Value marks = floor((total + tick_tolerance) / length);
        graph.set_next(before, total - marks * length);
        return is_there;
    }
    graph.set_next(before, total);
    const Value was_short = less(before + tick_tolerance, length);
    return both(is_there, either(was_short, started));
}

class EmitterLowering {
public:
    explicit EmitterLowering(Lowering& lowering)
        : lowering_(lowering), effect_(lowering.effect), emission_(effect_.emission),
          graph_(lowering.graph()), tick_rate_(lowering.tick_rate), zero_(graph_.constant(0)),
          shared_seed_(graph_.input(Stage::start, emitter_column::seed)), seed_(shared_seed_),
          once_(graph_.input(Stage::start, emitter_column::once)), ticks_(graph_.state(Stage::tick, zero_)),
          transform_(lower_mount(lowering, ticks_)) {
        if (lowering.root != 0) {
            const Value key = key_for(shared_seed_, for_companions);
            seed_ = apply(Op::mix, key, graph_.bits(lowering.root));
        }
        // Counters are integers, since a float would stop counting after ten days.
        graph_.set_next(ticks_, apply(Op::increment, ticks_));
    }

    EmitterValues lower() {
        count_cycles();
        Scope scope(lowering_.compilation, first_variables());
        std::set<std::string> changing = lowering_.expected.by_tick;
        changing.insert(lowering_.expected.by_birth.begin(), lowering_.expected.by_birth.end());
        const Bindings states = lowering_.make_states(
            Stage::tick, changing, scope, restarts_variables() ? std::optional(started_) : std::nullopt);
        for (const std::string& name : changing) {
            scope.bind(name, lowering_.unless_set(name, scope.binding(name)));
        }
        provide_target(lowering_, transform_, false, scope);
        time_cycle(scope);
        EmitterValues values = emit(scope);
        lowering_.close_states(states, scope);
        lowering_.found.by_tick = scope.assigned();
        values.states = states;
        values.variables = scope.variables();
        return values;
    }

private:
    using Moment = Reaction::Moment;

    [[nodiscard]] Value whole_ticks(Value seconds) const {
        return max(ceil(seconds * tick_rate_ - tick_tolerance), 0);
    }

    [[nodiscard]] Value key_of_cycle(Value cycle) const {
        return apply(Op::mix, key_for(seed_, for_cycles), cycle);
    }

    void count_cycles() {
        const bool restarts = emission_.loops || transform_.cued;
        cycle_ = next_cycle_ = restarts ? graph_.state(Stage::tick, zero_) : zero_;
        cycle_ticks_ = next_cycle_ticks_ = restarts ? graph_.state(Stage::tick, zero_) : ticks_;
        alive_ = was_alive_ = graph_.constant(1);
        if (const std::optional<Value>& cued = transform_.cued) {
            cycle_ = select(*cued, apply(Op::increment, cycle_), cycle_);
            cycle_ticks_ = select(*cued, zero_, cycle_ticks_);
            was_alive_ = graph_.state(Stage::tick, zero_, {0, 1});
            alive_ = either(*cued, was_alive_);
        }
        started_ = transform_.cued ? *transform_.cued : equal(apply(Op::to_float, ticks_), 0);
    }

    void provide_builtins(Scope& scope, Value key) const {
        for (Lane i = 1; i <= 4; ++i) {
            scope.provide("variable.emitter_random_" + std::to_string(i), numbered_random(key, i));
        }
        scope.provide("variable.emitter_age", zero_);
        scope.provide("variable.emitter_lifetime", zero_);
    }

    /// The first values of its variables are worked out in a tick, and not before the first.
    [[nodiscard]] bool restarts_variables() const { return transform_.cued || !effect_.adjustable.empty(); }

    /// What `on_start` assigns stays as it is when the parameters that it read are set, unless it is one of
    /// them.
    void hold_variables(Scope& start) const {
        for (const std::string& name : start.assigned()) {
            const Binding held = lowering_.unless_set(name, start.binding(name));
            const Value fresh = either(started_, lowering_.compilation.set_flag(name).value_or(zero_));
            start.bind(name, {latch(fresh, held.value), latch(fresh, held.given)});
        }
    }

    /// For an emitter that restarts, these are functions of its latest cue, and not states, so that constants
    /// stay constant.
    Bindings first_variables() {
        Scope start(lowering_.compilation);
        Value cycle = zero_;
        Value key = key_for(seed_, for_start);
        if (const std::optional<Value>& cued = transform_.cued) {
            cycle = latch(*cued, cycle_);
            key = apply(Op::mix, key, cycle);
            start.provide("variable.entity_scale", latch(*cued, transform_.scale));
            for (const auto& [name, binding] : transform_.of_model) {
                start.bind(name, {latch(*cued, binding.value), latch(*cued, binding.given)});
            }
        }
        const Value cycle_key = key_of_cycle(cycle);
        provide_builtins(start, cycle_key);
        start.use_keys(key, cycle_key);
        start.evaluate(emission_.on_start);
        lowering_.read_at_start = lowering_.compilation.read_unwritten;
        if (!effect_.adjustable.empty()) {
            hold_variables(start);
        }
        // It reads its model's variables afresh in each tick, unless it sets them itself.
        for (const auto& [name, binding] : transform_.of_model) {
            if (!start.assigned().contains(name)) {
                start.bind(name, binding);
            }
        }
        return start.variables();
    }

    void time_cycle(Scope& scope) {
        const Value counted = apply(Op::to_float, cycle_ticks_);
        const Value first = equal(counted, 0);
        cycle_key_ = key_of_cycle(cycle_);
        provide_builtins(scope, cycle_key_);
        scope.use_keys(cycle_key_, cycle_key_);
        const Value delay =
            min(latch(first, scope.evaluate_if(first, emission_.delay)), limits::seconds_ahead);
        delay_ = whole_ticks(delay);
        elapsed_ = counted - delay_;
        scope.provide("variable.emitter_age", (delay_.is(0) ? elapsed_ : max(elapsed_, 0)) / tick_rate_);
        own_ticks_ = duration_ = graph_.constant(Bounds{}.high);
        if (emission_.duration) {
            Value duration = latch(first, scope.evaluate_if(first, *emission_.duration));
            scope.provide("variable.emitter_lifetime", duration);
            if (!effect_.motion.exact) { // in Snowstorm, the shortest cycle is one of its steps
                duration = max(duration, greater(duration, 0) * previewer_step_seconds);
            }
            duration_ = max(duration, 0) * tick_rate_;
            own_ticks_ = whole_ticks(duration);
        }
        if (effect_.beam) {
            time_beam(first, scope);
        }
        const Value pause = max(latch(first, scope.evaluate_if(first, emission_.pause)), 0);
        idle_ = (pause + max(delay, 0)) * tick_rate_;
        tick_key_ = apply(Op::mix, key_for(seed_, for_ticks), ticks_);
        scope.use_keys(tick_key_, cycle_key_);
    }

    /// A beam that outlasts its lifetime begins that again.
    void time_beam(Value first, Scope& scope) {
        const Value lifetime = latch(first, scope.evaluate_if(first, effect_.birth.lifetime));
        beam_ticks_ = max(whole_ticks(lifetime), 1);
        scope.provide(beam_lifetime_variable, lifetime);
        scope.provide(beam_age_variable, mod(max(elapsed_, 0), beam_ticks_) / tick_rate_);
    }

    /// The ticks for which it runs as an event.
    [[nodiscard]] Value ticks_of_event(Value ends) const {
        const float longest = emission_.duration || effect_.beam ? limits::horizon_seconds
                              : ends.is(0)                       ? endless_event_seconds
                                                                 : limits::default_horizon_seconds;
        return min(effect_.beam && !emission_.duration ? beam_ticks_ : own_ticks_, longest * tick_rate_);
    }

    /// `is_due` gives 1 in the ticks of a reaction to `moment`.
    template <class IsDue>
    void react(Moment moment, Scope& scope, float most_times, IsDue is_due) {
        const Vector none = constant_vector(graph_, 0, 0, 0);
        for (const Reaction& reaction : effect_.reactions) {
            if (reaction.moment == moment) {
                const Value due = both(alive_, is_due(reaction.at));
                lower_reaction(
                    lowering_, transform_, reaction,
                    {due, tick_key_, transform_.space.origin, none, none, none, zero_, 0, most_times}, scope);
            }
        }
    }

    void react_while_running(Scope& scope, Value active_ticks, Value wraps, float span) {
        react(Moment::emitter_age, scope, 1, [&](float at) {
            const float tick = std::floor(at * tick_rate_ + tick_tolerance);
            const Value is_reached = at_least(active_ticks, tick);
            const Value is_inside = greater(active_ticks, tick);
            const Value is_cut_off = both(both(wraps, is_inside), less(elapsed_, tick));
            return both(is_reached, either(is_cut_off, equal(elapsed_, tick)));
        });
        const Value step = sqrt(dot(transform_.shift, transform_.shift));
        react(Moment::distance, scope, 1, [&](float at) { return has_travelled(step, started_, at, false); });
        react(Moment::each_distance, scope, span,
              [&](float at) { return has_travelled(step, started_, at, true); });
    }

    /// 1 in the last tick of a loop. A cycle that begins a part of a tick late is that much shorter, so loops
    /// keep their pace at any tick rate.
    Value ends_loop() {
        const Value period = duration_ + idle_;
        const bool is_whole = period.constant() && period == floor(period);
        const Value lateness = is_whole ? zero_ : graph_.state(Stage::tick, zero_);
        const Value late = transform_.cued ? select(*transform_.cued, 0, lateness) : lateness;
        const Value left = period - late - delay_;
        const Value ticks = max(ceil(left - tick_tolerance), 1);
        const Value is_up = at_least(elapsed_ + 1, ticks);
        if (!is_whole) {
            graph_.set_next(lateness, select(is_up, clamp(ticks - left, 0, 1), late));
        }
        return both(is_up, negation(once_));
    }

    /// The ticks' worth of its rate that a running emitter earns now: 1, but for the end of its duration.
    [[nodiscard]] Value share_of_tick(Value wraps) const {
        if (duration_.constant() && duration_ == floor(duration_) && idle_.is(0)) {
            return graph_.constant(1);
        }
        const Value left = duration_ - elapsed_;
        const Value is_last = either(wraps, less(left, 1));
        const Value is_partial = both(is_last, greater(abs(left - 1), tick_tolerance));
        const Value never_pauses = emission_.loops ? both(negation(once_), negation(idle_)) : zero_;
        return select(never_pauses, 1, select(is_partial, left + tick_tolerance, 1));
    }

    void advance_cycle(Value wraps) {
        if (emission_.loops || transform_.cued) {
            graph_.set_next(next_cycle_ticks_, select(wraps, zero_, apply(Op::increment, cycle_ticks_)));
            graph_.set_next(next_cycle_, select(wraps, apply(Op::increment, cycle_), cycle_));
        }
    }

    [[nodiscard]] bool ends_with_cue() const { return effect_.mount && effect_.mount->ends_with_cue; }

    /// An emitter on a model only rests until its next cue.
    Value finish(Value is_done, bool is_endless, Scope& scope) {
        is_done = is_endless || ends_with_cue() ? either(is_done, transform_.ended) : is_done;
        react(Moment::finish, scope, 1, [&](float /*at*/) { return is_done; });
        if (!transform_.cued) {
            return effect_.rig ? zero_ : is_done;
        }
        graph_.set_next(was_alive_, both(alive_, negation(is_done)));
        return zero_;
    }

    /// In ticks. A cycle may be a tick short, to keep its pace.
    [[nodiscard]] float least_burst_gap(Value active) const {
        if (!active.constant() || transform_.cued) {
            return 1;
        }
        return emission_.loops ? std::max(std::floor(duration_.bounds().low) - 1, 1.0F) : INFINITY;
    }

    EmitterValues emit(Scope& scope) {
        react(Moment::start, scope, 1, [this](float /*at*/) { return started_; });
        scope.evaluate(emission_.on_tick);
        const Value active = truth(scope.evaluate(emission_.active));
        const Value ends = truth(scope.evaluate(emission_.ends));
        const Value fresh = both(equal(elapsed_, 0), active);
        react(Moment::cycle, scope, 1, [&](float /*at*/) { return fresh; });
        const Value may_burst =
            ends_with_cue() ? either(started_, both(alive_, negation(transform_.ended))) : alive_;
        const Value bursting =
            both(may_burst, active.constant() ? fresh : either(fresh, rising_edge(active)));
        const Value burst = max(floor(scope.evaluate_if(bursting, emission_.burst) + tick_tolerance), 0);
        const Value rate = scope.evaluate(emission_.rate);

        const Value event_ticks = ticks_of_event(ends);
        const Value active_ticks = select(once_, event_ticks, own_ticks_);
        const Value over = at_least(elapsed_, active_ticks);
        const Value begun = delay_.is(0) ? graph_.constant(1) : at_least(elapsed_, 0);
        const Value running = both(both(alive_, active), both(begun, negation(over)));
        const Value wraps = emission_.loops ? ends_loop() : zero_;
        const BirthStream steady = steady_stream(rate, running, share_of_tick(wraps), alive_, tick_rate_);
        advance_cycle(wraps);

        const bool waits = std::ranges::any_of(effect_.reactions,
                                               [](const Reaction& r) { return r.moment > Moment::start; });
        const bool only_bursts =
            rate.is(0) && active.constant() && !emission_.trail && !effect_.beam && !waits;
        const bool is_steady =
            rate.is_steady() && active.is(1) && ends.is(0) && delay_.is(0) && !transform_.cued;
        const bool is_endless = emission_.loops || (!emission_.duration && !only_bursts);
        const bool bursts_again = emission_.loops || !active.constant() || transform_.cued;
        const float span = delay_.bounds().high + (only_bursts ? 0 : event_ticks.bounds().high) + 1;
        react_while_running(scope, active_ticks, wraps, span);
        const Value last_cycle = emission_.loops ? once_ : graph_.constant(1);
        const Value is_spent = only_bursts    ? begun
                               : effect_.beam ? at_least(elapsed_ + 1, active_ticks)
                                              : over;
        const Value finished = finish(either(ends, both(last_cycle, is_spent)), is_endless, scope);

        scope.use_keys(cycle_key_, cycle_key_);
        const Value burst_now = select(bursting, burst, 0);
        EmitterValues values{
            .transform = transform_,
            .age = ticks_,
            .births_each = burst_now + steady.births,
            .copies = graph_.constant(1),
            .shared_key = key_for(shared_seed_, for_pattern),
            .pattern_key = apply(Op::mix, key_for(shared_seed_, for_pattern), cycle_),
            .streams = rate.is(0) ? std::vector<BirthStream>() : std::vector{steady},
            .span = span,
            .endless = is_endless,
            .most_births = burst.bounds().high + 1,
            .most_rate =
                std::max(rate.bounds().high, 0.0F) / tick_rate_ + (bursts_again ? burst.bounds().high : 0),
            .bound = {.burst = burst.bounds().high,
                      .burst_gap = least_burst_gap(active),
                      .rate = std::max(rate.bounds().high, 0.0F) / tick_rate_,
                      .ticks = is_endless ? INFINITY : span},
            .sure_rate = is_steady ? max(rate, 0) / tick_rate_ : zero_,
            .ticks_left = max(active_ticks - elapsed_ - 1, 0),
            .finished = finished,
            .particle_key = key_for(seed_, for_particles),
        };
        multiply(values, running, scope);
        return values;
    }

    /// Adds the beam, the trail, the pattern and the cap.
    void multiply(EmitterValues& values, Value running, Scope& scope) const {
        if (effect_.beam) {
            const auto points = static_cast<float>(effect_.beam->points());
            values.births_each = select(running, points, 0);
            values.most_rate += points;
            values.bound.rate += points;
        }
        if (emission_.trail) {
            const BirthStream trail =
                trail_stream(*emission_.trail, transform_.shift, running, scope, values.longest_trail);
            values.streams.insert(values.streams.begin(), trail);
            values.births_each = values.births_each + trail.births;
            values.most_rate += trail.births.bounds().high;
            values.bound.rate += trail.births.bounds().high;
        }
        if (const std::optional<Pattern>& pattern = effect_.birth.pattern) {
            values.copies = copies_in(*pattern, scope.evaluate(pattern->count));
            values.most_births *= values.copies.bounds().high;
            values.most_rate *= values.copies.bounds().high;
            values.bound.copies = values.copies.bounds().high;
            values.sure_rate = values.sure_rate * values.copies;
        }
        values.births = values.births_each * values.copies;
        if (emission_.cap) {
            values.cap = scope.evaluate(*emission_.cap) * values.copies;
            values.bound.cap = std::max(values.cap->bounds().high, 0.0F);
        }
    }

    Lowering& lowering_;
    const Effect& effect_;
    const Emission& emission_;
    Graph& graph_;
    float tick_rate_;
    Value zero_;
    Value shared_seed_;
    Value seed_;
    Value once_;
    Value ticks_;
    EmitterTransform transform_;

    Value started_; ///< 1 in its first tick, and at each cue
    Value alive_;   ///< 0 while it waits for a cue
    Value cycle_;
    Value cycle_ticks_;
    // The states behind those three.
    Value was_alive_;
    Value next_cycle_;
    Value next_cycle_ticks_;

    Value cycle_key_;
    Value tick_key_;
    // In ticks.
    Value delay_;
    Value elapsed_; ///< of this cycle, since its delay
    Value own_ticks_;
    Value beam_ticks_;
    // The same, but not rounded.
    Value duration_;
    Value idle_; ///< the delay and the pause
};

} // namespace

EmitterValues lower_emitter(Lowering& lowering) {
    return EmitterLowering(lowering).lower();
}

} // namespace sparkwire
