// Telling the files that users bring apart.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sparkwire {

enum class FileKind : std::uint8_t { effect, script, log, model, archive, other };

/// A log is known by its first bytes, whatever its name; the rest, by their extensions.
FileKind kind_of_file(const std::filesystem::path& path);

/// Throws an Error that says why a file is none that can be played.
[[noreturn]] void refuse_file(const std::filesystem::path& path);

} // namespace sparkwire
