// The order in which a viewer catches up, and the work that it does not do.
#include "shared/simulation/particles/digest.hpp"
#include "sparkwire/viewer.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::map<std::string, std::string> lasting_effects{
    {"decal", R"({"burst": 1, "lifetime": 10, "priority": 2})"},
    {"screen", R"({"rate": 20, "lifetime": 1, "priority": 9})"},
    {"plume",
     R"({"params": {"size": 1}, "rate": 200, "lifetime": 2, "size": "v.size", "velocity": {"spread": 2}})"},
    {"pebble", R"({"burst": 1, "lifetime": 5, "gravity": 9, "reach": 8, "collision": {"type": "bounce"}})"}};

/// One decal a tick, each nearer to the origin than the last.
std::string approaching_decals(Tick count) {
    std::string script;
    for (Tick tick = 0; tick < count; ++tick) {
        script +=
            fmt::format(R"({{"tick":{},"op":"emit","effect":"decal","at":[{},0,0]}})", tick, count - tick) +
            "\n";
    }
    return script;
}

/// One that can rebuild for only a few ticks in each frame.
Playhead slow_rebuilder(const Scene& scene) {
    return {open_source(scene.source()), {.rebuild_steps = 300'000}};
}

std::uint64_t digest_by_steps(const Scene& scene, Tick tick) {
    Playhead viewer(open_source(scene.source()), {});
    while (viewer.tick() != tick && viewer.step()) {
    }
    return digest(viewer.simulation());
}

/// The x of each particle of an effect, in order.
std::vector<double> xs_of_effect(const Playhead& viewer, const std::string& effect) {
    std::vector<double> xs;
    for (const auto& pool : viewer.simulation().pools()) {
        for (std::size_t i = 0; pool->name() == effect && i < pool->size(); ++i) {
            xs.push_back(pool->particle(i).position[0]);
        }
    }
    std::ranges::sort(xs);
    return xs;
}

} // namespace

TEST_CASE("After a seek, emitters come back by priority and then by nearness", "[rebuild]") {
    const Scene scene(lasting_effects,
                      approaching_decals(100) +
                          R"({"tick":100,"op":"start","id":"a","effect":"screen","at":[120,0,0]})");
    Playhead viewer = slow_rebuilder(scene);
    std::set<std::size_t> counts;
    for (int frame = 0; frame < 10'000 && !viewer.complete(); ++frame) {
        viewer.show(150);
        const std::vector<double> decals = xs_of_effect(viewer, "decal");
        counts.insert(decals.size());
        REQUIRE(viewer.complete() == (decals.size() == 100));
        if (!decals.empty()) {
            REQUIRE(!xs_of_effect(viewer, "screen").empty());
            REQUIRE(decals.back() == static_cast<double>(decals.size()));
        }
    }
    CHECK(counts.size() > 2);
    CHECK(digest(viewer.simulation()) == digest_by_steps(scene, 150));
}

TEST_CASE("An urgent emitter overtakes a rebuild that has begun", "[rebuild]") {
    const Scene scene(lasting_effects,
                      approaching_decals(10) +
                          R"({"tick":140,"op":"start","id":"a","effect":"screen","at":[-135,0,0]})");
    Playhead viewer = slow_rebuilder(scene);
    viewer.show(150);
    viewer.look({WorldLocation{"", Place::nearest({-20, 0, 0})}});
    for (int frame = 0; frame < 10'000 && xs_of_effect(viewer, "screen").empty(); ++frame) {
        viewer.show(150);
    }
    CHECK(!xs_of_effect(viewer, "screen").empty());
    CHECK(xs_of_effect(viewer, "decal").empty());
}

TEST_CASE("An emitter that takes many frames to rebuild misses nothing that happens meanwhile", "[rebuild]") {
    std::string script = R"({"tick":0,"op":"start","id":"a","effect":"plume"}
        {"tick":0,"op":"start","id":"b","effect":"plume"}
        {"tick":0,"op":"start","id":"c","effect":"plume"}
        {"tick":103,"op":"set","id":"a","params":{"size":3}}
        {"tick":104,"op":"stop","id":"b"}
        {"tick":105,"op":"remove","id":"c"})";
    for (Tick tick = 90; tick < 200; ++tick) {
        script += fmt::format("\n"
                              R"({{"tick":{},"op":"move","id":"a","at":[{},0,0]}})",
                              tick, tick % 7);
    }
    const Scene scene(lasting_effects, script);
    const double ticks_per_frame = GENERATE(1.0, 0.25);
    Playhead viewer(open_source(scene.source()), {.rebuild_steps = 1});
    for (double moment = 100; moment < 200 && !viewer.complete(); moment += ticks_per_frame) {
        viewer.show(moment);
    }
    REQUIRE((viewer.complete() && viewer.tick() > 105U));
    CHECK(viewer.counters().rebuilt == 2);
    CHECK(digest(viewer.simulation()) == digest_by_steps(scene, viewer.tick().value_or(0)));
}

TEST_CASE("A late edit rebuilds only the emitters that can reach it", "[rebuild]") {
    const Scene scene(lasting_effects, R"({"tick":0,"op":"emit","effect":"pebble","at":[0.5,2,0.5]}
        {"tick":0,"op":"emit","effect":"pebble","at":[100,2,0]}
        {"tick":0,"op":"emit","effect":"decal"}
        {"tick":1,"op":"blocks","from":[-2,-1,-2],"to":[2,-1,2],"block":"stone"})");
    const Timeline timeline(scene.source(), 20);
    ViewerSimulation viewer(timeline.source->assets());
    viewer.play(timeline.frames[0]);
    const std::uint64_t before = viewer.rebuilt();
    while (viewer.tick() != 20U) {
        viewer.guess();
    }
    for (const Frame& frame : std::span(timeline.frames).subspan(1)) {
        viewer.play(frame);
    }
    CHECK(viewer.rebuilt() - before == 1);
    CHECK(digest(viewer.simulation()) == digest_by_steps(scene, 20));
}

TEST_CASE("A history spends nothing on a burst that merely lives on", "[rebuild]") {
    const auto work_of_last_tick = [](Tick decals) {
        const Timeline timeline(Scene(lasting_effects, approaching_decals(decals)).source(), 110);
        const auto allowance = std::make_shared<Allowance>(CostLimits());
        const Allowance::InForce in_force(allowance.get());
        History history(timeline.source->assets());
        std::uint64_t before = 0;
        for (const Frame& frame : timeline.frames) {
            before = allowance->spent();
            history.record(frame);
        }
        REQUIRE(history.size() == decals);
        return allowance->spent() - before;
    };
    CHECK(work_of_last_tick(100) == work_of_last_tick(0));
}

TEST_CASE("A viewer tells its game when the picture is complete", "[rebuild]") {
    const Scene scene(
        {{"storm", R"({"rate": 20000, "lifetime": 5, "velocity": {"spread": 2}, "gravity": 1})"}},
        R"({"tick":0,"op":"start","id":"a","effect":"storm"})");
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    CHECK(!viewer.complete());
    viewer.seek(200);
    CHECK((!viewer.complete() && viewer.waiting_emitters() == 1));
    CHECK(viewer.settle(200, std::chrono::seconds(60)));
    CHECK((viewer.complete() && viewer.waiting_emitters() == 0));
    CHECK(static_cast<double>(viewer.particle_count()) == Approx(20'000 * 5).epsilon(0.02));
}
