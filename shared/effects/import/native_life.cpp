// The fields that say how a particle moves and looks while it lives.
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {
namespace {

/// What a phase can change.
struct Changing {
    VectorExpression acceleration;
    Expression gravity;
    VectorExpression drag;
    Expression spin;
    Expression size = 0.2F;
    Expression aspect = 1.0F;
    ColorExpression color{1.0F, 1.0F, 1.0F, 1.0F};
    Expression alpha = 1.0F;
    Expression brightness = 1.0F;
    Expression glow;
    Expression frame;
    Expression occlusion;

    void read(Fields& fields, const NativeValues& values) {
        values.read(fields, "acceleration", acceleration);
        values.read(fields, "gravity", gravity);
        if (const Json* json = fields.find("drag");
            json != nullptr && json->is(Json::Kind::list) && json->items().size() == 3) {
            std::ranges::transform(json->items(), drag.begin(),
                                   [&](const Json& part) { return values.decay(part); });
        } else if (json != nullptr) {
            drag.fill(values.decay(*json));
        }
        values.read(fields, "spin", spin);
        values.read_amount(fields, "size", size);
        values.read_amount(fields, "aspect", aspect);
        values.read(fields, "color", color, &NativeValues::color);
        values.read_fraction(fields, "alpha", alpha);
        values.read_amount(fields, "brightness", brightness);
        values.read_fraction(fields, "glow", glow);
        values.read_amount(fields, "frame", frame);
        values.read_fraction(fields, "occlusion", occlusion);
    }

    std::vector<Expression*> all() {
        return {&acceleration[0],
                &acceleration[1],
                &acceleration[2],
                &gravity,
                &drag[0],
                &drag[1],
                &drag[2],
                &spin,
                &size,
                &aspect,
                &color[0],
                &color[1],
                &color[2],
                &color[3],
                &alpha,
                &brightness,
                &glow,
                &frame,
                &occlusion};
    }

    [[nodiscard]] bool has_one_drag() const { return drag[1].is(drag[0]) && drag[2].is(drag[0]); }
};

void read_phases(const Json& json, const NativeValues& values, Changing& changing, Motion& motion) {
    Changing base = changing;
    const std::span<const Json> phases = json.items(1, limits::phases);
    for (std::size_t number = 0; number < phases.size(); ++number) {
        Fields fields(phases[number], "a phase");
        Changing own = base;
        own.read(fields, values);
        const bool is_last = number + 1 == phases.size();
        const Json* seconds = fields.find("for");
        const Json* until = fields.find("until");
        fields.refuse_unknown();
        if (seconds == nullptr && until == nullptr && !is_last) {
            phases[number].fail(R"(every phase but the last needs "for" or "until")");
        }
        const Expression is_time =
            seconds != nullptr
                ? operate(">=", Expression::variable("variable.particle_phase_age"), values.amount(*seconds))
                : 0.0F;
        motion.phase_ends.push_back(operate(
            "math.max", is_time, operate("!=", until != nullptr ? values.value(*until) : 0.0F, 0.0F)));

        const bool has_one_drag = changing.has_one_drag() && own.has_one_drag();
        const Expression is_current =
            operate("==", Expression::variable("variable.particle_phase"), static_cast<float>(number));
        const std::array lists{base.all(), own.all(), changing.all()};
        for (std::size_t i = 0; i < lists[0].size(); ++i) {
            if (!lists[1][i]->is(*lists[0][i])) {
                *lists[2][i] = Expression({.kind = Expression::Kind::conditional,
                                           .operands = {is_current, *lists[1][i], *lists[2][i]}});
            }
        }
        if (has_one_drag) {
            changing.drag.fill(Expression(changing.drag[0]));
        }
    }
    // The end of the last phase is the end of the particle.
    motion.ends = operate(
        "math.max", motion.ends,
        operate("==", Expression::variable("variable.particle_phase"), static_cast<float>(phases.size())));
}

Collision read_collision(const Json& json, const NativeValues& values) {
    using Response = Collision::Response;
    const auto response = [](const Json& name) {
        return choose<Response>(
            name, {{"remove", Response::remove}, {"stop", Response::stop}, {"bounce", Response::bounce}});
    };
    if (json.is(Json::Kind::text)) {
        return {response(json)};
    }
    Fields fields(json, "a collision");
    Collision collision{response(fields.need("type"))};
    fields.read("radius", collision.radius,
                [&](const Json& radius) { return values.within(radius, 0, frozen::collision_radius); });
    if (collision.response == Response::bounce) {
        values.read_fraction(fields, "restitution", collision.restitution);
        values.read(fields, "friction", collision.friction, &NativeValues::decay);
    }
    fields.refuse_unknown();
    return collision;
}

Turbulence read_turbulence(const Json& json, const NativeValues& values) {
    Fields fields(json, "turbulence");
    Turbulence turbulence;
    values.read(fields, "strength", turbulence.strength);
    values.read_amount(fields, "scale", turbulence.scale);
    values.read(fields, "speed", turbulence.speed);
    fields.refuse_unknown();
    return turbulence;
}

void read_motion(Fields& fields, const NativeValues& values, Motion& motion) {
    motion.exact = true;
    fields.read("attached", motion.follows_emitter, &Json::boolean);
    values.read(fields, "path", motion.path, &NativeValues::vector);
    fields.read("turbulence", motion.turbulence,
                [&](const Json& json) { return read_turbulence(json, values); });
    fields.read("collision", motion.collision,
                [&](const Json& json) { return read_collision(json, values); });
    fields.read("channels", motion.channels, [](const Json& json) { return json.whole(0, UINT32_MAX); });
    values.read(fields, "until", motion.ends);
    if (const Json* json = fields.find("bounds")) {
        Fields bounds(*json, "bounds");
        motion.box = {values.vector(bounds.need("min")), values.vector(bounds.need("max"))};
        bounds.refuse_unknown();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Expression& low = (*motion.box)[0][axis];
            const Expression& high = (*motion.box)[1][axis];
            if (low->kind == Expression::Kind::number && high->kind == Expression::Kind::number &&
                low->number > high->number) {
                bounds.need("min").fail(R"("min" must not be above "max")");
            }
        }
    }
    if (const Json* json = fields.find("medium")) {
        std::ranges::transform(json->is(Json::Kind::list) ? json->items(1, limits::media)
                                                          : std::span(json, 1),
                               std::back_inserter(motion.media), &Json::text);
    }
}

/// The frame that a flipbook shows.
Expression read_native_flipbook(const Json& json, const NativeValues& values, const Sheet& sheet) {
    Fields fields(json, "a flipbook");
    Expression first;
    values.read_amount(fields, "first", first);
    Expression count = operate("-", sheet.columns * sheet.rows, first);
    values.read_amount(fields, "count", count);
    const Json* rate = fields.find("fps");
    const Expression progress =
        rate != nullptr ? operate("*", Expression::variable("variable.particle_age"), values.amount(*rate))
                        : operate("*", fraction_of_life(), count);
    Expression step = Expression::call("whole frame", {progress});
    bool loops = false;
    bool backwards = false;
    fields.read("loop", loops, &Json::boolean);
    fields.read("backwards", backwards, &Json::boolean);
    fields.refuse_unknown();
    const Expression last = operate("-", count, 1.0F);
    step = loops ? operate("math.mod", step, count) : operate("math.min", step, last);
    return operate("+", first, backwards ? operate("-", last, step) : step);
}

void read_sheet(Fields& fields, const NativeValues& values, Sheet& sheet, Expression& frame) {
    if (const Json* json = fields.find("sheet")) {
        const std::span<const Json> sides = json->items(2, 2);
        sheet.columns = static_cast<float>(sides[0].whole(1, limits::sheet_side));
        sheet.rows = static_cast<float>(sides[1].whole(1, limits::sheet_side));
    }
    fields.read("flipbook", frame,
                [&](const Json& json) { return read_native_flipbook(json, values, sheet); });
    fields.read("patch", sheet.patch, [&](const Json& json) { return values.within(json, 0, 1); });
}

void read_material(Fields& fields, Library& library, Look& look) {
    Material& material = look.material;
    fields.read("texture", look.texture, [&](const Json& name) { return library.texture(name); });
    material.smooth = true;
    fields.read("filter", material.smooth, [](const Json& json) {
        return choose<bool>(json, {{"smooth", true}, {"pixel", false}});
    });
    fields.read("blend", material.blend, [](const Json& json) {
        return choose<Blend>(
            json, {{"alpha", Blend::alpha}, {"additive", Blend::additive}, {"cutout", Blend::cutout}});
    });
    fields.read("facing", material.facing, [](const Json& json) {
        return choose<Facing>(json, {{"camera", Facing::screen},
                                     {"upright", Facing::upright_screen},
                                     {"flat", Facing::plane_xz},
                                     {"velocity", Facing::streak}});
    });
    fields.read("softness", material.softness, [](const Json& json) {
        if (json.real() < 0) {
            json.expected("0 or more");
        }
        return json.real();
    });
    fields.read("ribbon", material.ribbon, &Json::boolean);
    fields.read("model", material.model, [&](const Json& name) { return library.mesh(name); });
    fields.read("lighting", material.shading, [](const Json& json) {
        return choose<Shading>(json,
                               {{"faces", Shading::faces}, {"up", Shading::up}, {"none", Shading::none}});
    });
    fields.read("shadows", material.shadows, &Json::boolean);
    fields.read("material", material.tag, read_name);
    if (material.ribbon && material.model) {
        fields.need("ribbon").fail("a ribbon cannot be made of models");
    }
}

/// From 0 to 1 as `distance` goes from 0 to `length`, and 1 throughout if that is 0.
Expression faded(const Expression& distance, const Expression& length) {
    constexpr float tiny = 1e-9F;
    return operate("math.min", operate("/", operate("+", distance, tiny), operate("math.max", length, tiny)),
                   1.0F);
}

} // namespace

void read_native_life(const NativeReader& reader) {
    Fields& fields = reader.fields;
    const NativeValues& values = reader.each_tick;
    Motion& motion = reader.effect.motion;
    Look& look = reader.effect.look;
    read_motion(fields, values, motion);
    read_material(fields, reader.library, look);

    Changing changing{.glow = look.material.blend == Blend::additive ? 1.0F : 0.0F};
    changing.drag.fill(Expression());
    read_sheet(fields, values, look.sheet.emplace(), changing.frame);
    changing.read(fields, values);
    if (const Json* phases = fields.find("phases")) {
        read_phases(*phases, values, changing, motion);
    }
    motion.acceleration = changing.acceleration;
    if (!changing.gravity.is_zero()) {
        motion.acceleration[1] = operate("-", changing.acceleration[1], changing.gravity);
    }
    motion.drag = changing.drag;
    motion.added_spin = changing.spin;
    look.height = changing.size;
    look.aspect = changing.aspect;
    look.color.stops = {{0, changing.color}};
    look.alpha = changing.alpha;
    look.brightness = changing.brightness;
    look.glow = changing.glow;
    look.occlusion = changing.occlusion;
    look.sheet->frame = changing.frame;

    if (const Json* rotation = fields.find("rotation");
        rotation != nullptr && rotation->is(Json::Kind::object)) {
        motion.angle = values.value(*rotation);
    } else if (rotation != nullptr) {
        reader.effect.birth.rotation = reader.once.value(*rotation);
    }
    values.read_amount(fields, "stretch", look.stretch);
    values.read_amount(fields, "light", look.light);
    for (const auto& [key, distance] :
         {std::pair("fade_in", fraction_of_life()), {"fade_out", operate("-", 1.0F, fraction_of_life())}}) {
        if (const Json* length = fields.find(key)) {
            look.alpha = operate("*", look.alpha, faded(distance, values.within(*length, 0, 1)));
        }
    }
}

} // namespace sparkwire
