#include "shared/simulation/world/clearings.hpp"

namespace sparkwire {
namespace {

constexpr std::int32_t deepest_floor = 48; ///< blocks below a seed
constexpr std::int32_t furthest_seed = 1 << 30;

/// In cells that could be looked at in the same time.
constexpr std::int64_t chunk_effort = 16;

/// The longest search takes about half a millisecond.
constexpr std::uint64_t misses_for_a_cell = 4;
constexpr std::uint64_t most_misses_due = 1 << 20;

/// A clearing that has so many hits for each miss is good enough.
constexpr std::uint64_t enough_hits = 16;

class ClearingSearch {
public:
    ClearingSearch(BlockReader& blocks, NameKey world, std::int64_t effort)
        : blocks_(blocks), world_(world), effort_(effort) {}

    bool is_open(const CellBox& box) {
        return all_are(box, [](const BlockType& type) { return type.solids.empty(); });
    }

    bool is_floored(CellBox box) {
        box.high[1] = --box.low[1];
        return all_are(box, [](const BlockType& type) { return type.is_cube(); });
    }

private:
    /// False too once the effort is used up.
    template <class Test>
    bool all_are(const CellBox& box, Test test) {
        const auto afford = [&](double cells) {
            effort_ -= static_cast<std::int64_t>(cells);
            spend(effort_ < 0 ? 0 : static_cast<std::uint64_t>(cells) * cost::visit / 2);
            return effort_ >= 0;
        };
        bool holds = afford(box.chunks().volume() * chunk_effort);
        box.chunks().each([&](const Cell& chunk) {
            if (!holds || blocks_.terrain().find({world_, chunk}) == nullptr) {
                holds = holds && test(blocks_.terrain().type(air));
            } else if (const CellBox part = box & CellBox::of_chunk(chunk); afford(part.volume())) {
                part.each([&](const Cell& cell) { holds = holds && test(blocks_.at(world_, cell)); });
            } else {
                holds = false;
            }
        });
        return holds;
    }

    BlockReader& blocks_;
    NameKey world_;
    std::int64_t effort_;
};

/// The cells just beyond a side of a box. Sides count as for `cell_beyond`.
CellBox slab_beyond(CellBox box, std::size_t side, std::int32_t thickness) {
    const std::size_t axis = side / 2;
    box.low[axis] = side % 2 == 0 ? box.high[axis] + 1 : box.low[axis] - thickness;
    box.high[axis] = box.low[axis] + thickness - 1;
    return box;
}

} // namespace

Clearing find_clearing(BlockReader& blocks, NameKey world, const Cell& seed, std::int64_t effort) {
    constexpr std::size_t up = 2;
    constexpr std::size_t down = 3;
    ClearingSearch search(blocks, world, effort);
    CellBox box{seed, seed};
    if (!CellBox().grown(furthest_seed, furthest_seed).contains(seed) || !search.is_open(box)) {
        return {};
    }
    while (seed[1] - box.low[1] < deepest_floor && search.is_open(slab_beyond(box, down, 1))) {
        --box.low[1];
    }
    const bool has_floor = search.is_floored(box);

    // The sides take turns. Each one's stride doubles until it is blocked, and then halves.
    std::array<std::int32_t, cell_sides> strides{1, 1, 1, 1, 1, 1};
    strides[down] = 0;
    std::array<bool, cell_sides> was_blocked{};
    while (strides != decltype(strides){}) {
        for (std::size_t side = 0; side < cell_sides; ++side) {
            if (std::int32_t& stride = strides[side]; stride != 0) {
                const CellBox slab = slab_beyond(box, side, stride);
                const std::int32_t length = box.high[side / 2] - box.low[side / 2] + 1;
                const bool grows = length + stride <= Clearing::longest_side &&
                                   (!has_floor || side == up || search.is_floored(slab)) &&
                                   search.is_open(slab);
                box = grows ? box | slab : box;
                was_blocked[side] = was_blocked[side] || !grows;
                stride = was_blocked[side] ? stride / 2 : stride * 2;
            }
        }
    }
    const auto size = [&](std::size_t axis) { return box.high[axis] - box.low[axis] + 1; };
    return {box.low, {size(0), size(1), size(2)}, has_floor};
}

bool ClearingCache::count(std::size_t hits, std::size_t misses) {
    hits_ += hits;
    misses_ += misses;
    if (hits_ > enough_hits * misses_due_) {
        hits_ = misses_ = 0;
    }
    return misses_ >= misses_due_;
}

void ClearingCache::search(BlockReader& blocks, NameKey world, const Cell& seed) {
    const Clearing found =
        find_clearing(blocks, world, seed, static_cast<std::int64_t>(misses_ / misses_for_a_cell));
    const auto area = [](const Clearing& clearing) { return clearing.size[0] * clearing.size[2]; };
    const bool is_larger = found.has_floor == clearing_.has_floor && area(found) > area(clearing_);
    if (is_larger || (hits_ < misses_ && area(found) != 0)) {
        world_ = world;
        clearing_ = found;
    }
    hits_ = misses_ = 0;
    misses_due_ = std::min(2 * misses_due_, most_misses_due);
}

} // namespace sparkwire
