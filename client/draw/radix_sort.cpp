#include "client/draw/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace sparkwire {
namespace {

constexpr unsigned digit_bits = 11;
constexpr unsigned digits = 3;

/// Below this, comparing is quicker than counting.
constexpr std::size_t fewest_for_radix = 256;

constexpr std::uint32_t digit_of(const SortItem& item, unsigned which) {
    return item.key >> (which * digit_bits) & ((1U << digit_bits) - 1);
}

} // namespace

void radix_sort(std::span<SortItem> items, std::span<SortItem> spare) {
    if (items.size() < fewest_for_radix) {
        std::ranges::sort(items, {},
                          [](const SortItem& item) { return std::uint64_t{item.key} << 32 | item.index; });
        return;
    }
    std::array<std::array<std::uint32_t, 1U << digit_bits>, digits> places{};
    for (const SortItem& item : items) {
        ++places[0][digit_of(item, 0)];
        ++places[1][digit_of(item, 1)];
        ++places[2][digit_of(item, 2)];
    }
    std::span<SortItem> from = items;
    std::span<SortItem> to = spare.first(items.size());
    for (unsigned which = 0; which < digits; ++which) {
        auto& next = places[which];
        if (next[digit_of(from[0], which)] == from.size()) {
            continue;
        }
        std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
        for (const SortItem& item : from) {
            to[next[digit_of(item, which)]++] = item;
        }
        std::swap(from, to);
    }
    if (from.data() != items.data()) {
        std::ranges::copy(from, items.begin());
    }
}

} // namespace sparkwire
