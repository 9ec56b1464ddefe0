#include "client/app/bench/stopwatch.hpp"

#include "shared/platform/this_process.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace sparkwire {
namespace {

std::uint64_t wall_nanoseconds() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace

// Asking the system takes longer than a small pool does. So the wall clock measures any interval that is too
// short for another thread to have had a turn in it.
std::uint64_t cpu_nanoseconds() {
    constexpr std::uint64_t shortest_turn = 100'000;
    thread_local std::uint64_t last_wall = 0;
    thread_local std::uint64_t time = 0;
    const std::uint64_t wall = wall_nanoseconds();
    const std::uint64_t interval = wall - std::exchange(last_wall, wall);
    time = interval < shortest_turn || !is_thread_cpu_time_fine
               ? time + interval
               : std::max<std::uint64_t>(time, thread_cpu_time().count());
    return time;
}

double time_of(const std::function<void()>& work, Timing timing) {
    const auto now = timing == Timing::wall ? wall_nanoseconds : cpu_nanoseconds;
    const std::uint64_t start = now();
    work();
    return static_cast<double>(now() - start);
}

std::vector<double> least_times(const std::vector<TimedCase>& cases, int rounds) {
    std::vector<double> least(cases.size(), std::numeric_limits<double>::infinity());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < cases.size(); ++index) {
            const TimedCase& timed = cases[index];
            const auto steps = [&] {
                for (int step = 0; step < timed.steps; ++step) {
                    timed.step();
                }
            };
            least[index] = std::min(least[index], time_of(steps) / timed.steps);
        }
    }
    return least;
}

} // namespace sparkwire
