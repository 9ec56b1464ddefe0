// The server's end of a line.
#pragma once

#include "server/admission.hpp"
#include "server/embedding/registry.hpp"
#include "shared/timeline/assets.hpp"
#include "sparkwire/line.hpp"

namespace sparkwire {

/// Throws an Error if the settings cannot be used.
Line open_guest_line(std::shared_ptr<Registry> registry, const Assets& assets, Rights rights,
                     const LineSettings& settings);

} // namespace sparkwire
