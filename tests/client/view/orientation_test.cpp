// Which way particles face, as the draw list has them. Expected axes come from Rodrigues's formula.
#include "client/view/draw/list_maker.hpp"
#include "shared/simulation/world/double3.hpp"
#include "tests/support/match.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

using DrawnAxes = std::array<Double3, 3>;

constexpr DrawnAxes world_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr DrawnAxes flat_axes{{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};

Double3 of_length_one(const Double3& vector) {
    return vector * (1 / std::sqrt(dot(vector, vector)));
}

/// About an axis of the world.
DrawnAxes rotated_about(DrawnAxes axes, const Double3& about, double degrees) {
    const Double3 pole = of_length_one(about);
    const double angle = degrees * std::numbers::pi / 180;
    for (Double3& v : axes) {
        v = v * std::cos(angle) + cross(pole, v) * std::sin(angle) +
            pole * (dot(pole, v) * (1 - std::cos(angle)));
    }
    return axes;
}

DrawnAxes with_attitude(const DrawnAxes& axes, double pitch, double yaw, double roll) {
    return rotated_about(rotated_about(rotated_about(axes, {0, 0, 1}, roll), {1, 0, 0}, pitch), {0, 1, 0},
                         yaw);
}

/// The sprites of "e", which is emitted at tick 0 after `script`, with more fields for the event.
std::vector<Sprite> oriented_sprites(const std::string& effect, const std::string& event = "",
                                     double moment = 0, const std::string& script = "",
                                     std::uint32_t tick_rate = default_tick_rate) {
    const Scene scene(
        {{"e", "{" + effect + (effect.find("burst") == std::string::npos ? R"(, "burst": 1)" : "") +
                   R"(, "lifetime": 9})"}},
        script + "\n" + R"({"tick":0,"op":"emit","effect":"e")" + (event.empty() ? "" : ",") + event + "}");
    SourceSettings source = scene.source();
    source.tick_rate = tick_rate;
    Playhead viewer(open_source(source), {.interpolate = true});
    viewer.show(moment);
    ListSettings settings = list_settings_for(viewer);
    settings.blocks = false;
    ListMaker list;
    list.build(viewer.simulation(), {.nearest = -100, .height = 200}, 1, settings);
    REQUIRE(!list.sprites().empty());
    return {list.sprites().begin(), list.sprites().end()};
}

DrawnAxes axes_drawn(const Sprite& sprite) {
    const Double3 x = of_length_one(Double3::of(sprite.axes[0]));
    const Double3 y = of_length_one(Double3::of(sprite.axes[1]));
    return {x, y, cross(x, y)};
}

void check_axes(const Sprite& sprite, const DrawnAxes& expected) {
    const DrawnAxes axes = axes_drawn(sprite);
    for (std::size_t i = 0; i < 3; ++i) {
        CAPTURE(i, axes[i].floats(), expected[i].floats());
        CHECK(dot(axes[i] - expected[i], axes[i] - expected[i]) < 1e-6);
    }
}

const std::string stone_floor_below =
    R"({"tick":0,"op":"blocks","from":[-9,-2,-9],"to":[9,-2,9],"block":"stone"})";

/// It falls by 1 in 4 along x.
const std::string gentle_slope =
    R"({"tick":0,"op":"collider","id":"s","vertices":[[-40,8,-40],[-40,8,40],[40,-12,0]]})";

} // namespace

TEST_CASE("A mesh and a fixed quad take their event's yaw, pitch, roll and normal together",
          "[orientation]") {
    const auto [look, own] =
        GENERATE(table<std::string, DrawnAxes>({{R"("model": "cube")", world_axes},
                                                {R"("model": "ring", "facing": "flat")", world_axes},
                                                {R"("facing": "emitter")", world_axes},
                                                {R"("facing": "flat")", flat_axes}}));
    CAPTURE(look);
    check_axes(oriented_sprites(look)[0], own);
    // These have each part of a quaternion as the largest.
    for (const auto& [pitch, yaw, roll] :
         {std::array{20, 70, -35}, {170, 10, 5}, {0, 180, 0}, {10, 5, 190}}) {
        const std::string turn = fmt::format(R"("pitch":{},"yaw":{},"roll":{})", pitch, yaw, roll);
        check_axes(oriented_sprites(look, turn)[0], with_attitude(own, pitch, yaw, roll));
        check_axes(oriented_sprites(look, turn + R"(,"normal":[0,1,1])")[0],
                   with_attitude(rotated_about(own, {1, 0, 0}, 45), pitch, yaw, roll));
    }
    check_axes(oriented_sprites(look, R"("normal":[0,-1,0])")[0], rotated_about(own, {1, 0, 0}, 180));
    const std::string anchor = R"({"tick":0,"op":"move","id":"a","at":[0,0,0],"yaw":30})";
    check_axes(oriented_sprites(look, R"("anchor":"a","turn":true)", 0, anchor)[0],
               with_attitude(own, 0, 30, 0));
    check_axes(oriented_sprites(look, R"("anchor":"a")", 0, anchor)[0], own);
}

TEST_CASE("Rotation on three axes is in the order of an anchor's, and spin is about the particle's own axes",
          "[orientation]") {
    const std::string look =
        GENERATE(R"("model": "cube")", R"("facing": "emitter")", R"("facing": "camera")");
    const std::uint32_t rate = GENERATE(20U, 60U);
    const DrawnAxes start = with_attitude(world_axes, 25, -50, 100);
    const std::string effect = look + R"(, "rotation": [25, -50, 100], "spin": [60, 120, -120])";
    // Half a second at 180 degrees a second.
    check_axes(oriented_sprites(effect, "", rate / 2.0 - 1, "", rate)[0],
               rotated_about(start, start[0] + start[1] * 2 - start[2] * 2, 90));
}

TEST_CASE("A rotation can follow a curve on one axis, and a phase can change a spin", "[orientation]") {
    check_axes(
        oriented_sprites(R"("model": "cube", "rotation": [10, {"over_life": [0, 180]}, 0])", "", 60)[0],
        with_attitude(world_axes, 10, 60, 0));
    const std::string phases =
        R"("model": "cube", "spin": [90, 0, 0], "phases": [{"for": 1}, {"spin": [0, 45, 0]}])";
    check_axes(oriented_sprites(phases, "", 39)[0],
               rotated_about(with_attitude(world_axes, 90, 0, 0), {0, 0, 1}, 45));
}

TEST_CASE("A single rotation is about a quad's z, about an aligned mesh's y, and otherwise tumbles a mesh",
          "[orientation]") {
    check_axes(oriented_sprites(R"("facing": "flat", "rotation": [90, 0, 0])", R"("rotation":30)")[0],
               with_attitude(world_axes, 0, 0, 30));
    check_axes(oriented_sprites(R"("model": "cube", "facing": "flat", "rotation": 30)")[0],
               with_attitude(world_axes, 0, 30, 0));
    check_axes(oriented_sprites(R"("model": "cube", "facing": "camera", "rotation": 30)")[0],
               with_attitude(world_axes, 0, 0, 30));

    const std::string tumbling = R"("model": "cube", "spin": 100)";
    const DrawnAxes free = axes_drawn(oriented_sprites(tumbling, R"("seed":5)", 11)[0]);
    CHECK(free[0].x + free[1].y + free[2].z == Approx(2).margin(1e-4)); // 1 + 2 cos(60)
    check_axes(oriented_sprites(tumbling, R"("seed":5,"yaw":75)", 11)[0], with_attitude(free, 0, 75, 0));
}

TEST_CASE("A size has three axes, and a mesh that faces its velocity is stretched along its y",
          "[orientation]") {
    const auto axes = [](const std::string& effect) { return oriented_sprites(effect)[0].axes; };
    using Axes = std::array<Float3, 3>;
    CHECK(axes(R"("model": "cube", "size": [1, 2, 3], "aspect": 4)") ==
          Axes{{{4, 0, 0}, {0, 2, 0}, {0, 0, 3}}});
    CHECK(axes(R"("size": [1, 2, 3])") == Axes{{{1, 0, 0}, {0, 2, 0}, {0, 0, 0}}});
    CHECK(axes(R"("model": "ring", "size": [2, 0, 2])")[2][2] == 2);
    CHECK(axes(R"("model": "cube", "size": [2, 2, 0])")[2][2] < 0.001);
    const Axes dart =
        axes(R"("model": "cone", "size": 1, "facing": "velocity", "velocity": [3, 0, 4], "stretch": 0.8)");
    CHECK_THAT(std::vector(dart[1].begin(), dart[1].end()),
               Catch::Approx(std::vector{3.0F, 0.0F, 4.0F}).margin(1e-5));
    CHECK(dot(Double3::of(dart[0]), Double3::of(dart[0])) == Approx(1));
}

TEST_CASE("A turning particle follows its anchor all the way round, between ticks too", "[orientation]") {
    std::string script;
    for (int tick = 0; tick <= 12; ++tick) {
        script += fmt::format(R"({{"tick":{},"op":"move","id":"a","at":[0,0,0],"yaw":{},"pitch":20}})"
                              "\n",
                              tick, 40 * tick);
    }
    const auto [look, own] = GENERATE(table<std::string, DrawnAxes>(
        {{R"("model": "ring")", world_axes}, {R"("facing": "flat")", flat_axes}}));
    const std::string effect =
        look + R"(, "attached": "turning", "shape": {"type": "point", "offset": [2, 0, 0]})";
    for (int half_ticks = 3; half_ticks <= 24; half_ticks += 2) {
        check_axes(oriented_sprites(effect, R"("anchor":"a")", half_ticks / 2.0, script)[0],
                   with_attitude(own, 20, 20 * half_ticks, 0));
    }
    CHECK(oriented_sprites(effect, R"("anchor":"a")", 6, script)[0].position[0] == Approx(-1)); // 2 cos(240)
}

TEST_CASE("A turning mesh turns with its drawn entity", "[orientation][placing]") {
    const Scene scene(
        {{"e", R"({"burst": 1, "model": "cube", "attached": "turning", "rotation": [0, 0, 30]})"}},
        R"({"tick":0,"op":"move","id":"a","at":[0,0,0],"yaw":20,"entity":1}
                         {"tick":0,"op":"emit","effect":"e","anchor":"a"})");
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    viewer.seek(2.5);
    viewer.place(1, {.yaw = 110, .pitch = 40});
    check_axes(sprites_of(viewer).at(0), with_attitude(world_axes, 40, 110, 30));
}

TEST_CASE("A particle that faces a surface lies on the one that it was born on, and then on the one that it "
          "touches",
          "[orientation]") {
    const auto [look, up] =
        GENERATE(table<std::string, std::size_t>({{R"("size": 1)", 2}, {R"("model": "cone")", 1}}));
    const std::string effect =
        look +
        R"(, "facing": "surface", "burst": 12, "spin": 50, "shape": {"type": "sphere", "surface": true})";
    for (const Sprite& sprite : oriented_sprites(effect)) {
        CHECK(dot(axes_drawn(sprite)[up], Double3::of(sprite.position)) == Approx(1).margin(1e-4));
    }
    for (const Sprite& sprite :
         oriented_sprites(effect + R"(, "gravity": 20, "collision": "stop")", "", 30, gentle_slope)) {
        CHECK(dot(axes_drawn(sprite)[up], of_length_one({1, 4, 0})) == Approx(1).margin(1e-4));
    }
    const std::string rising = look + R"(, "facing": "surface", "velocity": [0, 9, 0], "collision": "stop")";
    CHECK(axes_drawn(oriented_sprites(rising, R"("at":[0,-4,0])", 9, stone_floor_below)[0])[up].y ==
          Approx(-1));
}

TEST_CASE("Debris settles on its thinnest side, and stays still", "[orientation]") {
    const auto [level, normal] = GENERATE(table<std::string, Double3>(
        {{stone_floor_below, {0, 1, 0}}, {gentle_slope, of_length_one({1, 4, 0})}}));
    const auto [look, thin] = GENERATE(table<std::string, std::string>(
        {{R"("model": "cube", "size": [1, 0.5, 0.1], "spin": [[-500, 500], 200, [-500, 500]])", "z"},
         {R"("model": "cylinder", "size": [0.1, 0.4, 0.1], "spin": [200, 600])", "xz"},
         {R"("model": "cube", "spin": [200, 600])", "xyz"},
         {R"("model": "ring", "spin": [200, 600])", "y"},
         {R"("spin": [200, 600])", "z"}}));
    CAPTURE(level, look);
    const std::string effect =
        look + R"(, "burst": 20, "velocity": {"spread": 2}, "gravity": 20, "settle": true,
        "collision": {"type": "bounce", "radius": 0.05, "restitution": 0.3, "friction": 9})";
    const std::vector<Sprite> sprites = oriented_sprites(effect, "", 50, level);
    const std::vector<Sprite> later = oriented_sprites(effect, "", 70, level);
    REQUIRE((sprites.size() == 20 && later.size() == 20));
    for (std::size_t i = 0; i < sprites.size(); ++i) {
        double best = 0;
        for (const char axis : thin) {
            best = std::max(
                best, std::abs(dot(axes_drawn(sprites[i])[static_cast<std::size_t>(axis - 'x')], normal)));
        }
        CHECK(best == Approx(1).margin(1e-5));
        check_axes(later[i], axes_drawn(sprites[i]));
    }
    // In the air it still turns.
    CHECK(oriented_sprites(effect, "", 1, level)[0].axes != oriented_sprites(effect, "", 2, level)[0].axes);
}

TEST_CASE("A particle that could never settle is refused", "[orientation]") {
    CHECK_THAT(error_of([] { oriented_sprites(R"("settle": true)"); }),
               Contains(R"(only if its "collision")"));
    CHECK_THAT(
        error_of([] { oriented_sprites(R"("settle": true, "collision": "stop", "facing": "camera")"); }),
        Contains("cannot settle"));
}
