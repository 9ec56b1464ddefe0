// Asking a server what can be seen through smoke. docs/guides/make-effects-matter.md is the guide.
#pragma once

#include "sparkwire/basics.hpp"

#include <optional>

namespace sparkwire {

struct SightSettings {
    std::string world;
    std::string viewer;       ///< whose eyes; with none, only what is addressed to everyone is in the way
    std::optional<Tick> tick; ///< up to a second old; none is the latest that has closed
};

} // namespace sparkwire
