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
    VectorExpression axis_spin;
    // Its sides are `size` times `sides`. The form that is not in use holds copies of `unscaled`.
    Expression unscaled = 1.0F;
    Expression size = 0.2F;
    VectorExpression sides{unscaled, unscaled, unscaled};
    Expression aspect = 1.0F;
    ColorExpression color{1.0F, 1.0F, 1.0F, 1.0F};
    Expression alpha = 1.0F;
    Expression brightness = 1.0F;
    Expression glow;
    Expression frame;
    Expression occlusion;
    Expression emissive;
    Expression dissolve;

    void read(Fields& fields, const NativeValues& values) {
        values.read(fields, "acceleration", acceleration);
        values.read(fields, "gravity", gravity);
        values.read_axes(fields, "drag", drag, &NativeValues::decay);
        if (const Json* json = fields.find("spin")) {
            read_spin(*json, values);
        }
        if (const Json* json = fields.find("size")) {
            values.read_axes(fields, "size", sides, &NativeValues::amount);
            size = unscaled;
            if (!is_for_each_axis(*json)) {
                size = sides[0];
                sides.fill(unscaled);
            }
        }
        values.read_amount(fields, "aspect", aspect);
        values.read(fields, "color", color, &NativeValues::color);
        values.read_fraction(fields, "alpha", alpha);
        values.read_amount(fields, "brightness", brightness);
        values.read_fraction(fields, "glow", glow);
        values.read_amount(fields, "frame", frame);
        values.read_fraction(fields, "occlusion", occlusion);
        values.read_amount(fields, "emissive", emissive);
        if (const Json* json = fields.find("dissolve"); json != nullptr && json->is(Json::Kind::boolean)) {
            json->expected(R"(how much is gone, such as {"over_life": [0, 1]})");
        }
        values.read_fraction(fields, "dissolve", dissolve);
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
                &axis_spin[0],
                &axis_spin[1],
                &axis_spin[2],
                &size,
                &sides[0],
                &sides[1],
                &sides[2],
                &aspect,
                &color[0],
                &color[1],
                &color[2],
                &color[3],
                &alpha,
                &brightness,
                &glow,
                &frame,
                &occlusion,
                &emissive,
                &dissolve};
    }

    /// Each form replaces the other. One that is 0 already is left, so that a phase does not seem to change
    /// it.
    void read_spin(const Json& json, const NativeValues& values) {
        for (Expression* part : {&spin, &axis_spin[0], &axis_spin[1], &axis_spin[2]}) {
            *part = part->is_zero() ? *part : Expression();
        }
        if (is_for_each_axis(json)) {
            axis_spin = values.vector(json);
        } else {
            spin = values.value(json);
        }
    }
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

        const bool has_one_drag = is_one_value(changing.drag) && is_one_value(own.drag);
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
    if (const Json* json = fields.find("attached")) {
        motion.turns_with_emitter = json->is(Json::Kind::text) && choose<bool>(*json, {{"turning", true}});
        motion.follows_emitter = motion.turns_with_emitter || json->boolean();
    }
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

struct NativeFlipbook {
    NativeFlipbook(const Json& json, const NativeValues& values, const Sheet& sheet) {
        Fields fields(json, "a flipbook");
        values.read_amount(fields, "first", first);
        count = operate("-", sheet.columns * sheet.rows, first);
        values.read_amount(fields, "count", count);
        const Json* rate = fields.find("fps");
        progress = rate != nullptr
                       ? operate("*", Expression::variable("variable.particle_age"), values.amount(*rate))
                       : operate("*", fraction_of_life(), count);
        fields.read("loop", loops, &Json::boolean);
        fields.read("backwards", backwards, &Json::boolean);
        fields.refuse_unknown();
    }

    /// From `first`, after so many steps. If it loops, that is before it wraps round.
    [[nodiscard]] Expression played(const Expression& steps) const {
        const Expression last = operate("-", count, 1.0F);
        const Expression forwards = loops ? steps : operate("math.min", steps, last);
        return backwards ? operate("-", last, forwards) : forwards;
    }

    [[nodiscard]] Expression frame() const {
        const Expression steps = Expression::call("whole frame", {progress});
        return operate("+", first, played(loops ? operate("math.mod", steps, count) : steps));
    }

    Expression first;
    Expression count;
    Expression progress; ///< in frames
    bool loops = false;
    bool backwards = false;
};

void read_sheet(Fields& fields, const NativeValues& values, Sheet& sheet, Expression& frame) {
    if (const Json* json = fields.find("sheet")) {
        const std::span<const Json> sides = json->items(2, 2);
        sheet.columns = static_cast<float>(sides[0].whole(1, limits::sheet_side));
        sheet.rows = static_cast<float>(sides[1].whole(1, limits::sheet_side));
    }
    fields.read("flipbook", frame,
                [&](const Json& json) { return NativeFlipbook(json, values, sheet).frame(); });
    fields.read("patch", sheet.patch, [&](const Json& json) { return values.within(json, 0, 1); });
}

void read_frame_blending(Fields& fields, const NativeValues& values, Sheet& sheet) {
    const Json* blends = fields.find("blend_frames");
    if (blends == nullptr || !blends->boolean()) {
        return;
    }
    if (sheet.patch) {
        blends->fail(R"(frames with a "patch" cannot be blended)");
    }
    if (const Json* json = fields.find("flipbook"); json != nullptr && fields.find("frame") == nullptr) {
        const NativeFlipbook flipbook(*json, values, sheet);
        sheet.blended = {flipbook.played(flipbook.progress), flipbook.first, flipbook.count};
    } else {
        const float cells = sheet.columns * sheet.rows;
        sheet.blended = {Expression::call("math.clamp", {sheet.frame, 0.0F, cells - 1}), 0.0F, cells};
    }
}

/// From a list, which may be absent, of at least `least` values.
void read_values(const Json* list, std::size_t least, const NativeValues& values,
                 std::span<Expression> target) {
    if (list != nullptr) {
        std::ranges::transform(list->items(least, target.size()), target.begin(),
                               [&](const Json& item) { return values.value(item); });
    }
}

/// The world's light would not suit these.
bool lights_itself(Fields& fields) {
    const Json* blend = fields.find("blend");
    return fields.find("emissive") != nullptr ||
           (blend != nullptr && blend->text() != "alpha" && blend->text() != "cutout");
}

/// What a particle is drawn as.
void read_drawn_form(const NativeReader& reader) {
    Fields& fields = reader.fields;
    Material& material = reader.effect.look.material;
    read_native_model(reader);
    fields.read("decal", material.decal_angle, read_decal_angle);
    fields.read("ribbon", material.ribbon, &Json::boolean);
    if (material.ribbon && material.model) {
        fields.need("ribbon").fail("a ribbon cannot be made of models");
    }
}

void set_size(const Changing& changing, Look& look) {
    look.aspect = changing.aspect;
    look.height = changing.size;
    if (changing.sides[0].is(changing.unscaled)) {
        return;
    }
    // The width is worked out first, and keeps the size for the others, so that a range is drawn only once.
    const Expression size = Expression::variable("temp.size of all sides");
    const Expression kept(
        {.kind = Expression::Kind::assignment, .operands = {changing.size}, .name = size->name});
    look.width = operate("*", operate("*", kept, changing.sides[0]), changing.aspect);
    look.height = operate("*", size, changing.sides[1]);
    look.depth = operate("*", size, changing.sides[2]);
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
    read_drawn_form(reader);

    Changing changing{.glow = lights_itself(fields) ? 1.0F : 0.0F};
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
    reader.effect.orientation.spin = changing.axis_spin;
    read_native_orientation(reader);
    set_size(changing, look);
    look.color.stops = {{0, changing.color}};
    look.alpha = changing.alpha;
    look.brightness = changing.brightness;
    look.glow = changing.glow;
    look.occlusion = changing.occlusion;
    look.emissive = changing.emissive;
    look.dissolve = changing.dissolve;
    look.sheet->frame = changing.frame;
    read_frame_blending(fields, values, *look.sheet);
    read_values(fields.find("custom"), 1, values, look.custom);
    read_values(fields.find("uv_offset"), 2, values, look.uv_offset);
    read_native_material(reader);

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
