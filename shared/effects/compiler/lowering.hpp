// The pieces of the compiler that put one emitter's meaning into a graph: the emitter, a birth, a step.
//
// Whatever draws a random number or evaluates an expression has a statement of its own here, or a place in
// a braced list. C++ leaves the order of a call's arguments open, and call sites must be numbered alike by
// every compiler.
#pragma once

#include "shared/effects/compiler/model_values.hpp"
#include "shared/effects/compiler/particle_bound.hpp"
#include "shared/effects/compiler/sampler.hpp"
#include "shared/effects/compiler/space.hpp"
#include "shared/effects/compiler/stepping.hpp"
#include "shared/simulation/timeline/compiled_effect.hpp"

namespace sparkwire {

/// The variables that need a column, because they change after they are first set.
struct Mutations {
    std::set<std::string> by_tick;
    std::set<std::string> by_birth; ///< each birth reads what the last one wrote
    std::set<std::string> by_step;
    StructMembers struct_members;
    std::set<std::string> by_animator;
};

/// The variables in which a child is given what it inherits.
inline const std::string inherited_velocity = "variable.parent.velocity";
inline const std::string inherited_normal = "variable.parent.normal";
/// A bound child on a model begins with what its parent has for a name of its joints: the value, and whether
/// it is set. If the model has stopped, that is all that it gets.
inline std::array<std::string, 2> inherited_names(const std::string& name) {
    return {"parent.value." + name, "parent.given." + name};
}

/// What a beam's expressions read as their particle's age and lifetime.
inline const std::string beam_age_variable = "beam.age";
inline const std::string beam_lifetime_variable = "beam.lifetime";

using ContactValues = std::array<Value, contact_value::count>;

struct FiringValues {
    bool by_emitter = false;
    std::optional<std::size_t> offspring; ///< or else
    std::string sound;
    std::optional<ContactValues> contact; ///< of a particle's sound
    Value flag;
    Vector position;
    std::map<std::string, std::pair<Value, Bounds>> params;
    float most_times = 1; ///< in the life of a particle, or of an event
    bool repeats = false; ///< it can be due in one tick after another
};

struct Lowering {
    const Effect& effect;
    float tick_rate;
    Compilation& compilation;
    const Mutations& expected; ///< from a trial run, since a column must exist before it is first read
    std::uint32_t root = 0;    ///< which of the emitters that share a seed it is
    bool leashed = false;      ///< it or a descendant senses the world, so it must stay within its reach
    Mutations found;
    std::vector<FiringValues> firings;
    std::set<std::string> read_at_start; ///< by `on_start`, before it overwrites them
    ModelValues model;                   ///< if it is on one

    [[nodiscard]] Graph& graph() const { return compilation.graph; }
    [[nodiscard]] float step_seconds() const { return 1 / tick_rate; }

    /// Makes each of `names` a state that starts from its present value in `scope`, and goes back to that
    /// whenever `reset` is 1.
    Bindings make_states(Stage stage, const std::set<std::string>& names, Scope& scope,
                         std::optional<Value> reset = std::nullopt) const;

    /// What a variable holds, or its new value in a tick in which the game sets it and `applies` is 1.
    [[nodiscard]] Binding unless_set(const std::string& name, const Binding& held, Term applies = 1) const;

    /// `most` blocks, or the emitter's `leash_parameter` if that is less.
    [[nodiscard]] Value leash(float most) const;

    /// Makes the present values in `scope` the next values of those states.
    void close_states(const Bindings& states, Scope& scope) const;
};

/// What `particle_random_1` and its kind hold. Their call sites count down, so they never meet the others.
Value numbered_random(Value key, std::uint32_t number);

/// How far a time may miss a whole number of ticks through rounding and still count as it.
inline constexpr float tick_tolerance = 1e-3F;

/// `value` as it was when `fresh` was last 1.
Value latch(Value fresh, Value value);

/// For the first emitter of a model.
ModelValues lower_animator(Lowering& lowering, const Rig& rig);

struct JointValues {
    Vector position;
    Vector rotation;
    Vector scale;
    Value is_global;
};
/// Every joint has variables and random numbers of its own, so it comes out alike in whatever chain it is.
JointValues lower_joint(Compilation& compilation, const Joint& joint, const Bindings& of_joints);

/// Adds the names that a joint takes from its model.
void list_names(const Joint& joint, std::set<std::string>& names);

/// How an emitter stands in a tick.
struct EmitterTransform {
    Space space;                       ///< from its anchor's place; the axes are turned but never scaled
    std::array<Vector, 3> scaled_axes; ///< the same, as its joints have scaled them
    Value size;                        ///< about how much that is
    Vector shift;                      ///< of that origin through the world, in this tick
    float extent = 0;                  ///< blocks from the anchor that it is expected to stay within
    Value scale;                       ///< of the anchor
    Value ended;                       ///< 1 while nothing that gives its cue is playing
    std::optional<Value> cued;         ///< 1 each time that its cue is given, if it has one
    Bindings of_model;                 ///< what an emitter with a cue can read of its model
};
/// `age` is in ticks, as an integer.
EmitterTransform lower_mount(Lowering& lowering, Value age);

/// When and where a reaction is due.
struct ReactionTrigger {
    Value due;
    Value key;
    Vector position;
    Vector velocity;
    Vector normal;
    Vector move; ///< of its particle in this tick, if what it fires is to keep up with that
    Value lag;   ///< ticks until what it fires begins
    float most_speed = 0;
    float most_times = 1; ///< by its chance, so that it may be passed
    bool repeats = false;
    std::optional<ContactValues> contact; ///< if it is a particle's
    std::optional<Vector> lift;           ///< from `position` to where a sub-emitter starts
};
/// Adds to `Lowering::firings`.
void lower_reaction(Lowering& lowering, const EmitterTransform& transform, const Reaction& reaction,
                    ReactionTrigger trigger, Scope& scope);

/// The births of a rate or a trail in one tick, evenly spaced in time.
struct BirthStream {
    Value births;
    Value is_spread;      ///< 0 if they are born as a burst is
    Value last_ticks_ago; ///< from the last of them to the end of the tick
    Value gap;            ///< ticks from each to the next
};

/// The births that the ticks before this one have earned. While `running`, a tick earns for `share` of its
/// length.
BirthStream steady_stream(Value rate, Value running, Value share, Value is_alive, float tick_rate);

/// Sets `longest` to the blocks that a tick's births can span.
BirthStream trail_stream(const Trail& trail, const Vector& shift, Value running, Scope& scope,
                         float& longest);

Vector emitter_velocity(const Vector& shift, float tick_rate);

struct EmitterValues {
    EmitterTransform transform;
    Value age; ///< as `Part::age`
    Value births;
    Value births_each; ///< for each copy in a pattern
    Value copies;
    Value shared_key;                 ///< the same for every emitter of the effect
    Value pattern_key;                ///< that, for this cycle
    std::vector<BirthStream> streams; ///< a copy's births are those of each in turn, and then the burst
    float longest_trail = 0;          ///< blocks in a tick
    float span = 1;                   ///< as `Part::span`
    bool endless = false;
    float most_births = 0;
    float most_rate = 0; ///< births a tick, over many ticks
    BirthBound bound;
    Value sure_rate; ///< births a tick that are certain for `ticks_left`
    Value ticks_left;
    Value finished;
    std::optional<Value> cap;
    Value particle_key; ///< from which each particle's is derived
    Bindings variables; ///< after the tick
    Bindings states;
};
EmitterValues lower_emitter(Lowering& lowering);

struct BirthTime {
    Value ticks_ago; ///< from 0 to 1, at the end of the tick
    Value is_spread; ///< as in `BirthStream`
};
/// `index` is among its copy's births in this tick.
BirthTime birth_time(const EmitterValues& emitter, Value index);

/// The emitter's axes, part of the way back to those of the tick before.
std::array<Vector, 3> axes_at_birth(const EmitterValues& emitter, Value ticks_ago);

/// A place in a shape.
struct ShapeSpot {
    Vector position; ///< from the shape's centre
    Vector outwards;
    float most_distance = 0;
    std::optional<Vector> normal; ///< if it is on the surface of a solid
};
ShapeSpot lower_shape(const Shape& shape, Scope& scope, Sampler& sampler);

struct BirthValues {
    Value key;         ///< for what it draws once; the points of a beam share theirs
    Value own_key;     ///< for what it draws in each step
    Value lifetime;    ///< seconds
    Value life;        ///< ticks, within the horizon
    Value least_life;  ///< whenever in a tick it is born
    Value cut_short;   ///< 1 if the horizon shortened it
    Value first_ticks; ///< that its first step takes: above 0, and at most 1
    Value last_ticks;  ///< it is seen until it has moved for longer
    std::uint32_t horizon = 1;
    float most_offset = 0; ///< blocks from the emitter
    float most_speed = 0;
    float most_sensed = 0; ///< blocks from the emitter
    Value absent;          ///< 1 if its pattern has no place for it
    Vector tint;
    std::optional<Vector> normal; ///< of the surface that it is born on, in its emitter's axes
    Space space;                  ///< that it moves in, as that stands in each tick
    Space bearing;                ///< of its emitter at its birth, within that space
    Vector shown;                 ///< `position`, outside that space
    Vector origin;                ///< the emitter's place, in the coordinates of `position`
    Vector position;
    Vector velocity;
    Value rotation;
    Value spin;
    Vector angles; ///< `Orientation::rotation`
    Value toward_target;
    Vector way; ///< to the target, along the world's axes; 0 unless it goes some of that way
    Value branch;
    Value width; ///< multiplies its size
    Bindings variables;
    std::vector<std::pair<Value, Value>> carries; ///< a state of the emitter, and its value after a birth
};
BirthValues lower_birth(Lowering& lowering, const EmitterValues& emitter);

/// Which copy of a pattern a particle is in, and which of that copy's births in this tick it is.
struct BirthIndex {
    Value copy;
    Value index;
};
BirthIndex birth_index(const Lowering& lowering, const EmitterValues& emitter, Value ordinal);

/// What a pattern gives the particles of a copy.
struct Placement {
    Vector offset;
    Vector velocity;
    Vector tint;
    Value absent;
    float most_offset = 0;
    float most_speed = 0;
};
Placement lower_pattern(Lowering& lowering, const EmitterValues& emitter, Value copy, Scope& scope);

/// How many copies a pattern makes, given its count.
Value copies_in(const Pattern& pattern, Value count);

/// Sets `target_variable`, if the emitter has a target. It is measured from where the emitter is or, with
/// `since_birth`, from where that was at a particle's birth.
void provide_target(const Lowering& lowering, const EmitterTransform& transform, bool since_birth,
                    Scope& scope);

/// Takes a particle along its share of the way to the target, or makes it the point of a beam with this
/// index.
void lower_way(Lowering& lowering, const EmitterValues& emitter, Value index, Scope& scope,
               BirthValues& values);

/// One step of motion.
struct Travel {
    Vector from;
    Vector to;
    Vector velocity;         ///< afterwards
    Vector normal;           ///< of the faces that it touched
    Value surface;           ///< `medium_number` of the collider's surface or of the block's name, or 0
    Value on_collider;       ///< not 0 if it touched one
    Value struck;            ///< 1 if it was not touching one of those faces before
    Value impact;            ///< its speed before it did
    Value ends;              ///< 1 if the motion has ended it
    Value strayed;           ///< 1 if it has come to the end of its reach
    float most_distance = 0; ///< blocks from the emitter; infinite if unknown
    float most_speed = 0;
    std::optional<float> leash; ///< blocks on each axis from the emitter that it is held within
};

/// 1 if a face with this normal is within 60 degrees of a level floor.
Value is_ground(const Vector& normal);

/// Makes the states of a particle's motion, so that expressions can read them before it moves.
class Mover {
public:
    Mover(Lowering& lowering, const BirthValues& birth, const StepTime& time, Scope& scope);

    Travel step(const EmitterValues& emitter);

private:
    [[nodiscard]] float leash_for(float most_distance) const;
    void accelerate(const Vector& acceleration, const Vector& drag, Travel& travel) const;
    void swirl(const Turbulence& turbulence, const EmitterValues& emitter, Travel& travel);
    [[nodiscard]] Vector own_acceleration(const EmitterTransform& transform);
    void meet_world(const Vector& acceleration, Travel& travel);
    void collide(const Collision& collision, const Vector& acceleration, Travel& travel);
    [[nodiscard]] Value leaves_bounds(const Travel& travel);
    void provide_motion(const Vector& position, const Vector& velocity, const Vector& normal, Value contacts);

    Lowering& lowering_;
    const Motion& motion_;
    const BirthValues& birth_;
    const StepTime& time_;
    Scope& scope_;
    Graph& graph_;
    Space sensed_; ///< from the particle's space to that of its questions to the world
    Vector position_;
    Vector velocity_;
    Vector normal_;
    Value contacts_;
    Value last_surface_;
};

/// The way in which its particles are drawn, once a surface or a mount has turned them.
Facing drawn_facing(const Effect& effect);

/// Sets every channel but the position, and returns how far a particle can extend from its middle.
float lower_look(Lowering& lowering, const EmitterTransform& transform, const BirthValues& birth,
                 const Travel& travel, const StepTime& time, Scope& scope,
                 std::array<Value, channel::count>& channels);

/// With all but its places.
Tail timed_tail(const TailLook& look, float tick_rate);

/// As `Tail::places`.
std::vector<Value> lower_tail(const Lowering& lowering, const TailLook& look, const BirthValues& birth,
                              const Travel& travel);

struct StepValues {
    Value fate;
    float most_distance = 0; ///< blocks from the emitter to any part of a particle; infinite if unknown
    std::optional<float> leash;
    std::array<Value, channel::count> channels;
    bool follows_target = false; ///< as in `Part`
    std::optional<Tail> tail;
    std::vector<Value> tail_places;
};
StepValues lower_step(Lowering& lowering, const EmitterValues& emitter, BirthValues birth);

} // namespace sparkwire
