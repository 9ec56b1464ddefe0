// A simulation in its steady state, where as many particles die in a tick as are born.
#pragma once

#include "client/app/bench/stopwatch.hpp"
#include "shared/simulation/particles/simulation.hpp"

namespace sparkwire {

/// Random velocity, gravity and drag, with size and colour over a life of `SteadyScene::life_ticks`.
extern const std::string_view ballistic_effect;

/// The same with lives of from half to one and a half times that, so that deaths are scattered over its
/// table.
extern const std::string_view uneven_effect;

struct Workload {
    /// The text of an effect file, ours or Bedrock's. If it has one parameter, that is its rate, and is set
    /// so that `particles` are alive.
    std::string_view effect = ballistic_effect;
    std::size_t particles = 100'000;
    std::size_t emitters = 1;
    double spacing = 0; ///< blocks between emitters, which stand on a square at the origin
    SimulationSettings settings;
    bool reads_looks = true; ///< after each tick, so that sizes and colours are worked out
};

class SteadyScene {
public:
    static constexpr int life_ticks = 40;

    explicit SteadyScene(const Workload& workload);

    void step();

    /// A round is a whole life.
    [[nodiscard]] TimedCase timed() {
        return {[this] { step(); }, life_ticks};
    }

    [[nodiscard]] const Simulation& simulation() const { return simulation_; }

private:
    Definitions definitions_;
    Simulation simulation_;
    bool reads_looks_;
};

} // namespace sparkwire
