#include "client/view/draw/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace sparkwire {
namespace {

constexpr unsigned widest_digit = 12; // bits

/// Below this, comparing is quicker than counting.
constexpr std::size_t fewest_for_radix = 256;

} // namespace

void radix_sort(std::span<SortItem> items, std::span<SortItem> spare) {
    if (items.size() < fewest_for_radix) {
        std::ranges::sort(items, {},
                          [](const SortItem& item) { return std::uint64_t{item.key} << 32 | item.index; });
        return;
    }
    // Only the bits in which the keys differ are sorted, in as few digits as will do.
    std::uint32_t least = items[0].key;
    std::uint32_t most = least;
    for (const SortItem& item : items) {
        least = std::min(least, item.key);
        most = std::max(most, item.key);
    }
    const unsigned bits = std::bit_width(most - least);
    const unsigned digits = (bits + widest_digit - 1) / widest_digit;
    std::span<SortItem> from = items;
    std::span<SortItem> to = spare.first(items.size());
    for (unsigned which = 0; which < digits; ++which) {
        const unsigned width = (bits + digits - 1) / digits;
        const auto digit_of = [=](const SortItem& item) {
            return (item.key - least) >> (which * width) & ((1U << width) - 1);
        };
        std::array<std::uint32_t, 1U << widest_digit> next;
        const std::span used = std::span(next).first(1U << width);
        std::ranges::fill(used, 0);
        for (const SortItem& item : from) {
            ++next[digit_of(item)];
        }
        std::exclusive_scan(used.begin(), used.end(), used.begin(), 0U);
        for (const SortItem item : from) {
            to[next[digit_of(item)]++] = item;
        }
        std::swap(from, to);
    }
    if (from.data() != items.data()) {
        std::ranges::copy(from, items.begin());
    }
}

} // namespace sparkwire
