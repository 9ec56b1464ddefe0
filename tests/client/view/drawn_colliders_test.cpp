// The geometry that a draw list gives for colliders, and a camera among them.
#include "client/view/draw/framing.hpp"
#include "client/view/draw/list_maker.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <numbers>

namespace sparkwire::test::drawn_colliders {
namespace {

/// From the origin, it takes in everything within 50 blocks.
constexpr View all_round{.nearest = -100, .height = 100};

std::string collider(const std::string& fields, Tick tick = 0, const std::string& id = "c") {
    return fmt::format("{{\"tick\":{},\"op\":\"collider\",\"id\":\"{}\",{}}}\n", tick, id, fields);
}

struct Level {
    explicit Level(const std::string& script, const Viewpoint& viewpoint = {})
        : scene({}, script), viewer(open_source({.source = scene.script(), .join = {.viewpoint = viewpoint}}),
                                    {.viewpoint = viewpoint, .interpolate = true}) {
        viewer.step();
    }

    /// The corners of the triangles that are drawn, from the eye.
    std::vector<Double3> corners(const View& view = all_round) {
        list.build(viewer.simulation(), view, 1, list_settings_for(viewer));
        std::vector<Double3> all;
        for (const Sprite& sprite : list.sprites()) {
            for (const Vertex& vertex : *list.materials()[sprite.material].model) {
                all.push_back(Double3::of(sprite.on_model(vertex.position)));
            }
        }
        return all;
    }

    Scene scene;
    Playhead viewer;
    ListMaker list;
};

/// By the divergence theorem. It is right only if the surface is closed, and anticlockwise from outside.
double volume_within(const std::vector<Double3>& corners) {
    double volume = 0;
    for (std::size_t i = 0; i < corners.size(); i += 3) {
        volume += dot(corners[i], cross(corners[i + 1], corners[i + 2])) / 6;
    }
    return volume;
}

bool is_at(const Double3& point, const Double3& expected) {
    return dot(point - expected, point - expected) < 1e-6;
}

const std::string slope = R"("vertices":[[0,0,0],[0,0,4],[8,-3,0]])";

} // namespace

TEST_CASE("A solid is drawn closed, with its volume", "[draw]") {
    constexpr double ball = 4 * std::numbers::pi / 3;
    const auto [shape, volume, lost] = GENERATE_COPY(table<std::string, double, double>(
        {{R"("box":[1,2,3])", 6, 1e-4},
         {R"("box":[1,2,3],"scale":2,"roll":30)", 48, 1e-4},
         {R"("sphere":2)", 8 * ball, 0.03},
         {R"("capsule":{"radius":1,"height":5})", ball + 3 * std::numbers::pi, 0.03}}));
    Level level(collider(shape + R"(,"at":[3,4,5])"));
    CHECK(volume_within(level.corners()) == Approx(volume).epsilon(lost));
    CHECK(level.list.batches()[0].pass == DrawPass::blocks);
}

TEST_CASE("A capsule's corners are a radius from its axis", "[draw]") {
    const std::vector<Double3> corners = Level(collider(R"("capsule":{"radius":1,"height":5})")).corners();
    REQUIRE(corners.size() > 100);
    CHECK(std::ranges::all_of(corners, [](const Double3& corner) {
        return std::hypot(corner.x, corner.y - std::clamp(corner.y, -1.5, 1.5), corner.z) == Approx(1);
    }));
}

TEST_CASE("A triangle is drawn from both sides, where its pose puts it", "[draw]") {
    constexpr double far = 30'000'000 - 100;
    Level level(collider(fmt::format(R"({},"yaw":90,"at":[{},0.25,0])", slope, far + 0.5)));
    View view = all_round;
    view.eye[0] = far;
    const std::vector<Double3> corners = level.corners(view);
    REQUIRE(corners.size() == 6);
    for (const Double3& expected : {Double3{0.5, 0.25, 0}, {4.5, 0.25, 0}, {0.5, -2.75, -8}}) {
        CHECK(std::ranges::count_if(corners, [&](const Double3& at) { return is_at(at, expected); }) == 2);
    }
    CHECK(volume_within(corners) == Approx(0).margin(1e-6));
}

TEST_CASE("A collider is drawn between ticks, unless it has teleported", "[draw]") {
    Level level(R"({"tick":0,"op":"move","id":"a","at":[0,0,0]})"
                "\n" +
                collider(slope + R"(,"anchor":"a")") +
                R"({"tick":1,"op":"move","id":"a","at":[0,40,0],"yaw":120}
        {"tick":3,"op":"move","id":"a","at":[0,5,0],"yaw":0,"teleport":true})");
    const auto has_corner = [&](double moment, const Double3& expected) {
        level.viewer.show(moment);
        return std::ranges::any_of(level.corners(), [&](const Double3& at) { return is_at(at, expected); });
    };
    CHECK(has_corner(0.25, {2, 10, 2 * std::sqrt(3)})); // (0, 0, 4), turned by 30 degrees
    CHECK(has_corner(1.5, {2 * std::sqrt(3), 40, -2}));
    CHECK(has_corner(2.5, {0, 5, 4}));
}

TEST_CASE("Only the colliders that a viewer can see are listed", "[draw]") {
    const auto [fields, count] =
        GENERATE(table<std::string, std::size_t>({{R"("at":[0,0,-5])", 1},
                                                  {R"("at":[0,0,5])", 0},
                                                  {R"("at":[0,0,5],"scale":20)", 1},
                                                  {R"("at":[0,0,-5],"world":"w")", 0},
                                                  {R"("at":[0,0,-5],"to":{"viewers":["me"]})", 1},
                                                  {R"("at":[0,0,-5],"to":{"viewers":["you"]})", 0}}));
    CAPTURE(fields);
    Level level(collider(R"("box":1,)" + fields) + R"({"tick":1,"op":"close","id":"c"})",
                {.location = WorldLocation(), .viewer = "me"});
    level.corners({});
    CHECK(level.list.sprites().size() == count);
    level.list.build(level.viewer.simulation(), {}, 1, {.blocks = false});
    CHECK(level.list.sprites().empty());
    level.viewer.step();
    CHECK(level.corners({}).empty());
}

TEST_CASE("A model is built once for a shape and its surfaces, and freed with its last collider", "[draw]") {
    Level level(collider(slope) + collider(slope, 0, "twin") + collider(R"("at":[1,0,0])", 1) +
                collider(R"("surface":"water")", 2) + R"({"tick":2,"op":"close","id":"twin"})");
    level.corners();
    REQUIRE((level.list.sprites().size() == 2 && level.list.batches().size() == 1));
    const std::weak_ptr<const Mesh> first = level.list.batches()[0].model;
    level.viewer.step();
    level.corners();
    CHECK(level.list.batches()[0].model == first.lock());
    level.viewer.step();
    level.corners();
    CHECK(first.expired());
    const Tint color = level.list.batches()[0].model->front().color;
    CHECK(color[2] > 2 * color[0]);
}

TEST_CASE("Colliders beyond the limit of vertices are left out, with one warning", "[draw]") {
    const Level level(collider(R"("box":1)", 0, "a") + collider(R"("box":1)", 0, "b") +
                      collider(R"("box":2)"));
    static int warnings = 0;
    ColliderMeshes meshes(2 * 36);
    for (int frame = 0; frame < 2; ++frame) {
        CHECK(meshes.update(colliders_around(level.viewer), [](const std::string&) { ++warnings; }).size() ==
              2);
    }
    CHECK(warnings == 1);
}

TEST_CASE("Framing comes in front of a wall, but not of a pillar, a floor or what is behind", "[draw]") {
    const auto [fields, expected] =
        GENERATE(table<std::string, double>({{R"("vertices":[[-9,-9,4],[9,-9,4],[0,9,4]])", 0.9 * 4},
                                             {R"("box":[9,9,2],"at":[0,0,6])", 0.9 * 5},
                                             {R"("box":[0.3,9,0.3],"at":[0,0,2])", 10},
                                             {R"("vertices":[[-90,-0.1,-90],[90,-0.1,-90],[0,-0.1,90]])", 10},
                                             {R"("box":[9,9,2],"at":[0,0,-6])", 10},
                                             {R"("sphere":3)", 10}}));
    CAPTURE(fields);
    const Level level(collider(fields));
    const OrbitCamera camera{.distance = 10, .yaw = 0, .pitch = 0};
    CHECK(unobstructed(camera, {{-1, -1, -1}, {1, 1, 1}}, colliders_around(level.viewer)).distance ==
          Approx(expected).margin(0.01));
}

TEST_CASE("Live framing shows the level until there are particles, and then those alone", "[draw]") {
    const Level level(collider(R"("box":[200,2,200],"at":[0,-2,0])"));
    Framing framing({});
    OrbitCamera camera;
    framing.steer(camera, 1, {}, colliders_around(level.viewer));
    CHECK((distance(camera.target, {0, -2, 0}) < 1e-9 && camera.distance > 200));
    framing.observe(Box{{4, 0, 0}, {6, 2, 2}}, {});
    framing.steer(camera, 1, {}, colliders_around(level.viewer));
    CHECK((camera.target == Position{5, 1, 1} && camera.distance < 5));
}

} // namespace sparkwire::test::drawn_colliders
