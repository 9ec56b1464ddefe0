// How a host lends threads to a simulation, which starts none of its own.
#pragma once

#include <cstddef>
#include <functional>

namespace sparkwire {

/// Any number of threads gives the same particles.
struct Jobs {
    using Job = std::function<void(std::size_t index)>;

    /// How many jobs can run at once, counting the thread that runs the tick.
    std::size_t threads = 1;
    /// Calls `job` once with each index below `count`, which is at most `threads`, on any threads and in any
    /// order. Returns when they have all returned. A job never throws.
    std::function<void(std::size_t count, const Job& job)> run;
};

} // namespace sparkwire
