#include "shared/world/corners.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// A chunk that nothing has asked about in so many visits is let go.
constexpr std::uint64_t visits_to_forget = 64;

Cell neighbour(const Cell& cell, int bit) {
    return {cell[0] + (bit & 1), cell[1] + (bit >> 2), cell[2] + (bit >> 1 & 1)};
}

} // namespace

Corner look_up_corner(BlockReader& blocks, NameKey world, const Cell& cell) {
    spend(8 * cost::visit);
    unsigned corner = 0;
    for (int bit = 0; bit < 8; ++bit) {
        const std::vector<Solid>& solids = blocks.at(world, neighbour(cell, bit)).solids;
        corner |= (solids.empty() ? 0U : solids.size() == 1 && solids[0] == Solid() ? 0x101U : 1U) << bit;
    }
    return static_cast<Corner>(corner);
}

bool Corners::go_to(Tick tick) {
    const bool may_differ =
        revision_ != terrain_->revision() || (tick != tick_ && std::min(tick, tick_) < terrain_->last_edit());
    tick_ = tick;
    revision_ = terrain_->revision();
    era_ += may_differ ? 1 : 0;
    if (++visits_ % visits_to_forget != 0) {
        return may_differ;
    }
    for (auto kept = kept_.begin(); kept != kept_.end();) {
        kept = std::exchange(kept->second.is_used, false) ? std::next(kept) : kept_.erase(kept);
    }
    return true;
}

Corners::Edition Corners::edition_of(const ChunkKey& key) const {
    const Chunk* chunk = terrain_->find(key);
    if (chunk == nullptr) {
        return {};
    }
    const auto later = std::ranges::upper_bound(chunk->edits, tick_, {}, &Dated<SharedEdit>::tick);
    return {chunk->version, later - chunk->edits.begin()};
}

ChunkCorners& Corners::of_chunk(const ChunkKey& key) {
    spend(4 * cost::visit);
    Kept& kept = kept_[key];
    kept.is_used = true;
    if (kept.era != era_) {
        spend(8 * cost::lookup);
        kept.held.set(sizeof(Kept));
        std::array<Edition, 8> editions;
        for (int bit = 0; bit < 8; ++bit) {
            editions[bit] = edition_of({key.world, neighbour(key.at, bit)});
        }
        if (kept.era == 0 || editions != kept.editions) {
            spend(sizeof(ChunkCorners));
            kept.corners.fill(editions == decltype(editions){} ? 0 : unknown_corner);
            kept.editions = editions;
        }
        kept.era = era_;
    }
    return kept.corners;
}

} // namespace sparkwire
