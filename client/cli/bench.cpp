// sparkwire bench: a full tick on each path, and a draw list. docs/performance.md has the method.
#include "client/bench/bare_loop.hpp"
#include "client/bench/draw_bench.hpp"
#include "client/cli/commands.hpp"
#include "shared/catalogue/catalogue.hpp"
#include "shared/simulation/digest.hpp"

#include <fmt/core.h>

#include <ctime>

namespace sparkwire {
namespace {

constexpr int life_ticks = 40;
constexpr int rounds = 25;

constexpr std::string_view ballistic = R"({
  "rate": "v.rate", "lifetime": 2,
  "velocity": {"base": [[-3, 3], [4, 9], [-3, 3]]}, "gravity": 9.8, "drag": 0.5,
  "size": {"over_life": [0.3, 0.05]}, "color": {"over_life": ["#ffe080ff", "#c0200000"]}
})";

/// A simulation in its steady state, where a fortieth of the particles die and are born each tick.
class Scene {
public:
    Scene(std::size_t particles, std::size_t emitters, const Kernels& kernels, bool interpolate = false)
        : simulation_(definitions_, {.interpolate = interpolate, .kernels = &kernels}) {
        const Json json = Json::parse(ballistic, Location::of_file("ballistic"));
        const Asset effect = Catalogue({}, default_tick_rate).load(EffectFile(json)).compiled;
        Assets assets;
        assets.insert(effect);
        definitions_.add({.effect = effect.hash}, assets);
        const float rate =
            static_cast<float>(particles) / static_cast<float>(emitters) * default_tick_rate / life_ticks;
        for (std::uint32_t id = 1; id <= emitters; ++id) {
            simulation_.start({.id = id, .seed = id, .arguments = {{0, rate}}});
        }
        while (simulation_.next_tick() < 2 * life_ticks) {
            step();
        }
    }

    void step() { simulation_.run_tick(); }
    [[nodiscard]] const Simulation& simulation() const { return simulation_; }

private:
    Definitions definitions_;
    Simulation simulation_;
};

double thread_nanoseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

/// Keeps the least time that a step has taken, by default averaged over a whole life.
template <class Subject>
void time_round(Subject& subject, double& best, int steps = life_ticks) {
    const double start = thread_nanoseconds();
    for (int step = 0; step < steps; ++step) {
        subject.step();
    }
    best = std::min(best, (thread_nanoseconds() - start) / steps);
}

void bench_drawing(std::size_t particles) {
    constexpr int frames = 4;
    const Scene scene(particles, 1, default_kernels(), true);
    ListBuilding building(scene.simulation(), false);
    ListBuilding copying(scene.simulation(), true);
    DepthSorting sorting(scene.simulation());
    std::array<double, 3> best;
    best.fill(std::numeric_limits<double>::infinity());
    for (int round = 0; round < rounds; ++round) {
        time_round(sorting, best[0], frames);
        time_round(building, best[1], frames);
        time_round(copying, best[2], frames);
    }
    fmt::print("\n{:<40}{:>15}{:>12}\n", fmt::format("{} alpha sprites", building.list().sprites().size()),
               "ms a frame", "ratio");
    const auto row = [&](std::string_view label, double frame) {
        fmt::print("{:<40}{:>15.3f}{:>12.2f}\n", label, frame / 1e6, frame / best[0]);
    };
    row("std::sort on their depths alone", best[0]);
    row("building and sorting the draw list", best[1]);
    row("that, and copying it out in order", best[2]);
}

} // namespace

int run_bench(const BenchOptions& options) {
    const std::size_t emitters = options.particles / life_ticks;
    Scene vector(options.particles, 1, default_kernels());
    Scene scalar(options.particles, 1, scalar_kernels());
    Scene crowd(options.particles, emitters, default_kernels());
    BareLoop bare(options.particles);

    // Taking turns exposes all four to the same changes in the machine's load.
    std::array<double, 4> best;
    best.fill(std::numeric_limits<double>::infinity());
    for (int round = 0; round < rounds; ++round) {
        time_round(vector, best[0]);
        time_round(scalar, best[1]);
        time_round(crowd, best[2]);
        time_round(bare, best[3]);
    }
    if (digest(vector.simulation()) != digest(scalar.simulation())) {
        throw Error("the vector and scalar paths disagree, which is a bug in Sparkwire");
    }

    const std::size_t live = vector.simulation().particle_count();
    const std::string target = default_kernels().target;
    fmt::print("{} live ballistic particles; a tick has births, deaths, motion, size and colour\n\n", live);
    fmt::print("{:<40}{:>15}{:>12}\n", "", "ns a particle", "ms a tick");
    const auto row = [&](const std::string& label, double tick) {
        fmt::print("{:<40}{:>15.2f}{:>12.3f}\n", label, tick / static_cast<double>(live), tick / 1e6);
    };
    row("vector (" + target + ")", best[0]);
    row("scalar", best[1]);
    row(fmt::format("vector, from {} emitters", emitters), best[2]);
    row("bare vector loop, no births or deaths", best[3]);
    fmt::print(
        "\nvector is {:.2f} times as fast as scalar, and takes {:.2f} times as long as the bare loop\n",
        best[1] / best[0], best[0] / best[3]);
    bench_drawing(options.particles);
    return 0;
}

} // namespace sparkwire
