#include "shared/simulation/engine/records.hpp"

#include <utility>

namespace sparkwire {

void Records::grow_to(std::size_t rows) {
    if (rows > rows_) {
        reallocate(rows, stride_);
    }
}

void Records::reallocate(std::size_t rows, std::size_t stride) {
    const std::size_t groups = (rows * stride + widest_vector - 1) / widest_vector;
    held_.set(groups * sizeof(LaneGroup));
    spend(groups * sizeof(LaneGroup) * cost::byte);
    const std::vector<LaneGroup> old = std::exchange(storage_, std::vector<LaneGroup>(groups));
    for (std::size_t row = 0; stride_ != 0 && row < rows_; ++row) {
        std::copy_n(reinterpret_cast<const Lane*>(old.data()) + row * stride_, stride_,
                    writable_lanes() + row * stride);
    }
    rows_ = rows;
    stride_ = stride;
}

void Records::add_field(Column& column, Lane value) {
    if (fields_ == stride_) { // long records begin on a cache line
        reallocate(rows_, stride_ + (stride_ < widest_vector ? least_fields : widest_vector));
    }
    spend(rows_ * cost::visit);
    for (std::size_t row = 0; row < rows_; ++row) {
        writable_lanes()[row * stride_ + fields_] = value;
    }
    column = {.field = static_cast<std::uint16_t>(fields_++)};
}

void Records::store(std::size_t index, std::span<const Lane> values, const Lane* rows) {
    if (values.empty()) {
        return;
    }
    spend(cost::visit + values.size() * 4 * cost::byte);
    Column& column = columns_[index];
    if (!column.field) {
        const Lane common = column.common.value_or(values[0]);
        Lane differences = 0;
        for (const Lane value : values) {
            differences |= value ^ common;
        }
        column.common = common;
        if (differences != 0) {
            add_field(column, common);
        }
    }
    if (column.field) {
        Lane* const field = writable_lanes() + *column.field;
        const std::size_t stride = stride_;
        for (const Lane value : values) {
            field[*rows++ * stride] = value;
        }
    }
}

void Records::copy(std::uint32_t row, const Records& other, std::uint32_t other_row) {
    for (std::size_t index = 0; index < columns(); ++index) {
        if (const auto& [common, field] = other.columns_[index]; field) {
            store(index, {other.lanes() + other_row * other.stride_ + *field, 1}, &row);
        } else if (common) {
            store(index, {&*common, 1}, &row);
        }
    }
}

} // namespace sparkwire
