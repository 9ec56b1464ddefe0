// The answers to a game's latest requests, so that one which is sent again is not followed again.
//
// Every request that has been followed is either here, or has a number of at most `forgotten_`.
#pragma once

#include "server/control/reply.hpp"

#include <map>
#include <optional>

namespace sparkwire {

class Ledger {
public:
    /// What to answer instead of following `line`, unless its number is new.
    [[nodiscard]] std::optional<Reply> recall(std::uint64_t request, std::string_view line) const;

    /// Makes room by forgetting the lowest numbers.
    void keep(std::uint64_t request, std::string_view line, const Reply& reply);

    /// Frees the answers. Their numbers stay used.
    void forget_answers();

    /// The highest number that has been followed, or 0.
    [[nodiscard]] std::uint64_t last() const { return kept_.empty() ? forgotten_ : kept_.rbegin()->first; }

private:
    struct Kept {
        std::size_t line_hash = 0;
        Reply reply;
    };

    void forget_lowest();

    std::map<std::uint64_t, Kept> kept_;
    std::size_t bytes_ = 0;
    std::uint64_t forgotten_ = 0;
};

} // namespace sparkwire
