// The versions of effects that commands call for, each compiled once.
#pragma once

#include "shared/catalogue/loaded_effect.hpp"
#include "shared/effect/treatment.hpp"

#include <unordered_map>

namespace sparkwire {

class Versions {
public:
    using Values = std::map<std::string, float>;

    /// `base` with the variation, which this narrows to about `values` wherever they bear on the horizon or
    /// the reach. Throws an Error if that cannot be compiled, or if there are too many versions.
    const LoadedEffect& of(const LoadedEffect& base, Variation& variation, const Values& values,
                           std::uint32_t tick_rate);

private:
    struct Family {
        std::optional<std::vector<std::string>> telling; ///< the parameters that bear on those
        std::unordered_map<std::string, LoadedEffect> by_key;
    };

    std::map<ContentHash, Family> families_;
    std::size_t count_ = 0;
};

/// Throws an Error if a timeline that has this many effects can take no more.
void require_room_for_effect(std::size_t effects);

} // namespace sparkwire
