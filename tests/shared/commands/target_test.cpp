// What commands do to an emitter's target, and who sees it.
#include "shared/commands/script/script.hpp"
#include "shared/simulation/history/feed.hpp"
#include "tests/support/network.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::map<std::string, std::string> ray_effect{
    {"ray",
     R"({"params": {"size": 1}, "beam": {"segments": 1}, "size": "v.size", "reach": 0, "view_distance": 20})"}};

const std::string two_players = R"({"tick":0,"op":"move","id":"a","at":[0,0,0]}
    {"tick":0,"op":"move","id":"b","at":[8,0,0]}
    {"tick":0,"op":"start","id":"zap","effect":"ray","anchor":"a","target":"b"}
)";

using BeamEnds = std::set<Position>;

BeamEnds ends_at(Playing& playing, Tick tick) {
    BeamEnds ends;
    for (const Particle& point : playing.at(tick)) {
        ends.insert(point.position);
    }
    return ends;
}

Viewpoint watching_from(const Position& at, const std::string& world = "") {
    return {WorldLocation{world, Place::nearest(at)}};
}

} // namespace

TEST_CASE("The built-in beam has its ends exactly at its two anchors in every tick", "[beam]") {
    const double far = GENERATE(0.0, 3e7);
    const auto places = [&](Tick tick) {
        return std::array{Position{far + tick / 8.0, 1, -0.25 * tick},
                          Position{far + 9, tick / 256.0, tick * 1.5}};
    };
    std::string script;
    for (Tick tick = 0; tick < 60; ++tick) {
        for (std::size_t end = 0; end < 2; ++end) {
            const Position at = places(tick)[end];
            script += fmt::format(R"({{"tick":{},"op":"move","id":"{}","at":[{},{},{}]}})", tick, "ab"[end],
                                  at[0], at[1], at[2]) +
                      "\n";
        }
    }
    Playing playing(
        {}, script + R"({"tick":0,"op":"start","id":"zap","effect":"beam","anchor":"a","target":"b"})",
        watching_from({far, 0, 0}));
    for (Tick tick = 0; tick < 60; ++tick) {
        const BeamEnds points = ends_at(playing, tick);
        CAPTURE(tick);
        CHECK((points.contains(places(tick)[0]) && points.contains(places(tick)[1])));
    }
}

TEST_CASE("A running beam costs no bytes, and a target's move costs one entry", "[beam]") {
    const Scene scene(ray_effect,
                      two_players + R"({"tick":0,"op":"start","id":"too","effect":"ray","target":"b"}
        {"tick":70,"op":"move","id":"b","at":[9,0,0]})");
    const Timeline timeline(scene.source(), 100);
    Network network(timeline);
    const Network::Client& client = network.join();
    network.start();
    while (client.viewer->step()) {
    }
    CHECK(client.viewer->simulation().particle_count() == 4);
    for (const Frame& frame : client.frames) {
        CHECK((frame.tick < 5 || frame.entries.size() == (frame.tick == 70 ? 1 : 0)));
    }
}

TEST_CASE("A beam is seen from near any point of it, and stops short at the limit", "[beam][visibility]") {
    const std::string script = two_players + R"({"tick":5,"op":"move","id":"b","at":[3000,0,0]}
        {"tick":10,"op":"move","id":"b","at":[0,0,9000]})";
    const auto sees = [&](const Position& from) {
        Playing playing(ray_effect, script, watching_from(from));
        return std::array{!playing.at(4).empty(), !playing.at(5).empty(), !playing.at(20).empty()};
    };
    CHECK(sees({27, 0, 0}) == std::array{true, true, false});
    CHECK(sees({1500, 0, 20}) == std::array{false, true, false});
    CHECK(sees({1500, 0, 20.1}) == std::array{false, false, false});
    CHECK(sees({3020, 0, 0}) == std::array{false, true, false});
    CHECK(sees({0, 0, 4110}) == std::array{false, false, true});
    CHECK(sees({0, 0, 9000}) == std::array{false, false, false});
    Playing playing(ray_effect, script);
    CHECK(ends_at(playing, 10) == BeamEnds{{0, 0, 0}, {0, 0, 4096}});
}

TEST_CASE("Releasing a target stops a started beam, and cancels a delayed one", "[beam]") {
    Playing playing(ray_effect,
                    two_players + R"({"tick":1,"op":"emit","effect":"ray","target":"b","delay":0.5}
        {"tick":5,"op":"release","id":"b"}
        {"tick":6,"op":"burst","id":"zap"}
        {"tick":15,"op":"move","id":"b","at":[3,0,0]}
        {"tick":20,"op":"stop","id":"zap"})");
    CHECK(ends_at(playing, 4) == BeamEnds{{0, 0, 0}, {8, 0, 0}});
    CHECK(playing.counts(25) == std::vector<std::size_t>(21, 0));
}

TEST_CASE("A beam runs only while both of its ends are in one world", "[beam]") {
    const std::string script = two_players + R"({"tick":5,"op":"move","id":"b","at":[1,2,3],"world":"cave"}
        {"tick":7,"op":"set","id":"zap","params":{"size":3}}
        {"tick":10,"op":"move","id":"a","at":[4,0,0],"world":"cave"}
        {"tick":12,"op":"move","id":"b","at":[5,2,3]})";
    Playing above(ray_effect, script);
    CHECK(above.at(4).size() == 2);
    CHECK(above.counts(14) == std::vector<std::size_t>(10, 0));
    Playing below(ray_effect, script, watching_from({}, "cave"));
    CHECK(below.at(9).empty());
    CHECK(ends_at(below, 10) == BeamEnds{{4, 0, 0}, {1, 2, 3}});
    CHECK(ends_at(below, 12) == BeamEnds{{4, 0, 0}, {5, 2, 3}});
    CHECK(below.at(13).at(0).size[1] == 3);
}

TEST_CASE("A delayed beam is cancelled by its target's release, whatever takes that name", "[beam]") {
    const auto plays_after = [](const std::string& command) {
        return !Playing(ray_effect, two_players + R"({"tick":1,"op":"stop","id":"zap"}
            {"tick":1,"op":"emit","effect":"ray","target":"b","delay":0.5}
            {"tick":5,"id":"b","op":)" + command +
                                        R"(}
            {"tick":6,"op":"move","id":"b","at":[3,0,0]})")
                    .at(11)
                    .empty();
    };
    CHECK(!plays_after(R"("release")"));
    CHECK(plays_after(R"("remove")"));
}

TEST_CASE("A target that is a place stays in its world", "[beam]") {
    const std::string script = R"({"tick":0,"op":"move","id":"a","at":[0,0,0]}
        {"tick":0,"op":"start","id":"zap","effect":"ray","anchor":"a","target":[8,0,0]}
        {"tick":0,"op":"emit","effect":"ray","anchor":"a","target":[9,0,0],"delay":0.35}
        {"tick":5,"op":"move","id":"a","at":[1,0,0],"world":"cave"}
        {"tick":10,"op":"move","id":"a","at":[2,0,0],"world":""})";
    CHECK(Playing(ray_effect, script, watching_from({}, "cave")).counts(11) ==
          std::vector<std::size_t>(12, 0));
    Playing above(ray_effect, script);
    CHECK(above.at(9).empty());
    CHECK(ends_at(above, 10) == BeamEnds{{2, 0, 0}, {8, 0, 0}});
}

TEST_CASE("A burst measures the way to its target from its anchor", "[beam]") {
    const Scene scene({}, R"({"tick":0,"op":"move","id":"a","at":[9000,0,0]}
        {"tick":0,"op":"start","id":"zap","effect":"beam","anchor":"a","target":[9008,0,0]}
        {"tick":1,"op":"burst","id":"zap"})");
    Catalogue catalogue({}, default_tick_rate);
    CHECK(Script::load(scene.script()).dry_run(catalogue).empty());
}

TEST_CASE("A viewer that joins a beam's audience in the tick of its stop is not told of it",
          "[beam][privacy]") {
    const std::string stop = R"({"tick":5,"op":"stop","id":"zap"})";
    const std::string show = R"({"tick":5,"op":"audience","id":"zap","to":"everyone"})";
    const int begins = GENERATE(0, 5);
    const bool stops_first = GENERATE(false, true);
    const Scene scene(
        ray_effect,
        fmt::format(
            R"({{"tick":{},"op":"start","id":"zap","effect":"ray","target":[8,0,0],"to":{{"viewers":["zed"]}}}}
        {}
        {})",
            begins, stops_first ? stop : show, stops_first ? show : stop));
    const Timeline timeline(scene.source(), 8);
    History history(timeline.source->assets());
    Feed feed({.viewer = "ana"}, 32);
    for (const Frame& frame : timeline.frames) {
        history.record(frame);
        CHECK(feed.next(history, nullptr).entries.empty());
    }
}

TEST_CASE("Starting a beam again changes its target with no gap, and a burst has the same target", "[beam]") {
    Playing playing(ray_effect, two_players + R"(
        {"tick":5,"op":"start","id":"zap","effect":"ray","anchor":"a","target":{"anchor":"b","at":[0,1,0]}}
        {"tick":7,"op":"burst","id":"zap"}
        {"tick":7,"op":"stop","id":"zap"})");
    CHECK(ends_at(playing, 4) == BeamEnds{{0, 0, 0}, {8, 0, 0}});
    CHECK(ends_at(playing, 5) == BeamEnds{{0, 0, 0}, {8, 1, 0}});
    CHECK(ends_at(playing, 9) == BeamEnds{{0, 0, 0}, {8, 1, 0}});
}

TEST_CASE("A wrong target is refused with its cause", "[beam]") {
    const auto [target, cause] = GENERATE(table<std::string, std::string>(
        {{R"("c")", R"(there is no anchor "c")"},
         {"[1,2]", "3"},
         {"[1e12,0,0]", R"("target" must be within 1000000000 blocks)"},
         {"{}", R"(a target needs "anchor" or "at")"},
         {R"({"entity":4})", R"(needs an "anchor" too)"},
         {R"("b","world":"cave")",
          R"("b" is in the default world, but the emitter is in the world "cave")"}}));
    const std::string script =
        two_players + R"({"tick":1,"op":"emit","effect":"ray","target":)" + target + "}";
    CHECK_THAT(error_of([&] { Playing(ray_effect, script).at(2); }),
               Catch::Contains(":4:") && Catch::Contains(cause));
}

TEST_CASE("An effect that reads no target tells nobody where that is", "[beam][privacy]") {
    const Scene scene({}, R"({"tick":0,"op":"emit","effect":"smoke","target":[1,2,3]})");
    const Timeline timeline(scene.source(), 0);
    const auto is_plain_start = [](const Entry& entry) {
        const auto* start = std::get_if<Start>(&entry);
        return start != nullptr && !start->target;
    };
    CHECK(std::ranges::count_if(timeline.frames.at(0).entries, is_plain_start) == 1);
}
