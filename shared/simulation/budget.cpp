#include "shared/simulation/budget.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

constexpr std::uint64_t weight_of_one = 256;
constexpr std::uint32_t most_remembered_drops = 1U << 22; // keeps a weight within 32 bits

} // namespace

void Budget::plan(std::uint64_t due) {
    if (due == 0) {
        return;
    }
    const auto births = static_cast<double>(due);
    const double demand = static_cast<double>(live_weight_) / weight_of_one + births;
    share_ =
        std::min({1.0, static_cast<double>(limit_) / demand, static_cast<double>(limit_ - live_) / births});
}

Admission Budget::admit(std::uint32_t due, Account& account) {
    account.credit += share_ * due;
    const auto earned = static_cast<std::size_t>(account.credit);
    account.credit -= static_cast<double>(earned);
    const auto count = static_cast<std::uint32_t>(std::min({earned, std::size_t{due}, limit_ - live_}));
    if (count == 0) {
        account.dropped = std::min(account.dropped + due, most_remembered_drops);
        return {};
    }
    const auto weight = static_cast<std::uint32_t>(weight_of_one * (account.dropped + due) / count);
    account.dropped = 0;
    live_ += count;
    live_weight_ += std::uint64_t{weight} * count;
    return {count, weight};
}

void Budget::release(std::size_t count, std::uint64_t weight) {
    live_ -= count;
    live_weight_ -= weight;
}

} // namespace sparkwire
