// sparkwire bench: a full tick on each path, and a draw list. docs/performance.md has the method.
#include "client/bench/bare_loop.hpp"
#include "client/bench/draw_bench.hpp"
#include "client/bench/scene.hpp"
#include "client/cli/commands.hpp"
#include "shared/simulation/digest.hpp"
#include "shared/text/error.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

void bench_drawing(std::size_t particles) {
    constexpr int frames = 4;
    const SteadyScene scene({.particles = particles, .settings = {.interpolate = true}});
    ListBuilding building(scene.simulation(), false);
    ListBuilding copying(scene.simulation(), true);
    DepthSorting sorting(scene.simulation());
    const std::vector<double> best = least_times({{[&] { sorting.step(); }, frames},
                                                  {[&] { building.step(); }, frames},
                                                  {[&] { copying.step(); }, frames}});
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
    const std::size_t emitters = options.particles / SteadyScene::life_ticks;
    SteadyScene vector({.particles = options.particles});
    SteadyScene scalar({.particles = options.particles, .settings = {.kernels = &scalar_kernels()}});
    SteadyScene crowd({.particles = options.particles, .emitters = emitters});
    BareLoop bare(options.particles);
    const std::vector<double> best = least_times(
        {vector.timed(), scalar.timed(), crowd.timed(), {[&] { bare.step(); }, SteadyScene::life_ticks}});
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
