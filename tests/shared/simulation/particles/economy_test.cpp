// What a tick may cost in memory, and what threads may change.
#include "client/app/bench/hills.hpp"
#include "client/app/bench/scene.hpp"
#include "client/app/bench/scripts.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "sparkwire/workers.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <cfenv>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("A steady tick allocates nothing", "[simulation][threads]") {
    const Environment hills = rolling_hills();
    Workers workers(2);
    const std::map<std::string, Workload> workloads{
        {"one emitter", {.particles = 2000}},
        {"small emitters", {.particles = 2000, .emitters = 200}},
        {"drawn between ticks", {.particles = 2000, .settings = {.interpolate = true}}},
        {"on a budget", {.particles = 20'000, .emitters = 10, .settings = {.caps = {.particles = 1000}}}},
        {"on two threads", {.particles = 17'000, .settings = {.jobs = workers.jobs()}}},
        {"bouncing", {bouncing_effect, 1000, 1, 0, {.environment = &hills}}}};
    for (const auto& [name, workload] : workloads) {
        SteadyScene scene(workload);
        const std::size_t before = allocations();
        for (int tick = 0; tick < 140; ++tick) {
            scene.step();
        }
        const std::size_t made = allocations() - before;
        INFO(name);
        CHECK(made == 0);
    }
}

TEST_CASE("A ballistic particle takes at most 64 bytes", "[simulation]") {
    for (const std::size_t particles : {5000, 10'000, 23'000}) {
        const SteadyScene scene({.particles = particles});
        REQUIRE(scene.simulation().particle_count() == particles);
        CHECK(scene.simulation().pools().front()->bytes() <= 64 * particles);
    }
}

TEST_CASE("A fixed pool has its memory from the first tick, and keeps it", "[simulation]") {
    const SteadyScene scene(
        {.particles = 100, .settings = {.caps = {.particles = 5000}, .fixed_pool = true}});
    const std::size_t capacity = scene.simulation().pools().front()->capacity();
    CHECK((capacity >= 5000 && capacity < 5050));
}

TEST_CASE("Any threads give the same particles, with a budget too, whatever their rounding",
          "[simulation][threads]") {
    Workers workers(3);
    std::size_t rounds = 0;
    const Jobs careless{5, [&](std::size_t count, const Jobs::Job& job) {
                            ++rounds;
                            std::fesetround(FE_UPWARD);
                            for (std::size_t index = count; index-- != 0;) {
                                job(index);
                            }
                            std::fesetround(FE_TONEAREST);
                        }};
    const Caps caps = GENERATE(Caps(), Caps{.particles = 26'000, .policy = Policy::evict_oldest});
    const auto outcome = [&](const Jobs& jobs) {
        const SteadyScene scene({uneven_effect, 30'000, 7, 3, {.caps = caps, .jobs = jobs}});
        const Simulation& simulation = scene.simulation();
        return std::tuple(digest(simulation), simulation.live(3), simulation.counters().expired);
    };
    const auto alone = outcome({});
    CHECK((outcome(workers.jobs()) == alone));
    CHECK((outcome(careless) == alone));
    CHECK(rounds > 100);
}

TEST_CASE("Threads share effects that collide and have children, and give the same particles",
          "[simulation][threads]") {
    const std::vector<std::string> effects =
        GENERATE(std::vector<std::string>{"sparks"},
                 std::vector<std::string>{"fireworks", "sparks", "rain", "explosion"});
    const Scene scene({}, busy_script(effects, 16));
    const Caps caps = GENERATE(Caps(), Caps{.particles = 20'000});
    const auto outcome = [&](const Jobs& jobs) {
        Playhead viewer(open_source(scene.source()),
                        {.viewpoint = {.caps = caps}, .interpolate = true, .jobs = jobs});
        while (viewer.tick() != 16 && viewer.step()) {
        }
        const Simulation& simulation = viewer.simulation();
        return std::tuple(digest(simulation), simulation.emitter_count(), simulation.counters().spawned,
                          simulation.counters().expired);
    };
    Workers workers(3);
    std::size_t rounds = 0;
    const Jobs counted{3, [&, lent = workers.jobs()](std::size_t count, const Jobs::Job& job) {
                           ++rounds;
                           lent.run(count, job);
                       }};
    CHECK((outcome(counted) == outcome({})));
    CHECK(rounds > 4);
}

TEST_CASE("A burst leaves the emitters' table at once, and keeps its row while it has particles",
          "[simulation]") {
    Playing playing = Playing::script(
        R"({"params": {"size": 1}, "burst": 2, "lifetime": 1, "size": {"over_life": ["v.size", 0]}})", R"(
        {"tick":0,"op":"emit","effect":"e","at":[0,0,0]}
        {"tick":5,"op":"emit","effect":"e","at":[0,0,0]})");
    CHECK(playing.at(5).size() == 4);
    const Emitters& emitters = playing.simulation().pools().front()->emitters();
    CHECK(emitters.count() == 2);
    CHECK(emitters.table().rows() == 0);
    CHECK(playing.at(22).size() == 2);
    CHECK(emitters.count() == 1);
}

TEST_CASE("A pool that has taken a parameter as a constant still plays another value", "[simulation]") {
    const std::string effect =
        R"({"params": {"wind": 1}, "burst": 4000, "lifetime": 2, "acceleration": ["v.wind", 0, 0]})";
    Playing playing = Playing::script(effect, R"(
        {"tick":0,"op":"emit","effect":"e","at":[0,0,0],"params":{"wind":1.5}}
        {"tick":15,"op":"emit","effect":"e","at":[0,0,0],"params":{"wind":1.75}})");
    const std::vector<Particle> particles = playing.at(29);
    REQUIRE(particles.size() == 8000);
    REQUIRE(playing.simulation().pools().size() == 1);
    CHECK(particles.front().position[0] == Approx(1.5 * 1.5 * 1.5 / 2));
    CHECK(particles.back().position[0] == Approx(1.75 * 0.75 * 0.75 / 2));
}

TEST_CASE("Particles stay where they were born when their emitter first leaves its cell", "[simulation]") {
    Playing playing = Playing::script(R"({"rate": 20, "lifetime": 5})", R"(
        {"tick":0,"op":"move","id":"a","at":[100.5,0,-7.25]}
        {"tick":0,"op":"start","id":2,"effect":"e","anchor":"a"}
        {"tick":10,"op":"move","id":"a","at":[-3000,64,0],"teleport":true})");
    const std::vector<Particle> particles = playing.at(20);
    REQUIRE(particles.size() == 20);
    CHECK(particles.front().position == Position{100.5, 0, -7.25});
    CHECK(particles.back().position == Position{-3000, 64, 0});
}

TEST_CASE("The limit on emitters holds for all effects together, on any threads", "[simulation][threads]") {
    const auto parent = [](int burst) {
        return R"({"lifetime": 0.1, "sub_emitters": [{"on": "death", "effect": {"burst": 1, "lifetime": 5}}], "burst": )" +
               std::to_string(burst) + "}";
    };
    const Scene scene({{"a", parent(510'000)}, {"b", parent(520'000)}}, R"(
        {"tick":0,"op":"emit","effect":"a","at":[0,0,0]}
        {"tick":0,"op":"emit","effect":"b","at":[0,0,0]})");
    Workers workers(2);
    Playhead viewer(open_source(scene.source()), {.jobs = workers.jobs()});
    while (viewer.tick() != 2 && viewer.step()) {
    }
    CHECK(viewer.simulation().emitter_count() == limits::emitters - 2); // the parents have gone
    CHECK(viewer.simulation().counters().over_budget == 30'002);
}

TEST_CASE("A forgotten effect's number can go to another effect, once its emitters have gone",
          "[simulation]") {
    const Scene scene(
        {{"a", R"({"burst": 1, "lifetime": 0.2})"}, {"b", R"({"burst": 2, "emitters": [{"burst": 3}]})"}}, R"(
        {"tick":0,"op":"emit","effect":"a","at":[0,0,0]}
        {"tick":0,"op":"emit","effect":"b","at":[0,0,0]})");
    const Timeline timeline(scene.source(), 0);
    std::map<std::string, Define> defines;
    for (const Entry& entry : timeline.frames[0].entries) {
        if (const auto* define = std::get_if<Define>(&entry)) {
            defines.emplace(define->name, *define).first->second.number = 0;
        }
    }
    Definitions definitions;
    Simulation simulation(definitions);
    definitions.add(defines.at("a"), timeline.source->assets());
    simulation.start({.id = 1});
    simulation.run_tick();
    definitions.forget(0);
    definitions.add(defines.at("b"), timeline.source->assets());
    CHECK_THAT(error_of([&] { simulation.start({.id = 2}); }), Catch::Contains("still in use"));
    simulation.drop(std::array{Id{1}});
    simulation.start({.id = 2});
    simulation.run_tick();
    CHECK(simulation.particle_count() == 5);
}
