// How many files and sockets this process may have open.
#pragma once

#include <cstddef>
#include <optional>

namespace sparkwire {

/// Nothing if the system sets no such limit.
std::optional<std::size_t> descriptor_limit();

} // namespace sparkwire
