// The three parts of the compiler that put an effect's meaning into a graph: the emitter, a birth, a step.
//
// Whatever draws a random number or evaluates an expression has a statement of its own here, or a place in
// a braced list. C++ leaves the order of a call's arguments open, and call sites must be numbered alike by
// every compiler.
#pragma once

#include "shared/effect/vector.hpp"
#include "shared/timeline/compiled_effect.hpp"

namespace sparkwire {

/// The variables that need a column, because they change after they are first set.
struct Mutations {
    std::set<std::string> by_tick;
    std::set<std::string> by_birth; ///< each birth reads what the last one wrote
    std::set<std::string> by_step;
};

struct Lowering {
    const Effect& effect;
    float tick_rate;
    Compilation& compilation;
    const Mutations& expected; ///< from a trial run, since a column must exist before it is first read
    Mutations found;

    [[nodiscard]] Graph& graph() const { return compilation.graph; }
    [[nodiscard]] float step_seconds() const { return 1 / tick_rate; }

    /// Makes each of `names` a state that starts from its present value in `scope`.
    Bindings make_states(Stage stage, const std::set<std::string>& names, Scope& scope) const;

    /// Makes the present values in `scope` the next values of those states.
    void close_states(const Bindings& states, Scope& scope) const;
};

/// What `particle_random_1` and its kind hold. Their call sites count down, so they never meet the others.
Value numbered_random(Value key, std::uint32_t number);

/// How far a time may miss a whole number of ticks through rounding and still count as it.
inline constexpr float tick_tolerance = 1e-3F;

struct EmitterValues {
    Value births;
    float most_births = 0;
    float most_rate = 0; ///< births a tick, over many ticks
    Value sure_rate;     ///< births a tick that are certain for `ticks_left`
    Value ticks_left;
    Value finished;
    std::optional<Value> cap;
    Value particle_key; ///< from which each particle's is derived
    Bindings variables; ///< after the tick
    Bindings states;
};
EmitterValues lower_emitter(Lowering& lowering);

struct BirthValues {
    Value key;
    Value lifetime;  ///< seconds
    Value life;      ///< ticks, within the horizon
    Value cut_short; ///< 1 if the horizon shortened it
    std::uint32_t horizon = 1;
    float most_offset = 0; ///< blocks from the emitter
    float most_speed = 0;
    Vector origin; ///< the emitter's place, in the coordinates of `position`
    Vector position;
    Vector velocity;
    Value rotation;
    Value spin;
    Bindings variables;
    std::vector<std::pair<Value, Value>> carries; ///< a state of the emitter, and its value after a birth
};
BirthValues lower_birth(Lowering& lowering, const EmitterValues& emitter);

struct StepValues {
    Value fate;
    float most_distance = 0; ///< blocks from the emitter to any part of a quad; infinite if unknown
    std::array<Value, channel::count> channels;
};
StepValues lower_step(Lowering& lowering, const BirthValues& birth);

} // namespace sparkwire
