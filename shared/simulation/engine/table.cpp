#include "shared/simulation/engine/table.hpp"

#include <algorithm>

namespace sparkwire {

void Table::reserve(std::size_t rows) {
    if (groups_for(rows) > stride_) {
        reallocate(columns_, groups_for(rows));
    }
}

void Table::widen(std::size_t columns) {
    reallocate(columns_ + columns, stride_);
}

void Table::trim(std::size_t rows) {
    if (stride_ > 2 * groups_for(rows) + 1) {
        reallocate(columns_, groups_for(rows));
    }
}

void Table::reallocate(std::size_t columns, std::size_t groups) {
    // An odd stride puts the same row of neighbouring columns in different cache sets.
    const std::size_t stride = groups | 1;
    const std::size_t bytes = columns * stride * sizeof(LaneGroup);
    held_.set(bytes);
    spend(bytes * cost::byte);
    std::vector<LaneGroup> storage(columns * stride);
    for (std::size_t index = 0; index < columns_; ++index) {
        std::copy_n(&storage_[index * stride_], std::min(stride, stride_), &storage[index * stride]);
    }
    storage_.swap(storage);
    columns_ = columns;
    stride_ = stride;
}

// Particles born together often die together, and leave runs of holes that can be copied over in one piece.
std::size_t Table::close_holes(std::span<const std::uint32_t> holes, std::size_t end,
                               const ColumnSet& unkept) {
    constexpr std::size_t shortest_run = 8;
    const auto ends_run = [&](std::size_t count) {
        return count >= shortest_run && holes[count - 1] - holes[count - shortest_run] == shortest_run - 1;
    };
    for (std::size_t left = holes.size(), from = 0; left != 0; left = from) {
        from = left - 1;
        if (ends_run(left)) {
            while (from != 0 && holes[from - 1] + 1 == holes[from]) {
                --from;
            }
            for (std::size_t index = 0; index < columns_; ++index) {
                close_gap(index, holes[from], unkept[index] ? 0 : left - from, end);
            }
            end -= left - from;
            continue;
        }
        while (from != 0 && !ends_run(from)) {
            --from;
        }
        for (std::size_t index = 0; index < columns_; ++index) {
            Lane* const lanes = column(index);
            for (std::size_t hole = left, last = end; !unkept[index] && hole != from;) {
                lanes[holes[--hole]] = lanes[--last];
            }
        }
        end -= left - from;
    }
    return end;
}

} // namespace sparkwire
