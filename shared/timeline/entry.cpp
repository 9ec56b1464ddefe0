#include "shared/timeline/entry.hpp"

namespace sparkwire {

std::vector<ContentHash> assets_named(const Entry& entry) {
    std::vector<ContentHash> hashes;
    if (const auto* define = std::get_if<Define>(&entry)) {
        hashes = define->textures;
        hashes.insert(hashes.begin(), define->effect);
    } else if (const auto* type = std::get_if<BlockType>(&entry); type != nullptr && type->texture) {
        hashes.push_back(*type->texture);
    }
    return hashes;
}

} // namespace sparkwire
