// Emptying a world between rounds. The laws' scenes clear worlds too, over links, in logs and across
// failovers.
#include "shared/commands/command_json.hpp"
#include "shared/simulation/history/feed.hpp"
#include "tests/support/control.hpp"
#include "tests/support/match.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

namespace sparkwire::test::clearing {
namespace {

using Catch::Contains;
using namespace std::chrono_literals;

/// A game that drives a server with no sockets, and has the effect "dot": one particle that lasts.
struct Round {
    Round() { order(R"({"op":"define","effect":"dot","as":{"burst":1,"lifetime":50}})"); }

    void order(const std::string& line) { REQUIRE_THAT(client.ask(line), Contains(R"("ok": true)")); }
    void tick() { order(R"({"op":"tick"})"); }
    const History& history() { return fixture.service.distributor().history(); }

    /// Five emitters, one of them delayed, with an anchor, an attractor, a collider and a chunk. Ids begin
    /// with the world.
    void fill(const std::string& world) {
        for (
            const char* line :
            {R"({{"op":"move","id":"{0} anchor","at":[0,0,0],"world":"{0}"}})",
             R"({{"op":"emit","effect":"dot","world":"{0}","to":{{"viewers":["bo"]}}}})",
             R"({{"op":"emit","effect":"dot","anchor":"{0} anchor","delay":0.2}})",
             R"({{"op":"start","id":"{0} torch","effect":"dot","anchor":"{0} anchor"}})",
             R"({{"op":"start","id":"{0} lamp","effect":"dot","world":"{0}"}})",
             R"({{"op":"start","id":"{0} ember","effect":"dot","world":"{0}"}})",
             R"({{"op":"stop","id":"{0} ember"}})",
             R"({{"op":"attractor","id":"{0} well","world":"{0}","radius":3,"strength":1}})",
             R"({{"op":"collider","id":"{0} door","anchor":"{0} anchor","vertices":[[0,0,0],[0,0,4],[8,3,0]],"triangles":[[0,1,2]]}})",
             R"({{"op":"blocks","at":[0,0,0],"block":"stone","world":"{0}"}})"}) {
            order(fmt::format(fmt::runtime(line), world));
        }
    }

    ControlFixture fixture;
    ControlClient client{fixture, ""};
};

} // namespace

TEST_CASE("Clearing takes all of one world, and nothing of another", "[clear]") {
    const bool keeps_level = GENERATE(false, true);
    Round game;
    game.fill("a");
    game.fill("b");
    game.tick();
    game.order(R"({"op":"emit","effect":"dot","world":"a"})");
    game.order(R"({"tick":3,"op":"emit","effect":"dot","world":"a"})");
    game.order(fmt::format(R"({{"op":"clear","world":"a","keep_level":{}}})", keeps_level));
    game.order(R"({"op":"emit","effect":"dot","world":"a"})");
    for (int tick = 0; tick < 6; ++tick) {
        game.tick();
    }
    std::map<std::string, int> emitters;
    game.history().emitters().each(
        [&](const TrackedEmitter& tracked) { ++emitters[tracked.history.start.world]; });
    CHECK((emitters == std::map<std::string, int>{{"a", 2}, {"b", 5}}));
    CHECK(game.history().environment().terrain.chunks().size() == (keeps_level ? 2 : 1));

    const Handles left = game.fixture.service.handles(no_owner);
    CHECK(left.emitters == Names{"b lamp", "b torch"});
    CHECK(left.attractors == Names{"b well"});
    CHECK(left.colliders == (keeps_level ? Names{"a door", "b door"} : Names{"b door"}));
    CHECK(left.anchors == (keeps_level ? Names{"a anchor", "b anchor"} : Names{"b anchor"}));
    CHECK_THAT(game.client.ask(R"({"op":"remove","id":"a ember"})"), Contains("no emitter"));
    game.fill("a");
}

TEST_CASE("Clearing spares an anchor that another world's emitter is on", "[clear]") {
    Round game;
    game.order(R"({"op":"move","id":"p","at":[0,0,0]})");
    game.order(R"({"op":"start","id":"x","effect":"fire","anchor":"p","world":"b"})");
    game.order(R"({"op":"clear"})");
    const Handles left = game.fixture.service.handles(no_owner);
    CHECK((left.anchors == Names{"p"} && left.emitters == Names{"x"}));
    CHECK_THAT(game.client.ask(R"({"op":"clear","world":null})"), Contains(R"("ok": false)"));
}

TEST_CASE("A full tick and a full state take a clear, which gives the room back with one entry", "[clear]") {
    Catalogue catalogue({}, default_tick_rate);
    Assets assets;
    Authority authority(catalogue, assets, 0);
    authority.apply(EmitCommand{.effect = "smoke", .world = "other"});
    authority.close_tick();
    const std::size_t before = authority.budget().bytes();
    authority.budget().lower_limit(before + 100'000, "");
    const auto fill = [&] {
        std::size_t events = 0;
        while (error_of([&] { authority.apply(EmitCommand{"smoke"}); }) == "no error") {
            ++events;
        }
        return events;
    };
    const std::size_t events = fill();
    REQUIRE(events > 100);
    authority.apply(ClearCommand());
    CHECK(authority.budget().bytes() == before);
    const Frame frame = authority.close_tick();
    CHECK((frame.entries.back() == Entry(Clear())));
    CHECK(frame.entries.size() == events + 1);
    CHECK(fill() == events);
}

TEST_CASE("An authority of one world clears no other", "[clear]") {
    Catalogue catalogue({}, default_tick_rate);
    Assets assets;
    Authority authority(catalogue, assets, 0);
    authority.serve_only("a");
    CHECK_THAT(error_of([&] { authority.apply(ClearCommand{"b"}); }), Contains("has only"));
    authority.apply(ClearCommand());
    CHECK((authority.close_tick().entries == std::vector<Entry>{Clear{"a"}}));
}

TEST_CASE("A viewer learns nothing from the clearing of another world, or of what was hidden", "[clear]") {
    Round game;
    game.fill("a");
    game.fill("b");
    game.tick();
    Feed feed({WorldLocation{"a"}, "ana"}, 0);
    const Frame first = feed.next(game.history());
    game.order(R"({"op":"clear","world":"b"})");
    game.tick();
    CHECK(feed.next(game.history()).entries.empty());

    std::vector<Entry> expected{Clear{"a"}};
    for (const Entry& entry : first.entries) {
        if (const auto* history = std::get_if<EmitterHistory>(&entry)) {
            expected.emplace_back(Drop{history->start.id});
        } else if (const auto* start = std::get_if<Start>(&entry)) {
            expected.emplace_back(Drop{start->id});
        }
    }
    game.order(R"({"op":"clear","world":"a"})");
    game.tick();
    CHECK(expected.size() == 4);
    std::vector<Entry> told = feed.next(game.history()).entries;
    std::erase_if(told, [](const Entry& entry) { return std::holds_alternative<Collider>(entry); });
    CHECK((told == expected));
}

TEST_CASE("A block that is put back in the tick of a clear has none of its earlier events", "[clear]") {
    Playing playing =
        Playing::script(R"({"burst": 1, "lifetime": 2})",
                        R"({"tick":0,"op":"block","name":"vent","ambient":{"effect":"e","rate":20}}
{"tick":0,"op":"blocks","at":[0,0,0],"block":"vent"}
{"tick":2,"op":"clear","keep_level":true}
{"tick":4,"op":"clear"}
{"tick":4,"op":"blocks","at":[0,0,0],"block":"vent"}
{"tick":6,"op":"clear"})");
    CHECK(playing.counts(7) == std::vector<std::size_t>{1, 2, 3, 4, 1, 2, 0, 0});
}

TEST_CASE("Handles go stale however their world is cleared, and no event stays", "[clear]") {
    const std::string way = GENERATE("clear", "keep_level", "close_world", "command");
    CAPTURE(way);
    Server server({.driven = true});
    Viewer viewer(server.admit("me"), {.world = "a"});
    const EffectHandle dot = server.define("dot", EffectBuilder().burst(1).lifetime(50));
    const AnchorHandle anchor = server.anchor({.world = "a"});
    const EmitterHandle torch = server.start(dot, {.anchor = anchor});
    const AttractorHandle well = server.attractor({.world = "a", .radius = 1, .strength = 1});
    const ColliderHandle door = server.collider({.shape = SphereShape{1}, .anchor = anchor});
    const EmitterHandle elsewhere = server.start(dot);
    server.emit(dot, {.world = "a"});
    REQUIRE(viewer.settle(server.advance(), 60s));
    CHECK(viewer.particle_count() == 2);

    if (way == "command") {
        server.submit(R"({"op":"clear","world":"a"})").get();
    } else if (way == "close_world") {
        CHECK(server.close_world("a") == 4);
    } else {
        server.clear("a", {.keep_level = way == "keep_level"});
    }
    CHECK((!torch && !well && elsewhere && static_cast<bool>(anchor) == (way == "keep_level")));
    CHECK(static_cast<bool>(door) == (way == "keep_level"));
    REQUIRE(viewer.settle(server.advance(), 60s));
    CHECK(viewer.particle_count() == 0);
    CHECK(server.stats().commands.failed == 0);
}

TEST_CASE("Clearing takes a viewer's own effects too, but not one that the next round confirms", "[clear]") {
    Match match;
    match.define("dot", EffectBuilder().burst(1).lifetime(50));
    const std::size_t before = sprites_of(match.viewer).size();
    match.viewer.emit("dot");
    match.viewer.start("dot", {.key = 1});
    match.viewer.emit("dot", {.key = 2});
    match.server.emit("dot", {.key = 2, .predicted_by = "ana"});
    match.frames(40);
    CHECK(sprites_of(match.viewer).size() == before + 3);

    match.viewer.emit("dot", {.key = 3});
    match.server.clear();
    match.frames(2);
    match.server.emit("dot", {.key = 3, .predicted_by = "ana"});
    match.frames(40);
    CHECK(sprites_of(match.viewer).size() == 1);
}

} // namespace sparkwire::test::clearing
