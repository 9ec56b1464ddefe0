#include "shared/simulation/sight/occluders.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/particles/simulation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace sparkwire {
namespace {

constexpr double depth_unit = 0x1p32;

/// An occlusion of 1 lets this much through, so that every depth is finite.
constexpr double least_transmittance = 0x1p-64;

/// Adding this rounds a smaller number, which is not negative, to a whole one in the sum's low bits.
constexpr double whole_bias = 0x1p52;

/// Of a positive number, to about 11 digits.
double natural_logarithm(double x) {
    double halvings = 0;
    while (x < std::numbers::sqrt2 / 2) {
        x *= 2;
        ++halvings;
    }
    const double s = (x - 1) / (x + 1);
    double series = 0;
    for (const double term : {1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1.0}) {
        series = series * s * s + term;
    }
    return 2 * s * series - halvings * std::numbers::ln2;
}

} // namespace

SightLine::SightLine(const Position& from, const Position& to) : start(std::min(from, to)) {
    const FloatMode mode;
    const Position& end = std::max(from, to);
    const Position way{end[0] - start[0], end[1] - start[1], end[2] - start[2]};
    length = std::sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
    if (length != 0) {
        direction = {way[0] / length, way[1] / length, way[2] / length};
    }
}

void Occluders::add(const Particle& particle) {
    const double diameter = particle.size[1];
    if (diameter == 0 || particle.occlusion == 0) {
        return;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        middles_[axis].push_back(particle.position[axis]);
    }
    squared_radii_.push_back(diameter * diameter / 4);
    const double transmittance = std::max(1 - double{particle.occlusion}, least_transmittance);
    densities_.push_back(-natural_logarithm(transmittance) * depth_unit / diameter);
}

// With no branch and no conversion in it, this loop compiles to vector code.
OpticalDepth Occluders::depth_along(const SightLine& line) const {
    const auto greater = [](double a, double b) { return a > b ? a : b; };
    const auto lesser = [](double a, double b) { return a < b ? a : b; };
    const auto [start, direction, length] = line;
    OpticalDepth depth = 0;
    for (std::size_t i = 0; i < densities_.size(); ++i) {
        const double x = middles_[0][i] - start[0];
        const double y = middles_[1][i] - start[1];
        const double z = middles_[2][i] - start[2];
        const double along = x * direction[0] + y * direction[1] + z * direction[2];
        const double aside_x = x - along * direction[0];
        const double aside_y = y - along * direction[1];
        const double aside_z = z - along * direction[2];
        const double squared_half =
            squared_radii_[i] - (aside_x * aside_x + aside_y * aside_y + aside_z * aside_z);
        const double half_chord = std::sqrt(greater(squared_half, 0));
        const double inside = lesser(half_chord, length - along) + lesser(half_chord, along);
        depth += std::bit_cast<OpticalDepth>(greater(inside, 0) * densities_[i] + whole_bias) -
                 std::bit_cast<OpticalDepth>(whole_bias);
    }
    return depth;
}

void Occluders::clear() {
    for (std::vector<double>& coordinates : middles_) {
        coordinates.clear();
    }
    squared_radii_.clear();
    densities_.clear();
}

double visibility_at(OpticalDepth depth) {
    constexpr double steps = 1e6;
    constexpr double opaque_depth = 20;
    const FloatMode mode;
    const auto exponent =
        static_cast<float>(-std::min(static_cast<double>(depth) / depth_unit, opaque_depth));
    const double share = to_float(evaluate(Op::exp, to_lane(exponent), 0, 0));
    return (share * steps + whole_bias - whole_bias) / steps;
}

double sight_through(const Simulation& simulation, const SightLine& line) {
    const FloatMode mode;
    Occluders occluders;
    for (const auto& pool : simulation.pools()) {
        for (std::size_t index = 0; pool->part().channels[channel::occlusion] && index < pool->size();
             ++index) {
            occluders.add(pool->particle(index));
        }
    }
    return visibility_at(occluders.depth_along(line));
}

} // namespace sparkwire
