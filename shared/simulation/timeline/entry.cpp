#include "shared/simulation/timeline/entry.hpp"

namespace sparkwire {

Entry entry_for(const Attractor& state, bool /*is_move*/) {
    return state;
}

Entry entry_for(const Collider& state, bool is_move) {
    return is_move ? Entry(ColliderMove{state.id, state.place, state.jumps, state.attitude}) : state;
}

std::vector<ContentHash> assets_named(const Entry& entry) {
    std::vector<ContentHash> hashes;
    if (const auto* define = std::get_if<Define>(&entry)) {
        hashes = define->textures;
        hashes.insert(hashes.begin(), define->effect);
    } else if (const auto* type = std::get_if<BlockType>(&entry); type != nullptr && type->texture) {
        hashes.push_back(*type->texture);
    } else if (const auto* piece = std::get_if<MeshPiece>(&entry); piece != nullptr && !piece->is_forgotten) {
        hashes.push_back(piece->hash);
    }
    return hashes;
}

void hold_assets(Entry& entry, const Assets& assets) {
    if (auto* define = std::get_if<Define>(&entry)) {
        define->holds = assets.hold(assets_named(entry));
    } else if (auto* type = std::get_if<BlockType>(&entry)) {
        type->holds = assets.hold(assets_named(entry));
    } else if (auto* piece = std::get_if<MeshPiece>(&entry)) {
        piece->holds = assets.hold(assets_named(entry));
    }
}

} // namespace sparkwire
