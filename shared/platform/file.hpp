// Whole files, with errors that name them.
#pragma once

#include "shared/simulation/text/bytes.hpp"
#include "shared/simulation/timeline/assets.hpp"

#include <climits>
#include <filesystem>
#include <string_view>
#include <vector>

namespace sparkwire {

/// Throws an Error if the file cannot be read or is longer than `limit` bytes.
Bytes read_file(const std::filesystem::path& path, std::size_t limit);

/// Creates or replaces the file. Throws an Error if any of it cannot be written, or an `InputGuard` knows it
/// for an input.
void write_file(const std::filesystem::path& path, ByteSpan bytes);

/// The files in `folder` and in folders down to `depth` within it, sorted, without hidden ones. Links to
/// folders are not followed.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, int depth = INT_MAX);

/// A new, hidden name with the same extension. What is written there can take the file's place once it is
/// whole.
std::filesystem::path staged_beside(const std::filesystem::path& path);

/// Gives a staged file its real name. If it cannot, it deletes the staged file and throws an Error.
void publish_staged(const std::filesystem::path& staged, const std::filesystem::path& path);

/// Files written on Windows have backslashes in their paths. The result never names another machine.
std::filesystem::path portable_path(std::string text);

/// The file's name without any of its extensions: "smoke" for "fx/smoke.particle.json".
std::string stem(const std::filesystem::path& path);

/// Whatever the case of the letters. `extension` is in lower case, with its dot.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

/// Throws an Error if they are one file or folder. It serves where an `InputGuard` cannot: for a folder, and
/// in a library's host.
void refuse_same_file(const std::filesystem::path& input, const std::filesystem::path& output);

/// Throws an Error that says "path: cannot `action`: " and what `errno` means.
[[noreturn]] void throw_file_error(const std::filesystem::path& path, std::string_view action);

} // namespace sparkwire
