// A source and the simulation of it, played tick by tick or against a clock.
#pragma once

#include "client/source/source.hpp"
#include "shared/simulation/simulation.hpp"

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

namespace sparkwire {

class Viewer {
public:
    Viewer(std::unique_ptr<Source> source, SimulationSettings settings);

    /// Simulates one more tick, waiting for a server if need be. False if the timeline has ended.
    /// Throws an Error if the source fails.
    bool step();

    /// Moves the picture on by `elapsed` without ever waiting, and calls `after_tick` for each tick that it
    /// simulates. It stays a little behind a server, so that motion is smooth. Throws as `step` does.
    void play(std::chrono::duration<double> elapsed, const std::function<void()>& after_tick = {});

    /// The last tick simulated; nothing before the first.
    [[nodiscard]] std::optional<Tick> tick() const { return tick_; }

    /// How far the picture is from `Pool::previous` (0) to `Pool::particle` (1).
    [[nodiscard]] float fraction() const { return static_cast<float>(1 - lead_); }

    [[nodiscard]] const Simulation& simulation() const { return simulation_; }
    [[nodiscard]] const Source& source() const { return *source_; }

private:
    bool try_step(std::chrono::milliseconds patience);
    /// Ticks to play in each tick of the clock.
    [[nodiscard]] double pace() const;

    std::unique_ptr<Source> source_;
    Simulation simulation_;
    std::optional<Tick> tick_;
    double lead_ = 0; ///< ticks by which the simulation is ahead of the picture, 0 to 1
};

} // namespace sparkwire
