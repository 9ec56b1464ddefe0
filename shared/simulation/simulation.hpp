// Turns emitters into particles. It knows nothing of anchors, audiences or where a timeline came from.
#pragma once

#include "shared/simulation/budget.hpp"

#include <unordered_map>

namespace sparkwire {

struct SimulationSettings {
    Caps caps;
    /// False to step emitters alone, as a server does.
    bool particles = true;
    /// Keep what `Pool::previous` needs, for drawing between ticks.
    bool interpolate = false;
    /// Null for `default_kernels()`. Every choice gives the same particles.
    const Kernels* kernels = nullptr;
};

/// Changes apply to the next tick. Starts and stories must have passed `validate`; an id that is not here is
/// ignored.
class Simulation {
public:
    /// `definitions` must outlive the simulation, and hold each effect by the time that an emitter uses it.
    explicit Simulation(const Definitions& definitions, const SimulationSettings& settings = {});

    /// Forgets every emitter, but not the counters, and makes `tick` the next to run.
    void restart(Tick tick, const Caps& caps);

    /// Begins an emitter, or carries it on from a checkpoint.
    Emitter& start(const Start& start, const std::optional<Checkpoint>& checkpoint = std::nullopt);
    void stop(Id id);
    void move(Id id, const Place& place);
    void drop(std::span<const Id> ids);

    void run_tick();

    /// Replaces these emitters, or adds them, as they are after the last tick run. This is the one way to
    /// catch up: after a late entry, on joining, on coming into range and on seeking.
    void rebuild(std::span<const Story> stories);

    /// Takes over the emitters of `stories`, with their particles, from a simulation that is at the same
    /// tick.
    void adopt(const Simulation& other, std::span<const Story> stories);

    /// Makes no particle that would be gone by `tick`.
    void aim_at(Tick tick) { aim_ = tick; }

    /// A budget favours emitters near to `eye`.
    void look_from(const Place& eye) { eye_ = eye; }

    /// One for each effect in use, in order of number.
    [[nodiscard]] Pools pools() const { return pools_; }

    [[nodiscard]] Tick next_tick() const { return next_tick_; }
    [[nodiscard]] std::size_t particle_count() const;
    [[nodiscard]] std::size_t emitter_count() const { return emitters_.size(); }
    [[nodiscard]] const Counters& counters() const { return counters_; }
    [[nodiscard]] const SimulationSettings& settings() const { return settings_; }

    /// The emitters that stopped making particles in the last tick.
    [[nodiscard]] std::span<const Id> finished() const { return finished_; }

    /// Null if it is not here.
    [[nodiscard]] const Emitter* find(Id id) const;

    /// Nothing if the emitter has finished. It must have run a tick, or have come from a checkpoint.
    [[nodiscard]] std::optional<Checkpoint> checkpoint(Id id) const;

private:
    struct Slot {
        Pool* pool;
        std::uint32_t row;
    };

    Pool& pool_for(EffectNumber effect);

    void forget_retired();

    const Definitions& definitions_;
    SimulationSettings settings_;
    std::unique_ptr<Machine> machine_;
    Budget budget_;
    Tick next_tick_ = 0;
    Tick aim_ = 0;
    Place eye_;
    std::vector<std::unique_ptr<Pool>> pools_;
    std::unordered_map<Id, Slot> emitters_;
    std::vector<Id> finished_;
    std::vector<Id> retired_;
    Counters counters_;
};

} // namespace sparkwire
