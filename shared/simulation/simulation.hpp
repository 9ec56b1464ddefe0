// Turns a timeline into particles. It does not know where the timeline came from.
#pragma once

#include "shared/simulation/pool.hpp"
#include "shared/text/limits.hpp"
#include "shared/timeline/entry.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace sparkwire {

struct SimulationSettings {
    /// The most live particles. With 0, only emitters are stepped.
    std::size_t budget = limits::particles;
    /// Emitters in other worlds are ignored. Empty is the default world; no value is every world.
    std::optional<std::string> world = std::string();
    /// Keep what `Pool::previous` needs, for drawing between ticks.
    bool interpolate = false;
    /// Null for `default_kernels()`. Every choice gives the same particles.
    const Kernels* kernels = nullptr;
};

class Simulation {
public:
    /// `assets` must outlive the simulation, and hold each effect by the time that a frame defines it.
    explicit Simulation(const Assets& assets, SimulationSettings settings = {});

    /// Runs every tick up to and including `frame.tick`. Throws an Error, naming the tick, if the frame
    /// makes no sense on this timeline; the simulation is then of no further use.
    void advance(const Frame& frame);

    /// One for each effect number.
    [[nodiscard]] std::span<const std::unique_ptr<Pool>> pools() const { return pools_; }

    [[nodiscard]] std::size_t particle_count() const;
    [[nodiscard]] std::size_t emitter_count() const { return emitters_.size(); }
    [[nodiscard]] const Counters& counters() const { return counters_; }
    [[nodiscard]] const SimulationSettings& settings() const { return settings_; }

    /// The emitters that stopped making particles in the last call of `advance`.
    [[nodiscard]] std::span<const Id> finished() const { return finished_; }

    /// The state of an emitter that has not finished.
    [[nodiscard]] Checkpoint checkpoint(Id id) const;

private:
    struct Address {
        Pool* pool;
        std::uint32_t row;
        Id anchor;
        Place offset;
        std::size_t follower; ///< its index in `followers_[anchor]`
    };

    void apply(const Define& define);
    void apply(const Start& start);
    void apply(const Stop& stop);
    void apply(const Move& move);
    void run_tick();
    void forget(Id id);

    const Assets& assets_;
    SimulationSettings settings_;
    std::unique_ptr<Machine> machine_;
    Tick next_tick_ = 0;
    std::vector<std::unique_ptr<Pool>> pools_;
    std::unordered_map<Id, Address> emitters_;
    std::unordered_map<Id, std::vector<Id>> followers_; ///< by anchor
    std::vector<Id> finished_;
    std::vector<Id> retired_;
    Budget budget_;
    Counters counters_;
};

} // namespace sparkwire
