// Plays emitter histories in a simulation of their own, which another can then adopt.
#pragma once

#include "shared/simulation/particles/simulation.hpp"

namespace sparkwire {

class Replay {
public:
    /// Particles that would be gone by `last` are not made. `histories`, and any `subsets` to keep to, must
    /// outlive this.
    Replay(const Definitions& definitions, const SimulationSettings& settings,
           std::span<const EmitterHistory> histories, Tick last, const ParticleSubsets* subsets = nullptr,
           const Place& eye = {});

    /// Runs the ticks before `tick` that have not run.
    void run_before(Tick tick);

    /// The histories have gained changes, for ticks that have yet to run.
    void reread();

    /// The emitters that have finished so far, each with its tick.
    [[nodiscard]] std::span<const std::pair<Id, Tick>> finishes() const { return finishes_; }

    [[nodiscard]] const Simulation& simulation() const { return simulation_; }
    [[nodiscard]] Simulation& simulation() { return simulation_; }

private:
    /// How far a history has been played.
    struct Cursor {
        const EmitterHistory* history;
        std::size_t sample = 0;
        std::size_t audience_change = 0;
        std::size_t parameter_change = 0;
        std::size_t target_sample = 0;
    };

    /// False if the history has nothing for later ticks.
    bool apply(Cursor& cursor, Tick now);

    Simulation simulation_;
    std::vector<const EmitterHistory*> histories_; ///< in order of their first tick
    std::size_t begun_ = 0;
    std::vector<Cursor> cursors_;
    std::vector<std::pair<Id, Tick>> finishes_;
};

} // namespace sparkwire
