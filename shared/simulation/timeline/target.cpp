#include "shared/simulation/timeline/target.hpp"

#include "shared/simulation/engine/version.hpp"
#include "shared/simulation/timeline/way_distance.hpp"

#include <algorithm>
#include <cmath>

namespace sparkwire {

Place way_to_target(const Place& emitter, const Place& target) {
    const Place way = target - emitter;
    if (emitter.is_within(frozen::furthest_target, target)) {
        return way;
    }
    const double share = frozen::furthest_target / std::sqrt(emitter.squared_distance(target));
    return Place::nearest({way.coordinate(0) * share, way.coordinate(1) * share, way.coordinate(2) * share});
}

double squared_distance_to_way(const Place& emitter, const Place& target, const Place& place) {
    const Place way = way_to_target(emitter, target);
    const Place apart = place - emitter;
    double projection = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        projection += apart.coordinate(axis) * way.coordinate(axis);
    }
    const double share = projection > 0 ? std::min(projection / way.squared_distance({}), 1.0) : 0;
    double squared = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double across = apart.coordinate(axis) - share * way.coordinate(axis);
        squared += across * across;
    }
    return squared;
}

bool is_near_way(const Place& emitter, const Place& target, const Place& place, double blocks) {
    return squared_distance_to_way(emitter, target, place) <= blocks * blocks;
}

} // namespace sparkwire
