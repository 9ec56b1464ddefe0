// From C's structs, in which 0 and null are defaults, to C++'s.
#pragma once

#include "sparkwire/server.hpp"
#include "sparkwire/sparkwire.h"
#include "sparkwire/viewer.hpp"

namespace sparkwire::c {

inline std::string text_of(const char* text) {
    return text != nullptr ? text : "";
}

inline std::optional<std::string> if_given(const char* text) {
    return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

template <class Number>
std::optional<Number> unless_zero(Number number) {
    return number != 0 ? std::optional(number) : std::nullopt;
}

/// For a key or an entity, of which 0 would mean none in a struct.
std::uint64_t counted_from_one(std::uint64_t number, const char* name);

Position position_of(const double* given, const char* name);
LineSettings line_of(std::size_t datagram_bytes);
Audience audience_of(const sparkwire_audience* given);
Pose pose_of(const sparkwire_pose& pose);
Caps caps_of(const sparkwire_caps* given);
Grant grant_of(const sparkwire_grant* given);
AnchorSettings settings_of(const sparkwire_anchor_settings* given);
AttractorSettings settings_of(const sparkwire_attractor_settings* given);
SightSettings settings_of(const sparkwire_sight_settings* given);
ColliderGeometry geometry_of(const sparkwire_shape* given);
ColliderSettings settings_of(const sparkwire_collider_settings* given);
ServerSettings settings_of(const sparkwire_server_settings* given);
ViewerSettings settings_of(const sparkwire_viewer_settings& settings);
View view_of(const sparkwire_view& view);

Event server_event_of(const sparkwire_event* given);

/// Without what only a server has a use for.
Event viewer_event_of(const sparkwire_event* given);

} // namespace sparkwire::c
