// The order in which a list's sprites are drawn, and the batches that it falls into.
#pragma once

#include "client/view/draw/radix_sort.hpp"
#include "sparkwire/sprite.hpp"

namespace sparkwire {

/// Sprites go by their indices. Keep one from frame to frame, and it reuses its memory.
class DrawOrder {
public:
    /// Where sprites wait that need no sorting. Quads and models wait apart, so that they make few batches.
    enum Queue : std::uint8_t {
        blocks,
        solid_models,
        solid_quads,
        translucent_blocks,
        distortion,
        queue_count
    };

    /// What orders sprites of one key. It is kept apart from them so that sorting stays in the cache.
    struct Rank {
        std::uint32_t material = 0;
        std::uint32_t ordinal = 0;
    };

    void clear();

    /// Makes room for so many sprites in all.
    void reserve(std::size_t sprites);

    /// Neighbouring sprites of one material.
    void add_run(Queue queue, std::uint32_t material, std::size_t first, std::size_t count);

    /// The same for additive quads, which have one of `depth_keys` each.
    void add_glows(std::uint32_t material, std::size_t first, std::span<const std::uint32_t> depth_keys);

    /// Lower keys are drawn first.
    void add_decal(std::size_t sprite, std::uint32_t key, const Rank& rank) {
        add(decals_, sprite, key, rank);
    }

    /// Neighbouring quads that share their batch with the others. Each has a key, as `farthest_first`, and an
    /// ordinal.
    void add_translucent(std::uint32_t material, std::size_t first, std::span<const std::uint32_t> depth_keys,
                         std::span<const std::uint32_t> ordinals);

    /// One that needs a batch of its own kind. It stays with the others of its emitter, so that batches do
    /// not grow in number with particles. Call `close_groups` after the last of a material.
    void add_grouped(std::size_t sprite, float depth, std::uint32_t material, std::uint32_t emitter_row);
    void close_groups();

    /// Fills `order`, which has a place for every sprite, and `batches`.
    void finish(std::span<const Material> materials, std::span<std::uint32_t> order,
                std::vector<Batch>& batches);

private:
    struct Run {
        std::uint32_t material = 0;
        std::size_t first = 0;
        std::size_t count = 0;
    };

    /// The sprites of one emitter.
    struct Group {
        float depths = 0; ///< their sum
        float count = 0;
    };

    class BatchWriter;

    void add(std::vector<SortItem>& items, std::size_t sprite, std::uint32_t key, const Rank& rank) {
        SortItem& item = items.emplace_back();
        item = {key, static_cast<std::uint32_t>(sprite)};
        ranks_[sprite] = rank;
    }

    void sort(std::span<SortItem> items);
    /// Replaces each glow's key with the number of translucent sprites that are drawn before it.
    void place_glows();
    void write_translucent(BatchWriter& writer);

    std::array<std::vector<Run>, queue_count> queues_;
    std::vector<SortItem> decals_;
    std::vector<SortItem> translucent_;
    std::vector<Run> glow_runs_;
    std::vector<std::uint32_t> glow_keys_; ///< of those runs' sprites, in turn
    std::vector<std::uint32_t> counts_;    ///< for placing them
    std::vector<Rank> ranks_;              ///< by sprite, for decals and translucent ones
    std::vector<SortItem> spare_;
    std::vector<Group> groups_; ///< by emitter row
    std::size_t ungrouped_ = 0; ///< so many of the last translucent items have a row for their key
    bool has_groups_ = false;
};

} // namespace sparkwire
