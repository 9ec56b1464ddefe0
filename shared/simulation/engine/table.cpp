#include "shared/simulation/engine/table.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace sparkwire {
namespace {

/// The first of as many neighbouring rows before `end` as there are holes, among which most are holes
/// already.
std::size_t densest_run(std::span<const std::uint32_t> holes, std::size_t end) {
    // The longest stretch of holes that fits in so many rows. It only slides, or grows.
    std::size_t first = holes[0];
    for (std::size_t last = 0, most = 0; last < holes.size(); ++last) {
        if (holes[last] - holes[last - most] < holes.size()) {
            first = holes[last - most++];
        }
    }
    return std::min(first, end - holes.size());
}

} // namespace

Table::Table(std::size_t columns) : starts_(columns), storage_(columns) {
    std::iota(starts_.begin(), starts_.end(), 0);
}

void Table::reserve(std::size_t rows) {
    if (groups_for(rows) > stride_) {
        reallocate(columns(), groups_for(rows));
    }
}

void Table::widen(std::size_t more) {
    reallocate(columns() + more, stride_);
}

void Table::trim(std::size_t rows) {
    if (stride_ > 2 * groups_for(rows) + 1) {
        reallocate(columns(), groups_for(rows));
    }
}

void Table::reallocate(std::size_t columns, std::size_t groups) {
    // An odd stride puts the same row of neighbouring columns in different cache sets.
    const std::size_t stride = groups | 1;
    const std::size_t bytes = columns * stride * sizeof(LaneGroup);
    held_.set(bytes);
    spend(bytes * cost::byte);
    std::vector<LaneGroup> storage(columns * stride);
    for (std::size_t index = 0; index < starts_.size(); ++index) {
        std::copy_n(&storage_[starts_[index]], std::min(stride, stride_), &storage[index * stride]);
    }
    starts_.resize(columns);
    for (std::size_t index = 0; index < columns; ++index) {
        starts_[index] = index * stride;
    }
    storage_.swap(storage);
    stride_ = stride;
}

std::size_t Table::remove(std::span<const std::uint32_t> holes) {
    const std::size_t gap = join_holes(holes, rows_);
    for (std::size_t index = 0; index < columns(); ++index) {
        close_gap(index, gap, holes.size(), rows_);
    }
    rows_ -= holes.size();
    return gap;
}

// The gap goes where most holes are, which is among the oldest particles. So those fill the other holes, and
// the young stay in the order of their births, in which neighbours share emitters and take the same branches.
std::size_t Table::join_holes(std::span<const std::uint32_t> holes, std::size_t end,
                              const ColumnSet& unkept) {
    if (holes.empty()) {
        return end;
    }
    const std::size_t gap = densest_run(holes, end);
    const auto within = std::ranges::lower_bound(holes, gap);
    const auto after = std::lower_bound(within, holes.end(), gap + holes.size());
    auto next_within = within;
    auto row = static_cast<std::uint32_t>(gap);
    std::array<std::uint32_t, 256> sources;
    for (std::span left : {holes.first(within - holes.begin()), holes.last(holes.end() - after)}) {
        for (std::size_t count = 0; !left.empty(); left = left.subspan(count)) {
            count = std::min(left.size(), sources.size());
            for (std::size_t found = 0; found < count; ++row) {
                const bool is_hole = next_within != after && *next_within == row;
                sources[found] = row;
                found += is_hole ? 0 : 1;
                next_within += is_hole ? 1 : 0;
            }
            for (std::size_t index = 0; index < columns(); ++index) {
                Lane* const lanes = column(index);
                for (std::size_t i = 0, moved = unkept[index] ? 0 : count; i < moved; ++i) {
                    lanes[left[i]] = lanes[sources[i]];
                }
            }
        }
    }
    return gap;
}

} // namespace sparkwire
