// A scene script that a viewer plays as it would play a log, so that only the viewer's work is timed.
#pragma once

#include "client/app/bench/stopwatch.hpp"
#include "client/view/playhead.hpp"

namespace sparkwire {

class Catalogue;

/// The means over some ticks.
struct TickCost {
    double nanoseconds = 0;
    double particles = 0;

    [[nodiscard]] double per_particle() const { return nanoseconds / std::max(particles, 1.0); }
};

class ScriptedScene {
public:
    /// By the first, every built-in effect's births and deaths are in balance. A script must last for both.
    static constexpr Tick warm_ticks = 200;
    static constexpr Tick timed_ticks = 200;

    /// Plays the `warm_ticks`. The viewer sees every emitter, however far. `catalogue` must outlive this.
    ScriptedScene(const std::string& script, Catalogue& catalogue, PlayheadSettings settings = {});

    /// Times decoding the ticks' entries, following them and simulating.
    TickCost play(Tick ticks, Timing timing = Timing::thread_cpu);

    [[nodiscard]] const Simulation& simulation() const { return viewer_->simulation(); }

private:
    class Frames;

    Frames* frames_ = nullptr; ///< the viewer's source
    std::unique_ptr<Playhead> viewer_;
};

/// The scenes take turns to play their `timed_ticks`, in a few rounds. Returns each one's best round.
std::vector<TickCost> least_costs(const std::vector<ScriptedScene*>& scenes,
                                  Timing timing = Timing::thread_cpu);

} // namespace sparkwire
