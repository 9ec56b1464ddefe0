// A timeline grows no faster than what is played on it, and what could not be served is refused.
#include "shared/commands/command_json.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "tests/support/control.hpp"
#include "tests/support/gauges.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/ranges.h>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// A game that drives a server with no sockets.
struct DrivingGame {
    ControlFixture fixture;
    ControlClient client{fixture, ""};

    void order(const std::string& line) { REQUIRE_THAT(client.ask(line), Contains(R"("ok": true)")); }
    void tick() { order(R"({"op":"tick"})"); }
    const History& history() { return fixture.service.distributor().history(); }
    std::size_t checkpoint_bytes() { return encode(history().snapshot()).size(); }
};

} // namespace

TEST_CASE("A checkpoint has an anchor's path once, however many emitters follow it", "[growth]") {
    const auto growth = [](int emitters) {
        DrivingGame game;
        game.order(R"({"op":"define","effect":"mist","as":{"rate":1,"lifetime":60}})");
        game.order(R"({"op":"move","id":"a","at":[0,0,0]})");
        for (int i = 0; i < emitters; ++i) {
            game.order(
                fmt::format(R"({{"op":"start","id":"{0}","effect":"mist","anchor":"a","at":[0,{0},0]}})", i));
        }
        game.tick();
        const std::size_t before = game.checkpoint_bytes();
        for (int tick = 1; tick <= 500; ++tick) {
            game.order(fmt::format(R"({{"op":"move","id":"a","at":[{},0,{}]}})", tick * 0.37, tick % 7));
            game.tick();
        }
        return game.checkpoint_bytes() - before;
    };
    CHECK(growth(30) < 2 * growth(1));
}

TEST_CASE("A checkpoint has an audience once, however many events it is given to", "[growth]") {
    const auto bytes_with = [](std::size_t viewers) {
        DrivingGame game;
        game.order(R"({"op":"move","id":"a","at":[0,0,0]})");
        for (int i = 0; i < 500; ++i) {
            game.order(R"({"op":"emit","effect":"smoke","anchor":"a"})");
        }
        game.tick();
        std::vector<std::string> names(viewers);
        std::ranges::generate(names, [i = 0]() mutable { return fmt::format(R"("player{:05}")", ++i); });
        game.order(
            fmt::format(R"({{"op":"audience","id":"a","to":{{"viewers":[{}]}}}})", fmt::join(names, ",")));
        game.tick();
        return game.checkpoint_bytes();
    };
    CHECK(bytes_with(4000) - bytes_with(1) <
          4000 * 24); // a name, its length, its end and its place in the list
}

TEST_CASE("Versions of an effect that nothing plays any more are forgotten", "[growth]") {
    DrivingGame game;
    game.order(R"({"op":"define","effect":"e","as":{"rate":9,"lifetime":0.1}})");
    game.order(R"({"op":"start","id":"first","effect":"e"})");
    constexpr EffectNumber versions = 300;
    for (EffectNumber i = 1; i <= versions; ++i) {
        game.order(
            fmt::format(R"({{"op":"define","effect":"e","as":{{"burst":1,"lifetime":0.1,"size":{}}}}})", i));
        game.order(R"({"op":"emit","effect":"e"})");
        game.tick();
    }
    const Definitions& known = game.history().definitions();
    CHECK(known.find(0) != nullptr); // it is still running
    CHECK(known.find(versions) != nullptr);
    for (EffectNumber i = 1; i < versions - 40; ++i) {
        REQUIRE(known.find(i) == nullptr);
    }
}

TEST_CASE("Starting and removing one id again and again drops each emitter once", "[growth]") {
    std::string script;
    for (int i = 0; i < 300; ++i) {
        script += "{\"tick\":0,\"op\":\"start\",\"id\":\"x\",\"effect\":\"fire\"}\n{\"tick\":0,\"op\":"
                  "\"remove\",\"id\":\"x\"}\n";
    }
    const Timeline timeline(Scene({}, script).source(), 0);
    CHECK(std::ranges::count_if(timeline.frames[0].entries, [](const Entry& entry) {
              return std::holds_alternative<Drop>(entry);
          }) == 300);
}

TEST_CASE("The largest box of blocks fits in a checkpoint, and more edits of it than would are refused",
          "[growth]") {
    DrivingGame game;
    const std::string box = R"({"op":"blocks","from":[0,0,0],"to":[1023,1023,1023],"block":"stone"})";
    game.order(box);
    game.tick();
    CHECK(game.checkpoint_bytes() < limits::state_bytes);
    CHECK_THAT(game.client.ask(box + "\n" + box + "\n" + box),
               Contains(R"("code": "overloaded")") && Contains("the limit is 48 MiB"));
}

TEST_CASE("Old edits are folded into their chunks as fast as new ones come", "[growth]") {
    Catalogue catalogue({}, default_tick_rate);
    Assets assets;
    Authority authority(catalogue, assets, 0);
    std::vector<Command> edits;
    edits.reserve(1500);
    for (int chunk = 0; chunk < 1500; ++chunk) {
        edits.push_back(read_command(
            Json::parse(fmt::format(R"({{"op":"blocks","at":[{},0,0],"block":"stone"}})", 16 * chunk), {})));
    }
    std::array<std::size_t, 2> most_bytes{};
    for (Tick tick = 0; tick < 140; ++tick) {
        std::ranges::for_each(edits, [&](const Command& edit) { authority.apply(edit); });
        authority.close_tick();
        most_bytes[tick / 70] = std::max(most_bytes[tick / 70], authority.budget().bytes());
    }
    CHECK(most_bytes[1] < most_bytes[0] + most_bytes[0] / 10);
}

TEST_CASE("Hiding emitters takes far less room than showing them", "[growth]") {
    DrivingGame game;
    game.order(R"({"op":"move","id":"a","at":[0,0,0]})");
    for (int i = 0; i < 100; ++i) {
        game.order(fmt::format(R"({{"op":"start","id":{},"effect":"fire","anchor":"a"}})", i));
    }
    const auto room_for = [&](const std::string& to) {
        game.tick();
        const std::size_t before = game.fixture.service.stats().state_bytes;
        game.order(R"({"op":"audience","id":"a","to":)" + to + "}");
        return game.fixture.service.stats().state_bytes - before;
    };
    const std::size_t hiding = room_for(R"({"viewers":["ana"]})");
    CHECK(10 * hiding < room_for(R"({"viewers":["bo"]})"));
}

TEST_CASE(
    "A batch that has held the server for a second is refused from there on, but for what ends something",
    "[growth]") {
    DrivingGame game;
    game.order(R"({"op":"start","id":"a","effect":"fire"})");
    game.fixture.clock_step = std::chrono::milliseconds(600);
    const std::string marker = R"({"op":"marker","name":"m"},)";
    CHECK_THAT(game.client.ask(R"({"op":"batch","commands":[)" + marker + marker + marker +
                               R"({"op":"stop","id":"a"}]})"),
               Contains("2 of the batch's 4") && Contains("send the rest in another"));
}

TEST_CASE("Scheduled commands that a tick has no time for are followed in later ticks, in order",
          "[growth]") {
    Catalogue catalogue({}, default_tick_rate);
    Assets assets;
    Authority authority(catalogue, assets, 0);
    authority.longest_scheduled_work = std::chrono::seconds(0);
    authority.schedule(1, Marker{"first"});
    authority.schedule(1, Marker{"second"});
    authority.close_tick();
    authority.longest_scheduled_work.reset();
    CHECK(authority.close_tick().entries.empty());
    CHECK((authority.close_tick().entries == std::vector<Entry>{Marker{"first"}, Marker{"second"}}));
}

TEST_CASE("A preload follows its effect's file when that is reloaded", "[growth]") {
    const Scene scene({{"e", R"({"burst": 1})"}}, "");
    Catalogue catalogue({scene.folder().path()}, default_tick_rate);
    Assets assets;
    Authority authority(catalogue, assets, 0);
    History history(assets);
    const auto preloaded = [&] {
        history.record(authority.close_tick());
        REQUIRE(history.preloads().size() == 1);
        return history.definitions().at(history.preloads().begin()->second.effect)->define.effect;
    };
    authority.apply(read_command(Json::parse(R"({"op":"define","effect":"e","preload":true})", {})));
    CHECK(preloaded() == catalogue.loaded("e").compiled.hash);
    scene.folder().write("e.json", R"({"burst": 2})");
    catalogue = Catalogue({scene.folder().path()}, default_tick_rate);
    CHECK(authority.note_reload().empty());
    CHECK(preloaded() == catalogue.loaded("e").compiled.hash);
}

TEST_CASE("Only a script can give what a dumped log has, such as an emitter's number", "[growth]") {
    const std::string fields = GENERATE(R"("op":"emit","effect":"fire","number":9007199254740991)",
                                        R"("op":"start","id":"a","effect":"fire","number":7)",
                                        R"("op":"emit","effect":"fire","to":{"viewers":["ana"]},"scope":7)",
                                        R"("op":"remove","number":7)", R"("op":"gap","until":9)");
    DrivingGame game;
    CHECK_THAT(game.client.ask("{" + fields + "}"), Contains(R"("code": "invalid")") && Contains("script"));
    CHECK_NOTHROW(Timeline(Scene({}, R"({"tick":0,)" + fields + "}").source(), 0));
}

TEST_CASE("An effect that is played with a velocity stays itself, whatever else has been played", "[laws]") {
    const auto define = [](const char* name, int stretch) {
        return fmt::format(R"({{"tick":0,"op":"define","effect":"{}","as":{{"burst":1,"stretch":{}}}}})"
                           "\n",
                           name, stretch);
    };
    const auto emit = [](const char* name, const char* world) {
        return fmt::format(
            R"({{"tick":0,"op":"emit","effect":"{}","world":"{}","seed":1,"velocity":[5,0,0]}})"
            "\n",
            name, world);
    };
    const auto width = [](const std::string& script) {
        return Playing({}, script, {WorldLocation()}).at(3).at(0).size[0];
    };
    const float alone = width(define("b", 1) + emit("b", ""));
    CHECK(width(define("b", 5) + emit("b", "")) > alone);
    CHECK(width(define("a", 5) + define("b", 1) + emit("a", "elsewhere") + emit("b", "")) == alone);
    CHECK(width(define("b", 5) + emit("b", "elsewhere") + define("b", 1) + emit("b", "")) == alone);
}

TEST_CASE("A script takes a small multiple of its size in memory", "[growth]") {
    std::string script;
    for (int i = 0; i < 150'000; ++i) {
        script += fmt::format(R"({{"tick":{},"op":"move","id":"a{}","at":[{},0,0]}})"
                              "\n",
                              i / 100, i % 50, i % 7);
    }
    const auto memory_for = [](const std::string& text) {
        const Scene scene({}, text);
        const Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--script", scene.script()});
        std::ignore = server.await_line("listening on ");
        return resident_bytes(server);
    };
    CHECK(memory_for(script) - memory_for(script.substr(0, script.find('\n'))) <
          15.0 * static_cast<double>(script.size()));
}

TEST_CASE("Assets that nothing holds are evicted, the least recently used first", "[growth]") {
    Assets assets(std::size_t{10'000});
    const auto asset = [](std::uint8_t n) { return Asset{{n}, std::make_shared<const Bytes>(1000, n)}; };
    const AssetHolds held = assets.insert(asset(0));
    for (std::uint8_t n = 1; n <= 100; ++n) {
        assets.insert(asset(n));
    }
    CHECK(assets.find({0}));
    CHECK(assets.find({100}));
    CHECK(!assets.find({80}));
    CHECK_THROWS_WITH(assets.insert(asset(101), 2000), Contains("pass the limit"));
}

TEST_CASE("Many emitters whose cap is a parameter fit, and a few with millions of capped births do not",
          "[growth]") {
    const auto outcome_with = [](const std::string& count) {
        const std::string effect =
            bedrock({{"emitter_rate_steady",
                      fmt::format(R"({{"spawn_rate": "70 * {0}", "max_particles": "5 * {0}"}})", count)},
                     {"emitter_lifetime_once", R"({"active_time": 5})"}});
        std::string script;
        for (int event = 0; event < 500; ++event) {
            script += R"({"tick":0,"op":"emit","effect":"e","at":[0,0,0]})"
                      "\n";
        }
        return error_of([&] { Timeline(Scene({{"e", effect}}, script).source(), 0); });
    };
    CHECK(outcome_with("v.height") == "no error");
    CHECK_THAT(outcome_with("200000"), Catch::Contains("too long to rebuild"));
}
