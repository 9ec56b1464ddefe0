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
    std::array<Lane*, largest_bundle> answer{};        ///< as many as `bundle_size`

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

/// What the passes of a `FloorScreen` over one block leave for each other.
struct alignas(LaneGroup) FloorRows {
    static constexpr int grid_bits = 3; ///< a `TriangleGrid` is so wide a cube of cells
    static constexpr Lane grid_cells = 1 << 3 * grid_bits;
    static constexpr Lane slots = 1024; ///< for grids that have been used lately
    static constexpr Lane long_move = ~Lane{0};

    /// In blocks. A short move touches nothing further than this from its middle, on any axis.
    static constexpr float furthest_from_middle = 0.5F - 0x1p-8F;
    /// Being born further than this from a surface, a particle starts where it is born.
    static constexpr float birth_margin = 0x1p-7F;

    static constexpr std::array<std::int32_t, 3> grid_of(const std::array<std::int32_t, 3>& cell) {
        return {cell[0] >> grid_bits, cell[1] >> grid_bits, cell[2] >> grid_bits};
    }
    static constexpr Lane index_in_grid(const std::array<std::int32_t, 3>& cell) {
        return static_cast<Lane>((cell[0] & 7) | (cell[2] & 7) << 3 | (cell[1] & 7) << 6);
    }
    static constexpr Lane slot_of(const std::array<std::int32_t, 3>& grid) {
        return static_cast<Lane>((grid[0] & 15) | (grid[2] & 15) << 4 | (grid[1] & 3) << 8);
    }

    // Of the neighbourhood that each move is in.
    std::array<BlockColumn, 3> grids;
    BlockColumn places;                 ///< its grid's slot, above its index in that; or `long_move`
    std::array<BlockColumn, 3> middles; ///< from the row's origin
    BlockColumn tops;
    BlockColumn floors;

    BlockColumn margins; ///< within which a move may touch something
    BlockColumn is_left; ///< 1 if it has no answer yet
};

/// The passes of a `SweepScreen` and then of a `FloorScreen` that work a vector at a time, in order.
struct ScreenKernels {
    /// Answers the moves that stay in the clearing, and sets `is_left` and `vectors`.
    void (*cross_clearing)(const Origins& origins, const Questions& questions, const Clearing& clearing,
                           ScreenRows& rows);
    /// Sets all the rest but `corners`, for the window with this lowest cell.
    void (*place_moves)(const Origins& origins, const Questions& questions,
                        const std::array<std::int32_t, 3>& window, ScreenRows& rows);
    /// Answers those that their corners decide, and clears their `is_left`.
    void (*land_moves)(const Questions& questions, ScreenRows& rows);

    /// Sets `grids`, `places`, `middles` and `margins`.
    void (*place_in_grids)(const Origins& origins, const Questions& questions, FloorRows& rows);
    /// Sets `is_left` and each answer's surface, and amends the moves that land.
    void (*land_on_floors)(const Questions& questions, bool may_land, FloorRows& rows);
};

} // namespace sparkwire
