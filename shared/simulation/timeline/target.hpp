// What an emitter aims at, such as the far end of a beam.
#pragma once

#include "shared/simulation/timeline/numbers.hpp"
#include "shared/simulation/timeline/place.hpp"

#include <optional>

namespace sparkwire {

/// Each field is as the emitter's own in `Start`.
struct EmitterTarget {
    Place place;
    Id anchor = 0;
    Place offset;
    std::optional<std::uint64_t> entity;
    bool operator==(const EmitterTarget&) const = default;
};

/// From an emitter to its target, cut short at `frozen::furthest_target`.
Place way_to_target(const Place& emitter, const Place& target);

/// Whether `place` is within `blocks` of any point on that way.
bool is_near_way(const Place& emitter, const Place& target, const Place& place, double blocks);

} // namespace sparkwire
