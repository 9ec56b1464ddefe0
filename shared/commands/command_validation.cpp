#include "shared/commands/command_validation.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

template <class Value>
[[noreturn]] void refuse_value(const char* field, std::string_view wanted, const Value& value) {
    throw FieldError(field, fmt::format(R"("{}" must be {}, not {})", field, wanted, value));
}

void check_name(const char* field, const std::optional<std::string>& name) {
    if (name) {
        checked_name(field, *name);
    }
}

void check_finite(const char* field, const std::optional<float>& value) {
    if (value && !std::isfinite(*value)) {
        refuse_value(field, "finite", *value);
    }
}

void check_range(const char* field, const std::optional<float>& value, float least, float most) {
    if (value && !(*value >= least && *value <= most)) {
        refuse_value(field, fmt::format("from {} to {}", least, most), *value);
    }
}

void check_count(const std::optional<Expression>& given) {
    if (const float count = given ? (*given)->number : 0;
        count < 0 || count > frozen::births_per_tick || count != std::floor(count)) {
        refuse_value("count", fmt::format("a whole number from 0 to {}", frozen::births_per_tick), count);
    }
}

void check_attitude(const AttitudeChange& attitude) {
    check_finite("yaw", attitude.degrees[0]);
    check_finite("pitch", attitude.degrees[1]);
    check_finite("roll", attitude.degrees[2]);
    check_range("scale", attitude.scale, 0, Attitude::largest_scale);
}

void check_audience(const Audience& audience) {
    for (const Names* names : {&audience.viewers, &audience.groups, &audience.except}) {
        if (names->size() > limits::audience_names) {
            refuse_value("to", fmt::format("lists of up to {} names", limits::audience_names), names->size());
        }
        for (const std::string& name : *names) {
            if (checked_name("to", name).empty()) {
                refuse_value("to", "names that are not empty", quote(name));
            }
        }
    }
}

/// A member of an object goes by both names: {"color": {"r": 1}} sets "color.r".
void check_parameter(std::size_t name_bytes, const Json& value) {
    if (name_bytes > limits::name_bytes) {
        throw FieldError("params", fmt::format("a name can be {} bytes long at most", limits::name_bytes));
    }
    for (const Json& member : value.is(Json::Kind::object) ? value.members() : std::span<const Json>()) {
        check_parameter(name_bytes + 1 + member.key().size(), member);
    }
}

void check_parameters(const Parameters& params) {
    for (const auto& [name, value] : params) {
        check_parameter(name.size(), value);
    }
}

void check_options(const EmitCommand& command) {
    const Boxed<EmitOptions>& options = command.options;
    const EffectOverrides& overrides = options->overrides;
    check_audience(options->audience);
    check_attitude(options->attitude);
    check_range("delay", options->delay, 0, limits::seconds_ahead);
    check_count(overrides.count);
    for (std::size_t axis = 0; overrides.velocity && axis < 3; ++axis) {
        check_finite("velocity", (*overrides.velocity)[axis]->number);
    }
    if (command.anchor && options->attitude != AttitudeChange()) {
        throw FieldError("anchor",
                         R"(it stands as its anchor does, so give angles, "scale" and "sneaking" to "move")");
    }
    if (options->target && !Place::can_be_at(options->target->at)) {
        throw FieldError("target", fmt::format(R"("target" must be within {:.0f} blocks of the origin)",
                                               limits::coordinate));
    }
    if (options->animation_choice) {
        check_name("animation", options->animation_choice->animation);
        if (overrides.count || overrides.pattern) {
            throw FieldError("model", R"(a model takes no "count" or "pattern")");
        }
        if (options->target) {
            throw FieldError("model", R"(a model takes no "target")");
        }
    }
}

void check_attractor(const AttractorCommand& command) {
    check_name("world", command.world);
    check_range("radius", command.radius, 0.01F, limits::reach);
    check_range("strength", command.strength, -limits::acceleration, limits::acceleration);
    check_range("max_acceleration", command.most, 0, limits::acceleration);
    check_audience(command.audience.value_or(Audience()));
}

void check_collider(const ColliderCommand& command) {
    check_name("world", command.world);
    check_name("surface", command.surface);
    check_attitude(command.attitude);
    check_audience(command.audience.value_or(Audience()));
    if (!command.surfaces) {
        return;
    }
    if (command.surfaces->size() > limits::mesh_materials) {
        refuse_value("surfaces", fmt::format("for up to {} materials", limits::mesh_materials),
                     command.surfaces->size());
    }
    for (const auto& [material, surface] : *command.surfaces) {
        checked_name("surfaces", material);
        checked_name("surfaces", surface);
    }
}

} // namespace

const std::string& checked_name(const char* field, const std::string& name) {
    if (!is_name(name)) {
        refuse_value(field,
                     fmt::format("a name in UTF-8 of at most {} bytes, none of them NUL", limits::name_bytes),
                     quote(name));
    }
    return name;
}

void validate(const EmitCommand& command) {
    checked_name("effect", command.effect);
    check_name("world", command.world);
    if (command.prediction) {
        checked_name("predicted_by", command.prediction->viewer);
    }
    for (std::size_t axis = 0; command.normal && axis < 3; ++axis) {
        check_finite("normal", (*command.normal)[axis]);
    }
    check_parameters(command.params);
    if (command.options) {
        check_options(command);
    }
}

void validate(const MoveCommand& command) {
    check_name("world", command.world);
    check_attitude(command.attitude);
}

void validate(const Command& command) {
    const Cases cases{[](const EmitCommand& event) { validate(event); },
                      [](const MoveCommand& move) { validate(move); },
                      [](const StartCommand& start) { validate(start.emitter); },
                      [](const CarveCommand& carve) { validate(carve.debris); },
                      [](const BreakCommand& broken) { validate(broken.shards); },
                      [](const BlockCommand& block) { validate(block.ambient.value_or(EmitCommand())); },
                      [](const BurstCommand& burst) { check_count(burst.count); },
                      [](const SetCommand& change) { check_parameters(change.params); },
                      [](const AnimateCommand& change) { checked_name("animation", change.animation); },
                      [](const AudienceCommand& change) { check_audience(change.audience); },
                      [](const AttractorCommand& attractor) { check_attractor(attractor); },
                      [](const ColliderCommand& collider) { check_collider(collider); },
                      [](const ClearCommand& clear) { checked_name("world", clear.world); },
                      [](const auto& /*whose types allow no wrong value*/) {}};
    std::visit(cases, command);
}

} // namespace sparkwire
