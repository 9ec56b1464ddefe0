#include "shared/timeline/assets.hpp"

#include "shared/text/limits.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

std::string to_hex(ByteSpan bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const std::uint8_t byte : bytes) {
        text += {digits[byte / 16], digits[byte % 16]};
    }
    return text;
}

void Assets::insert(const Asset& asset) {
    const std::lock_guard lock(mutex_);
    if (assets_.contains(asset.hash)) {
        return;
    }
    constexpr std::size_t least_bytes = 256; // what it takes to list one
    const std::size_t bytes = std::max(asset.bytes->size(), least_bytes);
    if (total_bytes_ + bytes > limits::timeline_asset_bytes) {
        throw Error("the timeline's effects and textures pass the limit of " +
                    std::to_string(limits::timeline_asset_bytes / limits::mebibyte) + " MiB");
    }
    total_bytes_ += bytes;
    assets_.emplace(asset.hash, asset.bytes);
}

SharedBytes Assets::find(const ContentHash& hash) const {
    const std::lock_guard lock(mutex_);
    const auto found = assets_.find(hash);
    return found != assets_.end() ? found->second : behind_ != nullptr ? behind_->find(hash) : nullptr;
}

} // namespace sparkwire
