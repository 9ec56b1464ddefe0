#pragma once

#include "shared/timeline/assets.hpp"

namespace sparkwire {

/// `bytes` under the hash of their content.
Asset make_asset(Bytes bytes);

/// A CRC-32, for finding accidental damage.
std::uint32_t checksum(ByteSpan bytes);

} // namespace sparkwire
