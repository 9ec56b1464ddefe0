#include "shared/effects/compiler/effect_overrides.hpp"

#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

/// The least power of 4 that is at least the size of `value`. Coarse steps keep an effect's versions few.
float size_class(float value) {
    float size = 1;
    while (size < std::abs(value)) {
        size *= 4;
    }
    return size;
}

Bounds class_of(float value) {
    return {value < 0 ? -size_class(value) : 0, size_class(value)};
}

Bounds class_of(const Bounds& values) {
    return {class_of(values.low).low, std::max(class_of(values.low).high, class_of(values.high).high)};
}

Expression sum(const Expression& a, const Expression& b) {
    return Expression::call("+", {a, b});
}

void override_births(const EffectOverrides& overrides, Effect& emitter) {
    Birth& birth = emitter.birth;
    for (std::size_t axis = 0; overrides.velocity && axis < 3; ++axis) {
        birth.push[axis] = sum(birth.push[axis], (*overrides.velocity)[axis]);
    }
    birth.rotation = overrides.rotation ? sum(birth.rotation, *overrides.rotation) : birth.rotation;
    birth.normal = overrides.normal ? overrides.normal : birth.normal;
    birth.pattern = overrides.pattern ? overrides.pattern : birth.pattern;
    if (overrides.trail) {
        emitter.emission.burst = emitter.emission.rate = 0.0F;
        emitter.emission.duration.reset();
        emitter.emission.loops = false;
        emitter.emission.cap.reset();
        emitter.emission.trail = overrides.trail;
    }
}

} // namespace

Variation::Variation(EffectOverrides overrides) : overrides_(std::move(overrides)) {
    if (overrides_.count) {
        lift("count", {&*overrides_.count, 1}, overrides_.bounds_counts);
    }
    if (overrides_.rotation) {
        lift("rotation", {&*overrides_.rotation, 1}, false);
    }
    if (overrides_.velocity) {
        lift("velocity", *overrides_.velocity, true);
    }
    if (overrides_.normal) {
        lift("normal", *overrides_.normal, false);
    }
    if (overrides_.tint) {
        lift("tint", *overrides_.tint, false);
    }
    if (overrides_.texture) {
        key_ += to_hex(overrides_.texture->hash);
    }
    if (overrides_.turns) {
        key_ += " turns";
    }
    if (overrides_.has_target) {
        key_ += " target";
    }
    if (overrides_.pattern) {
        lift(*overrides_.pattern);
    }
    if (std::optional<Trail>& trail = overrides_.trail) {
        lift("trail.spacing", {&trail->spacing, 1}, true);
        lift("trail.most", {&trail->most, 1}, true);
        if (!trail->inherit.is_zero()) {
            lift("trail.inherit", {&trail->inherit, 1}, false);
        }
    }
}

void Variation::lift(Pattern& pattern) {
    using Kind = Pattern::Kind;
    key_ += fmt::format(" pattern {}", static_cast<int>(pattern.kind));
    lift("pattern.count", {&pattern.count, 1}, overrides_.bounds_counts);
    if (pattern.kind == Kind::burst) {
        lift("pattern.low", pattern.low, true);
        lift("pattern.slowest", pattern.slowest, true);
        lift("pattern.fastest", pattern.fastest, true);
    }
    if (pattern.kind == Kind::burst || pattern.kind == Kind::line) {
        lift("pattern.high", pattern.high, true);
        return;
    }
    lift("pattern.speed", {&pattern.speed, 1}, true);
    lift(pattern.kind == Kind::cone ? "pattern.angle" : "pattern.radius",
         {pattern.kind == Kind::cone ? &pattern.angle : &pattern.radius, 1}, pattern.kind != Kind::cone);
    if (pattern.kind == Kind::circle || pattern.kind == Kind::cone) {
        lift("pattern.axis", pattern.axis, false);
    }
}

void Variation::lift(const std::string& name, std::span<Expression> expressions, bool bounded) {
    const std::string stem = "variable.event." + name;
    float largest = 0;
    key_ += " " + name;
    for (std::size_t i = 0; i < expressions.size(); ++i) {
        expressions[i] =
            lifted(expressions.size() == 1 ? stem : stem + "." + "xyz"[i], expressions[i], largest);
    }
    if (bounded) {
        const float size = size_class(largest);
        key_ += fmt::format("<{}", size);
        for (auto added = added_.lower_bound(stem); added != added_.end() && added->first.starts_with(stem);
             ++added) {
            added->second = {-size, size};
        }
    }
}

Expression Variation::lifted(const std::string& name, const Expression& expression, float& largest) {
    if (expression->kind == Expression::Kind::range) {
        key_ += "~" + name;
        Expression low = lifted(name + ".from", expression->operands[0], largest);
        return Expression::range(std::move(low), lifted(name + ".to", expression->operands[1], largest));
    }
    if (expression->kind != Expression::Kind::number) {
        throw Error("a command takes numbers and ranges, and not expressions or curves");
    }
    largest = std::max(largest, std::abs(expression->number));
    added_.try_emplace(name);
    if (expression->number != 0) {
        values_[name] = expression->number;
    }
    return Expression::variable(name);
}

void Variation::narrow(const std::string& name, std::optional<Bounds> values) {
    const std::optional<Bounds>& size = narrowed_[name] =
        values ? std::optional(class_of(*values)) : std::nullopt;
    key_ += size ? fmt::format(" {} {} {}", name, size->low, size->high) : " " + name;
}

Effect Variation::applied_to(Effect effect) const {
    const EffectOverrides& t = overrides_;
    if (t.count && !effect.beam) {
        effect.emission.burst = *t.count;
        effect.emission.rate = 0.0F;
        effect.emission.trail.reset();
        effect.emission.cap.reset();
    }
    effect.each_emitter([&](Effect& emitter) {
        for (const auto& [name, range] : added_) {
            emitter.defaults[name] = 0;
            emitter.ranges[name] = range;
        }
        for (const auto& [name, given] : narrowed_) {
            const Bounds size =
                given.value_or(class_of(emitter.defaults.contains(name) ? emitter.defaults[name] : 0));
            Bounds& range = emitter.ranges[name];
            range = {std::max(range.low, size.low), std::min(range.high, size.high)};
        }
        if (!emitter.beam) {
            override_births(t, emitter);
        }
        emitter.has_target = t.has_target;
        if (t.turns && !emitter.mount) {
            emitter.mount.emplace();
        }
        if (emitter.block && t.tint) {
            emitter.look.tint = *t.tint;
        }
        if (emitter.block && t.texture) {
            emitter.look.texture = t.texture;
        }
    });
    return effect;
}

} // namespace sparkwire
