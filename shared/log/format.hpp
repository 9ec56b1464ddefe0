// A log is a header and then chunks, each a run of whole timeline records. docs/protocol.md has the layout.
#pragma once

#include "shared/text/limits.hpp"

#include <cstdint>
#include <string_view>

namespace sparkwire::log_format {

/// The line ends and the high bit show at once if the file has been passed through a text filter.
inline constexpr std::string_view magic = "\x89SWLOG\r\n";
inline constexpr std::uint32_t version = 1;
inline constexpr std::size_t header_bytes = magic.size() + 4;

/// A checksum, and then what it covers: the length stored, the length unpacked, and the stored bytes.
inline constexpr std::size_t checksum_bytes = 4;
inline constexpr std::size_t chunk_header_bytes = checksum_bytes + 8;

/// A chunk is closed once it holds this much.
inline constexpr std::size_t full_chunk_bytes = limits::mebibyte;
inline constexpr std::size_t largest_chunk_bytes = limits::record_bytes + 2 * full_chunk_bytes;

} // namespace sparkwire::log_format
