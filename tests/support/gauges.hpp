// What Linux says that a process has used.
#pragma once

#include "tests/support/process.hpp"

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <stdexcept>

namespace sparkwire::test {

/// Of all its threads, in the program and in the kernel.
inline double cpu_seconds(const Process& process) {
    clockid_t clock{};
    timespec time{};
    if (clock_getcpuclockid(process.id(), &clock) != 0 || clock_gettime(clock, &time) != 0) {
        throw std::runtime_error("the process has no CPU clock");
    }
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

inline double resident_bytes(const Process& process) {
    double pages = 0;
    std::ifstream("/proc/" + std::to_string(process.id()) + "/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

} // namespace sparkwire::test
