#pragma once

#include "shared/builder/command_builder.hpp"
#include "sparkwire/handles.hpp"

namespace sparkwire {

/// All but its "id" and its anchor.
inline CommandBuilder attractor_command(const AttractorSettings& settings) {
    return CommandBuilder("attractor")
        .at(settings.at)
        .name("world", settings.world)
        .real("radius", settings.radius)
        .real("strength", settings.strength)
        .name("falloff", settings.falloff)
        .real("max_acceleration", settings.max_acceleration)
        .whole("channels", settings.channels);
}

} // namespace sparkwire
