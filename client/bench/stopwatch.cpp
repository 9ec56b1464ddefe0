#include "client/bench/stopwatch.hpp"

#include <algorithm>
#include <ctime>
#include <limits>

namespace sparkwire {
namespace {

double nanoseconds(Timing timing) {
    timespec now{};
    clock_gettime(timing == Timing::wall ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

} // namespace

std::vector<double> least_times(const std::vector<TimedCase>& cases, int rounds, Timing timing) {
    std::vector<double> least(cases.size(), std::numeric_limits<double>::infinity());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < cases.size(); ++index) {
            const TimedCase& timed = cases[index];
            const double start = nanoseconds(timing);
            for (int step = 0; step < timed.steps; ++step) {
                timed.step();
            }
            least[index] = std::min(least[index], (nanoseconds(timing) - start) / timed.steps);
        }
    }
    return least;
}

} // namespace sparkwire
