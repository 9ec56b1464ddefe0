#pragma once

#include <cstddef>

namespace sparkwire::test {

/// How often our own code, and not a driver's, has called operator new on this thread.
std::size_t allocations();

} // namespace sparkwire::test
