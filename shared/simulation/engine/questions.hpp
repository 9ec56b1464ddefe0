// How a block of rows puts a question to the world.
#pragma once

#include "shared/simulation/engine/program.hpp"
#include "shared/simulation/engine/table.hpp"
#include "shared/simulation/text/limits.hpp"

#include <array>

namespace sparkwire {

/// No block has more.
inline constexpr std::size_t block_rows = 512;

/// A block's lanes, with a whole vector to spare.
using BlockColumn = std::array<Lane, block_rows + widest_vector>;

static_assert(2 * limits::leash <= frozen::furthest_question, "our own programs must stay well within it");

/// One from each row. Each column has room for a whole vector past `count`.
struct Questions {
    Op op = Op::sweep;
    std::size_t first = 0; ///< row of the table
    std::size_t count = 0;
    std::array<std::array<const Lane*, 3>, 3> given{}; ///< the values of the bundles a, b and c that it takes
    std::array<Lane*, 7> answer{};                     ///< as many as `bundle_size`

    /// Begins so many rows later.
    void skip(std::size_t rows);
};

/// For each axis, the cell that each row's points are from.
using Origins = std::array<const Lane*, 3>;

/// A box of cells with nothing solid in it.
struct Clearing {
    static constexpr std::int32_t longest_side = 512;

    std::array<std::int32_t, 3> low{};
    std::array<std::int32_t, 3> size{};
    bool has_floor = false; ///< every cell just below it is solid throughout
};

/// What the passes of a `SweepScreen` over one block leave for each other.
struct alignas(LaneGroup) ScreenRows {
    static constexpr int window_bits = 14; ///< it reads the corners within so wide a cube of cells

    BlockColumn is_left; ///< 1 if it has no answer yet; all 0 before the first pass

    /// The chunk of the lowest cell that a move covers, from the window's first: x, z and y in 10 bits each.
    BlockColumn chunks;
    BlockColumn places;  ///< 10 bits for that chunk's slot, above 12 for that cell's index in it
    BlockColumn corners; ///< that cell's `Corner`

    /// A byte for each axis: the bits of that corner in the layers that the particle covers before its move,
    /// and after. Both are 0 if it goes beyond the corner.
    BlockColumn starts;
    BlockColumn ends;
    std::array<BlockColumn, 3> stops; ///< where a face in the corner's middle would stop it

    /// The first rows of the vectors in which the clearing has left any. Later passes look only at those.
    std::array<std::uint16_t, block_rows> vectors;
    std::size_t vector_count;
    std::size_t vector_rows;
};

/// The passes of a `SweepScreen` that work a vector at a time, in order.
struct ScreenKernels {
    /// Answers the moves that stay in the clearing, and sets `is_left` and `vectors`.
    void (*cross_clearing)(const Origins& origins, const Questions& questions, const Clearing& clearing,
                           ScreenRows& rows);
    /// Sets all the rest but `corners`, for the window with this lowest cell.
    void (*place_moves)(const Origins& origins, const Questions& questions,
                        const std::array<std::int32_t, 3>& window, ScreenRows& rows);
    /// Answers those that their corners decide, and clears their `is_left`.
    void (*land_moves)(const Questions& questions, ScreenRows& rows);
};

} // namespace sparkwire
