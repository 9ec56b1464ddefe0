// Rows stored as columns of 32-bit lanes.
#pragma once

#include "shared/simulation/engine/allowance.hpp"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sparkwire {

/// The bits of a float, or a key or counter. Only the program knows which.
using Lane = std::uint32_t;

constexpr Lane to_lane(float value) {
    return std::bit_cast<Lane>(value);
}

constexpr float to_float(Lane lane) {
    return std::bit_cast<float>(lane);
}

/// What a lane shows as outside the engine: infinity and NaN are 0, and there is no -0.
constexpr float to_finite(Lane lane) {
    // In integers, since a host may compile this with fast mathematics.
    constexpr Lane exponent = 0x7f800000;
    return to_float((lane & exponent) == exponent || lane << 1 == 0 ? 0 : lane);
}

/// No kernel works on more lanes at once.
inline constexpr std::size_t widest_vector = 16;

/// Lanes that fill one cache line and one vector of the widest kind.
struct alignas(widest_vector * sizeof(Lane)) LaneGroup {
    Lane lanes[widest_vector];
};

/// Enough for so many rows and a whole vector past them.
constexpr std::size_t groups_for(std::size_t rows) {
    return (rows + 2 * widest_vector - 1) / widest_vector;
}

/// Has room for a program's columns, and as many again of the simulation's own.
using ColumnSet = std::bitset<2 * limits::columns>;

/// Every column has room for a whole vector past the last row, so kernels need no code for a remainder.
/// Lanes there hold 0 or a value that some row once held. Only `trim` gives memory back.
class Table {
public:
    explicit Table(std::size_t columns);

    [[nodiscard]] std::size_t columns() const { return starts_.size(); }
    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] Lane* column(std::size_t index) { return storage_[starts_[index]].lanes; }
    [[nodiscard]] const Lane* column(std::size_t index) const { return storage_[starts_[index]].lanes; }

    /// The least that `resize` makes room for, once a table has outgrown room for so many rows.
    static constexpr std::size_t grown(std::size_t rows) { return rows + rows / 2; }

    /// Keeps the rows that remain. New rows hold stale values.
    void resize(std::size_t rows) {
        if (rows > capacity()) {
            reserve(std::max(rows, grown(capacity())));
        }
        rows_ = rows;
    }

    /// Makes room for just so many rows, if it has less.
    void reserve(std::size_t rows);

    /// Appends columns of 0.
    void widen(std::size_t more);

    void swap_columns(std::size_t a, std::size_t b) { std::swap(starts_[a], starts_[b]); }

    /// Gives memory back if the table has room for over twice `rows`, which must be at least its own.
    void trim(std::size_t rows);

    /// Rows that it has room for.
    [[nodiscard]] std::size_t capacity() const { return (stride_ - 1) * widest_vector; }

    [[nodiscard]] std::size_t bytes() const { return storage_.size() * sizeof(LaneGroup); }

    /// Removes `holes`, which must ascend. Returns where a run of as many rows begins that, apart from the
    /// holes, are all that have changed.
    std::size_t remove(std::span<const std::uint32_t> holes);

    // These are its two steps. They touch nothing else, so threads can each work on rows or columns of their
    // own.

    /// Moves rows before `end` until the holes are one gap, and returns its first row. The columns that are
    /// `unkept` are left as they are.
    [[nodiscard]] std::size_t join_holes(std::span<const std::uint32_t> holes, std::size_t end,
                                         const ColumnSet& unkept = {});

    /// In one column, fills a gap with the last rows before `end`.
    void close_gap(std::size_t index, std::size_t first, std::size_t count, std::size_t end) {
        const std::size_t moved = std::min(count, end - first - count);
        std::copy_n(column(index) + end - moved, moved, column(index) + first);
    }

private:
    void reallocate(std::size_t columns, std::size_t groups);

    std::size_t rows_ = 0;
    std::size_t stride_ = 1;          ///< groups that a column has
    std::vector<std::size_t> starts_; ///< by column: its first group
    std::vector<LaneGroup> storage_;
    HeldMemory held_;
};

} // namespace sparkwire
