// Times several pieces of work fairly on a machine whose load changes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace sparkwire {

struct TimedCase {
    std::function<void()> step;
    int steps = 1; ///< in a round
};

enum class Timing { thread_cpu, wall };

/// This thread's CPU time. It is cheap enough to read for each pool in a tick.
std::uint64_t cpu_nanoseconds();

/// In nanoseconds.
double time_of(const std::function<void()>& work, Timing timing = Timing::thread_cpu);

/// The cases take turns for some rounds. Returns the CPU nanoseconds of each one's mean step, in its best
/// round.
std::vector<double> least_times(const std::vector<TimedCase>& cases, int rounds = 25);

} // namespace sparkwire
