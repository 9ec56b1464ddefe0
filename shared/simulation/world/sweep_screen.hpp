// Answers the commonest sweeps a vector at a time: any move within a clearing, and elsewhere a short move
// through open air or along whole blocks. Each gets the very bits that `sweep` would give, and every other is
// left to that.
#pragma once

#include "shared/simulation/engine/kernels.hpp"
#include "shared/simulation/world/clearings.hpp"
#include "shared/simulation/world/corners.hpp"

namespace sparkwire {

/// Held within the range in which cells can be added to.
inline Cell origin_at(const Origins& origins, std::size_t row) {
    const Cell cell{static_cast<std::int32_t>(origins[0][row]), static_cast<std::int32_t>(origins[1][row]),
                    static_cast<std::int32_t>(origins[2][row])};
    return CellBox{cell, cell}.grown(0, 0).low;
}

/// One of the bundles that a row gives, held within the range of a question.
inline std::array<float, 3> point_at(const Questions& questions, std::size_t bundle, std::size_t row) {
    const auto along = [&](std::size_t axis) {
        return std::clamp(to_finite(questions.given[bundle][axis][row]), -frozen::furthest_question,
                          frozen::furthest_question);
    };
    return {along(0), along(1), along(2)};
}

class SweepScreen {
public:
    /// Both must outlive this.
    SweepScreen(const Terrain& terrain, const Kernels& kernels) : kernels_(kernels), corners_(terrain) {}

    /// As `BlockReader::go_to`.
    void go_to(Tick tick);

    /// Returns the rows that it has left. `blocks` must be at the same tick.
    std::span<const std::uint32_t> answer_easy(BlockReader& blocks, NameKey world, const Origins& origins,
                                               const Questions& questions);

private:
    struct Slot {
        Lane chunk = ~Lane{0};
        Corner* corners = nullptr;
    };

    std::span<const std::uint32_t> rows_left(const Questions& questions);
    void move_window(NameKey world, const Cell& middle);
    void read_corners(BlockReader& blocks, std::size_t count);
    Corner find_corner(BlockReader& blocks, std::size_t row);

    const Kernels& kernels_;
    ClearingCache clearing_;
    Corners corners_;
    NameKey world_ = 0;
    Cell window_{}; ///< its lowest cell
    std::array<Slot, 1024> slots_;
    ScreenRows rows_{};
    std::array<std::uint32_t, block_rows> left_{};
};

} // namespace sparkwire
