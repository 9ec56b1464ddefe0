// sparkwire bench: the cases of the benchmark. docs/operations/performance.md has the method.
#include "client/app/bench/bare_loop.hpp"
#include "client/app/bench/hills.hpp"
#include "client/app/bench/scene.hpp"
#include "client/app/bench/scripted_scene.hpp"
#include "client/app/bench/scripts.hpp"
#include "client/app/bench/timed_drawing.hpp"
#include "client/app/commands.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/platform/report.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "sparkwire/workers.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

const std::vector<std::string> showpieces{"comet",     "confetti",  "debris",   "embers",    "explosion",
                                          "fire",      "fireworks", "fountain", "glitter",   "light",
                                          "lightning", "rain",      "rocket",   "shockwave", "smoke",
                                          "snow",      "sparks",    "swarm",    "wisp"};
constexpr double showpiece_events = 25;

void print_case(std::string_view label, const TickCost& taken, const std::string& comparison = {}) {
    fmt::print("{:<32}{:>10.0f}{:>12.3f}{:>15.2f}{}\n", label, taken.particles, taken.nanoseconds / 1e6,
               taken.per_particle(), comparison.empty() ? "" : "   " + comparison);
    std::fflush(stdout);
}

std::string ratio_to(double time, double other, std::string_view against) {
    return fmt::format("{:.3g} of {}", time / other, against);
}

void require_same(const Simulation& one, const Simulation& other, const std::string& which) {
    if (digest(one) != digest(other)) {
        throw Error(which + " disagree, which is a bug in Sparkwire");
    }
}

class Benchmark {
public:
    explicit Benchmark(const BenchOptions& options)
        : particles_(options.particles), effects_(options.viewer.source.effects) {}

    void busy(std::string_view name, const std::vector<std::string>& effects, double events) {
        ScriptedScene scene(busy_script(effects, scaled(events)), builtins_);
        print_case(name, least_costs({&scene}).front());
    }

    void classic() {
        std::vector<std::string> names = builtins_.names();
        std::erase_if(names, [](const std::string& name) { return !name.starts_with("classic:"); });
        busy("classic", names, 600);
    }

    void given_effects() {
        Catalogue catalogue(effects_, default_tick_rate);
        std::vector<std::string> names;
        for (const std::filesystem::path& path : effects_) {
            for (const auto& [name, is_model] : catalogue.contents(path)) {
                try {
                    if (!is_model) {
                        catalogue.loaded(name);
                        names.push_back(name);
                    }
                } catch (const Error& error) {
                    messages().warn("{}; the mix leaves it out", error.what());
                }
            }
        }
        if (names.empty()) {
            throw Error("the case \"mix\" needs at least one effect that loads");
        }
        ScriptedScene scene(busy_script(names, scaled(30)), catalogue);
        print_case(fmt::format("mix of {} effects", names.size()), least_costs({&scene}).front());
    }

    void ballistic() const {
        const Environment hills = rolling_hills();
        BareLoop bare(particles_);
        SteadyScene plain({.particles = particles_});
        SteadyScene unread({.particles = particles_, .reads_looks = false});
        SteadyScene scalar({.particles = particles_, .settings = {.kernels = &scalar_kernels()}});
        SteadyScene bouncing({bouncing_effect, particles_ / 10, 25, 12, {.environment = &hills}});
        const Caps budget{.particles = static_cast<std::uint32_t>(particles_ / 100)};
        SteadyScene thinned({.particles = particles_, .settings = {.caps = budget}});
        const std::vector<double> best = least_times({{[&] { bare.step(); }, SteadyScene::life_ticks},
                                                      plain.timed(),
                                                      scalar.timed(),
                                                      bouncing.timed(),
                                                      thinned.timed(),
                                                      unread.timed()},
                                                     15);
        require_same(plain.simulation(), scalar.simulation(), "the vector and scalar paths");
        const auto cost_of = [&](std::size_t index, const SteadyScene& scene) {
            return TickCost{best[index], static_cast<double>(scene.simulation().particle_count())};
        };
        const auto print_beside_plain = [&](std::string_view label, const TickCost& taken) {
            print_case(label, taken,
                       ratio_to(taken.per_particle(), cost_of(1, plain).per_particle(), "ballistic"));
        };
        print_case("the bare loop", {best[0], static_cast<double>(particles_)});
        print_case("ballistic", cost_of(1, plain), ratio_to(best[1], best[0], "the bare loop"));
        print_beside_plain("ballistic, with no looks read", cost_of(5, unread));
        print_beside_plain("ballistic, on the scalar path", cost_of(2, scalar));
        print_beside_plain("ballistic, bouncing on hills", cost_of(3, bouncing));
        print_case("ballistic, on a budget of 1%", cost_of(4, thinned),
                   ratio_to(best[4], best[1], "the tick with no budget"));
    }

    void threads() {
        Workers workers(2);
        const std::string script = busy_script(showpieces, scaled(showpiece_events));
        ScriptedScene alone(script, builtins_);
        ScriptedScene paired(script, builtins_, {.jobs = workers.jobs()});
        const std::vector<TickCost> best = least_costs({&alone, &paired}, Timing::wall);
        require_same(alone.simulation(), paired.simulation(), "one thread and two");
        print_case("showpieces on one thread", best[0]);
        print_case("showpieces on two threads", best[1],
                   fmt::format("{:.3g} times as fast", best[0].per_particle() / best[1].per_particle()));
    }

    void frame() {
        constexpr Tick ticks = ScriptedScene::timed_ticks / 2;
        ScriptedScene scene(busy_script(showpieces, scaled(showpiece_events)), builtins_,
                            {.interpolate = true});
        TimedDrawing drawing({.distance = 120, .pitch = 30});
        drawing.draw(scene.simulation()); // takes its memory
        TickCost ticking;
        TimedDrawing::Times drawn;
        for (Tick tick = 0; tick < ticks; ++tick) {
            const TickCost taken = scene.play(1);
            const TimedDrawing::Times times = drawing.draw(scene.simulation());
            ticking = {ticking.nanoseconds + taken.nanoseconds / ticks,
                       ticking.particles + taken.particles / ticks};
            drawn = {drawn.list + times.list / ticks, drawn.copy + times.copy / ticks};
        }
        const double whole = ticking.nanoseconds + drawn.list + drawn.copy;
        print_case("a whole frame of showpieces", {whole, ticking.particles});
        for (const auto& [label, time] : {std::pair("  its tick", ticking.nanoseconds),
                                          {"  its draw list", drawn.list},
                                          {"  its copy", drawn.copy}}) {
            print_case(label, {time, ticking.particles}, ratio_to(time, whole, "the frame"));
        }
    }

    void flat() {
        compare_ticks("ballistic, in a viewer", ballistic_script(particles_ / 100),
                      "flat, each from an event", decal_script(particles_ / 10));
    }

    void emitters() {
        compare_ticks("Bedrock, from 1 emitter", bedrock_script(particles_, 1),
                      fmt::format("Bedrock, from {} emitters", particles_ / 10),
                      bedrock_script(particles_, particles_ / 10));
    }

private:
    [[nodiscard]] double scaled(double events) const {
        return events * static_cast<double>(particles_) / static_cast<double>(BenchOptions().particles);
    }

    void compare_ticks(std::string_view base_label, const std::string& base_script, std::string_view label,
                       const std::string& script) {
        ScriptedScene base(base_script, builtins_);
        ScriptedScene scene(script, builtins_);
        const std::vector<TickCost> best = least_costs({&base, &scene});
        print_case(base_label, best[0]);
        print_case(label, best[1], ratio_to(best[1].nanoseconds, best[0].nanoseconds, "the tick above"));
    }

    std::size_t particles_;
    std::vector<std::filesystem::path> effects_;
    Catalogue builtins_{{}, default_tick_rate};
};

struct BenchCase {
    std::string name;
    std::function<void(Benchmark&)> run;
};

std::vector<BenchCase> bench_cases() {
    const auto busy = [](const std::string& name, double events, const std::vector<std::string>& effects) {
        return BenchCase{name, [=](Benchmark& benchmark) { benchmark.busy(name, effects, events); }};
    };
    const auto one_effect = [&](const std::string& name, double events) {
        return busy(name, events, {name});
    };
    return {one_effect("sparks", 60),
            one_effect("explosion", 20),
            one_effect("smoke", 60),
            one_effect("fire", 40),
            one_effect("fireworks", 5),
            one_effect("fountain", 10),
            {"classic", &Benchmark::classic},
            busy("showpieces", showpiece_events, showpieces),
            {"mix", &Benchmark::given_effects},
            {"ballistic", &Benchmark::ballistic},
            {"threads", &Benchmark::threads},
            {"frame", &Benchmark::frame},
            {"flat", &Benchmark::flat},
            {"emitters", &Benchmark::emitters}};
}

} // namespace

std::vector<std::string> bench_case_names() {
    std::vector<std::string> names;
    std::ranges::transform(bench_cases(), std::back_inserter(names), &BenchCase::name);
    return names;
}

int run_bench(const BenchOptions& options) {
    if (!options.viewer.source.source.empty()) {
        return report_costs(options);
    }
    if (options.cases.contains("mix") && options.viewer.source.effects.empty()) {
        throw Error("the case \"mix\" needs --effects");
    }
    Benchmark benchmark(options);
    fmt::print("The vectors are {}.\n\n{:<32}{:>10}{:>12}{:>15}\n", default_kernels().target, "case",
               "particles", "ms a tick", "ns a particle");
    for (const auto& [name, run] : bench_cases()) {
        if (options.cases.empty() ? name != "mix" || !options.viewer.source.effects.empty()
                                  : options.cases.contains(name)) {
            run(benchmark);
        }
    }
    return 0;
}

} // namespace sparkwire
