// Where the library's warnings and notices go. A host may use spdlog too, so its default logger is left
// alone.
#pragma once

#include "shared/platform/warn.hpp"
#include "sparkwire/error.hpp"

#include <spdlog/spdlog.h>

namespace sparkwire {

/// It writes to standard error, until it is replaced.
spdlog::logger& messages();

/// Replaces it, and returns the one that it was. No other thread may be using the library.
std::shared_ptr<spdlog::logger> send_messages_to(std::shared_ptr<spdlog::logger> logger);

/// In place of spdlog's `set_pattern`. Each message is made `printable`, whoever forgot to.
void set_text_pattern(spdlog::logger& logger, const std::string& pattern);

inline void report(const Warnings& warnings) {
    for (const std::string& warning : warnings) {
        warn(warning);
    }
}

} // namespace sparkwire
