#include "shared/simulation/history/effect_feed.hpp"

namespace sparkwire {

namespace {

/// An effect counts for at least this much, so about a thousand small ones are kept.
constexpr std::size_t least_effect_bytes = limits::cached_asset_bytes / 1024;
constexpr std::size_t preloads_per_frame = 16;

} // namespace

void EffectFeed::define(const Definition& definition, const Assets& assets, Frame& frame) {
    const EffectNumber number = definition.define.number;
    if (has(number)) {
        return;
    }
    defined_.insert(std::ranges::lower_bound(defined_, number), number);
    new_bytes_ += least_effect_bytes;
    for (const ContentHash& hash : assets_named(frame.entries.emplace_back(definition.define))) {
        const SharedBytes bytes = assets.find(hash);
        new_bytes_ += bytes ? bytes->size() : 0;
    }
}

void EffectFeed::forget_unused(const History& history, const Interest& interest, Frame& frame) {
    if (new_bytes_ < limits::cached_asset_bytes) {
        return;
    }
    new_bytes_ = 0;
    std::set<EffectNumber> used;
    for (const TrackedEmitter* tracked : interest.members(history)) {
        used.insert(tracked->history.start.effect);
    }
    const Terrain& terrain = history.environment().terrain;
    for (const BlockNumber block : terrain.ambient_types()) {
        used.insert(terrain.type(block).ambient->effect);
    }
    std::erase_if(defined_, [&](EffectNumber number) {
        if (!used.contains(number)) {
            frame.entries.emplace_back(Forget{number});
        }
        return !used.contains(number);
    });
}

void EffectFeed::preload(const History& history, const Interest& interest, bool has_spare_bytes,
                         Frame& frame) {
    if (!interest.location() || interest.is_off_for({.essential = true})) {
        return;
    }
    if (world_ != interest.location()->world) {
        world_ = interest.location()->world;
        next_essential_preload_ = next_preload_ = 0;
        last_played_ = history.preloads().empty() ? 0 : history.preloads().rbegin()->first;
    }
    name_preloads(history, true, next_essential_preload_, frame);
    if (has_spare_bytes && !interest.caps().off) {
        name_preloads(history, false, next_preload_, frame);
    }
}

void EffectFeed::name_preloads(const History& history, bool essential, std::uint64_t& next,
                               Frame& frame) const {
    const std::map<std::uint64_t, Preload>& preloads = history.preloads();
    std::size_t named = 0;
    for (auto listed = preloads.lower_bound(next); listed != preloads.end() && named < preloads_per_frame;
         ++listed) {
        const auto& [number, preload] = *listed;
        next = number + 1;
        const Definition* definition = history.definitions().find(preload.effect);
        if (definition != nullptr && definition->define.culling.essential == essential &&
            !has(preload.effect) && (!preload.world || (preload.world == world_ && number <= last_played_))) {
            std::get<Define>(frame.entries.emplace_back(definition->define)).preload = true;
            ++named;
        }
    }
}

} // namespace sparkwire
