// What makes an effect essential, and the limits that then apply to it.
#include "shared/simulation/text/limits.hpp"
#include "tests/support/control.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

LoadedEffect loaded_beside_vital(const std::string& effect) {
    const Scene scene({{"e", effect}, {"vital", R"({"burst": 1, "essential": true})"}}, "");
    return Catalogue({scene.folder().path()}, default_tick_rate).loaded("e");
}

/// A game whose "wall" takes two fifths of the limit, and is never simulated.
struct EssentialGame {
    static_assert(limits::essential_particles == 100'000);
    ControlFixture fixture;
    ControlClient client{fixture, ""};

    EssentialGame() {
        REQUIRE(takes(
            R"({"op":"define","effect":"wall","as":{"essential":true,"burst":40000,"lifetime":"v.life",)"
            R"("params":{"life":{"default":0.2,"max":5}}}})"));
    }

    bool takes(const std::string& line) { return client.ask(line).starts_with(R"({"ok": true)"); }

    void wait(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) {
            fixture.service.advance();
        }
    }
};

const std::string a_wall = R"({"op":"emit","effect":"wall"})";

} // namespace

TEST_CASE("An effect is essential if any of its emitters is, or occludes", "[essential]") {
    for (
        const char* effect :
        {R"({"extends": "vital"})", R"({"emitters": ["smoke", "vital"]})",
         R"({"emitters": ["smoke"], "essential": true})",
         R"({"burst": 1, "sub_emitters": [{"on": "death", "effect": "vital"}]})",
         R"({"burst": 1, "essential": false, "occlusion": 0.1})",
         R"({"burst": 1, "sub_emitters": [{"on": "death", "effect": {"burst": 1, "occlusion": [0, 1]}}]})"}) {
        CAPTURE(effect);
        CHECK(loaded_beside_vital(effect).culling.essential);
    }
    CHECK_FALSE(loaded_beside_vital(R"({"extends": "vital", "essential": false})").culling.essential);
    CHECK_FALSE(loaded_beside_vital(R"({"burst": 1, "occlusion": 0})").culling.essential);
}

TEST_CASE("An essential effect with no bound is refused as it loads, with the remedy", "[essential]") {
    const auto fault_with = [](const std::string& fields) {
        return error_of([&] { loaded_beside_vital(R"({"essential": true, )" + fields + "}"); });
    };
    CHECK_THAT(fault_with(R"("params": {"n": 5}, "rate": "v.n")"),
               Contains("e.json") && Contains(R"(add "max_particles", or give a "max")"));
    CHECK_THAT(fault_with(R"("burst": 100001)"), Contains("could have 100001 particles"));
    CHECK_THAT(
        fault_with(
            R"("burst": 400, "sub_emitters": [{"on": "death", "chance": 0.01, "effect": {"burst": 300}}])"),
        Contains("could have 120400 particles"));
    CHECK(fault_with(R"("params": {"n": 5}, "rate": "v.n", "max_particles": 50)") == "no error");
    CHECK(fault_with(R"("params": {"n": {"default": 5, "max": 50}}, "rate": "v.n")") == "no error");
}

TEST_CASE("An effect's bound on its particles is never passed, and is near what simple effects reach",
          "[essential]") {
    const std::string effect = GENERATE(
        R"({"burst": 30, "lifetime": 2})", R"({"rate": 33, "lifetime": 1.3})",
        R"({"burst": 5, "rate": 50, "duration": 0.5, "lifetime": 3})",
        R"({"burst": 9, "duration": 0.37, "loop": true, "lifetime": 2})",
        R"({"rate": 500, "lifetime": 1, "max_particles": 20, "pattern": {"type": "circle", "count": 3}})",
        R"({"rate": 10, "lifetime": 0.5, "sub_emitters": [{"on": "death", "effect": {"burst": 4, "lifetime": 2}}]})",
        R"({"burst": 3, "lifetime": 2, "sub_emitters": [{"on": "tick", "effect": {"burst": 2, "lifetime": 0.5}}]})");
    CAPTURE(effect);
    const std::size_t most = std::ranges::max(Playing(effect).counts(100));
    const std::size_t bound = loaded_beside_vital(effect).effect->most_particles;
    CHECK(most <= bound);
    CHECK(bound <= 2 * most);
}

TEST_CASE("The sum of essential particles is limited at the command, until some are gone", "[essential]") {
    EssentialGame game;
    REQUIRE(game.takes(R"({"op":"start","id":"a","effect":"wall"})"));
    REQUIRE(game.takes(a_wall));
    for (const std::string& line : {a_wall, std::string(R"({"op":"start","id":"b","effect":"wall"})"),
                                    std::string(R"({"op":"burst","id":"a"})")}) {
        CHECK_THAT(game.client.ask(line),
                   Contains("40000 essential particles to the 80000") && Contains("overloaded"));
    }
    CHECK(game.takes(R"({"op":"set","id":"a","params":{"life":5}})"));
    CHECK(game.takes(R"({"op":"emit","effect":"sparks"})"));
    CHECK(game.takes(R"({"op":"remove","id":"a"})"));
    // An event that waits keeps its room.
    CHECK(game.takes(R"({"op":"emit","effect":"wall","delay":0.5})"));
    CHECK_FALSE(game.takes(a_wall));
    game.wait(50);
    CHECK(game.fixture.service.stats().commands.failed == 0);
    CHECK(game.takes(a_wall));
    CHECK(game.takes(a_wall));
}

TEST_CASE("Overrides count towards the bound, and a block cannot play an essential effect", "[essential]") {
    EssentialGame game;
    CHECK(game.takes(R"({"op":"emit","effect":"wall","count":1000})"));
    CHECK_THAT(game.client.ask(R"({"op":"emit","effect":"wall","count":200000})"),
               Contains("but the limit is 100000"));
    CHECK_THAT(game.client.ask(R"({"op":"emit","effect":"wall","pattern":{"type":"circle","count":3}})"),
               Contains("but the limit is 100000"));
    CHECK(game.takes(R"({"op":"emit","effect":"wall","count":10,"pattern":{"type":"circle","count":3}})"));
    CHECK_THAT(game.client.ask(R"({"op":"block","name":"vent","ambient":{"effect":"wall"}})"),
               Contains("cannot be a block's ambient effect"));
}

TEST_CASE("A command makes an effect of any format essential, if it has a bound", "[essential]") {
    const Scene scene({{"few", bedrock({{"emitter_rate_instant", R"({"num_particles": 7})"}})},
                       {"any", bedrock({{"emitter_rate_instant", R"({"num_particles": "v.n"})"}})}},
                      R"({"tick":0,"op":"define","effect":"few","essential":true}
{"tick":0,"op":"emit","effect":"few"})");
    Playhead viewer(open_source(scene.source()), {.viewpoint = {.caps = {.particles = 0}}});
    viewer.step();
    CHECK(viewer.simulation().particle_count() == 7);

    ControlFixture fixture({.effects = {scene.folder().path()}, .driven = true});
    CHECK_THAT(ControlClient(fixture, "").ask(R"({"op":"define","effect":"any","essential":true})"),
               Contains("needs a bounded count"));
}

TEST_CASE("An overloaded server still takes essential effects", "[essential][overload]") {
    EssentialGame game;
    REQUIRE(game.takes(R"({"op":"define","effect":"sparks","priority":9})"));
    game.fixture.clock_step = std::chrono::milliseconds(50);
    game.wait(100);
    CHECK_THAT(game.client.ask(R"({"op":"emit","effect":"sparks"})"), Contains(R"("least_priority": 10)"));
    CHECK(game.takes(a_wall));
}
