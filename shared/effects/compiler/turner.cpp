// An orientation is made of these turns, from the outermost: lying down or following a surface, the emitter's
// axes, the rotation on three axes, the spin on three axes, and the single rotation.
//
// A picture blends quaternions linearly between ticks, so none of them may jump to its negative.
#include "shared/effects/compiler/turner.hpp"

namespace sparkwire {
namespace {

/// The time in which a resting particle gets 63% of the way to lying down.
constexpr float settling_seconds = 0.05F;

/// It can lie on any side whose thickness is within this factor of the least.
constexpr float nearly_thinnest = 1.2F;

bool is_fixed_in_world(Facing facing) {
    return facing >= Facing::plane_xy;
}

/// Its particles have `channel::orientation`. A direction and a rotation are enough for any others.
bool is_oriented(const Effect& effect) {
    const Orientation& orientation = effect.orientation;
    const Facing facing = effect.look.material.facing;
    if (orientation.has_axes || orientation.follows_surface || orientation.settles) {
        return true;
    }
    if (effect.look.material.model) {
        return !orientation.tumbles || effect.mount || effect.birth.normal;
    }
    const bool is_tilted = effect.birth.normal && (effect.mount || facing != Facing::plane_xz);
    return effect.motion.exact && is_fixed_in_world(facing) &&
           (is_tilted || effect.motion.turns_with_emitter);
}

bool lies_in_turned_plane(const Effect& effect) {
    const Facing facing = effect.look.material.facing;
    return effect.mount && is_fixed_in_world(facing) && !(effect.birth.normal && facing == Facing::plane_xz);
}

/// The x axis of `Facing::direction_z`, which keeps a texture upright on a wall.
Vector level_axis(const Vector& normal) {
    Graph& graph = normal[0].graph();
    const Vector level = cross(unit_axis(graph, 1), normal);
    return select(greater(dot(level, level), 1e-12F), normalised(level), unit_axis(graph, 0));
}

/// The direction and the rotation at which `Facing::direction_z` lies as `facing` does in a space.
std::pair<Vector, Value> as_direction(Facing facing, const Space& space) {
    const Vector across = facing == Facing::plane_yz ? space.axes[2] * -1 : space.axes[0];
    const Vector normal = space.axes[facing == Facing::plane_xy ? 2 : facing == Facing::plane_xz ? 1 : 0];
    const Vector x = level_axis(normal);
    const Value rise = dot(across, cross(normal, x));
    return {normal, apply(Op::atan2, rise, dot(across, x))};
}

/// `angle` without its jumps of a whole turn, which would show between ticks.
Value unwrapped(Value angle) {
    Graph& graph = angle.graph();
    const Value before = graph.state(Stage::step, graph.frozen_at_birth(angle));
    const Value nearest = floor((before - angle) / 360 + 0.5F) * 360 + angle;
    graph.set_next(before, nearest);
    return nearest;
}

} // namespace

Facing drawn_facing(const Effect& effect) {
    const Facing facing = effect.look.material.facing;
    if (effect.look.material.model && facing == Facing::streak) {
        return Facing::direction_y;
    }
    if (is_oriented(effect)) {
        return is_fixed_in_world(facing) ? Facing::plane_xy : facing;
    }
    return lies_in_turned_plane(effect) || (effect.birth.normal && facing == Facing::plane_xz)
               ? Facing::direction_z
               : facing;
}

Turner::Turner(Lowering& lowering, const BirthValues& birth, const Travel& travel, const StepTime& time,
               Scope& scope)
    : lowering_(lowering), effect_(lowering.effect), birth_(birth), travel_(travel), time_(time),
      scope_(scope), graph_(lowering.graph()), rests_(is_resting()), angle_(single_rotation()) {}

void Turner::turn(const EmitterTransform& transform, std::array<Value, channel::count>& channels) {
    const Material& material = effect_.look.material;
    const Orientation& orientation = effect_.orientation;
    const Vector own_direction = direction();
    Vector shown_direction = birth_.space.outward(own_direction);
    channels[channel::rotation] = angle_;
    if (is_oriented(effect_)) {
        QuaternionValues whole = own_turn();
        if (orientation.tumbles || (material.model && material.facing != Facing::screen)) {
            whole = whole * QuaternionValues::about(
                                orientation.tumbles ? own_direction : unit_axis(graph_, 1), angle_);
            channels[channel::rotation] = graph_.constant(0);
        }
        if (is_fixed_in_world(material.facing)) {
            whole = on_surface(fixed_frame(transform)) * whole;
            shown_direction = shown_direction * 0;
        }
        if (orientation.settles) {
            const Value width = channels[channel::size];
            const Value depth = channels[channel::depth];
            whole = settled(whole, {width, channels[channel::size + 1], depth.is(0) ? width : depth});
        }
        std::ranges::copy(whole.v, channels.begin() + channel::orientation);
        channels[channel::orientation + 3] = whole.w;
    } else if (lies_in_turned_plane(effect_)) {
        const bool turns = effect_.motion.turns_with_emitter;
        const auto [normal, roll] = as_direction(material.facing, turns ? transform.space : birth_.bearing);
        shown_direction = normal;
        channels[channel::rotation] = angle_ + (turns ? unwrapped(roll) : roll);
    }
    std::ranges::copy(shown_direction, channels.begin() + channel::direction);
}

/// It has been touching the same surface since the last step, and that can hold it.
Value Turner::is_resting() const {
    const std::optional<Collision>& collision = effect_.motion.collision;
    if (!effect_.orientation.settles || !collision) {
        return graph_.constant(0);
    }
    const bool sticks = collision->response == Collision::Response::stop;
    return both(sticks ? truth(travel_.normal) : is_ground(travel_.normal), negation(travel_.struck));
}

Value Turner::single_rotation() {
    const Motion& motion = effect_.motion;
    const auto [acceleration, drag, added_spin] = at_age(scope_, time_.force_age, [&] {
        return evaluate(scope_, {motion.spin_acceleration, motion.spin_drag, motion.added_spin});
    });
    const Stepping step = stepping(motion, drag, time_);
    Value spin = birth_.spin;
    if (!drag.is(0) || !acceleration.is(0)) {
        spin = graph_.state(Stage::step, spin);
        graph_.set_next(spin, step.speed_after(spin, acceleration));
    }
    spin = (spin + added_spin) * negation(rests_);
    Value angle = birth_.rotation;
    if (!spin.is(0)) {
        const Value before = graph_.state(Stage::step, angle);
        angle = step.place_after(before, spin, acceleration);
        graph_.set_next(before, angle);
    }
    if (!motion.angle) {
        return angle;
    }
    return motion.exact ? scope_.evaluate(*motion.angle) + angle : scope_.evaluate(*motion.angle);
}

Vector Turner::direction() {
    const Look& look = effect_.look;
    const Vector& velocity = travel_.velocity;
    const Vector custom = look.direction ? evaluate(scope_, *look.direction) : velocity;
    if (effect_.orientation.tumbles) {
        return Sampler(lowering_.compilation, birth_.key).direction();
    }
    if (birth_.normal && look.material.facing == Facing::plane_xz) {
        return *birth_.normal;
    }
    if (look.material.facing < Facing::streak || look.material.facing > Facing::direction_z) {
        return custom * 0;
    }
    if (look.direction) {
        return custom;
    }
    // A slow particle keeps its last direction, which needs no column on an axis where nothing changes.
    const Value fast = greater(dot(velocity, velocity), look.least_speed * look.least_speed);
    Vector result = velocity;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (velocity[axis] != birth_.velocity[axis]) {
            const Value last = graph_.state(Stage::step, birth_.velocity[axis]);
            result[axis] = select(fast, velocity[axis], last);
            graph_.set_next(last, result[axis]);
        }
    }
    return result;
}

/// The emitter's axes, with y along the normal of the birthplace. A flat quad's z is along that instead.
QuaternionValues Turner::fixed_frame(const EmitterTransform& transform) const {
    const Material& material = effect_.look.material;
    const Vector up = birth_.normal.value_or(unit_axis(graph_, 1));
    std::array axes{turned(unit_axis(graph_, 0), up), up, turned(unit_axis(graph_, 2), up)};
    if (!material.model && material.facing == Facing::plane_xz) {
        const Vector level = level_axis(up);
        axes = {level, cross(up, level), up};
    }
    if (!effect_.motion.turns_with_emitter) {
        return QuaternionValues::of_axes(birth_.bearing.axes) * QuaternionValues::of_axes(axes);
    }
    const QuaternionValues now = QuaternionValues::of_axes(transform.space.axes);
    const QuaternionValues before = now.state();
    const Value sign = select(less(dot(now.v, before.v) + now.w * before.w, 0), -1, 1);
    return before.set_next(now.times(sign)) * QuaternionValues::of_axes(axes);
}

QuaternionValues Turner::own_turn() {
    const Orientation& orientation = effect_.orientation;
    const Vector angles = evaluate(scope_, orientation.angles) + birth_.angles;
    QuaternionValues turn = QuaternionValues::identity(graph_);
    for (const std::size_t axis : {1U, 0U, 2U}) {
        turn = turn * QuaternionValues::about(unit_axis(graph_, axis), angles[axis]);
    }
    const Vector spin = at_age(scope_, time_.force_age, [&] { return evaluate(scope_, orientation.spin); });
    const Value speed = sqrt(dot(spin, spin));
    if (speed.is(0)) {
        return turn;
    }
    const QuaternionValues none = QuaternionValues::identity(graph_);
    const QuaternionValues step = QuaternionValues::about(normalised(spin), speed * time_.seconds);
    const QuaternionValues spun = none.state();
    return turn * spun.set_next(spun * step.unless(rests_, none));
}

/// Of length 1 while it touches anything. In a corner of blocks, the floor counts.
Vector Turner::touched_normal() const {
    const Value is_on_floor = both(negation(travel_.on_collider), is_ground(travel_.normal));
    return select(is_on_floor, unit_axis(graph_, 1), normalised(travel_.normal));
}

QuaternionValues Turner::on_surface(const QuaternionValues& frame) const {
    if (!effect_.orientation.follows_surface || !effect_.motion.collision) {
        return frame;
    }
    const QuaternionValues tilt = QuaternionValues::identity(graph_).state();
    const QuaternionValues before = tilt * frame;
    const QuaternionValues rest_of_way = QuaternionValues::between(
        before.axis(effect_.look.material.model ? 1 : 2), touched_normal(), before.axis(0));
    return tilt.set_next(tilt.unless(truth(travel_.normal), (rest_of_way * tilt).unit())) * frame;
}

/// Of the axes along which it is thinnest, the nearest to the surface's normal turns towards that.
QuaternionValues Turner::settled(const QuaternionValues& free, const Vector& size) const {
    const Look& look = effect_.look;
    const QuaternionValues tilt = QuaternionValues::identity(graph_).state();
    const QuaternionValues before = (tilt * free).unit();
    const Vector normal = touched_normal();
    Vector chosen = before.axis(2);
    if (look.material.model) {
        const Vector sides{size[0] * look.model_sides[0], size[1] * look.model_sides[1],
                           size[2] * look.model_sides[2]};
        const Value most_thickness = min(min(sides[0], sides[1]), sides[2]) * nearly_thinnest;
        const auto merit = [&](std::size_t axis) {
            return abs(dot(before.axis(axis), normal)) + at_most(sides[axis], most_thickness) * 2;
        };
        chosen = select(greater(merit(1), merit(2)), before.axis(1), chosen);
        chosen = select(greater(merit(0), max(merit(1), merit(2))), before.axis(0), chosen);
    }
    chosen = chosen * select(less(dot(chosen, normal), 0), -1, 1);
    // For a small angle, the vector part of the whole turn is half of the cross product.
    const Value share = 1 - apply(Op::exp, graph_.constant(-time_.tick_seconds / settling_seconds));
    const QuaternionValues step{cross(chosen, normal) * (share * 0.5F), graph_.constant(1)};
    return tilt.set_next(tilt.unless(rests_, (step * tilt).unit())) * free;
}

} // namespace sparkwire
