#include "shared/engine/table.hpp"

#include <algorithm>

namespace sparkwire {

namespace {

std::size_t groups_for(std::size_t rows) {
    return (rows + 2 * widest_vector - 1) / widest_vector;
}

} // namespace

void Table::resize(std::size_t rows) {
    if (groups_for(rows) > stride_) {
        reallocate(std::max(groups_for(rows), stride_ + stride_ / 2));
    }
    rows_ = rows;
}

void Table::trim(std::size_t rows) {
    if (stride_ > 2 * groups_for(rows) + 1) {
        reallocate(groups_for(rows));
    }
}

void Table::reallocate(std::size_t groups) {
    // An odd stride puts the same row of neighbouring columns in different cache sets.
    const std::size_t stride = groups | 1;
    const std::size_t bytes = columns_ * stride * sizeof(LaneGroup);
    held_.set(bytes);
    spend(bytes * cost::byte);
    std::vector<LaneGroup> storage(columns_ * stride);
    for (std::size_t index = 0; index < columns_; ++index) {
        std::copy_n(&storage_[index * stride_], std::min(stride, stride_), &storage[index * stride]);
    }
    storage_.swap(storage);
    stride_ = stride;
}

void Table::remove(std::size_t first, std::span<const std::uint32_t> offsets) {
    if (offsets.empty()) {
        return;
    }
    const std::size_t count = offsets.size();
    spend(columns_ * (cost::visit + count * cost::byte));
    // Particles born together often die together, and leave one hole.
    const bool one_hole =
        offsets.back() - offsets.front() == count - 1 && first + offsets.back() < rows_ - count;
    for (std::size_t index = 0; index < columns_; ++index) {
        Lane* block = column(index) + first;
        const Lane* last = column(index) + rows_;
        if (one_hole) {
            std::copy_n(last - count, count, block + offsets.front());
            continue;
        }
        std::for_each(offsets.rbegin(), offsets.rend(),
                      [&](std::uint32_t offset) { block[offset] = *--last; });
    }
    rows_ -= count;
}

} // namespace sparkwire
