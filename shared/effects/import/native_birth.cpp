// The fields that say when particles are born, where, and how fast.
#include "shared/effects/import/native.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {
namespace {

Shape read_native_shape(const Json& json, const NativeValues& values, const NativeReader& reader) {
    using Kind = Shape::Kind;
    Fields fields(json, "this shape");
    Shape shape{choose<Kind>(fields.need("type"), {{"point", Kind::point},
                                                   {"sphere", Kind::sphere},
                                                   {"disc", Kind::disc},
                                                   {"box", Kind::box},
                                                   {"ring", Kind::ring},
                                                   {"cone", Kind::cone},
                                                   {"mesh", Kind::mesh}})};
    values.read(fields, "offset", shape.offset);
    if (shape.kind != Kind::point && shape.kind != Kind::ring) {
        fields.read("surface", shape.surface, &Json::boolean);
    }
    if (shape.kind != Kind::point && shape.kind != Kind::box && shape.kind != Kind::mesh) {
        values.read_amount(fields, "radius", shape.radius);
    }
    if (shape.kind == Kind::disc || shape.kind == Kind::ring) {
        values.read(fields, "normal", shape.normal);
    }
    if (shape.kind == Kind::ring) {
        values.read_fraction(fields, "inner", shape.inner);
        fields.read("arc", shape.arc, [&](const Json& arc) { return values.within(arc, 0, 360); });
    }
    if (shape.kind == Kind::cone) {
        values.read_amount(fields, "height", shape.height);
        values.read(fields, "axis", shape.normal);
    }
    if (shape.kind == Kind::mesh) {
        values.read_amount(fields, "scale", shape.scale);
        read_birth_mesh(fields.need("mesh"), reader, shape);
    }
    if (const Json* size = shape.kind == Kind::box ? fields.find("size") : nullptr) {
        std::ranges::transform(values.vector(*size), shape.half_size.begin(),
                               [](const Expression& side) { return operate("*", side, 0.5F); });
    }
    fields.refuse_unknown();
    return shape;
}

void read_velocity(const Json& json, const NativeValues& values, Birth& birth) {
    if (!json.is(Json::Kind::object)) {
        birth.velocity = values.vector(json);
        return;
    }
    Fields fields(json, "a velocity");
    values.read(fields, "base", birth.velocity);
    for (const auto& [key, aim] :
         {std::pair("spread", Thrust::Aim::anywhere), {"outward", Thrust::Aim::outwards}}) {
        if (const Json* speed = fields.find(key)) {
            birth.thrusts.push_back({.aim = aim, .speed = values.value(*speed)});
        }
    }
    if (const Json* given = fields.find("cone")) {
        Thrust& thrust =
            birth.thrusts.emplace_back(Thrust{Thrust::Aim::along, {0.0F, 1.0F, 0.0F}, 15.0F, 1.0F});
        Fields cone(*given, "a cone");
        values.read(cone, "axis", thrust.direction);
        cone.read("angle", thrust.angle, [&](const Json& angle) { return values.within(angle, 0, 180); });
        values.read(cone, "speed", thrust.speed);
        cone.refuse_unknown();
    }
    if (const Json* given = fields.find("planar")) {
        Thrust& thrust = birth.thrusts.emplace_back(
            Thrust{Thrust::Aim::planar, {}, Expression::range(0.0F, 360.0F), 1.0F});
        Fields planar(*given, "a planar velocity");
        values.read(planar, "angle", *thrust.angle);
        values.read(planar, "speed", thrust.speed);
        planar.refuse_unknown();
    }
    fields.refuse_unknown();
}

/// A vector that reaches both ways, or the two ends.
void read_extent(const Json* json, const NativeValues& values, VectorExpression& low,
                 VectorExpression& high) {
    if (json != nullptr && json->is(Json::Kind::object)) {
        Fields fields(*json, "an extent");
        low = values.vector(fields.need("min"));
        high = values.vector(fields.need("max"));
        fields.refuse_unknown();
    } else if (json != nullptr) {
        high = values.vector(*json);
        std::ranges::transform(high, low.begin(), [](const Expression& end) {
            return end->kind == Expression::Kind::number ? -end->number : operate("-", 0.0F, end);
        });
    }
}

} // namespace

Pattern read_pattern(const Json& json, const NativeValues& values) {
    using Kind = Pattern::Kind;
    Fields fields(json, "this pattern");
    Pattern pattern{choose<Kind>(fields.need("type"), {{"burst", Kind::burst},
                                                       {"circle", Kind::circle},
                                                       {"sphere", Kind::sphere},
                                                       {"line", Kind::line},
                                                       {"cone", Kind::cone},
                                                       {"grid", Kind::grid}})};
    pattern.count =
        values.within(fields.need("count"), 0, pattern.kind == Kind::grid ? 100 : frozen::births_per_tick);
    if (pattern.kind == Kind::burst) {
        read_extent(fields.find("extent"), values, pattern.low, pattern.high);
        read_extent(fields.find("velocity"), values, pattern.slowest, pattern.fastest);
    } else if (pattern.kind == Kind::line) {
        pattern.high = values.vector(fields.need("to"));
    } else {
        values.read(fields, "speed", pattern.speed);
    }
    if (pattern.kind == Kind::circle || pattern.kind == Kind::sphere || pattern.kind == Kind::grid) {
        values.read_amount(fields, "radius", pattern.radius);
    }
    if (pattern.kind == Kind::circle || pattern.kind == Kind::cone) {
        values.read(fields, pattern.kind == Kind::cone ? "axis" : "normal", pattern.axis);
    }
    if (pattern.kind == Kind::cone) {
        fields.read("angle", pattern.angle, [&](const Json& angle) { return values.within(angle, 0, 180); });
    }
    fields.refuse_unknown();
    return pattern;
}

Trail read_trail(const Json& json, const NativeValues& values) {
    Fields fields(json, "a trail");
    Trail trail{values.within(fields.need("spacing"), 0.004F, limits::reach)};
    values.read(fields, "inherit", trail.inherit);
    values.read_amount(fields, "max_per_tick", trail.most);
    fields.refuse_unknown();
    return trail;
}

void read_native_birth(const NativeReader& reader) {
    Fields& fields = reader.fields;
    const NativeValues& values = reader.once;
    Emission& emission = reader.effect.emission;
    values.read_amount(fields, "burst", emission.burst);
    values.read_amount(fields, "rate", emission.rate);
    fields.read("trail", emission.trail, [&](const Json& json) { return read_trail(json, values); });
    values.read_amount(fields, "duration", emission.duration);
    fields.read("delay", emission.delay,
                [&](const Json& json) { return values.within(json, 0, limits::seconds_ahead); });
    values.read_amount(fields, "max_particles", emission.cap);
    fields.read("loop", emission.loops, &Json::boolean);
    if (emission.loops && !emission.duration) {
        fields.need("loop").fail(R"(an effect that loops needs a "duration")");
    }
    for (const std::string_view key : {"burst", "rate"}) {
        if (const Json* amount = fields.find(key);
            amount != nullptr && amount->find("over_cycle") != nullptr && !emission.duration) {
            amount->fail(R"(a curve "over_cycle" needs the effect to have a "duration")");
        }
    }

    Birth& birth = reader.effect.birth;
    values.read_amount(fields, "lifetime", birth.lifetime);
    fields.read("shape", birth.shape,
                [&](const Json& json) { return read_native_shape(json, values, reader); });
    if (const Json* velocity = fields.find("velocity")) {
        read_velocity(*velocity, values, birth);
    }
    fields.read("pattern", birth.pattern, [&](const Json& json) { return read_pattern(json, values); });
}

} // namespace sparkwire
