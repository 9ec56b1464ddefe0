// What can be seen of a particle.
#include "shared/effects/compiler/lowering.hpp"
#include "shared/effects/compiler/sampler.hpp"
#include "shared/effects/expression/curves.hpp"

namespace sparkwire {
namespace {

Value rotation(const Lowering& lowering, const BirthValues& birth, const StepTime& time, Scope& scope) {
    const Motion& motion = lowering.effect.motion;
    Graph& graph = lowering.graph();
    const auto [acceleration, drag, added_spin] = at_age(scope, time.force_age, [&] {
        return evaluate(scope, {motion.spin_acceleration, motion.spin_drag, motion.added_spin});
    });
    const Stepping step = stepping(motion, drag, time);
    Value spin = birth.spin;
    if (!drag.is(0) || !acceleration.is(0)) {
        spin = graph.state(Stage::step, spin);
        graph.set_next(spin, step.speed_after(spin, acceleration));
    }
    spin = spin + added_spin;
    Value angle = birth.rotation;
    if (!spin.is(0)) {
        const Value before = graph.state(Stage::step, angle);
        angle = step.place_after(before, spin, acceleration);
        graph.set_next(before, angle);
    }
    if (!motion.angle) {
        return angle;
    }
    return motion.exact ? scope.evaluate(*motion.angle) + angle : scope.evaluate(*motion.angle);
}

Vector direction(const Lowering& lowering, const BirthValues& birth, const Vector& velocity, Scope& scope) {
    const Look& look = lowering.effect.look;
    const Vector custom = look.direction ? evaluate(scope, *look.direction) : velocity;
    if (look.material.model) { // the axis that it tumbles about
        return look.direction ? custom : Sampler(lowering.compilation, birth.key).direction();
    }
    if (birth.normal && look.material.facing == Facing::plane_xz) {
        return *birth.normal;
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
        if (velocity[axis] != birth.velocity[axis]) {
            const Value last = lowering.graph().state(Stage::step, birth.velocity[axis]);
            result[axis] = select(fast, velocity[axis], last);
            lowering.graph().set_next(last, result[axis]);
        }
    }
    return result;
}

bool lies_in_turned_plane(const Effect& effect) {
    const Facing facing = effect.look.material.facing;
    return effect.mount && facing >= Facing::plane_xy && !(effect.birth.normal && facing == Facing::plane_xz);
}

/// The direction and the rotation at which `Facing::direction_z` lies as `facing` does in a space.
std::pair<Vector, Value> as_direction(Facing facing, const Space& space) {
    Graph& graph = space.origin[0].graph();
    const Vector across = facing == Facing::plane_yz ? space.axes[2] * -1 : space.axes[0];
    const Vector normal = space.axes[facing == Facing::plane_xy ? 2 : facing == Facing::plane_xz ? 1 : 0];
    const Vector level = cross(constant_vector(graph, 0, 1, 0), normal);
    const Value is_tilted = greater(dot(level, level), 1e-12F);
    const Vector unit = normalised(level);
    const Vector x = select(is_tilted, unit, constant_vector(graph, 1, 0, 0));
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

std::array<Value, 4> color(const Look& look, const Vector& birth_tint, Scope& scope) {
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
    const Vector tint = evaluate(scope, look.tint);
    const Value brightness = scope.evaluate(look.brightness);
    for (std::size_t i = 0; i < 3; ++i) {
        result[i] = result[i] * (tint[i] * birth_tint[i] * brightness);
    }
    result[3] = result[3] * scope.evaluate(look.alpha);
    return result;
}

Value frame_of(const Flipbook& flipbook, Value age, Value lifetime, Scope& scope) {
    Value rate = scope.evaluate(flipbook.frames_per_second);
    if (!flipbook.frames) {
        return whole_frame(age * rate);
    }
    const Value frames = max(floor(scope.evaluate(*flipbook.frames)), 1);
    if (flipbook.stretched) {
        rate = frames / lifetime;
    }
    const Value frame = whole_frame(age * rate);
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

std::array<Value, 4> sheet_rectangle(const Sheet& sheet, Scope& scope, Sampler sampler) {
    const Value frame = clamp(whole_frame(scope.evaluate(sheet.frame)), 0, sheet.columns * sheet.rows - 1);
    const Value row = floor((frame + 0.5F) / sheet.columns);
    std::array corner{frame - row * sheet.columns, row};
    Value side = sampler.constant(1);
    if (sheet.patch) {
        side = clamp(scope.evaluate(*sheet.patch), 0, 1);
        for (Value& coordinate : corner) {
            const Value room = 1 - side;
            coordinate = sampler.unit() * room + coordinate;
        }
    }
    return {corner[0] / sheet.columns, corner[1] / sheet.rows, side / sheet.columns, side / sheet.rows};
}

} // namespace

Facing drawn_facing(const Effect& effect) {
    const Facing facing = effect.look.material.facing;
    return lies_in_turned_plane(effect) || (effect.birth.normal && facing == Facing::plane_xz)
               ? Facing::direction_z
               : facing;
}

float lower_look(Lowering& lowering, const EmitterTransform& transform, const BirthValues& birth,
                 const Travel& travel, const StepTime& time, Scope& scope,
                 std::array<Value, channel::count>& channels) {
    const Look& look = lowering.effect.look;
    const auto set = [&](std::size_t first, const auto& parts) {
        std::ranges::copy(parts, channels.begin() + first);
    };
    channels[channel::rotation] = rotation(lowering, birth, time, scope);
    const std::optional<Value> given_width =
        look.width ? std::optional(scope.evaluate(*look.width)) : std::nullopt;
    const Value height = scope.evaluate(look.height);
    const Value width = given_width ? *given_width : height * scope.evaluate(look.aspect);
    const Value speed = sqrt(dot(travel.velocity, travel.velocity));
    const Value stretch = scope.evaluate(look.stretch);
    const Value scale =
        lowering.effect.motion.turns_with_emitter ? transform.size : lowering.graph().constant(1);
    set(channel::size, std::array{(speed * stretch + width) * scale, height * scale});
    const float most_size =
        most(width) + most(height) + (stretch.is(0) ? 0 : most(stretch) * travel.most_speed);
    set(channel::direction, birth.space.outward(direction(lowering, birth, travel.velocity, scope)));
    if (lies_in_turned_plane(lowering.effect)) {
        const bool turns = lowering.effect.motion.turns_with_emitter;
        const auto [normal, roll] =
            as_direction(look.material.facing, turns ? transform.space : birth.bearing);
        set(channel::direction, normal);
        channels[channel::rotation] = channels[channel::rotation] + (turns ? unwrapped(roll) : roll);
    }
    set(channel::color, color(look, birth.tint, scope));
    channels[channel::glow] = scope.evaluate(look.glow);
    channels[channel::light] = scope.evaluate(look.light);
    set(channel::uv, look.sheet ? sheet_rectangle(*look.sheet, scope, {lowering.compilation, birth.key})
                                : sprite_rectangle(look.sprite, time.age_after, birth.lifetime, scope));
    channels[channel::occlusion] = scope.evaluate(look.occlusion);
    channels[channel::emissive] = scope.evaluate(look.emissive);
    channels[channel::dissolve] = scope.evaluate(look.dissolve);
    const auto set_each = [&](std::size_t which, std::span<const Expression> expressions) {
        for (const Expression& expression : expressions) {
            channels[which++] = scope.evaluate(expression);
        }
    };
    set_each(channel::custom, look.custom);
    set_each(channel::uv_offset, look.uv_offset);
    if (look.sheet && look.sheet->blended) {
        set_each(channel::flipbook, *look.sheet->blended);
    }
    return most_size / 2;
}

} // namespace sparkwire
