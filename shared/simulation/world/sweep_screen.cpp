#include "shared/simulation/world/sweep_screen.hpp"

#include <cmath>

namespace sparkwire {
namespace {

Cell start_cell(const Origins& origins, const Questions& questions, std::size_t row) {
    Cell cell = origin_at(origins, row);
    const std::array point = point_at(questions, 0, row);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        cell[axis] += static_cast<std::int32_t>(std::floor(point[axis]));
    }
    return cell;
}

} // namespace

void SweepScreen::go_to(Tick tick) {
    const std::uint64_t era = corners_.era();
    if (corners_.go_to(tick)) {
        slots_.fill({});
    }
    if (corners_.era() != era) {
        clearing_ = {};
    }
}

std::span<const std::uint32_t> SweepScreen::answer_easy(BlockReader& blocks, NameKey world,
                                                        const Origins& origins, const Questions& questions) {
    kernels_.screen.cross_clearing(origins, questions, clearing_.in(world), rows_);
    const std::size_t missed = std::min(rows_.vector_count * rows_.vector_rows, questions.count);
    if (clearing_.count(questions.count - missed, missed) && missed != 0) {
        clearing_.search(blocks, world, start_cell(origins, questions, rows_left(questions).front()));
    }
    if (missed == 0) {
        return {};
    }
    move_window(world, origin_at(origins, 0));
    kernels_.screen.place_moves(origins, questions, window_, rows_);
    read_corners(blocks, questions.count);
    kernels_.screen.land_moves(questions, rows_);
    const std::span left = rows_left(questions);
    for (const std::uint32_t row : left) {
        rows_.is_left[row] = 0;
    }
    return left;
}

std::span<const std::uint32_t> SweepScreen::rows_left(const Questions& questions) {
    return {left_.data(), kernels_.find_true(rows_.is_left.data(), questions.count, left_.data())};
}

void SweepScreen::move_window(NameKey world, const Cell& middle) {
    constexpr std::int32_t side = 1 << ScreenRows::window_bits;
    constexpr std::int32_t furthest = 1 << 30;
    Cell window{};
    bool moves = world != world_;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        window[axis] = (std::clamp(middle[axis], -furthest, furthest) - side / 2) & -chunk_side;
        moves = moves || std::abs(std::int64_t{window[axis]} - window_[axis]) > side / 4;
    }
    if (moves) {
        spend(sizeof(slots_));
        slots_.fill({});
        world_ = world;
        window_ = window;
    }
}

void SweepScreen::read_corners(BlockReader& blocks, std::size_t count) {
    for (const std::size_t first : std::span(rows_.vectors).first(rows_.vector_count)) {
        for (std::size_t row = first, end = std::min(first + rows_.vector_rows, count); row < end; ++row) {
            const Lane place = rows_.places[row];
            const Slot& slot = slots_[place / chunk_cells];
            const Corner corner =
                slot.chunk == rows_.chunks[row] ? slot.corners[place % chunk_cells] : unknown_corner;
            rows_.corners[row] = corner != unknown_corner ? corner : find_corner(blocks, row);
        }
    }
}

Corner SweepScreen::find_corner(BlockReader& blocks, std::size_t row) {
    const Lane chunk = rows_.chunks[row];
    const Lane index = rows_.places[row] % chunk_cells;
    const auto along = [&](std::size_t axis, int order) {
        return window_[axis] + static_cast<std::int32_t>((chunk >> 10 * order & 0x3ffU) << chunk_bits |
                                                         (index >> chunk_bits * order & 0xfU));
    };
    const Cell cell{along(0, 0), along(1, 2), along(2, 1)};
    Slot& slot = slots_[rows_.places[row] / chunk_cells];
    if (slot.chunk != chunk) {
        Corner* corners = corners_.of_chunk({world_, chunk_of(cell)});
        if (corners == nullptr) {
            return look_up_corner(blocks, world_, cell);
        }
        slot = {chunk, corners};
    }
    Corner& corner = slot.corners[index];
    if (corner == unknown_corner) {
        corner = look_up_corner(blocks, world_, cell);
    }
    return corner;
}

} // namespace sparkwire
