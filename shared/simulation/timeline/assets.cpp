#include "shared/simulation/timeline/assets.hpp"

#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>

namespace sparkwire {

namespace {

/// What it takes to list an asset.
constexpr std::size_t slot_bytes = 256;

} // namespace

std::string to_hex(ByteSpan bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const std::uint8_t byte : bytes) {
        text += {digits[byte / 16], digits[byte % 16]};
    }
    return text;
}

const std::shared_ptr<Assets::Slot>& Assets::slot_for(const ContentHash& hash) const {
    if (total_bytes_ > next_eviction_) {
        evict(total_bytes_);
    }
    std::shared_ptr<Slot>& slot = slots_[hash];
    if (!slot) {
        slot = std::make_shared<Slot>();
        total_bytes_ += slot_bytes;
    }
    slot->used = ++uses_;
    return slot;
}

void Assets::evict(std::size_t room) const {
    const auto size_of = [](const Slot& slot) { return slot_bytes + (slot.bytes ? slot.bytes->size() : 0); };
    std::vector<decltype(slots_)::iterator> cached;
    std::size_t bytes = 0;
    for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
        if (slot->second.use_count() == 1) {
            cached.push_back(slot);
            bytes += size_of(*slot->second);
        }
    }
    std::ranges::sort(cached, {}, [](const auto& slot) { return slot->second->used; });
    for (const auto& slot : cached) {
        if (bytes > cache_bytes_ || total_bytes_ > room) {
            bytes -= size_of(*slot->second);
            total_bytes_ -= size_of(*slot->second);
            slots_.erase(slot);
        }
    }
    next_eviction_ = total_bytes_ + cache_bytes_ / 4;
}

AssetHolds Assets::insert(const Asset& asset, std::size_t limit) {
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<Slot> slot = slot_for(asset.hash);
    if (const std::size_t bytes = asset.bytes->size(); !slot->bytes) {
        if (total_bytes_ + bytes > limit) {
            evict(limit - std::min(limit, bytes + limit / 16));
        }
        if (total_bytes_ + bytes > limit) {
            throw Error("the effects and textures that are in use pass the limit of " +
                        std::to_string(limit / limits::mebibyte) + " MiB");
        }
        total_bytes_ += bytes;
        slot->bytes = asset.bytes;
    }
    AssetHolds holds;
    holds.slots_.push_back(slot);
    return holds;
}

AssetHolds Assets::hold(std::span<const ContentHash> hashes) const {
    const std::lock_guard lock(mutex_);
    AssetHolds holds;
    for (const ContentHash& hash : hashes) {
        holds.slots_.push_back(slot_for(hash));
    }
    return holds;
}

SharedBytes Assets::find(const ContentHash& hash) const {
    const std::lock_guard lock(mutex_);
    if (const auto found = slots_.find(hash); found != slots_.end() && found->second->bytes) {
        return found->second->bytes;
    }
    return behind_ != nullptr ? behind_->find(hash) : nullptr;
}

Assets::Decoded Assets::decoded(const ContentHash& hash, Decoded (*decode)(ByteSpan)) const {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Slot> slot = slot_for(hash);
    Decoded result = slot->decoded.lock();
    lock.unlock();
    if (const SharedBytes bytes = result ? nullptr : find(hash)) {
        result = decode(*bytes);
        lock.lock();
        slot->decoded = result;
    }
    return result;
}

} // namespace sparkwire
