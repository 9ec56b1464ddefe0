// What a server answers about lines of sight.
#include "tests/support/allocations.hpp"
#include "tests/support/control.hpp"
#include "tests/support/match.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <atomic>
#include <thread>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// A game whose "puff" stops half of a line along the x axis.
struct SightGame {
    ControlFixture fixture;
    ControlClient client{fixture, ""};

    SightGame() {
        order(R"({"op":"define","effect":"puff","as":{"burst":1,"lifetime":9,"size":2,"occlusion":0.5}})");
    }

    /// And closes the tick.
    void order(const std::string& line) {
        REQUIRE_THAT(client.ask(line), Contains(R"("ok": true)"));
        fixture.service.advance();
    }

    std::string ask(const std::string& more = "") {
        return client.ask(R"({"op":"sight","from":[-9,0,0],"to":[9,0,0])" + more + "}");
    }

    double sight(const std::string& more = "") {
        const Json reply = Json::parse(ask(more), {});
        return Fields(reply, "a reply").need("visibility").number();
    }
};

} // namespace

TEST_CASE("The control port gives the visibility at the last tick, in one world", "[sight]") {
    SightGame game;
    CHECK(game.ask() == R"({"ok": true, "visibility": 1, "tick": 0})");
    game.order(R"({"op":"start","id":"a","effect":"puff"})");
    CHECK(game.ask() == R"({"ok": true, "visibility": 0.5, "tick": 1})");
    game.order(R"({"op":"emit","effect":"puff","at":[4,0,0],"count":2})");
    game.order(R"({"op":"emit","effect":"puff","world":"cave"})");
    game.order(R"({"op":"emit","effect":"smoke"})");
    CHECK(game.sight() == 0.125);
    CHECK(game.sight(R"(,"world":"cave")") == 0.5);
    CHECK(game.sight(R"(,"world":"sea")") == 1);
    game.order(R"({"op":"remove","id":"a"})");
    CHECK(game.sight() == 0.25);

    CHECK_THAT(game.ask(R"(,"viewr":"ana")"), Contains(R"(did you mean \"viewer\")"));
    CHECK_THAT(game.client.ask(R"({"op":"sight","from":[0,0,0],"to":[2e9,0,0]})"), Contains(R"("invalid")"));
    CHECK_THAT(game.client.ask(R"({"op":"batch","commands":[{"op":"sight"}]})"), Contains("is a question"));
}

TEST_CASE("Sight goes back a second, with the particles and the terms of that tick", "[sight]") {
    SightGame game;
    game.order(R"({"op":"start","id":"a","effect":"puff"})");
    game.order(R"({"op":"viewer","id":"ana","off":true})");
    game.order(R"({"op":"remove","id":"a"})");
    CHECK_THAT(game.ask(R"(,"tick":4)"), Contains("tick 4 is in the future"));
    while (game.fixture.service.advance() < 1 + default_tick_rate) {
    }
    CHECK(game.sight() == 1);
    CHECK(game.sight(R"(,"tick":1,"viewer":"ana")") == 0.5);
    CHECK(game.sight(R"(,"tick":2,"viewer":"ana")") == 1);
    CHECK(game.sight(R"(,"tick":2)") == 0.5);
    CHECK(game.sight(R"(,"tick":3)") == 1);
    CHECK_THAT(game.ask(R"(,"tick":0)"), Contains("tick 0 is too old") && Contains("known is 1"));
}

TEST_CASE("Sight is blocked only by what is addressed to the viewer", "[sight]") {
    SightGame game;
    game.order(R"({"op":"viewer","id":"ana","groups":["red"]})");
    game.order(R"({"op":"emit","effect":"puff","to":{"groups":["red"]}})");
    game.order(R"({"op":"emit","effect":"puff","to":{"except":["bo"]}})");
    CHECK(game.sight(R"(,"viewer":"ana")") == 0.25);
    CHECK(game.sight(R"(,"viewer":"cy")") == 0.5);
    CHECK(game.sight(R"(,"viewer":"bo")") == 1);
    CHECK(game.sight() == 1);

    // One who is let in later is not shown the particles from before.
    game.order(R"({"op":"start","id":"a","effect":"puff","to":{"viewers":["cy"]}})");
    game.order(R"({"op":"audience","id":"a","to":"everyone"})");
    CHECK(game.sight(R"(,"viewer":"cy")") == 0.25);
    CHECK(game.sight(R"(,"viewer":"bo")") == 1);
    game.order(R"({"op":"viewer","off":true})");
    CHECK(game.sight(R"(,"viewer":"ana")") == 1);
}

TEST_CASE("Occlusion follows a particle's age and phase, and the server moves it against the blocks",
          "[sight]") {
    SightGame game;
    game.order(R"({"op":"blocks","from":[-2,-1,-2],"to":[2,-1,2],"block":"stone"})");
    game.order(
        R"({"op":"define","effect":"puff","as":{"burst":1,"lifetime":4,"size":2,"gravity":20,"collision":"stop",)"
        R"("occlusion":{"over_life":[1,0]},"phases":[{"for":3},{"occlusion":0.9}]}})");
    game.order(R"({"op":"emit","effect":"puff","at":[0,5,0]})");
    CHECK(game.sight() == 1);
    const auto sight_after = [&](int ticks) {
        for (int tick = 0; tick < ticks; ++tick) {
            game.fixture.service.advance();
        }
        return game.sight();
    };
    CHECK(sight_after(40) == Approx(0.5).margin(1e-3));
    CHECK(sight_after(30) == Approx(0.1).margin(1e-3));
    CHECK(sight_after(15) == 1);
}

TEST_CASE("A game's threads get a settled viewer's answer while the server ticks", "[sight]") {
    Server server({.driven = true});
    CHECK(server.sight({}, {1, 0, 0}) == 1);
    Viewer viewer(server.admit("ana", {}, {.groups = {"red"}}), {.caps = {.particles = 0, .off = true}});
    const EffectHandle fog =
        server.define("fog", EffectBuilder{}.rate(60).lifetime(1).spread(2).size(1.5).occlusion({0.02, 0.1}));
    const EmitterHandle cloud = server.start(fog, {.to = {.groups = {"red"}}});
    const Position eye{-5, 0.1, 0};
    const Position target{5, 0, 0.3};
    std::atomic<int> outside = 0;
    {
        const std::jthread bot([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                const double visibility = server.sight(eye, target, {.viewer = "ana"});
                outside += visibility > 0 && visibility <= 1 ? 0 : 1;
                std::this_thread::yield();
            }
        });
        for (int tick = 0; tick < 50; ++tick) {
            server.advance();
        }
    }
    CHECK(outside == 0);
    await([&] { return viewer.settle(server.advance(), std::chrono::milliseconds(100)); },
          [] { return "the viewer never settled"; });
    CHECK(viewer.sight(eye, target) < 0.9);
    CHECK(server.sight(eye, target, {.viewer = "ana"}) == viewer.sight(eye, target));
    CHECK(server.sight(eye, target) == 1);
    CHECK_THAT(error_of([&] {
                   static_cast<void>(server.sight(eye, {std::nan(""), 0, 0}));
               }),
               !Contains("no error"));
}

TEST_CASE("Keeping sight allocates nothing in a steady tick, and nothing at all without occlusion",
          "[sight]") {
    const bool occludes = GENERATE(false, true);
    const Scene scene(
        {{"e", fmt::format(R"({{"burst": 50, "lifetime": 30, "occlusion": {}}})", occludes ? 0.5 : 0)}},
        R"({"tick":0,"op":"emit","effect":"e"})");
    const Timeline timeline(scene.source(), 60);
    History history(timeline.source->assets());
    SightHistory sight_history(history, default_tick_rate);
    std::size_t count = 0;
    for (const Frame& frame : timeline.frames) {
        history.record(frame);
        const std::size_t before = allocations();
        sight_history.follow();
        count += !occludes || frame.tick > 2 * default_tick_rate ? allocations() - before : 0;
    }
    CHECK(count == 0);
    CHECK(sight_history.ask({{-1, 0, 0}, {1, 0, 0}}, "", "", std::nullopt).visibility == (occludes ? 0 : 1));
}
