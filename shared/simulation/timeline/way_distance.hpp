// How far a place is from a beam.
#pragma once

#include "shared/simulation/timeline/place.hpp"

namespace sparkwire {

/// From `place` to the nearest point on the `way_to_target`, in blocks squared.
double squared_distance_to_way(const Place& emitter, const Place& target, const Place& place);

} // namespace sparkwire
