#include "shared/commands/command_calls.hpp"

#include "shared/commands/command_fields.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/engine/float_mode.hpp"

namespace sparkwire {
namespace {

void apply_json(const Event& event, bool once, EmitCommand& command) {
    const Json json = parse_command_line(event.json, limits::script_line_bytes, Location::of_file("(json)"));
    const EffectOverrides& overrides = command.options->overrides;
    const std::map<std::string_view, bool> is_given{
        {"at", true},
        {"anchor", command.anchor.has_value()},
        {"entity", event.entity.has_value()},
        {"world", event.world.has_value()},
        {"seed", event.seed.has_value()},
        {"normal", event.normal.has_value()},
        {"velocity", event.velocity.has_value()},
        {"count", event.count.has_value()},
        {"params", !event.params.empty()},
        {"pattern", event.pattern.has_value()},
        {"to", event.to != Audience()},
        {"key", event.key.has_value()},
        {"target", command.options->target.has_value()},
        {"trail", overrides.trail.has_value()},
        {"animation", command.options->animation_choice.has_value()}};
    for (const Json& member : json.members()) {
        if (const auto field = is_given.find(member.key()); field != is_given.end() && field->second) {
            throw Error(member.key_where(), quote(member.key()) + " is given by the call already");
        }
    }
    read_more_fields(json, command, once);
}

/// JSON's reader does the same for an object.
void refuse_repeated_names(const Parameters& params) {
    std::vector<std::string_view> names(params.size());
    std::ranges::transform(params, names.begin(),
                           [](const auto& each) { return std::string_view(each.first); });
    std::ranges::sort(names);
    if (const auto repeat = std::ranges::adjacent_find(names); repeat != names.end()) {
        throw FieldError("params", quote(*repeat) + " is given twice");
    }
}

void apply_options(const Event& event, bool once, EmitCommand& command) {
    const FloatMode mode;
    EmitOptions& options = command.options.edit();
    options.audience = normalised(event.to);
    if (event.velocity) {
        options.overrides.velocity = constant_expression(*event.velocity);
    }
    if (event.count) {
        options.overrides.count = static_cast<float>(*event.count);
    }
    if (Warnings unused; event.pattern) {
        options.overrides.pattern = read_pattern(Json::of(*event.pattern, "pattern"), {When::once, unused});
    }
    if (!event.json.empty()) {
        apply_json(event, once, command);
    }
}

} // namespace

Parameters parameters_from(const Amount::Members& params) {
    Parameters given;
    for (const auto& [name, value] : params) {
        given.emplace_back(name, Json::of(value));
    }
    if (given.size() > 1) {
        refuse_repeated_names(given);
    }
    return given;
}

Parameters parameters_in_json(std::string_view json) {
    const FloatMode mode;
    return read_params(parse_command_line(json, limits::script_line_bytes, Location::of_file("(params)")));
}

void apply_event(const Event& event, bool once, EmitCommand& command) {
    command.at = checked_position(event.at);
    command.seed = event.seed;
    command.world = event.world;
    command.normal = event.normal;
    command.entity = event.entity;
    if (event.key) {
        command.prediction.emplace(Prediction{*event.key, event.predicted_by});
    }
    command.params = parameters_from(event.params);
    if (const EventTarget& target = event.target; target.at || target.anchor.number || target.entity) {
        command.options.edit().target = {.at = target.at.value_or(Position()), .entity = target.entity};
    }
    if (!event.to.is_everyone() || !event.to.viewers.empty() || !event.to.groups.empty() || event.velocity ||
        event.count || event.pattern || !event.json.empty()) {
        apply_options(event, once, command);
    }
    validate(command);
}

Trail trail_of_spacing(double spacing) {
    const FloatMode mode;
    Warnings unused;
    return read_trail(Json::of(Amount::object({{"spacing", spacing}}), "trail"), {When::once, unused});
}

Audience normalised(Audience audience) {
    audience.listed = audience.listed || !audience.viewers.empty() || !audience.groups.empty();
    for (Names* names : {&audience.viewers, &audience.groups, &audience.except}) {
        std::ranges::sort(*names);
    }
    return audience;
}

AttractorCommand attractor_command(const AttractorSettings& settings) {
    AttractorCommand command{.world = settings.world,
                             .radius = settings.radius,
                             .strength = settings.strength,
                             .most = settings.max_acceleration,
                             .channels = settings.channels};
    if (settings.at) {
        command.at = checked_position(*settings.at);
    }
    if (settings.falloff) {
        command.falloff = read_falloff(Json::of(*settings.falloff, "falloff"));
    }
    if (settings.to) {
        command.audience = normalised(*settings.to);
    }
    return command;
}

ColliderCommand collider_command(const ColliderSettings& settings) {
    ColliderCommand command{.attitude = {{settings.yaw, settings.pitch, settings.roll}, settings.scale},
                            .world = settings.world,
                            .surface = settings.surface,
                            .surfaces = settings.surfaces};
    if (settings.at) {
        command.at = checked_position(*settings.at);
    }
    if (settings.shape) {
        command.shape = collider_shape(*settings.shape);
    }
    if (settings.to) {
        command.audience = normalised(*settings.to);
    }
    return command;
}

DefineCommand define_command(const std::string& name, std::string_view json) {
    const FloatMode mode;
    return {.effect = checked_name("effect", name),
            .source =
                parse_command_line(json, limits::effect_file_bytes, Location::of_file("(defined) " + name))};
}

} // namespace sparkwire
