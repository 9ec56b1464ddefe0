// Makes commands of the arguments of the C++ API. Each function throws an Error that names the field and the
// cause.
#pragma once

#include "shared/commands/command_validation.hpp"
#include "sparkwire/handles.hpp"

namespace sparkwire {

/// Completes and validates a command that has its effect, and any anchor or animation, already. `once` is for
/// an event.
void apply_event(const Event& event, bool once, EmitCommand& command);

Parameters parameters_from(const Amount::Members& params);
Parameters parameters_in_json(std::string_view json);

Trail trail_of_spacing(double spacing);

/// With its names sorted.
Audience normalised(Audience audience);

/// Neither has its id or its anchor yet.
AttractorCommand attractor_command(const AttractorSettings& settings);
ColliderCommand collider_command(const ColliderSettings& settings);

DefineCommand define_command(const std::string& name, std::string_view json);

/// As `place_of`, without the rounding.
inline const Position& checked_position(const Position& position) {
    if (!Place::can_be_at(position)) {
        place_of(position);
    }
    return position;
}

} // namespace sparkwire
