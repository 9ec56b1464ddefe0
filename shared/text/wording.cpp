#include "shared/text/wording.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace sparkwire {
namespace {

constexpr std::size_t longest_quote = 120;

/// Insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> above(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

} // namespace

std::string printable(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string result;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < 0x20 || byte == 0x7f) {
            result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
        } else {
            result += c;
        }
    }
    return result;
}

std::string quote(std::string_view text) {
    return '"' + printable(text.substr(0, longest_quote)) + (text.size() > longest_quote ? "...\"" : "\"");
}

std::string suggestion(std::string_view name, std::span<const std::string_view> candidates) {
    const std::string wanted = lower_case(name.substr(0, longest_quote));
    std::size_t best = std::max<std::size_t>(wanted.size() / 3, 1) + 1;
    std::string_view nearest;
    for (const std::string_view candidate : candidates) {
        const std::string known = lower_case(candidate);
        const bool lacks_prefix = known.ends_with(':' + wanted);
        const std::size_t distance = lacks_prefix ? 1 : edit_distance(wanted, known);
        if (distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest.empty() ? std::string() : "; did you mean " + quote(nearest) + "?";
}

std::string suggestion_or_choices(std::string_view name, std::span<const std::string_view> choices) {
    std::string text = suggestion(name, choices);
    if (text.empty()) {
        for (const std::string_view choice : choices) {
            text.append(text.empty() ? "; the choices are " : ", ").append(printable(choice));
        }
    }
    return text;
}

std::string_view without_mark(std::string_view text) {
    constexpr std::string_view mark = "\xef\xbb\xbf";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        if (c >= 'A' && c <= 'Z') {
            c = static_cast<char>(c - 'A' + 'a');
        }
    }
    return result;
}

} // namespace sparkwire
