// The most particles that a part can have at once, whatever its seed, its parameters and its world.
//
// It is a true bound: a chance counts as a certainty, and a particle that can react to a contact does so in
// every tick. Times are in ticks, and a count is infinite if nothing bounds it.
#pragma once

#include <cmath>

namespace sparkwire {

/// Of one emitter.
struct BirthBound {
    double burst = 0;
    double burst_gap = INFINITY; ///< the least from one burst, or one cycle, to the next
    double rate = 0;             ///< in a tick
    double ticks = INFINITY;     ///< after which it has no more
    double copies = 1;           ///< of each of those, in a pattern
    double cap = INFINITY;       ///< on the live particles of all copies

    /// In any `window` of ticks.
    [[nodiscard]] double within(double window) const;
    [[nodiscard]] double cycles_within(double window) const;
};

struct ParticleBound;

/// The firings that start a part's emitters.
struct FiredBy {
    struct Count {
        double single = 0;    ///< due once in a particle's life, or in an emitter's cycle
        double repeating = 0; ///< due in any tick
    };

    const ParticleBound* parent = nullptr; ///< null for a root
    Count particles;
    Count emitter;
};

/// Of all the emitters of one part that one root emitter leads to.
struct ParticleBound {
    BirthBound births;
    double life = 1; ///< of a particle
    double span = 1; ///< of an emitter that is fired
    FiredBy fired_by;

    [[nodiscard]] double alive() const;

private:
    // Each counts what can happen in any `window` of ticks.
    [[nodiscard]] double running(double window) const;
    [[nodiscard]] double born(double window) const;
    /// What one emitter can use of it.
    [[nodiscard]] double own(double window) const;
};

} // namespace sparkwire
