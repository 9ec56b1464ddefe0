// What can be seen of a particle.
#include "shared/effects/compiler/turner.hpp"
#include "shared/effects/expression/curves.hpp"

namespace sparkwire {
namespace {

/// Returns the most that the sides can add up to.
float lower_size(const Look& look, Value scale, const Travel& travel, Scope& scope,
                 std::array<Value, channel::count>& channels) {
    const std::optional<Value> given_width =
        look.width ? std::optional(scope.evaluate(*look.width)) : std::nullopt;
    const Value height = scope.evaluate(look.height);
    const Value width = given_width ? *given_width : height * scope.evaluate(look.aspect);
    const Value stretch = scope.evaluate(look.stretch);
    const Material& material = look.material;
    const bool has_depth = look.depth && (material.model || material.is_decal());
    Vector sides{width, height, has_depth ? scope.evaluate(*look.depth) : scale * 0};
    const float most_size =
        most(width) + most(height) + most(sides[2]) + (stretch.is(0) ? 0 : most(stretch) * travel.most_speed);
    Value& stretched = sides[material.model && material.facing == Facing::streak ? 1 : 0];
    stretched = sqrt(dot(travel.velocity, travel.velocity)) * stretch + stretched;
    // A depth of 0 would mean the width, and a width or a height of 0 would hide a flat mesh.
    constexpr float thinnest = 1e-4F;
    for (std::size_t axis = material.model ? 0 : 2; has_depth && axis < 3; ++axis) {
        sides[axis] = max(sides[axis], thinnest);
    }
    channels[channel::size] = sides[0] * scale;
    channels[channel::size + 1] = sides[1] * scale;
    channels[channel::depth] = sides[2] * scale;
    return most_size * look.model_scale;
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

float lower_look(Lowering& lowering, const EmitterTransform& transform, const BirthValues& birth,
                 const Travel& travel, const StepTime& time, Scope& scope,
                 std::array<Value, channel::count>& channels) {
    const Look& look = lowering.effect.look;
    const auto set = [&](std::size_t first, const auto& parts) {
        std::ranges::copy(parts, channels.begin() + first);
    };
    Turner turner(lowering, birth, travel, time, scope);
    const Value scale =
        lowering.effect.motion.turns_with_emitter ? transform.size : lowering.graph().constant(1);
    const float most_size = lower_size(look, scale * look.model_scale, travel, scope, channels);
    turner.turn(transform, channels);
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
