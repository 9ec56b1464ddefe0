#pragma once

#include "shared/timeline/assets.hpp"

#include <optional>

namespace sparkwire {

/// `bytes` under the hash of their content.
Asset make_asset(Bytes bytes);

std::string to_base64(ByteSpan bytes);

/// Nothing if `text` is not base64.
std::optional<Bytes> from_base64(std::string_view text);

/// A CRC-32, for finding accidental damage.
std::uint32_t checksum(ByteSpan bytes);

/// Appends the checksum of everything in `bytes`.
void seal(Bytes& bytes);

/// Whether `bytes` end in the checksum of the rest, of which there is some.
bool is_sealed(ByteSpan bytes);

} // namespace sparkwire
