// What Linux says that a process has used.
#pragma once

#include "tests/support/process.hpp"

#include <unistd.h>

#include <fstream>

namespace sparkwire::test {

/// Of its first thread alone, in the program and in the kernel.
inline double cpu_seconds(const Process& process) {
    const std::string id = std::to_string(process.id());
    double nanoseconds = 0;
    std::ifstream("/proc/" + id + "/task/" + id + "/schedstat") >> nanoseconds;
    return nanoseconds / 1e9;
}

inline double resident_bytes(const Process& process) {
    double pages = 0;
    std::ifstream("/proc/" + std::to_string(process.id()) + "/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

} // namespace sparkwire::test
