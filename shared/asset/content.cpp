#include "shared/asset/content.hpp"

#include <openssl/sha.h>
#include <zlib.h>

namespace sparkwire {

Asset make_asset(Bytes bytes) {
    Asset asset;
    SHA256(bytes.data(), bytes.size(), asset.hash.data());
    asset.bytes = std::make_shared<const Bytes>(std::move(bytes));
    return asset;
}

std::uint32_t checksum(ByteSpan bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, bytes.data(), bytes.size()));
}

} // namespace sparkwire
