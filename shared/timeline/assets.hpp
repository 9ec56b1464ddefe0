// The compiled effects and textures that a timeline refers to, each named by the hash of its bytes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace sparkwire {

using Bytes = std::vector<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;
using SharedBytes = std::shared_ptr<const Bytes>;

/// The SHA-256 of an asset.
using ContentHash = std::array<std::uint8_t, 32>;

std::string to_hex(ByteSpan bytes);

struct Asset {
    ContentHash hash{};
    SharedBytes bytes;
};

/// Safe to use from any thread. An asset stays once inserted.
class Assets {
public:
    /// Throws an Error if the total would pass `limits::timeline_asset_bytes`.
    void insert(const Asset& asset);

    /// Null if absent.
    [[nodiscard]] SharedBytes find(const ContentHash& hash) const;

private:
    mutable std::mutex mutex_;
    std::map<ContentHash, SharedBytes> assets_;
    std::size_t total_bytes_ = 0;
};

} // namespace sparkwire
