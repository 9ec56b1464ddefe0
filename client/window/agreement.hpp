// Checks, tick by tick, that viewers shown side by side hold the same particles.
#pragma once

#include "shared/simulation/particle.hpp"

#include <deque>
#include <vector>

namespace sparkwire {

class Simulation;

/// How a check has gone so far.
struct Verdict {
    std::uint64_t checked = 0;
    std::uint64_t failed = 0;
};

/// Looks for the twin of each particle of a budgeted viewer in a viewer with no budget. Either may be ahead:
/// its ticks are kept until the other reaches them. Each must give its ticks in order.
class TwinCheck {
public:
    void add_full(Tick tick, const Simulation& simulation);
    void add_budgeted(Tick tick, const Simulation& simulation);

    /// Counts the budgeted viewer's particles, once for each tick that both viewers gave.
    [[nodiscard]] const Verdict& verdict() const { return verdict_; }

private:
    struct Snapshot {
        Snapshot(Tick at, const Simulation& simulation);
        Tick tick;
        std::vector<Particle> particles;
    };

    void compare_common_ticks();

    std::deque<Snapshot> full_;
    std::deque<Snapshot> budgeted_;
    Verdict verdict_;
};

} // namespace sparkwire
