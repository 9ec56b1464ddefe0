// The compiled effects and textures that a timeline refers to, each named by the hash of its bytes.
#pragma once

#include "sparkwire/basics.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace sparkwire {

using SharedBytes = std::shared_ptr<const Bytes>;

std::string to_hex(ByteSpan bytes);

struct Asset {
    ContentHash hash{};
    SharedBytes bytes;
};

/// Safe to use from any thread. An asset stays once inserted.
class Assets {
public:
    Assets() = default;

    /// What is not here is looked for in `behind`, which must outlive this.
    explicit Assets(const Assets* behind) : behind_(behind) {}

    /// Throws an Error if the total would pass `limits::timeline_asset_bytes`.
    void insert(const Asset& asset);

    /// Null if absent.
    [[nodiscard]] SharedBytes find(const ContentHash& hash) const;

private:
    const Assets* behind_ = nullptr;
    mutable std::mutex mutex_;
    std::map<ContentHash, SharedBytes> assets_;
    std::size_t total_bytes_ = 0;
};

} // namespace sparkwire
