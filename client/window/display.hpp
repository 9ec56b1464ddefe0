// SFML aborts the process when it cannot reach a display, so ask here before touching any of it.
#pragma once

#include <optional>
#include <string>

namespace sparkwire {

/// Why no window can be opened, in plain words; nothing if one can.
std::optional<std::string> display_problem();

} // namespace sparkwire
