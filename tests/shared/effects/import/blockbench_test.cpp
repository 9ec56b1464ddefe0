#include "client/view/draw/figures.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "tests/support/modelling.hpp"
#include "tests/support/network.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <numbers>

using namespace sparkwire;
using Catch::Contains;
using test::animation;
using test::bbmodel;
using test::cue;
using test::keyframe;
using test::Playing;

namespace {

using Tallies = std::vector<std::size_t>;

/// One particle that stays with its locator, at `offset`.
std::string pinned(const std::string& offset = "[0, 0, 0]") {
    return test::bedrock({{"emitter_rate_instant", R"({"num_particles": 1})"},
                          {"emitter_local_space", R"({"position": true, "rotation": true})"},
                          {"emitter_shape_point", R"({"offset": )" + offset + "}"},
                          {"particle_lifetime_expression", R"({"max_lifetime": 20})"}});
}

/// A particle each tick for ever, which lasts for two.
const std::string stream = test::bedrock({{"emitter_rate_instant", R"({"num_particles": "v.n ?? 1"})"},
                                          {"emitter_lifetime_looping", R"({"active_time": 0.05})"},
                                          {"particle_lifetime_expression", R"({"max_lifetime": 0.1})"}});

const std::string puff = test::bedrock({{"emitter_rate_instant", R"({"num_particles": "v.n ?? 1"})"},
                                        {"particle_lifetime_expression", R"({"max_lifetime": 0.05})"}});

std::string play(const std::string& fields = "", Tick tick = 0) {
    return fmt::format(R"({{"tick":{},"op":"play","id":"x","model":"m"{}}})"
                       "\n",
                       tick, fields);
}

Playing staged(const std::string& model, const std::string& script = play(),
               const Viewpoint& viewpoint = {}) {
    return {{{"m.bbmodel", model},
             {"pin", pinned()},
             {"ahead", pinned("[1, 2, 3]")},
             {"stream", stream},
             {"puff", puff}},
            script,
            viewpoint};
}

Position tip_at(Tick tick, const std::vector<std::string>& arm, int format = 5,
                const std::string& loop = "hold") {
    return staged(bbmodel({animation("idle", loop, 2, arm, {cue(0, "pin")})}, format))
        .at(tick)
        .at(0)
        .position;
}

/// The value of keys of the arm's position along y, which are given with their times.
double keyed(Tick tick, const std::vector<std::pair<double, std::string>>& keys, const std::string& more,
             const std::string& loop = "hold") {
    std::vector<std::string> arm;
    arm.reserve(keys.size());
    for (const auto& [time, value] : keys) {
        arm.push_back(keyframe("position", time, R"("y": )" + value, more));
    }
    return (tip_at(tick, arm, 5, loop)[1] - 1) * 16;
}

void check_place(const Position& actual, const Position& expected) {
    CAPTURE(actual, expected);
    CHECK(test::distance(actual, expected) < 1e-4);
}

std::string warnings_of_model(const std::string& model) {
    const test::Scene scene({{"m.bbmodel", model}, {"pin", pinned()}}, "");
    return Catch::Detail::stringify(Catalogue({scene.folder().path()}, 20).model("m").warnings);
}

} // namespace

TEST_CASE("A bone scales, turns about x, y and z in turn, and then moves", "[model]") {
    const std::vector arm{keyframe("scale", 0, R"("x": 2, "y": 1, "z": 1)"),
                          keyframe("rotation", 0, R"("x": 90, "y": "30", "z": 90)"),
                          keyframe("position", 0, R"("x": 8, "y": 0, "z": "4 * 4")")};
    check_place(tip_at(0, arm), {0.5, 1 + std::numbers::sqrt3, 1 - 1});
    check_place(tip_at(0, arm, 4), {-0.5, 1 + std::numbers::sqrt3, 1 + 1}); // format 4 has the other signs
}

TEST_CASE("Format 4 negates a keyframe's value, and not its text", "[model]") {
    check_place(tip_at(0, {keyframe("position", 0, R"("x": "v.a = 16; return v.a;", "y": "v.a")")}, 4),
                {0, 2, 0});
}

TEST_CASE("Keys are joined as Blockbench joins them", "[model]") {
    const auto style = [](const std::string& name) { return R"("interpolation": ")" + name + '"'; };
    const std::vector<std::pair<double, std::string>> keys{{2, "2"}, {0.5, "4"}, {0, "0"}, {1, "16"}};
    CHECK(keyed(15, keys, style("linear")) == Approx(10));
    CHECK(keyed(50, keys, style("linear")) == Approx(2));
    CHECK(keyed(19, keys, style("step")) == Approx(4));
    CHECK(keyed(20, keys, style("step")) == Approx(16));
    CHECK(keyed(15, keys, style("catmullrom")) == Approx((-0 + 9 * 4 + 9 * 16 - 2) / 16.0));
    CHECK(keyed(5, keys, style("catmullrom")) == Approx((-0 + 9 * 0 + 9 * 4 - 16) / 16.0));
    CHECK(keyed(5, keys, style("catmullrom"), "loop") == Approx((-16 + 9 * 0 + 9 * 4 - 16) / 16.0));
    CHECK(keyed(20, {{0, "0"}, {1, R"(8}, {"y": -8)"}, {2, "0"}}, "") == Approx(8));
    CHECK(keyed(30, {{0, "0"}, {1, R"(8}, {"y": -8)"}, {2, "0"}}, "") == Approx(-4));
    CHECK(keyed(10, {{0, R"j("math.sin(q.anim_time * 60) * 8")j"}}, "") == Approx(4));
    // Halfway along this Bezier curve its time is (3 * 0.2 + 3 * 1 + 1) / 8 = 0.575 of the gap.
    const std::string handles =
        style("bezier") + R"(, "bezier_right_time": [0, 0.4, 0], "bezier_right_value": [0, 16, 0],
        "bezier_left_time": [0, 0, 0], "bezier_left_value": [0, -8, 0])";
    CHECK(keyed(23, {{0, "0"}, {2, "8"}}, handles) == Approx((3 * 16 + 3 * 0 + 8) / 8.0).margin(1e-3));
}

TEST_CASE("An animation loops, holds or goes back to rest", "[model]") {
    const std::vector<std::pair<double, std::string>> keys{{0, "4"}, {2, "12"}};
    CHECK(keyed(50, keys, "", "loop") == Approx(6));
    CHECK(keyed(50, keys, "", "hold") == Approx(12));
    CHECK(keyed(40, keys, "", "once") == Approx(12));
    CHECK(keyed(50, keys, "", "once") == Approx(0).margin(1e-5));
}

TEST_CASE("A model stands as its anchor does", "[model]") {
    const std::string model = bbmodel({animation("idle", "loop", 0, {}, {cue(0, "pin")})});
    check_place(staged(model, play(R"(,"at":[5,0,0],"yaw":90,"scale":2)")).at(0).at(0).position, {5, 2, -2});
    const std::string script = R"({"tick":0,"op":"move","id":"a","at":[0,0,0],"pitch":90})"
                               "\n" +
                               play(R"(,"anchor":"a")") +
                               R"({"tick":2,"op":"move","id":"a","at":[0,3,0],"yaw":-270})";
    check_place(staged(model, script).at(1).at(0).position, {1, 0, 1});
    check_place(staged(model, script).at(2).at(0).position, {1, 3, -1});
}

TEST_CASE("Offsets and forces on a model have the signs of Blockbench's preview", "[model]") {
    const auto place = [](const std::string& locator) {
        return staged(bbmodel({animation("idle", "loop", 0, {}, {cue(0, "ahead", locator)})}))
            .at(0)
            .at(0)
            .position;
    };
    check_place(place("tip"), {1 - 1, 1 - 2, 3});
    check_place(place(""), {1, 2, 3});
    const std::string pushed =
        test::bedrock({{"emitter_rate_manual", "{}"},
                       {"particle_motion_dynamic",
                        R"({"linear_acceleration": [0, 0, 480]})"}}); // a * t * (t + 1/30) / 2 is 1
    CHECK(Playing(pushed).at(0).at(0).position[2] == Approx(1));
    CHECK(Playing({{"m.bbmodel", bbmodel({animation("idle", "loop", 0, {}, {cue(0, "e")})})}, {"e", pushed}},
                  play())
              .at(0)
              .at(0)
              .position[2] == Approx(-1));
}

TEST_CASE("A bone's scale applies to particles in its local space", "[model]") {
    const std::vector arm{keyframe("scale", 0, R"("x": 2, "y": 2, "z": 2)")};
    const Particle particle =
        staged(bbmodel({animation("idle", "loop", 0, arm, {cue(0, "ahead")})})).at(0).at(0);
    check_place(particle.position, {2 - 2, 1 - 4, 6});
    CHECK(particle.size[0] == Approx(0.4));
}

TEST_CASE("A keyframe fires once in each loop, with its script, and restarts its emitter", "[model]") {
    const auto counts = [](const std::string& loop, const std::string& keyframes,
                           const std::string& fields = "") {
        return staged(bbmodel({animation("idle", loop, 0.2, {}, {keyframes})}), play(fields)).counts(9);
    };
    CHECK(counts("loop", cue(0.1, "puff", "tip", R"("script": "v.n = 3;")")) ==
          Tallies{0, 0, 3, 0, 0, 0, 3, 0, 0, 0});
    CHECK(counts("once", cue(0.1, "puff")) == Tallies{0, 0, 1, 0, 0, 0, 0, 0, 0, 0});
    CHECK(counts("once", cue(0.1, "puff"), R"(,"loop":true)") == Tallies{0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    CHECK(counts("loop", cue(0.2, "puff")) == Tallies{0, 0, 0, 0, 1, 0, 0, 0, 1, 0});
    CHECK(counts("loop", cue(0, "stream")) == Tallies{1, 2, 2, 2, 2, 2, 2, 2, 2, 2});
    CHECK(counts("once", cue(0, "stream")) == Tallies{1, 2, 2, 2, 2, 2, 1, 0, 0, 0});
    CHECK(counts("hold", keyframe("particle", 0, R"("effect": "puff"}, {"effect": "puff")")).at(0) == 2);
}

TEST_CASE("A long animation can have thousands of keys and keyframes", "[model]") {
    std::vector<std::string> arm;
    std::vector<std::string> effects;
    for (int i = 0; i <= 2000; ++i) {
        arm.push_back(keyframe("position", i * 0.05, fmt::format(R"("x": {0}, "y": -{0}, "z": {0}.5)", i)));
        effects.push_back(i % 2 == 0
                              ? cue(i * 0.05, "puff", "tip", R"j("script": "v.n = 1 + (q.anim_time > 1);")j")
                              : keyframe("sound", i * 0.05, R"("effect": "step")"));
    }
    Playing playing = staged(bbmodel({animation("idle", "once", 100, arm, effects)}));
    CHECK(playing.counts(4) == Tallies{1, 0, 1, 0, 1});
    CHECK(playing.simulation().emitter_count() < 10);
    const std::vector<Particle> last = playing.at(2000);
    REQUIRE(last.size() == 2);
    check_place(last[0].position, {1 + 125, 1 - 125, 2000.5 / 16});
}

TEST_CASE("Showing other moments fires no keyframe again", "[model]") {
    Playing playing = staged(bbmodel({animation("idle", "hold", 1, {}, {cue(0.5, "pin")})}));
    for (int round = 0; round < 3; ++round) {
        playing.viewer().show(8);
        CHECK(playing.simulation().particle_count() == 0);
        playing.viewer().show(12);
        CHECK(playing.simulation().particle_count() == 1);
    }
}

TEST_CASE("An effect that is not bound stays where its locator was", "[model]") {
    const std::vector arm{keyframe("position", 0, R"("y": 0)"), keyframe("position", 1, R"("y": 32)")};
    check_place(staged(bbmodel({animation("idle", "hold", 1, arm,
                                          {cue(0.5, "pin", "tip", R"("bind_to_actor": false)")})}))
                    .at(30)
                    .at(0)
                    .position,
                {1, 2, 0});
}

TEST_CASE("Stopping or switching lets particles finish, and removing does not", "[model]") {
    const std::string model = bbmodel(
        {animation("idle", "loop", 1, {}, {cue(0, "stream")}), animation("sleep", "loop", 1, {}, {})});
    CHECK(staged(model, play() + R"({"tick":2,"op":"stop","id":"x"})").counts(3) == Tallies{1, 2, 1, 0});
    CHECK(staged(model, play() + play(R"(,"animation":"sleep")", 2)).counts(3) == Tallies{1, 2, 1, 0});
    CHECK(staged(model, play() + R"({"tick":2,"op":"remove","id":"x"})").counts(3) == Tallies{1, 2, 0, 0});
    CHECK(staged(model, play(R"(,"animation":"")")).counts(1) == Tallies{0, 0});
    CHECK_THROWS_WITH(staged(model, play(R"(,"animation":"slep")")),
                      Contains(R"(no animation "slep"; did you mean "sleep"?)"));
    CHECK_THROWS_WITH(staged(model, R"({"tick":0,"op":"emit","effect":"m"})"), Contains("is a model"));
}

TEST_CASE("A model that nobody sees costs no particle work", "[model]") {
    Playing far =
        staged(bbmodel({animation("idle", "loop", 1, {}, {cue(0, "stream")})}), play(R"(,"at":[5000,0,0])"));
    far.counts(20);
    CHECK(far.simulation().emitter_count() + far.simulation().counters().spawned == 0);
}

TEST_CASE("A viewer that joins in the middle of a loop has the particles of one that saw it all", "[model]") {
    const test::Scene scene(
        {}, R"({"tick":0,"op":"play","id":"x","model":"stoker","animation":"spin","yaw":40})");
    const test::Timeline timeline(scene.source(), 400);
    Playhead whole(open_source(scene.source()), {});
    test::Network network(timeline, 1);
    network.fast_forward(333);
    Playhead& late = *network.join({.loss = 0.2}, {}).viewer;
    network.start();
    while (late.step()) {
        while (whole.tick() < late.tick() && whole.step()) {
        }
        REQUIRE(digest(late.simulation()) == digest(whole.simulation()));
    }
    CHECK(late.tick() == 400U);
    CHECK(late.simulation().particle_count() > 50);
}

TEST_CASE("A held item is at the hand, at rest, and seen from 48 blocks", "[model]") {
    const std::vector waving{keyframe("position", 0, R"("y": 99)")};
    const std::vector animations{animation("b", "once", 1, {}, {cue(0, "stream")}),
                                 animation("a", "once", 0.1, waving, {cue(0, "puff")}),
                                 animation("held", "loop", 1, {}, {})};
    const auto holding = [&](const std::string& anchor, const std::string& hand,
                             const std::string& display = "{}", double from = 0) {
        const std::string script = R"({"tick":0,"op":"move","id":"p","at":[0,0,0])" + anchor + "}\n" +
                                   play(R"(,"anchor":"p","hand":")" + hand + '"');
        return Playing({{"m.bbmodel", bbmodel(animations)},
                        {"m", R"({"display": )" + display + "}"},
                        {"puff", puff},
                        {"stream", stream}},
                       script, {WorldLocation{"", Place::nearest({from, 0, 0})}});
    };
    // The tip is 16 units to the side of the item's middle and 8 ahead of it. The fist is 10 down the arm, 1
    // outside it and 2 ahead, and the shoulder is 5 to the side and 2 below the neck.
    const auto expected = [](double side, double ahead, double raised, double shoulder, double drop) {
        const double angle = raised * std::numbers::pi / 180;
        const double forward = 10 * std::sin(angle) + ahead * std::cos(angle);
        const double up = ahead * std::sin(angle) - 10 * std::cos(angle);
        return Position{side * 15 / 256, (1.501 * 16 - shoulder + up) * 15 / 256 - drop, -forward * 15 / 256};
    };
    const Position right = expected(6 + 16, 2 + 8, 18, 2, 0);
    check_place(holding("", "right").at(0).at(0).position, right);
    check_place(holding("", "left").at(0).at(0).position, expected(-6 + 16, 2 + 8, 18, 2, 0));
    check_place(holding(R"(,"sneaking":true)", "right").at(0).at(0).position,
                expected(22, 10, 18 - 0.4 * 180 / std::numbers::pi, 5.2, 0.125));
    check_place(holding(R"(,"yaw":180,"scale":2)", "right").at(0).at(0).position,
                {-2 * right[0], 2 * right[1], -2 * right[2]});
    const std::string display =
        R"({"thirdperson_righthand": {"translation": [1, 3, 0], "rotation": [0, 0, 90], "scale": [0.5, 0.5, 0.5]}})";
    check_place(holding("", "right", display).at(0).at(0).position, expected(6 + 1 - 4, 2 + 3 + 8, 18, 2, 0));
    check_place(holding("", "left", display).at(0).at(0).position, expected(-6 - 1 + 4, 2 + 3 - 8, 18, 2, 0));
    CHECK(holding("", "right", "{}", 47.9).counts(4) == Tallies{1, 0, 1, 0, 1});
    CHECK(holding("", "right", "{}", 48.1).counts(4) == Tallies{0, 0, 0, 0, 0});
}

TEST_CASE("A model's slips cost a warning, and only what they touch", "[model]") {
    for (const char* slip : {"-337.08+0r", "-3 5", "sin(fram)"}) {
        const std::vector arm{keyframe("position", 0.5, fmt::format(R"("x": "{}", "y": 16)", slip))};
        CHECK_THAT(warnings_of_model(bbmodel({animation("idle", "loop", 1, arm, {})})),
                   Contains(R"(the position keyframe at 0.5 s in "animation.m.idle" counts as 0)") &&
                       Contains("m.bbmodel:"));
        check_place(tip_at(0, arm), {1, 2, 0});
    }
    const std::string model =
        bbmodel({animation("idle", "loop", 1, {}, {cue(0, "smoke"), cue(0, "pin", "nose"), cue(3, "pin")})});
    CHECK_THAT(warnings_of_model(model),
               Contains(R"(the effect "smoke", first used in "animation.m.idle", are left out)") &&
                   Contains(R"(no locator "nose")") && Contains("never fires"));
    const std::vector<Particle> particles = staged(model).at(5);
    REQUIRE(particles.size() == 1);
    check_place(particles[0].position, {0, 0, 0});
    CHECK_THROWS_WITH(warnings_of_model(bbmodel({}, 3)),
                      Contains("m.bbmodel:1:29") && Contains("only 4 and 5"));
    CHECK_THROWS_WITH(warnings_of_model("{}"), Contains("not a Blockbench model"));
}

TEST_CASE("Sound keyframes reach the host", "[model]") {
    const test::Scene scene(
        {{"m.bbmodel",
          bbmodel({animation("idle", "loop", 0.5, {}, {keyframe("sound", 0.1, R"("effect": "step")")})})}},
        play(R"(,"at":[1,2,3])"));
    std::vector<Sound> heard;
    Playhead viewer(open_source(scene.source()),
                    {.on_sound = [&](const Sound& sound) { heard.push_back(sound); }});
    while (viewer.tick() < 15U && viewer.step()) {
    }
    REQUIRE(heard.size() == 2);
    CHECK(heard[1] == Sound{heard[1].id, 12, "step", {1, 2, 3}, heard[0].emitter, "m"});
}

TEST_CASE("A bone with a global rotation ignores its parents' rotations, where it is drawn too", "[model]") {
    std::string model =
        bbmodel({animation("idle", "loop", 1, {keyframe("rotation", 0, R"("z": 90)")}, {cue(0, "pin")})});
    model.insert(model.find(R"("origin": [0, 0, 0])"), R"("rotation": [0, 0, 90], )");
    check_place(staged(model).at(0).at(0).position, {-2, 0, 0});
    model.insert(model.find(R"("type": "bone")"), R"("rotation_global": true, )");
    model.replace(model.find(R"("4", {)"), 5, "");
    model.insert(model.find(R"("3"])"), R"("4", )");
    Playing playing = staged(model);
    check_place(playing.at(0).at(0).position, {-1, 1, 0});
    const Pool& pool = *playing.simulation().pools()[0];
    const Float3 top = Poser().faces(*pool.part().figure, pool.emitters(), 0, 1)[1].position;
    check_place({top[0], top[1], top[2]}, {-1 + 0.5, 0.25, 0});
}

TEST_CASE("A locator can ignore the scale of its bones", "[model]") {
    std::string model = bbmodel({animation(
        "idle", "loop", 0, {keyframe("scale", 0, R"("x": 2, "y": 2, "z": 2)")}, {cue(0, "ahead")})});
    model.insert(model.find(R"("name": "tip")"), R"("ignore_inherited_scale": true, )");
    const Particle particle = staged(model).at(0).at(0);
    check_place(particle.position, {2 - 1, 1 - 2, 3});
    CHECK(particle.size[0] == Approx(0.2));
}

TEST_CASE("Variable placeholders are the defaults of parameters", "[model]") {
    const std::string model = bbmodel(
        {animation("idle", "loop", 1, {keyframe("position", 0, R"("y": "v.a + q.b")")},
                   {cue(0, "puff"), cue(0.5, "puff")})},
        5,
        R"j("variable_placeholders": "v.a = v.c * 2;\n\nvariable.c=8\nq.b = q.anim_time * 32\nv.n = slider('n', 1)",
           "variable_placeholder_buttons": [{"type": "slider", "id": "n", "value": 3}])j");
    CHECK(staged(model).at(0).size() == 3);
    check_place(staged(model).at(0).at(0).position, {1, 2, 0});
    check_place(staged(model).at(10).at(0).position, {1, 3, 0});
    check_place(staged(model, play(R"(,"params":{"c":-8})")).at(0).at(0).position, {1, 0, 0});
}

TEST_CASE("A Blockbench model plays its instructions and its controllers", "[model]") {
    std::string walk =
        animation("walk", "once", 0.1, {}, {keyframe("timeline", 0.05, R"("script": "v.n = 3")")});
    walk.insert(1, R"("uuid": "w", )");
    const std::string model =
        bbmodel({walk}, 5,
                R"("animation_controllers": [{"name": "controller.m.main", "initial_state": "2", "states": [
        {"uuid": "1", "name": "done", "particles": [{"effect": "puff"}]},
        {"uuid": "2", "name": "go", "animations": [{"animation": "w", "blend_value": ""}],
         "transitions": [{"target": "1", "condition": "q.all_animations_finished"}]}]}])");
    CHECK(staged(model, play(R"(,"animation":"main")")).counts(4) == Tallies{0, 0, 0, 3, 0});
}

TEST_CASE("What a model has and Sparkwire does not play gives a warning", "[model]") {
    const std::string model =
        R"({"meta": {"format_version": "5.0"}, "elements": [{"type": "billboard", "uuid": "1"},
        {"type": "null_object", "name": "foot", "ik_target": "2", "uuid": "2"}], "textures": [{"name": "lost.png"}],
        "variable_placeholders": "preview.scale = 2",
        "animations": [{"name": "a", "animators": {"2": {"name": "foot", "quaternion_interpolation": true,
                        "keyframes": [{"channel": "rotation", "time": 0}]}}}]})";
    CHECK_THAT(warnings_of_model(model), Contains("billboard") && Contains("inverse kinematics") &&
                                             Contains("quaternion") && Contains("not a bone") &&
                                             Contains("preview.scale") && Contains("lost.png"));
}
