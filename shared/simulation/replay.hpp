// Plays stories in a simulation of their own, which another can then adopt.
#pragma once

#include "shared/simulation/simulation.hpp"

namespace sparkwire {

class Replay {
public:
    /// Particles that would be gone by `last` are not made. `stories`, and any `rosters` to keep to, must
    /// outlive this.
    Replay(const Definitions& definitions, const SimulationSettings& settings, std::span<const Story> stories,
           Tick last, const Rosters* rosters = nullptr, const Place& eye = {});

    /// Runs the ticks before `tick` that have not run.
    void run_before(Tick tick);

    /// The emitters that have finished so far, each with its tick.
    [[nodiscard]] std::span<const std::pair<Id, Tick>> finishes() const { return finishes_; }

    [[nodiscard]] const Simulation& simulation() const { return simulation_; }

private:
    /// Something that happens to a story: its start, its stop, or a sample of its path.
    struct Cue {
        enum class Kind : std::uint8_t { start, stop, move };
        Tick tick;
        Kind kind;
        const Story* story;
        const Sample* sample = nullptr;
    };

    void apply(const Cue& cue);

    Simulation simulation_;

    std::vector<Cue> cues_;
    std::size_t next_cue_ = 0;
    std::vector<std::pair<Id, Tick>> finishes_;
};

} // namespace sparkwire
