// Noticing that files have changed. Looking works alike on every system, and on mounted folders, where
// notifications do not.
#pragma once

#include "shared/platform/file_handle.hpp"

#include <chrono>
#include <filesystem>
#include <map>
#include <span>

namespace sparkwire {

/// When each file was last written, and its size.
using Stamps = std::map<std::filesystem::path, std::pair<std::int64_t, std::uintmax_t>>;

/// How often it is worth looking.
inline constexpr std::chrono::milliseconds stamp_interval{250};

/// Leaves out the files that are not there.
inline Stamps stamps_of(std::span<const std::filesystem::path> files) {
    Stamps stamps;
    for (const std::filesystem::path& path : files) {
        std::error_code absent;
        if (const std::optional<std::int64_t> time = write_stamp(path)) {
            stamps[path] = {*time, std::filesystem::file_size(path, absent)};
        }
    }
    return stamps;
}

} // namespace sparkwire
