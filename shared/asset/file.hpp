// Whole files, with errors that name them.
#pragma once

#include "shared/timeline/assets.hpp"

#include <filesystem>
#include <string_view>
#include <vector>

namespace sparkwire {

/// Throws an Error if the file cannot be read or is longer than `limit` bytes.
Bytes read_file(const std::filesystem::path& path, std::size_t limit);

/// Creates or replaces the file. Throws an Error if any of it cannot be written.
void write_file(const std::filesystem::path& path, ByteSpan bytes);

/// The files at any depth in `folder`, sorted, without hidden ones. Links to folders are not followed.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Throws an Error if writing `output` would destroy `input`.
void refuse_same_file(const std::filesystem::path& input, const std::filesystem::path& output);

/// Throws an Error that says "path: cannot `action`: " and what `errno` means.
[[noreturn]] void throw_file_error(const std::filesystem::path& path, std::string_view action);

inline std::string_view as_text(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteSpan as_bytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

} // namespace sparkwire
