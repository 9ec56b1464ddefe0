// One step of a particle: its end, its motion and its look.
//
// The order follows Snowstorm's previewer, so that effects play as their artists saw them: expressions see
// the age before the step, except those of the sprite, which see the age after it.
#include "shared/effect/lowering.hpp"

#include "shared/expression/curves.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// The speed after a step of `h` seconds: v += (a - drag * v) * h / max(1, drag * h). The divisor keeps any
/// drag from overshooting.
Value accelerate(Value initial, Value acceleration, Value drag, float h) {
    if (drag.is(0) && acceleration.is(0)) {
        return initial;
    }
    Graph& graph = initial.graph();
    const Value speed = graph.state(Stage::step, initial);
    const Value time = h / max(drag * h, 1);
    const Value kept = speed * (1 - drag * time);
    const Value next = kept + acceleration * time;
    graph.set_next(speed, next);
    return next;
}

struct Travel {
    Vector from;
    Vector to;
    Vector velocity;
    float most_distance = 0;
};

/// How far a particle can get from its emitter. Drag only shortens the way, unless it can be negative.
float most_distance(const Lowering& lowering, const BirthValues& birth, const Vector& acceleration,
                    Value drag) {
    const float least_drag = drag.bounds().low;
    if (least_drag < 0) {
        return Bounds{}.high;
    }
    const float seconds = static_cast<float>(birth.horizon + 1) * lowering.step_seconds();
    const float coasting = least_drag * seconds > 1 ? 1 / least_drag + lowering.step_seconds() : seconds;
    return birth.most_offset + birth.most_speed * coasting +
           most(acceleration) * seconds * std::min(seconds / 2, coasting);
}

Travel travel(const Lowering& lowering, const BirthValues& birth, Scope& scope) {
    const Motion& motion = lowering.effect.motion;
    Graph& graph = lowering.graph();
    const float h = lowering.step_seconds();
    const Vector acceleration = evaluate(scope, motion.acceleration);
    const Value drag = scope.evaluate(motion.drag);
    Travel result;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        result.from[axis] = graph.state(Stage::step, birth.position[axis]);
        result.velocity[axis] = accelerate(birth.velocity[axis], acceleration[axis], drag, h);
    }
    if (motion.path) {
        const Vector path = evaluate(scope, *motion.path);
        result.to = path + birth.origin;
        result.most_distance = most(path);
        result.velocity = (result.to - result.from) * lowering.tick_rate;
    } else {
        result.to = result.velocity * (motion.moves ? h : 0) + result.from;
        result.most_distance = most_distance(lowering, birth, acceleration, drag);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        graph.set_next(result.from[axis], result.to[axis]);
    }
    return result;
}

Value crosses(const std::array<Expression, 4>& plane, const Travel& travel, const Vector& origin,
              Scope& scope) {
    const Vector normal = evaluate(scope, {plane[0], plane[1], plane[2]});
    const Value distance = scope.evaluate(plane[3]);
    const Value before = dot(normal, travel.from - origin) + distance;
    const Value after = dot(normal, travel.to - origin) + distance;
    return both(at_most(before * after, 0), truth(before));
}

Value rotation(const Lowering& lowering, const BirthValues& birth, Scope& scope) {
    const Motion& motion = lowering.effect.motion;
    const Value acceleration = scope.evaluate(motion.spin_acceleration);
    const Value drag = scope.evaluate(motion.spin_drag);
    if (motion.angle) {
        return scope.evaluate(*motion.angle);
    }
    const Value spin = accelerate(birth.spin, acceleration, drag, lowering.step_seconds());
    if (spin.is(0)) {
        return birth.rotation;
    }
    const Value angle = lowering.graph().state(Stage::step, birth.rotation);
    const Value next = spin * lowering.step_seconds() + angle;
    lowering.graph().set_next(angle, next);
    return next;
}

Vector direction(const Lowering& lowering, const BirthValues& birth, const Vector& velocity, Scope& scope) {
    const Look& look = lowering.effect.look;
    const Vector custom = look.direction ? evaluate(scope, *look.direction) : velocity;
    if (look.material.facing < Facing::streak || look.material.facing > Facing::direction_z) {
        return custom * 0;
    }
    if (look.direction) {
        return custom;
    }
    const Value fast = greater(dot(velocity, velocity), look.least_speed * look.least_speed);
    Vector result;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Value last = lowering.graph().state(Stage::step, birth.velocity[axis]);
        result[axis] = select(fast, velocity[axis], last);
        lowering.graph().set_next(last, result[axis]);
    }
    return result;
}

std::array<Value, 4> color(const Look& look, Scope& scope) {
    const Value input = scope.evaluate(look.color.input);
    std::array<std::vector<KeyValues>, 4> keys;
    for (const Gradient::Stop& stop : look.color.stops) {
        for (std::size_t i = 0; i < 4; ++i) {
            keys[i].push_back({stop.at, scope.evaluate(stop.color[i])});
        }
    }
    std::array<Value, 4> result;
    std::ranges::transform(keys, result.begin(),
                           [&](const auto& list) { return sample_curve(Curve::Kind::linear, list, input); });
    result[3] = result[3] * scope.evaluate(look.alpha);
    return result;
}

Value frame_of(const Flipbook& flipbook, Value age, Value lifetime, Scope& scope) {
    Value rate = scope.evaluate(flipbook.frames_per_second);
    if (!flipbook.frames) {
        return floor(age * rate + tick_tolerance);
    }
    const Value frames = max(floor(scope.evaluate(*flipbook.frames)), 1);
    if (flipbook.stretched) {
        rate = frames / lifetime;
    }
    const Value frame = floor(age * rate + tick_tolerance);
    return flipbook.loops && !flipbook.stretched ? mod(frame, frames) : min(frame, frames - 1);
}

std::array<Value, 4> sprite_rectangle(const SpriteCell& sprite, Value age, Value lifetime, Scope& scope) {
    scope.provide("variable.particle_age", age);
    std::array<Value, 4> rectangle{scope.evaluate(sprite.corner[0]), scope.evaluate(sprite.corner[1]),
                                   scope.evaluate(sprite.size[0]), scope.evaluate(sprite.size[1])};
    if (sprite.flipbook) {
        const Value frame = frame_of(*sprite.flipbook, age, lifetime, scope);
        for (std::size_t i = 0; i < 2; ++i) {
            rectangle[i] = scope.evaluate(sprite.flipbook->step[i]) * frame + rectangle[i];
        }
    }
    for (std::size_t i = 0; i < 4; ++i) {
        rectangle[i] = rectangle[i] / sprite.texels[i % 2];
    }
    return rectangle;
}

} // namespace

StepValues lower_step(Lowering& lowering, const BirthValues& birth) {
    const Motion& motion = lowering.effect.motion;
    const Look& look = lowering.effect.look;
    Graph& graph = lowering.graph();
    graph.begin_step();

    const Value steps = graph.state(Stage::step, graph.constant(0), {0, static_cast<float>(birth.horizon)});
    const Value next_steps = steps + 1;
    graph.set_next(steps, next_steps);

    Scope scope(lowering.compilation, birth.variables);
    const Bindings states = lowering.make_states(Stage::step, lowering.expected.by_step, scope);
    scope.use_keys(apply(Op::mix, birth.key, steps), birth.key);
    scope.provide("variable.particle_age", steps * lowering.step_seconds());
    for (const Expression& statement : motion.on_step) {
        scope.evaluate(statement);
    }

    StepValues values;
    const auto set = [&](std::size_t first, const auto& parts) {
        std::ranges::copy(parts, values.channels.begin() + first);
    };
    Value ends = truth(scope.evaluate(motion.ends));
    const Travel moved = travel(lowering, birth, scope);
    if (motion.kill_plane) {
        ends = either(ends, crosses(*motion.kill_plane, moved, birth.origin, scope));
    }
    const Value too_old = greater(next_steps, birth.life);
    values.fate = either(too_old * select(birth.cut_short, fate_horizon, 1), ends);

    set(channel::position, moved.to);
    values.channels[channel::rotation] = rotation(lowering, birth, scope);
    const std::optional<Value> width = look.width ? std::optional(scope.evaluate(*look.width)) : std::nullopt;
    const Value height = scope.evaluate(look.height);
    set(channel::size, std::array{width ? *width : height * scope.evaluate(look.aspect), height});
    values.most_distance = moved.most_distance + (most(values.channels[channel::size]) + most(height)) / 2;
    set(channel::direction, direction(lowering, birth, moved.velocity, scope));
    set(channel::color, color(look, scope));
    set(channel::uv,
        sprite_rectangle(look.sprite, next_steps * lowering.step_seconds(), birth.lifetime, scope));

    lowering.close_states(states, scope);
    lowering.found.by_step = scope.assigned();
    return values;
}

} // namespace sparkwire
