#include "shared/history/ration.hpp"

namespace sparkwire {
namespace {

/// The part of the bucket that each priority keeps from those below it.
constexpr double step = 0.08;

} // namespace

void Ration::set_rate(std::uint32_t bytes_per_second) {
    rate_ = bytes_per_second;
    level_ = rate_ == no_cap ? capacity() : std::min(level_, capacity());
}

void Ration::refill(double seconds) {
    level_ = std::min(level_ + rate_ * seconds, capacity());
}

bool Ration::afford(std::uint8_t priority, std::size_t bytes, bool is_upkeep) {
    const double kept_back = capacity() * step * (priority_count - 1 - priority - (is_upkeep ? 0.5 : 0));
    // Something larger than the whole bucket would otherwise wait for ever.
    const bool brimming = promised_ == 0 && level_ >= capacity() * (1 - step);
    if (rate_ != no_cap && !brimming && level_ - promised_ - static_cast<double>(bytes) < kept_back) {
        return false;
    }
    promised_ += static_cast<double>(bytes);
    return true;
}

bool Ration::has_surplus() const {
    return level_ >= capacity() * step * priority_count;
}

} // namespace sparkwire
