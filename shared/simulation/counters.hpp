#pragma once

#include <cstdint>

namespace sparkwire {

/// Particles, since the simulation began.
struct Counters {
    std::uint64_t born = 0;
    std::uint64_t expired = 0;
    std::uint64_t dropped = 0;   ///< due, but left out by the budget
    std::uint64_t cut_short = 0; ///< of those expired, ended early by their effect's horizon
};

} // namespace sparkwire
