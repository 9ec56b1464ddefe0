#pragma once

#include <chrono>
#include <ctime>

namespace sparkwire {

/// For how long a processor has run this thread. Unlike the wall clock, it does not count a machine's other
/// work.
inline std::chrono::nanoseconds thread_cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

} // namespace sparkwire
