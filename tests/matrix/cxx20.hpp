// Debian 12's Emscripten has libc++ 13, which lacks these parts of C++20. The matrix and the npm
// package include this in each file.
#pragma once

#include <range/v3/algorithm.hpp>

#include <algorithm>
#include <array>
#include <compare>
#include <memory>
#include <optional>
#include <string>

namespace std {

namespace ranges {
using namespace ::ranges::cpp20;
}

template <class To, class From>
constexpr To bit_cast(const From& from) noexcept {
    return __builtin_bit_cast(To, from);
}

template <class T, size_t count>
constexpr auto operator<=>(const array<T, count>& a, const array<T, count>& b) {
    const auto [first, second] = mismatch(a.begin(), a.end(), b.begin());
    return first == a.end() ? strong_ordering::equal : *first <=> *second;
}

inline strong_ordering operator<=>(const string& a, const string& b) {
    return a.compare(b) <=> 0;
}

template <class T>
constexpr auto operator<=>(const optional<T>& a, const optional<T>& b) {
    return a && b ? *a <=> *b : a.has_value() <=> b.has_value();
}

template <class T>
strong_ordering operator<=>(const shared_ptr<T>& a, const shared_ptr<T>& b) {
    return a.get() <=> b.get();
}

} // namespace std
