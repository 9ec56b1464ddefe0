// What is drawn at a moment between two ticks.
#include "client/view/draw/draw_adjuster.hpp"
#include "client/view/draw/list_maker.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <numbers>
#include <set>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

std::vector<Sprite> sprites_at(const Scene& scene, double moment) {
    Playhead viewer(open_source(scene.source()), {.interpolate = true});
    viewer.show(moment);
    ListMaker list;
    list.build(viewer.simulation(), {.nearest = -100, .height = 200}, 1, list_settings_for(viewer));
    return {list.sprites().begin(), list.sprites().end()};
}

} // namespace

TEST_CASE("Motion, size, colour and spin are blended between ticks", "[draw]") {
    const Scene scene(
        {{"e", R"({"burst": 1, "lifetime": 1, "velocity": [20, 0, 0], "size": {"over_life": [1, 21]},
        "color": {"over_life": ["#000000", "#c80000"]}, "spin": 400})"}},
        R"({"tick":0,"op":"emit","effect":"e"})");
    const Sprite sprite = sprites_at(scene, 2.25).at(0);
    CHECK(sprite.position[0] == Approx(3.25)); // it has had a step by the end of tick 0
    CHECK(std::hypot(sprite.axes[0][0], sprite.axes[0][1]) == Approx(3.25));
    CHECK(std::atan2(sprite.axes[0][1], sprite.axes[0][0]) * 180 / std::numbers::pi == Approx(65));
    CHECK(std::abs(sprite.color[0] - 22.5) < 1);
}

TEST_CASE("A newborn comes from its birthplace at its first size", "[draw]") {
    const Scene scene({{"e", R"({"burst": 1, "size": 2, "velocity": [20, 0, 0]})"}},
                      R"({"tick":5,"op":"emit","effect":"e","at":[30,0,0]})");
    const Sprite sprite = sprites_at(scene, 4.25).at(0);
    CHECK(sprite.position[0] == Approx(30.25));
    CHECK(sprite.axes[0][0] == 2);
}

TEST_CASE("A stream's newborns are not drawn ahead of their moving emitter", "[draw]") {
    const Scene scene({{"e", R"({"rate": 100})"}}, R"({"tick":0,"op":"start","id":"s","effect":"e"}
        {"tick":1,"op":"move","id":"s","at":[10,0,0]})");
    std::vector<double> xs;
    for (const Sprite& sprite : sprites_at(scene, 0.5)) {
        xs.push_back(sprite.position[0]);
    }
    std::ranges::sort(xs);
    CHECK_THAT(xs, Catch::Matchers::Approx(std::vector{-3.0, -1.0, 1.0, 3.0, 5.0}).margin(1e-3));
}

TEST_CASE("An attached particle glides with its anchor, but does not streak after a teleport", "[draw]") {
    const Scene scene({{"e", R"({"burst": 1, "attached": true})"}},
                      R"({"tick":0,"op":"move","id":"a","at":[0,0,0]}
        {"tick":0,"op":"start","id":"s","effect":"e","anchor":"a"}
        {"tick":1,"op":"move","id":"a","at":[4,0,0]}
        {"tick":2,"op":"move","id":"a","at":[40,0,0],"teleport":true})");
    CHECK(sprites_at(scene, 0.25).at(0).position[0] == 1);
    CHECK(sprites_at(scene, 1.25).at(0).position[0] == 40);
}

TEST_CASE("A model is posed between ticks, and plays on through the end of a loop", "[draw]") {
    // A cube rises by four blocks in each loop of four ticks.
    const Scene scene({}, R"({"tick":0,"op":"play","id":"m","model":"lift","animation":"rise"})");
    scene.folder().write("lift.bbmodel", R"({"meta": {"format_version": "4.10"},
        "elements": [{"uuid": "c", "from": [-8, -8, -8], "to": [8, 8, 8], "faces": {"south": {"uv": [0, 0, 16, 16]}}}],
        "outliner": [{"uuid": "b", "name": "body", "origin": [0, 0, 0], "children": ["c"]}],
        "animations": [{"name": "rise", "loop": "loop", "length": 0.2, "animators": {"b": {"name": "body", "type": "bone", "keyframes": [
            {"channel": "position", "time": 0, "data_points": [{"x": 0, "y": 0, "z": 0}]},
            {"channel": "position", "time": 0.2, "data_points": [{"x": 0, "y": 64, "z": 0}]}]}}}]})");
    const auto [moment, height] =
        GENERATE(table<double, double>({{1, 1}, {1.25, 1.25}, {3.5, 3.5}, {4.5, 0.5}}));
    const Sprite face = sprites_at(scene, moment).at(0);
    CHECK(face.position[1] == Approx(height).margin(1e-3));
    CHECK(face.color[0] == 224); // 255 (0.72 + 0.16), for a face that turns to +z
}

TEST_CASE("A frame asks only about the emitters that it might move or hide", "[draw]") {
    const Scene scene({{"burst", R"({"burst": 200, "lifetime": 5, "size": 2, "sub_emitters": [
                           {"on": "birth", "effect": {"burst": 1, "lifetime": 5, "size": 3}}]})"},
                       {"pair", R"({"burst": 200, "lifetime": 5, "size": 2})"}},
                      R"({"tick":0,"op":"emit","effect":"burst"}
                         {"tick":0,"op":"emit","effect":"pair","at":[-5,0,0]}
                         {"tick":0,"op":"emit","effect":"pair","at":[5,0,0]})");
    Playhead viewer(open_source(scene.source()), {.interpolate = true});
    std::set<Id> asked_to_hide;
    int poses_asked = 0;
    const DrawAdjuster::Orders orders{.hides =
                                          [&](Id root) {
                                              asked_to_hide.insert(root);
                                              return root == 2;
                                          },
                                      .hides_some =
                                          [&](EffectNumber effect) {
                                              return viewer.history().definitions().at(effect)->define.name ==
                                                     "pair";
                                          },
                                      .drawn_pose_of =
                                          [&](Id /*root*/) {
                                              ++poses_asked;
                                              return std::nullopt;
                                          }};
    DrawAdjuster adjuster;
    for (const double moment : {8.5, 9.5}) {
        poses_asked = 0;
        viewer.show(moment);
        CHECK(adjuster.plan(viewer.simulation(), 0.5F, orders) == 600);
    }
    CHECK(asked_to_hide == std::set<Id>{2, 3});
    CHECK(poses_asked == 0);

    ListMaker list;
    list.begin({.nearest = -100, .height = 200}, 1);
    list.add(viewer.simulation(), &adjuster);
    list.finish();
    std::map<std::pair<float, float>, int> by_place_and_width;
    for (const Sprite& sprite : list.sprites()) {
        ++by_place_and_width[{sprite.position[0], sprite.axes[0][0]}];
    }
    CHECK(by_place_and_width == decltype(by_place_and_width){{{0, 2}, 200}, {{0, 3}, 200}, {{5, 2}, 200}});
}
