// Both ends of a beam are drawn where their anchors or their entities are, at any moment between ticks.
#include "tests/support/match.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::string three_beads = R"({"beam": {"segments": 2, "sag": 1}, "ribbon": false, "lifetime": 0.15})";

/// Entity 1 goes 1 along z in each tick. Entity 2 starts 10 along x, and goes 2 along y in each.
Scene duel_with(const std::string& effect, const std::string& more = "") {
    std::string script;
    for (int tick = 0; tick <= 12; ++tick) {
        script += fmt::format(R"({{"tick":{0},"op":"move","id":"a","at":[0,0,{0}],"entity":1}}
                                 {{"tick":{0},"op":"move","id":"b","at":[10,{1},0],"entity":2}})",
                              tick, 2 * tick) +
                  "\n";
    }
    return {{{"e", effect}},
            script + R"({"tick":0,"op":"start","id":"zap","effect":"e","anchor":"a","target":"b"})" + "\n" +
                more};
}

void check_places(Viewer& viewer, const std::vector<Position>& expected) {
    const std::vector<Float3> places = places_of(viewer);
    REQUIRE(places.size() == expected.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
        CAPTURE(i, places[i], expected[i]);
        CHECK(distance({places[i][0], places[i][1], places[i][2]}, expected[i]) < 0.001);
    }
}

/// `from` has the lesser x.
void check_beads(Viewer& viewer, const Position& from, const Position& to) {
    check_places(viewer,
                 {from, {(from[0] + to[0]) / 2, (from[1] + to[1]) / 2 - 1, (from[2] + to[2]) / 2}, to});
}

} // namespace

TEST_CASE("A beam moves smoothly between ticks, whether it is played or sought", "[beam][placing]") {
    const Scene scene = duel_with(three_beads);
    Viewer played(scene.script(), {.effects = {scene.folder().path()}});
    for (int quarter = 1; quarter < 48; ++quarter) {
        const double moment = quarter / 4.0;
        CAPTURE(moment);
        played.seek(moment);
        check_beads(played, {0, 0, moment}, {10, 2 * moment, 0});
    }
    played.seek(6.5);
    check_beads(played, {0, 0, 6.5}, {10, 13, 0});
}

TEST_CASE("A beam's looks change smoothly between ticks", "[beam]") {
    const Scene scene =
        duel_with(R"({"beam": {"segments": 1}, "ribbon": false, "size": "1 + 20 * v.emitter_age"})");
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    for (const double moment : {7.0, 7.25, 7.75, 8.5, 3.5}) {
        viewer.seek(moment);
        CHECK(sprites_of(viewer).at(0).axes[1][1] == Approx(1 + moment));
    }
}

TEST_CASE("An end that teleports is at its new place at once", "[beam][placing]") {
    const std::string anchor = GENERATE("a", "b");
    const Scene scene =
        duel_with(three_beads,
                  fmt::format(R"({{"tick":5,"op":"move","id":"{}","at":[4,50,0],"teleport":true}})", anchor));
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    viewer.seek(4);
    viewer.seek(4.25);
    anchor == "a" ? check_beads(viewer, {4, 50, 0}, {10, 8.5, 0})
                  : check_beads(viewer, {0, 0, 4.25}, {4, 50, 0});
}

TEST_CASE("Each end of a beam follows its own drawn entity, and the digest does not change",
          "[beam][placing]") {
    const bool places_emitter = GENERATE(false, true);
    const bool places_target = GENERATE(false, true);
    const Scene scene = duel_with(three_beads);
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    Viewer unplaced(scene.script(), {.effects = {scene.folder().path()}});
    for (const double moment : {1.0, 1.5, 2.25, 3.75}) {
        viewer.seek(moment);
        unplaced.seek(moment);
        const Position from = places_emitter ? Position{-3, moment, 7} : Position{0, 0, moment};
        const Position to = places_target ? Position{20, 1, -moment} : Position{10, 2 * moment, 0};
        viewer.place(places_emitter ? 1 : 8, {.at = from, .yaw = 70});
        viewer.place(places_target ? 2 : 9, {.at = to});
        check_beads(viewer, from, to);
        CHECK(viewer.digest() == unplaced.digest());
    }
}

TEST_CASE("A beam's ribbon reaches from one drawn entity to the other", "[beam][placing]") {
    const Scene scene = duel_with(R"({"beam": {"segments": 1}, "size": 0.5})");
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    viewer.seek(3.5);
    viewer.place(1, {.at = {-2, 1, 0}});
    viewer.place(2, {.at = {6, 1, 0}});
    check_places(viewer, {{2, 1, 0}});
    const Sprite link = sprites_of(viewer).at(0);
    CHECK(std::abs(link.axes[0][0]) == Approx(8));
    CHECK(std::abs(link.axes[1][1]) == Approx(0.5));
}

TEST_CASE("Particles at a target are born on its drawn entity, and stay on it if they are attached",
          "[beam][placing]") {
    const Scene scene = duel_with(R"({"emitters": [{"burst": 1, "delay": 0.1, "toward_target": 1},
        {"burst": 1, "delay": 0.1, "toward_target": 1, "attached": true, "shape": {"type": "point", "offset": [1, 0, 0]}}]})");
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    viewer.seek(1);
    check_places(viewer, {});
    for (const double moment : {1.5, 2.0, 2.5, 4.25}) {
        CAPTURE(moment);
        viewer.seek(moment);
        viewer.place(2, {.at = {30, 0, moment}});
        check_places(viewer, {{30, 0, std::min(moment, 2.0)}, {31, 0, moment}});
    }
}

TEST_CASE("A predicted beam stays on both entities through a takeover, and ends with the server's",
          "[beam][prediction]") {
    Match match;
    match.viewer.define("ray", three_beads);
    match.server.define("ray", three_beads);
    const AnchorHandle hand = match.server.anchor({.at = {50, 0, 0}, .entity = 1});
    AnchorHandle enemy = match.server.anchor({.at = {60, 0, 0}, .entity = 2});
    const Event zap{.entity = 1, .key = 1, .predicted_by = "ana", .target = {.at = {{0, 1, 0}}, .entity = 2}};
    match.viewer.place(1, {});
    CHECK_THROWS_WITH(match.viewer.start("ray", zap), Catch::Contains("entity 2 has not been placed"));
    EmitterHandle confirmed;
    for (int frame = 0; frame < 90; ++frame) {
        CAPTURE(frame);
        match.viewer.place(1, {.at = {0, 0, frame * 0.1}});
        match.viewer.place(2, {.at = {5 + frame * 0.3, 0, 0}});
        if (frame == 0) {
            match.viewer.start("ray", zap);
        } else if (frame == 9) {
            confirmed = match.server.start("ray", zap);
        }
        check_beads(match.viewer, {0, 0, frame * 0.1}, {5 + frame * 0.3, 1, 0});
        enemy.move({.at = {60, 0, frame * 0.5}});
        match.frame();
    }
    match.frames(40); // it follows the server's anchors, once the game no longer draws the entities
    places_of(match.viewer);
    for (int frame = 0; frame < 6; ++frame) {
        match.frame();
        places_of(match.viewer);
    }
    check_beads(match.viewer, {50, 0, 0}, {60, 1, 44.5});
    enemy.release();
    match.frames(40);
    check_places(match.viewer, {});
    CHECK(confirmed);
    CHECK_THROWS_WITH(match.server.emit("ray", {.target = {.anchor = enemy}}), Catch::Contains("stale"));
}

TEST_CASE("A viewer plays a beam to a place by itself", "[beam][prediction]") {
    const Scene scene({{"e", three_beads}}, "");
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    viewer.emit("e", {.at = {1, 0, 0}, .target = {.at = {{7, 2, 0}}}});
    check_beads(viewer, {1, 0, 0}, {7, 2, 0});
    viewer.advance(std::chrono::milliseconds(160));
    check_places(viewer, {});
}

TEST_CASE("A viewer refuses a target that has only an anchor", "[beam][prediction]") {
    Match match;
    const AnchorHandle patient = match.server.anchor({.at = {5, 0, 0}});
    CHECK_THROWS_WITH(match.viewer.emit("beam", {.target = {.anchor = patient}}),
                      Catch::Contains(R"(needs an "entity")"));
}

TEST_CASE("A picture with no room for every beam leaves out whole ones", "[beam][budget]") {
    const Scene scene({{"e", three_beads}, {"dot", R"({"burst": 1})"}},
                      R"({"tick":0,"op":"start","id":"a","effect":"e","target":[8,0,0]}
                         {"tick":0,"op":"start","id":"b","effect":"e","target":[0,0,8]})");
    Viewer viewer(scene.script(), {.caps = {.particles = 6}, .effects = {scene.folder().path()}});
    viewer.seek(2);
    CHECK(places_of(viewer).size() == 6);
    viewer.emit("dot", {});
    CHECK(places_of(viewer).size() == 3 + 1);
}
