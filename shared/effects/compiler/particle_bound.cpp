#include "shared/effects/compiler/particle_bound.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// None of an unbounded count is none.
double count_times(double count, double each) {
    return count == 0 || each == 0 ? 0 : count * each;
}

} // namespace

double BirthBound::cycles_within(double window) const {
    return std::max(std::ceil(std::min(window, ticks) / burst_gap), 1.0);
}

// A rate may begin the window with most of a birth to its credit.
double BirthBound::within(double window) const {
    const double streamed = rate != 0 ? std::ceil(rate * std::min(window, ticks)) + 1 : 0;
    return std::min(count_times(copies, burst * cycles_within(window) + streamed), cap * window);
}

double ParticleBound::own(double window) const {
    return fired_by.parent != nullptr ? std::min(window, span) : window;
}

double ParticleBound::running(double window) const {
    const auto& [parent, particles, emitter] = fired_by;
    if (parent == nullptr) {
        return 1;
    }
    window += span; // within which those are fired
    const double steps = count_times(parent->born(parent->life + 1), window);
    const double lives = parent->born(window + parent->life);
    const double by_each_emitter = emitter.single * parent->births.cycles_within(parent->own(window)) +
                                   emitter.repeating * parent->own(window);
    return count_times(particles.single, lives) +
           count_times(particles.repeating, std::min(steps, lives * (parent->life + 1))) +
           count_times(by_each_emitter, parent->running(window));
}

double ParticleBound::born(double window) const {
    return count_times(running(window), births.within(own(window)));
}

double ParticleBound::alive() const {
    return count_times(running(life), std::min(births.within(own(life)), births.cap));
}

} // namespace sparkwire
