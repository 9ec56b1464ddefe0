// How a viewer's frames fare after a seek or a join, and at a first prediction.
// docs/operations/performance.md has the method.
#include "shared/platform/this_process.hpp"
#include "sparkwire/viewer.hpp"
#include "tests/support/network.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

constexpr Tick arrival_tick = 1150;
constexpr Seconds frame_time{1.0 / 60};

const std::map<std::string, std::string> battle_effects{
    {"decal",
     R"({"burst": 1, "lifetime": 120, "priority": 2, "color": {"over_life": {"0.9": "#222222", "1": "#22222200"}}})"},
    {"blizzard", R"({"rate": 10000, "lifetime": 5, "velocity": {"spread": 3}, "gravity": 1, "drag": 0.5,
                     "size": {"over_life": [0.1, 0.3]}})"}};

/// A smoke of priority 9 begins 100 ticks before the arrival, amid `count` of `effect`.
std::string battle_script(const std::string& effect, const std::string& op, Tick count) {
    std::string script = R"({"tick":0,"op":"define","effect":"smoke","priority":9}
        {"tick":0,"op":"blocks","from":[-60,-2,-60],"to":[60,-1,60],"block":"stone"}
        {"tick":1050,"op":"start","id":"smoke","effect":"smoke","at":[30,0,30]})";
    SeededRandom rng(1);
    for (Tick i = 0; i < count; ++i) {
        script += fmt::format("\n"
                              R"({{"tick":{},"op":"{}",{}"effect":"{}","at":[{},0,{}]}})",
                              i * 1000 / count, op, op == "start" ? fmt::format(R"("id":{},)", i) : "",
                              effect, rng.between(-50, 50), rng.between(-50, 50));
    }
    return script;
}

double cpu_milliseconds_for(const std::function<void()>& work) {
    const auto before = thread_cpu_time();
    work();
    return Seconds(thread_cpu_time() - before).count() * 1000;
}

/// `frame` moves the viewer on, and returns what that cost.
void print_recovery(const std::string& name, const Playhead& viewer, const std::function<double()>& frame) {
    int frames = 0;
    int smoke_frame = 0;
    double longest = 0;
    double total = 0;
    while (!viewer.complete()) {
        const double milliseconds = frame();
        longest = std::max(longest, milliseconds);
        total += milliseconds;
        frames += viewer.tick() ? 1 : 0;
        for (const auto& pool : viewer.simulation().pools()) {
            smoke_frame =
                smoke_frame == 0 && pool->name() == "smoke" && pool->size() != 0 ? frames : smoke_frame;
        }
    }
    fmt::print("{:<28}{:>12}{:>12}{:>12.2f}{:>12.2f}{:>12}\n", name, smoke_frame, frames, longest, total,
               viewer.simulation().particle_count());
}

void print_recoveries(const std::string& name, const std::string& script) {
    const Scene scene(battle_effects, script);
    const Timeline timeline(scene.source(), arrival_tick + 400);
    const std::string log = scene.folder().path("battle.swlog");
    timeline.record(log);

    Playhead seeker(open_source({.source = log}), {.interpolate = true});
    double moment = arrival_tick;
    print_recovery(name + ", seek", seeker, [&] {
        return cpu_milliseconds_for([&] { seeker.show(moment += frame_time.count() * default_tick_rate); });
    });

    Network network(timeline);
    network.fast_forward(arrival_tick);
    network.start();
    Playhead& joiner = *network.join().viewer;
    print_recovery(name + ", join", joiner, [&] {
        network.wait(frame_time);
        return cpu_milliseconds_for([&] { joiner.play(frame_time); });
    });
}

} // namespace

TEST_CASE("Frames after a seek and a join", "[.benchmark][.recovery]") {
    fmt::print("{:<28}{:>12}{:>12}{:>12}{:>12}{:>12}\n", "", "smoke frame", "last frame", "longest, ms",
               "all, ms", "particles");
    print_recoveries("3,000 decals", battle_script("decal", "emit", 3000));
    print_recoveries("300 fires", battle_script("fire", "start", 300));
    print_recoveries("one heavy emitter", battle_script("blizzard", "start", 1));
}

TEST_CASE("A first predicted effect against a second", "[.benchmark][.recovery]") {
    fmt::print("{:<28}{:>12}{:>12}\n", "", "first, ms", "second, ms");
    for (const char* effect : {"sparks", "smoke", "explosion", "fireworks"}) {
        const Scene empty({}, "");
        Viewer viewer(empty.script());
        viewer.seek(1);
        const double first = cpu_milliseconds_for([&] { viewer.emit(effect); });
        fmt::print("{:<28}{:>12.2f}{:>12.2f}\n", effect, first,
                   cpu_milliseconds_for([&] { viewer.emit(effect); }));
    }
}
