// The fields that put particles on the way to a target.
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {
namespace {

/// What `target_variable` holds if neither the command nor the effect's "params" say.
constexpr Float3 usual_target{4, 0, 0};

/// These would make, move or end single points.
constexpr std::array not_for_beams{
    "burst",    "rate",         "trail",  "max_particles", "shape",      "velocity",      "pattern",
    "gravity",  "acceleration", "drag",   "path",          "turbulence", "attached",      "collision",
    "channels", "bounds",       "medium", "until",         "phases",     "toward_target", "tail"};

Beam read_beam(const Json& json, const NativeValues& values) {
    Fields fields(json, "a beam");
    Beam beam;
    fields.read("segments", beam.segments,
                [](const Json& count) { return count.whole(1, limits::beam_segments); });
    values.read(fields, "sag", beam.sag);
    values.read_amount(fields, "noise", beam.noise);
    values.read_amount(fields, "wavelength", beam.wavelength);
    values.read_amount(fields, "speed", beam.speed);
    fields.read("branches", beam.branches,
                [](const Json& count) { return count.whole(0, limits::beam_branches); });
    values.read_amount(fields, "branch_length", beam.branch_length);
    fields.read("branch_angle", beam.branch_angle,
                [&](const Json& angle) { return values.within(angle, 0, 180); });
    fields.refuse_unknown();
    std::set<std::string> names;
    for (const Expression& value :
         {beam.sag, beam.noise, beam.wavelength, beam.speed, beam.branch_length, beam.branch_angle}) {
        value.list_names(names);
    }
    if (names.contains("variable.particle_along") || names.contains("variable.particle_branch")) {
        json.fail(R"(the fields of "beam" are for the whole beam, so they cannot read "v.particle_along" or )"
                  R"("v.particle_branch")");
    }
    return beam;
}

} // namespace

void read_native_beam(const NativeReader& reader) {
    Fields& fields = reader.fields;
    Effect& effect = reader.effect;
    reader.once.read_fraction(fields, "toward_target", effect.birth.toward_target);
    fields.read("beam", effect.beam, [&](const Json& json) { return read_beam(json, reader.each_tick); });
    if (effect.beam) {
        for (const std::string_view key : not_for_beams) {
            if (const Json* field = fields.find(key)) {
                throw Error(field->key_where(),
                            R"(a "beam" places its own points, so it cannot have )" + quote(key));
            }
        }
        effect.motion.follows_emitter = true;
        effect.look.material.ribbon = fields.find("model") == nullptr;
    }
    for (std::size_t axis = 0; (effect.beam || !effect.birth.toward_target.is_zero()) && axis < 3; ++axis) {
        effect.defaults[target_variable + "." + "xyz"[axis]] = usual_target[axis];
    }
}

} // namespace sparkwire
