// One step of a particle's motion, and what it meets on the way.
#include "shared/effects/compiler/lowering.hpp"
#include "shared/effects/compiler/sampler.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/cell.hpp"

namespace sparkwire {
namespace {

/// How far a particle can get from its emitter, and how fast it can go. Drag only lessens both, unless it can
/// be negative.
void bound(const Lowering& lowering, const BirthValues& birth, const Vector& acceleration, const Vector& drag,
           Travel& travel) {
    const float least_drag = std::min({drag[0].bounds().low, drag[1].bounds().low, drag[2].bounds().low});
    const float slack = std::max(lowering.step_seconds(), previewer_step_seconds);
    const float seconds = static_cast<float>(birth.horizon) * lowering.step_seconds() + slack;
    const float coasting = least_drag * seconds > 1 ? 1 / least_drag + lowering.step_seconds() : seconds;
    travel.most_speed = birth.most_speed + most(acceleration) * coasting;
    travel.most_distance = birth.most_offset + birth.most_speed * coasting +
                           most(acceleration) * seconds * std::min(seconds / 2, coasting);
    if (least_drag < 0) {
        travel.most_speed = travel.most_distance = Bounds{}.high;
    }
}

Value crosses(const std::array<Expression, 4>& plane, const Travel& travel, const Vector& origin,
              Scope& scope) {
    const Vector normal = evaluate(scope, {plane[0], plane[1], plane[2]});
    const Value distance = scope.evaluate(plane[3]);
    const Value before = dot(normal, travel.from - origin) + distance;
    const Value after = dot(normal, travel.to - origin) + distance;
    return both(at_most(before * after, 0), truth(before));
}

Value is_inside(const std::vector<std::string>& media, const Vector& point) {
    Graph& graph = point[0].graph();
    const auto found = graph.ask(Op::medium, {point});
    Value inside = graph.constant(0);
    for (const std::string& name : media) {
        inside = either(inside, equal(found[0], medium_number(name)));
        inside = either(inside, equal(found[1], medium_number(name)));
    }
    return inside;
}

Vector within_leash(const Vector& point, Value leash) {
    Vector held;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        held[axis] = clamp(point[axis], -leash, leash + 1); // the emitter is somewhere in the first block
    }
    return held;
}

/// 1 if `within_leash` would move the point, which must have no NaN.
Value is_beyond_leash(const Vector& point, Value leash) {
    const Value lowest = min(min(point[0], point[1]), point[2]);
    const Value highest = max(max(point[0], point[1]), point[2]);
    const Value is_below = less(lowest, -leash);
    return either(is_below, greater(highest, leash + 1));
}

Vector states(Graph& graph, const Vector& initial) {
    return {graph.state(Stage::step, initial[0]), graph.state(Stage::step, initial[1]),
            graph.state(Stage::step, initial[2])};
}

void set_next(const Vector& states, const Vector& next) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        states[axis].graph().set_next(states[axis], next[axis]);
    }
}

} // namespace

Mover::Mover(Lowering& lowering, const BirthValues& birth, const StepTime& time, Scope& scope)
    : lowering_(lowering), motion_(lowering.effect.motion), birth_(birth), time_(time), scope_(scope),
      graph_(lowering.graph()), sensed_(birth.space), position_(states(graph_, birth.position)),
      velocity_(birth.velocity), normal_(birth.velocity * 0), contacts_(graph_.constant(0)),
      last_surface_(contacts_) {
    if (motion_.follows_emitter) { // its questions are from the cell that its emitter is in now
        sensed_.origin = sensed_.origin + emitter_vector(graph_, emitter_column::origin);
    }
    const bool is_steered = motion_.collision || motion_.channels != 0 || motion_.path;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (is_steered || !motion_.acceleration[axis].is_zero() || !motion_.drag[axis].is_zero()) {
            velocity_[axis] = graph_.state(Stage::step, velocity_[axis]);
        }
    }
    if (motion_.collision) {
        normal_ = states(graph_, normal_);
        contacts_ = graph_.state(Stage::step, contacts_);
        last_surface_ = graph_.state(Stage::step, last_surface_);
    }
    scope_.provide(last_surface_variable, last_surface_);
    provide_motion(position_, velocity_, normal_, contacts_);
}

void Mover::provide_motion(const Vector& position, const Vector& velocity, const Vector& normal,
                           Value contacts) {
    if (motion_.exact) {
        provide(scope_, "variable.particle_position", position - birth_.origin);
        provide(scope_, "variable.particle_velocity", velocity);
        scope_.provide("variable.particle_speed", sqrt(dot(velocity, velocity)));
        scope_.provide("variable.particle_on_ground", is_ground(normal));
        scope_.provide("variable.particle_contacts", contacts);
    }
}

Travel Mover::step(const EmitterValues& emitter) {
    const Value zero = graph_.constant(0);
    Travel travel{.from = position_,
                  .normal = normal_,
                  .surface = zero,
                  .on_collider = zero,
                  .struck = zero,
                  .impact = zero,
                  .ends = zero,
                  .strayed = zero};
    const Vector acceleration =
        at_age(scope_, time_.force_age, [&] { return own_acceleration(emitter.transform); });
    Vector drag;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        drag[axis] =
            axis != 0 && motion_.drag[axis].is(motion_.drag[0])
                ? drag[0]
                : at_age(scope_, time_.force_age, [&] { return scope_.evaluate(motion_.drag[axis]); });
    }
    accelerate(acceleration, drag, travel);
    bound(lowering_, birth_, acceleration, drag, travel);
    if (motion_.path) {
        const Vector given = at_age(scope_, time_.path_age, [&] { return evaluate(scope_, *motion_.path); });
        const Vector path = birth_.bearing.outward(given);
        // Bedrock's is from the emitter. Ours is from the birthplace, so that shapes and patterns still
        // count.
        travel.to = path + (motion_.exact ? frozen_at_birth(birth_.position) : birth_.origin);
        travel.velocity = (travel.to - travel.from) * lowering_.tick_rate;
        travel.most_distance = most(given) + birth_.most_offset;
        travel.most_speed = 2 * travel.most_distance * lowering_.tick_rate;
    }
    if (motion_.turbulence) {
        swirl(*motion_.turbulence, emitter, travel);
    }

    if (lowering_.leashed) {
        meet_world(acceleration, travel);
    }
    travel.ends = either(travel.ends, leaves_bounds(travel));

    set_next(position_, travel.to);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (velocity_[axis].stage() == Stage::step) {
            graph_.set_next(velocity_[axis], travel.velocity[axis]);
        }
    }
    provide_motion(travel.to, travel.velocity, travel.normal, contacts_ + travel.struck);
    return travel;
}

// On a model, Snowstorm's previewer takes it in the emitter's axes if the particles follow that, and else in
// the world's, turned half about y.
Vector Mover::own_acceleration(const EmitterTransform& transform) {
    const Value zero = graph_.constant(0);
    // A force that is taken at the start of the step would feed energy into every orbit and spring.
    const Vector midway = motion_.exact ? velocity_ * (time_.seconds * 0.5F) + position_ : position_;
    provide_motion(midway, velocity_, normal_, contacts_);
    Vector acceleration = evaluate(scope_, motion_.acceleration);
    provide_motion(position_, velocity_, normal_, contacts_);
    if (const std::optional<Mount>& mount = lowering_.effect.mount;
        mount && mount->is_on_model && !motion_.turns_with_emitter && !motion_.exact) {
        acceleration = motion_.follows_emitter ? transform.space.outward(acceleration)
                                               : Vector{-acceleration[0], acceleration[1], -acceleration[2]};
    }
    if (motion_.channels == 0) {
        return acceleration;
    }
    const auto pull =
        graph_.ask(Op::pull, {within_leash(sensed_.placed(midway), lowering_.leash(leash_for(Bounds{}.high))),
                              {graph_.bits(motion_.channels), zero, zero}});
    return acceleration + sensed_.inward({pull[0], pull[1], pull[2]});
}

void Mover::meet_world(const Vector& acceleration, Travel& travel) {
    const Value leash = lowering_.leash(travel.leash.emplace(leash_for(travel.most_distance)));
    travel.from = within_leash(sensed_.placed(travel.from), leash);
    travel.to = within_leash(sensed_.placed(travel.to), leash);
    if (motion_.collision) {
        travel.velocity = sensed_.outward(travel.velocity);
        collide(*motion_.collision, sensed_.outward(acceleration), travel);
        travel.velocity = sensed_.inward(travel.velocity);
    }
    travel.strayed = is_beyond_leash(travel.to, leash - 0.01F);
    Value is_lost = graph_.constant(0);
    if (!motion_.media.empty()) {
        is_lost = negation(is_inside(motion_.media, travel.to));
    }
    if (!motion_.fatal_media.empty()) {
        is_lost = either(is_lost, is_inside(motion_.fatal_media, travel.to));
    }
    // It is seen for a tick wherever it is born, as a bubble that pops.
    travel.ends = either(travel.ends, both(is_lost, negation(time_.is_first)));
    travel.from = sensed_.unplaced(travel.from);
    travel.to = sensed_.unplaced(travel.to);
}

float Mover::leash_for(float most_distance) const {
    const float needed = most_distance < Bounds{}.high
                             ? std::min<float>(std::ceil(most_distance) + 2, limits::default_leash)
                             : limits::default_reach;
    const float least = std::ceil(std::min(birth_.most_sensed, frozen::carve_radius)) + 2;
    const std::optional<std::uint32_t>& given = lowering_.effect.reach;
    return std::clamp<float>(given ? static_cast<float>(*given) : needed, least, limits::leash);
}

void Mover::accelerate(const Vector& acceleration, const Vector& drag, Travel& travel) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Stepping step = stepping(motion_, drag[axis], time_);
        travel.velocity[axis] = step.speed_after(velocity_[axis], acceleration[axis]);
        travel.to[axis] = motion_.moves
                              ? step.place_after(travel.from[axis], velocity_[axis], acceleration[axis])
                              : travel.from[axis];
    }
}

// The curl of a sum of plane waves: each gives a flow across its own direction, and so has no divergence.
void Mover::swirl(const Turbulence& turbulence, const EmitterValues& emitter, Travel& travel) {
    constexpr std::array wavenumbers{0.61F, 0.83F, 1.0F, 1.27F, 1.71F, 2.23F};
    const Value strength = scope_.evaluate(turbulence.strength);
    const Value per_block = 180 / scope_.evaluate(turbulence.scale);
    // Each particle counts its emitter's ticks for itself, so that a finished emitter has nothing left to do.
    const Value ticks = graph_.state(Stage::step, graph_.frozen_at_birth(emitter.age));
    graph_.set_next(ticks, apply(Op::increment, ticks));
    const Value seconds = apply(Op::to_float, ticks) / lowering_.tick_rate;
    const Value drift = scope_.evaluate(turbulence.speed) * 360 * seconds;
    const Vector point = (travel.from - birth_.origin) * per_block;
    Sampler sampler(lowering_.compilation, emitter.particle_key);
    Vector flow = point * 0;
    float amplitudes = 0;
    for (const float wavenumber : wavenumbers) {
        const Vector along = sampler.direction();
        const Vector across = turned(sampler.at_height(sampler.constant(0)), along);
        const Value phase = sampler.unit() * 360;
        const Value pace = sampler.signed_unit();
        const Value angle = dot(point, along * wavenumber) + phase;
        const float amplitude = 0.563F / wavenumber; // which makes the mean square of the speed 1
        flow = across * amplitude * sin(drift * pace + angle) + flow;
        amplitudes += amplitude;
    }
    travel.to = flow * (strength * time_.seconds) + travel.to;
    travel.most_distance +=
        amplitudes * most(strength) * static_cast<float>(birth_.horizon + 1) * lowering_.step_seconds();
}

Value Mover::leaves_bounds(const Travel& travel) {
    Value leaves =
        motion_.kill_plane ? crosses(*motion_.kill_plane, travel, birth_.origin, scope_) : graph_.constant(0);
    if (motion_.box) {
        const std::array corners{evaluate(scope_, (*motion_.box)[0]), evaluate(scope_, (*motion_.box)[1])};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Value at = travel.to[axis] - birth_.origin[axis];
            leaves = either(leaves, less(at, corners[0][axis]));
            leaves = either(leaves, greater(at, corners[1][axis]));
        }
    }
    return leaves;
}

} // namespace sparkwire
