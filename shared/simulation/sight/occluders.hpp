// Particles as balls that stand in the way of sight.
//
// A ball is filled evenly. One of occlusion c lets (1 - c)^s of a line through, where s is the length of the
// line inside it, as a share of its diameter. So each ball adds to the line's optical depth. Depths are
// summed as whole numbers, which makes the answer the same in any order, and on every platform.
#pragma once

#include "sparkwire/particle.hpp"

namespace sparkwire {

class Simulation;

/// In 2^-32ths. A depth of 1 lets 1/e of a line through.
using OpticalDepth = std::uint64_t;

struct SightLine {
    /// Either order of the ends makes the same line.
    SightLine(const Position& from, const Position& to);

    Position start;
    Position direction{}; ///< of length 1, unless the line has no length
    double length = 0;
};

/// Both functions need a `FloatMode`.
class Occluders {
public:
    /// Its ball is as wide as the particle is high.
    void add(const Particle& particle);

    [[nodiscard]] OpticalDepth depth_along(const SightLine& line) const;

    [[nodiscard]] bool empty() const { return densities_.empty(); }

    /// Keeps its memory.
    void clear();

private:
    std::array<std::vector<double>, 3> middles_;
    std::vector<double> squared_radii_;
    std::vector<double> densities_; ///< the depth of one block
};

/// The share of a line that gets through, to the nearest millionth.
double visibility_at(OpticalDepth depth);

/// The same through all the particles of a simulation.
double sight_through(const Simulation& simulation, const SightLine& line);

} // namespace sparkwire
