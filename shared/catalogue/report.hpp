#pragma once

#include "sparkwire/error.hpp"

#include <spdlog/spdlog.h>

namespace sparkwire {

/// Logs each warning.
inline void report(const Warnings& warnings) {
    for (const std::string& warning : warnings) {
        spdlog::warn("{}", warning);
    }
}

} // namespace sparkwire
