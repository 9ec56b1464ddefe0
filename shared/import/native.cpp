#include "shared/import/native.hpp"

#include "shared/expression/parser.hpp"
#include "shared/text/limits.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// When a field is worked out. Only one that is worked out every tick can follow a particle's life.
enum class When : std::uint8_t { once, every_tick };

class NativeReader {
public:
    Imported read(const Json& json) {
        Fields fields(json, "an effect");
        fields.find("$schema");
        read_emission(fields);
        read_birth(fields);
        read_motion(fields);
        read_look(fields);
        result_.standing = StandingChange::read(fields).applied_to({});
        fields.read("reach", result_.effect.reach,
                    [](const Json& reach) { return reach.whole(0, limits::reach); });
        fields.refuse_unknown();
        if (fields.find("burst") == nullptr && fields.find("rate") == nullptr) {
            json.fail(R"(an effect needs "burst" or "rate")");
        }
        return std::move(result_);
    }

private:
    Expression value(const Json& json, When when) {
        if (json.is(Json::Kind::list)) {
            const std::span<const Json> ends = json.items(2, 2);
            Expression low = read_expression(ends[0], result_.warnings);
            return Expression::range(std::move(low), read_expression(ends[1], result_.warnings));
        }
        if (!json.is(Json::Kind::object)) {
            return read_expression(json, result_.warnings);
        }
        if (when == When::once) {
            json.fail(quote(json.key()) + " does not change over a particle's life here, so it must be a "
                                          "number, a range or an expression");
        }
        Curve curve{.input = fraction_of_life()};
        for (const JsonKey& key : over_life(json)) {
            curve.keys.push_back({key.at, value(*key.value, When::once)});
        }
        return Expression::curve(std::move(curve));
    }

    static std::vector<JsonKey> over_life(const Json& json) {
        Fields fields(json, "a curve");
        const Json& keys = fields.need("over_life");
        fields.refuse_unknown();
        return read_keys(keys);
    }

    /// A size of time or space, or a count.
    Expression amount(const Json& json, When when) {
        const bool is_range = json.is(Json::Kind::list);
        for (const Json& end : is_range ? json.items() : std::span(&json, 1)) {
            if (end.is(Json::Kind::number) && end.number() < 0) {
                end.expected("0 or more");
            }
        }
        return value(json, when);
    }

    auto value(When when) {
        return [this, when](const Json& json) { return value(json, when); };
    }

    auto amount(When when) {
        return [this, when](const Json& json) { return amount(json, when); };
    }

    auto vector(When when) {
        return [this, when](const Json& json) {
            const std::span<const Json> parts = json.items(3, 3);
            return VectorExpression{value(parts[0], when), value(parts[1], when), value(parts[2], when)};
        };
    }

    ColorExpression color(const Json& json, When when) {
        if (json.is(Json::Kind::text)) {
            return read_hex_color(json, AlphaDigits::last);
        }
        ColorExpression parts{1.0F, 1.0F, 1.0F, 1.0F};
        std::ranges::transform(json.items(3, 4), parts.begin(), value(when));
        return parts;
    }

    Gradient gradient(const Json& json) {
        if (!json.is(Json::Kind::object)) {
            return {.stops = {{0, color(json, When::every_tick)}}};
        }
        Gradient result{.input = fraction_of_life(), .stops = {}};
        for (const JsonKey& key : over_life(json)) {
            result.stops.push_back({key.at, color(*key.value, When::once)});
        }
        return result;
    }

    void read_emission(Fields& fields) {
        if (const Json* params = fields.find("params")) {
            for (const Json& param : params->members()) {
                result_.effect.defaults[full_variable_name(param.key())] = param.real();
            }
        }
        Emission& emission = result_.effect.emission;
        fields.read("burst", emission.burst, amount(When::once));
        fields.read("rate", emission.rate, amount(When::once));
        fields.read("duration", emission.duration, amount(When::once));
        fields.read("loop", emission.loops, &Json::boolean);
        if (emission.loops && !emission.duration) {
            fields.need("loop").fail(R"(an effect that loops needs a "duration")");
        }
        emission.staggered = fields.find("rate") != nullptr;
    }

    void read_birth(Fields& fields) {
        Birth& birth = result_.effect.birth;
        fields.read("lifetime", birth.lifetime, amount(When::once));
        fields.read("rotation", birth.rotation, value(When::once));
        fields.read("spin", birth.spin, value(When::once));
        if (const Json* shape = fields.find("shape")) {
            read_shape(*shape, birth.shape);
        }
        if (const Json* velocity = fields.find("velocity")) {
            read_velocity(*velocity, birth);
        }
    }

    void read_shape(const Json& json, Shape& shape) {
        using Kind = Shape::Kind;
        Fields fields(json, "this shape");
        shape.kind = choose<Kind>(
            fields.need("type"),
            {{"point", Kind::point}, {"sphere", Kind::sphere}, {"disc", Kind::disc}, {"box", Kind::box}});
        fields.read("offset", shape.offset, vector(When::once));
        if (shape.kind != Kind::point) {
            fields.read("surface", shape.surface, &Json::boolean);
        }
        if (shape.kind == Kind::sphere || shape.kind == Kind::disc) {
            fields.read("radius", shape.radius, amount(When::once));
        }
        if (shape.kind == Kind::disc) {
            fields.read("normal", shape.normal, vector(When::once));
        }
        if (const Json* size = shape.kind == Kind::box ? fields.find("size") : nullptr) {
            std::ranges::transform(vector(When::once)(*size), shape.half_size.begin(),
                                   [](const Expression& side) {
                                       return Expression::call("*", {side, 0.5F});
                                   });
        }
        fields.refuse_unknown();
    }

    void read_velocity(const Json& json, Birth& birth) {
        if (json.is(Json::Kind::list)) {
            birth.velocity = vector(When::once)(json);
            return;
        }
        Fields fields(json, "a velocity");
        fields.read("base", birth.velocity, vector(When::once));
        if (const Json* speed = fields.find("spread")) {
            birth.thrusts.push_back({.aim = Thrust::Aim::anywhere, .speed = value(*speed, When::once)});
        }
        if (const Json* speed = fields.find("outward")) {
            birth.thrusts.push_back({.aim = Thrust::Aim::outwards, .speed = value(*speed, When::once)});
        }
        if (const Json* cone_json = fields.find("cone")) {
            Thrust thrust{Thrust::Aim::along, {0.0F, 1.0F, 0.0F}, 15.0F, 1.0F};
            Fields cone(*cone_json, "a cone");
            cone.read("axis", thrust.direction, vector(When::once));
            cone.read("angle", thrust.angle, amount(When::once));
            cone.read("speed", thrust.speed, value(When::once));
            cone.refuse_unknown();
            birth.thrusts.push_back(std::move(thrust));
        }
        fields.refuse_unknown();
    }

    void read_motion(Fields& fields) {
        Motion& motion = result_.effect.motion;
        fields.read("attached", motion.follows_emitter, &Json::boolean);
        fields.read("acceleration", motion.acceleration, vector(When::every_tick));
        fields.read("drag", motion.drag, value(When::every_tick));
        if (const Json* gravity = fields.find("gravity")) {
            motion.acceleration[1] =
                Expression::call("-", {motion.acceleration[1], value(*gravity, When::every_tick)});
        }
    }

    void read_look(Fields& fields) {
        Look& look = result_.effect.look;
        fields.read("size", look.height, amount(When::every_tick));
        fields.read("aspect", look.aspect, amount(When::every_tick));
        fields.read("color", look.color, [this](const Json& json) { return gradient(json); });
        fields.read("alpha", look.alpha, value(When::every_tick));
        result_.texture = fields.find("texture");
        look.material.smooth = true;
        if (const Json* filter = fields.find("filter")) {
            look.material.smooth = choose<bool>(*filter, {{"smooth", true}, {"pixel", false}});
        }
        if (const Json* blend = fields.find("blend")) {
            look.material.blend = choose<Blend>(
                *blend, {{"alpha", Blend::alpha}, {"additive", Blend::additive}, {"cutout", Blend::cutout}});
        }
        if (const Json* facing = fields.find("facing")) {
            look.material.facing = choose<Facing>(*facing, {{"camera", Facing::screen},
                                                            {"upright", Facing::upright_screen},
                                                            {"flat", Facing::plane_xz},
                                                            {"velocity", Facing::streak}});
        }
    }

    Imported result_;
};

} // namespace

bool is_native_effect(const Json& json) {
    const auto has = [&](std::string_view key) { return json.find(key) != nullptr; };
    constexpr std::array telling{"lifetime", "velocity", "gravity", "drag", "blend", "shape", "spin"};
    return has("burst") || has("rate") || std::ranges::count_if(telling, has) >= 2;
}

Imported import_native(const Json& json) {
    return NativeReader().read(json);
}

} // namespace sparkwire
