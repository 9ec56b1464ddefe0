// The compiled effects, textures and pieces of meshes that a timeline refers to, each named by the hash of
// its bytes.
#pragma once

#include "shared/simulation/text/limits.hpp"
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

/// Names bytes by their SHA-256. The protocol is given this, so that it needs no library of cryptography.
using MakeAsset = Asset (*)(Bytes);

/// Keeps some assets from being evicted, whether or not they have arrived yet.
class AssetHolds {
public:
    void add(const AssetHolds& more) { slots_.insert(slots_.end(), more.slots_.begin(), more.slots_.end()); }

    /// They are no part of the value of an entry that has them.
    bool operator==(const AssetHolds& /*other*/) const { return true; }

private:
    friend class Assets;

    std::vector<std::shared_ptr<const void>> slots_;
};

/// Safe to use from any thread. An asset stays while it is held. The rest are a cache.
class Assets {
public:
    Assets() = default;
    /// What is not here is looked for in `behind`, which must outlive this.
    explicit Assets(const Assets* behind) : behind_(behind) {}
    explicit Assets(std::size_t cache_bytes) : cache_bytes_(cache_bytes) {}

    /// Throws an Error if those that are held would pass `limit` bytes.
    AssetHolds insert(const Asset& asset, std::size_t limit = limits::held_asset_bytes);

    [[nodiscard]] AssetHolds hold(std::span<const ContentHash> hashes) const;

    /// Null if absent.
    [[nodiscard]] SharedBytes find(const ContentHash& hash) const;

    /// What `decode` makes of an asset. Callers share that for as long as one of them keeps it, so they must
    /// all decode it alike. Null if absent.
    using Decoded = std::shared_ptr<const void>;
    [[nodiscard]] Decoded decoded(const ContentHash& hash, Decoded (*decode)(ByteSpan)) const;

private:
    struct Slot {
        SharedBytes bytes;
        std::weak_ptr<const void> decoded;
        std::uint64_t used = 0;
    };

    const std::shared_ptr<Slot>& slot_for(const ContentHash& hash) const;
    /// Evicts the least recently used, until the cache has room and all together take no more than `room`.
    void evict(std::size_t room) const;

    const Assets* behind_ = nullptr;
    std::size_t cache_bytes_ = limits::cached_asset_bytes;
    // Holding an asset is part of reading it.
    mutable std::mutex mutex_;
    mutable std::map<ContentHash, std::shared_ptr<Slot>> slots_;
    mutable std::size_t total_bytes_ = 0;
    mutable std::size_t next_eviction_ = cache_bytes_;
    mutable std::uint64_t uses_ = 0;
};

} // namespace sparkwire
