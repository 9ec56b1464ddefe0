// The fields that say which way a particle faces. Its spin is read with what a phase can change.
#include "shared/effects/import/native_values.hpp"

namespace sparkwire {
namespace {

/// A curve is followed throughout a particle's life, and anything else is worked out at its birth.
void read_rotation(const Json& json, const NativeReader& reader) {
    Effect& effect = reader.effect;
    const auto is_curve = [](const Json& angle) { return angle.is(Json::Kind::object); };
    if (is_for_each_axis(json)) {
        effect.orientation.has_axes = true;
        for (std::size_t axis = 0; const Json& angle : json.items(3, 3)) {
            if (is_curve(angle)) {
                effect.orientation.angles[axis++] = reader.each_tick.value(angle);
            } else {
                effect.orientation.rotation[axis++] = reader.once.value(angle);
            }
        }
    } else if (is_curve(json)) {
        effect.motion.angle = reader.each_tick.value(json);
    } else {
        effect.birth.rotation = reader.once.value(json);
    }
}

void check_settling(const Json& settle, const Effect& effect) {
    if (const std::optional<Collision>& collision = effect.motion.collision;
        !collision || collision->response == Collision::Response::remove) {
        settle.fail(R"(a particle can settle only if its "collision" is "stop" or "bounce")");
    }
    if (effect.look.material.facing < Facing::plane_xy) {
        settle.fail(R"(a particle cannot settle if its "facing" is "camera", "upright" or "velocity")");
    }
}

} // namespace

void read_native_orientation(const NativeReader& reader) {
    Fields& fields = reader.fields;
    Orientation& orientation = reader.effect.orientation;
    Material& material = reader.effect.look.material;
    orientation.has_axes = !std::ranges::all_of(orientation.spin, &Expression::is_zero);
    if (const Json* rotation = fields.find("rotation")) {
        read_rotation(*rotation, reader);
    }
    fields.read("settle", orientation.settles, &Json::boolean);
    if (const Json* facing = fields.find("facing")) {
        material.facing = choose<Facing>(*facing, {{"camera", Facing::screen},
                                                   {"upright", Facing::upright_screen},
                                                   {"flat", Facing::plane_xz},
                                                   {"velocity", Facing::streak},
                                                   {"emitter", Facing::plane_xy},
                                                   {"surface", Facing::plane_xz}});
        orientation.follows_surface = facing->text() == "surface";
    } else if (material.is_decal()) {
        material.facing = Facing::plane_xz;
    } else if (material.model || orientation.settles) {
        material.facing = Facing::plane_xy;
        orientation.tumbles = !orientation.has_axes;
    }
    if (orientation.settles) {
        check_settling(fields.need("settle"), reader.effect);
    }
    if (reader.effect.motion.turns_with_emitter) {
        reader.effect.mount.emplace();
    }
}

} // namespace sparkwire
