#include "shared/simulation/world/attractors.hpp"

#include <cmath>

namespace sparkwire {
namespace {

constexpr double pull_unit = 0x1p-24;

} // namespace

void Attractors::list_open(Tick tick, std::vector<const Attractor*>& open) const {
    spend(tracks().size() * 8 * cost::visit);
    open.clear();
    for (const auto& [id, track] : tracks()) {
        if (const Dated<Attractor>* state = track.at(tick); state != nullptr && state->change.is_open()) {
            open.push_back(&state->change);
        }
    }
}

void Pull::add(const Attractor& attractor, const Position& towards) {
    const double squared = towards[0] * towards[0] + towards[1] * towards[1] + towards[2] * towards[2];
    if (squared == 0 || squared >= double{attractor.radius} * attractor.radius) {
        return;
    }
    const double distance = std::sqrt(squared);
    const double weight = attractor.falloff == Falloff::constant ? 1
                          : attractor.falloff == Falloff::linear ? 1 - distance / attractor.radius
                                                                 : 1 / squared;
    const double size = std::clamp<double>(attractor.strength * weight, -attractor.most, attractor.most);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        // Only far more attractors than an authority opens could make it wrap round.
        const auto units = static_cast<std::int64_t>(towards[axis] / distance * size / pull_unit);
        sum_[axis] = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum_[axis]) +
                                               static_cast<std::uint64_t>(units));
    }
}

float Pull::along(std::size_t axis) const {
    return static_cast<float>(static_cast<double>(sum_[axis]) * pull_unit);
}

} // namespace sparkwire
