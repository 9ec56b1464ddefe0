// Whom an emitter is addressed to.
#pragma once

#include "sparkwire/basics.hpp"

#include <algorithm>

namespace sparkwire {

/// Naming any `viewers` or `groups` to a server implies `listed`. On a timeline each list is sorted, so that
/// long ones are searched quickly.
struct Audience {
    bool listed = false; ///< only `viewers` and `groups` are in it, rather than everyone
    Names viewers;
    Names groups;
    Names except; ///< viewers who are not in it, whatever else says so

    [[nodiscard]] bool is_everyone() const { return !listed && except.empty(); }

    [[nodiscard]] bool includes(const std::string& viewer, const Names& its_groups) const {
        const auto is_listed_group = [this](const std::string& group) {
            return std::ranges::binary_search(groups, group);
        };
        return !std::ranges::binary_search(except, viewer) &&
               (!listed || std::ranges::binary_search(viewers, viewer) ||
                std::ranges::any_of(its_groups, is_listed_group));
    }

    bool operator==(const Audience&) const = default;
};

} // namespace sparkwire
