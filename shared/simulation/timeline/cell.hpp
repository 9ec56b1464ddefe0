// Whole-number coordinates: of blocks, and of the chunks that hold them.
#pragma once

#include "shared/simulation/timeline/place.hpp"

#include <algorithm>
#include <string_view>

namespace sparkwire {

/// The block that spans from this corner to one more on each axis.
using Cell = std::array<std::int32_t, 3>;

inline constexpr int chunk_bits = 4;
inline constexpr std::int32_t chunk_side = 1 << chunk_bits;
inline constexpr std::size_t chunk_cells = std::size_t{chunk_side} * chunk_side * chunk_side;

constexpr Cell cell_of(const Place& place) {
    return {place.cell(0), place.cell(1), place.cell(2)};
}

constexpr Place corner_of(const Cell& cell) {
    return {{cell[0] * Place::steps_per_block, cell[1] * Place::steps_per_block,
             cell[2] * Place::steps_per_block}};
}

constexpr Place middle_of(const Cell& cell) {
    constexpr std::int64_t half = Place::steps_per_block / 2;
    return corner_of(cell) + Place{{half, half, half}};
}

inline constexpr std::size_t cell_sides = 6;

/// Sides count up and down along x, then y, then z.
constexpr Cell cell_beyond(Cell cell, std::size_t side) {
    cell[side / 2] += side % 2 == 0 ? 1 : -1;
    return cell;
}

constexpr Cell chunk_of(const Cell& cell) {
    return {cell[0] >> chunk_bits, cell[1] >> chunk_bits, cell[2] >> chunk_bits};
}

/// Within a chunk, as within any box, x counts fastest, then z, then y.
constexpr std::size_t index_in_chunk(const Cell& cell) {
    constexpr std::int32_t mask = chunk_side - 1;
    return static_cast<std::size_t>(((cell[1] & mask) << chunk_bits | (cell[2] & mask)) << chunk_bits |
                                    (cell[0] & mask));
}

/// From one corner to the other, both included.
struct CellBox {
    Cell low{};
    Cell high{};

    /// It has no cell, and adds nothing to another.
    static constexpr CellBox none() {
        return {{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
    }

    static constexpr CellBox of_chunk(const Cell& chunk) {
        const Cell first{chunk[0] * chunk_side, chunk[1] * chunk_side, chunk[2] * chunk_side};
        return CellBox{first, first}.grown(0, chunk_side - 1);
    }

    static constexpr CellBox around(const Place& place, std::int32_t blocks) {
        return CellBox{cell_of(place), cell_of(place)}.grown(blocks, blocks);
    }

    /// It stops growing well short of the numbers' range.
    [[nodiscard]] constexpr CellBox grown(std::int64_t down, std::int64_t up) const {
        constexpr std::int64_t edge = INT32_MAX - 65'536;
        CellBox box;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            box.low[axis] = static_cast<std::int32_t>(std::clamp(low[axis] - down, -edge, edge));
            box.high[axis] = static_cast<std::int32_t>(std::clamp(high[axis] + up, -edge, edge));
        }
        return box;
    }

    [[nodiscard]] constexpr CellBox chunks() const { return {chunk_of(low), chunk_of(high)}; }

    /// What both hold.
    constexpr CellBox operator&(CellBox other) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            other.low[axis] = std::max(low[axis], other.low[axis]);
            other.high[axis] = std::min(high[axis], other.high[axis]);
        }
        return other;
    }

    /// The least box that holds both.
    constexpr CellBox operator|(CellBox other) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            other.low[axis] = std::min(low[axis], other.low[axis]);
            other.high[axis] = std::max(high[axis], other.high[axis]);
        }
        return other;
    }

    [[nodiscard]] constexpr double volume() const {
        double cells = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            cells *= std::max(static_cast<double>(high[axis]) - low[axis] + 1, 0.0);
        }
        return cells;
    }
    [[nodiscard]] constexpr bool overlaps(const CellBox& other) const {
        return (*this & other).volume() != 0;
    }
    [[nodiscard]] constexpr bool contains(const Cell& cell) const { return overlaps({cell, cell}); }

    template <class Visit>
    void each(Visit visit) const {
        for (std::int32_t y = low[1]; y <= high[1]; ++y) {
            for (std::int32_t z = low[2]; z <= high[2]; ++z) {
                for (std::int32_t x = low[0]; x <= high[0]; ++x) {
                    visit(Cell{x, y, z});
                }
            }
        }
    }

    auto operator<=>(const CellBox&) const = default;
};

/// Stands for the name of a world or a medium (FNV-1a).
using NameKey = std::uint64_t;

constexpr NameKey key_of(std::string_view name) {
    NameKey key = 0xcbf29ce484222325U;
    for (const char letter : name) {
        key = (key ^ static_cast<std::uint8_t>(letter)) * 0x100000001b3U;
    }
    return key;
}

/// What a program knows a medium or a block by: few enough bits for a float to hold. Bedrock's files give
/// the game's own blocks a prefix that hosts may leave out.
constexpr float medium_number(std::string_view name) {
    constexpr std::string_view prefix = "minecraft:";
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    return static_cast<float>((key_of(name) ^ key_of(name) >> 32) & 0xffffffU);
}

} // namespace sparkwire
