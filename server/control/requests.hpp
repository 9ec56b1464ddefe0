// What each line on the control port does, once its sender is known. docs/control.md describes them.
#pragma once

#include "server/control/games.hpp"

namespace sparkwire {

/// `fields` are those of a line, and `game` is null if its sender has given no name.
Reply follow_request(const Json& line, Fields& fields, Service& service, Game* game);

} // namespace sparkwire
