// Keeps an authority to the one world that it answers for.
#pragma once

#include "shared/commands/command.hpp"

namespace sparkwire {

/// For a message: the world "cave", or the default world.
std::string world_in_words(const std::string& world);

/// The same command, in `world` if it names none. Throws an Error if it names another.
Command confined(Command command, const std::string& world);

/// Throws an Error if `named` is neither empty nor `world`.
void require_only_world(const std::string& named, const std::string& world);

} // namespace sparkwire
