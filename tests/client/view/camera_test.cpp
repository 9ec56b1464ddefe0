#include "client/editor/camera_path.hpp"
#include "client/view/draw/framing.hpp"
#include "shared/effects/json/json.hpp"
#include "sparkwire/projection.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace std::chrono_literals;

namespace {

constexpr OrbitCamera level_camera{.yaw = 0, .pitch = 0, .field_of_view = 90};

Box cube(double half) {
    return {{-half, -half, -half}, {half, half, half}};
}

} // namespace

TEST_CASE("a quarter turn of yaw puts the camera along x, with -z on its right", "[draw]") {
    const View view = OrbitCamera{.target = {1, 2, 3}, .distance = 10, .yaw = 90, .pitch = 30}.view();
    CHECK(view.eye[0] == Approx(1 + 8.660254));
    CHECK(view.eye[1] == Approx(2 + 5));
    CHECK(view.eye[2] == Approx(3));
    CHECK(view.right[2] == Approx(-1));
    CHECK(view.up[0] == Approx(-0.5));
    CHECK(view.up[1] == Approx(0.8660254));
}

TEST_CASE("the camera neither tips over nor zooms through its target", "[draw]") {
    OrbitCamera camera;
    camera.orbit(0, 500);
    camera.zoom(0);
    CHECK(camera.pitch == 90);
    CHECK(camera.distance == OrbitCamera::least_distance);
}

TEST_CASE("framing looks at the middle, from where the ball within the box fits with a margin", "[draw]") {
    const OrbitCamera camera = framed(level_camera, {{9, 0, -1}, {11, 2, 1}}, 2);
    CHECK(camera.target == Position{10, 1, 0});
    CHECK(camera.distance == Approx(1.2 * 1.414214));
}

TEST_CASE("framing backs away for a narrow picture", "[draw]") {
    CHECK(framed(level_camera, cube(1), 0.5).distance == Approx(1.2 * 2.236068));
}

TEST_CASE("framing keeps a given target and still takes in the particles", "[draw]") {
    const OrbitCamera camera = framed(level_camera, cube(1), 1, Position{0, -6, 0});
    CHECK(camera.target == Position{0, -6, 0});
    CHECK(camera.distance == Approx(1.2 * 7.071068));
}

TEST_CASE("live framing widens at once and narrows slowly", "[draw]") {
    Framing framing({});
    OrbitCamera camera = level_camera;
    const auto play = [&](const std::optional<Box>& bounds, std::chrono::seconds time) {
        framing.observe(bounds, time);
        framing.steer(camera, 1, time);
        return camera.distance / framed(level_camera, cube(1), 1).distance;
    };
    CHECK(play(cube(1), 0s) == Approx(1));
    CHECK(play(cube(10), 2s) == Approx(10).margin(0.01));
    CHECK(play(std::nullopt, 60s) == Approx(10));
    CHECK(play(cube(1), 1s) > 9);
    CHECK(play(cube(1), 100s) == Approx(1).margin(0.01));
}

TEST_CASE("a point lands where similar triangles put it, and the ray from there passes through it",
          "[draw]") {
    // At a depth of 5 either view shows 10 blocks in 100 pixels.
    const View view{.eye = {1, 0, 5}, .field_of_view = 90, .nearest = 1, .height = GENERATE(0.0F, 10.0F)};
    const Projected point = project(view, 200, 100, {4, 2, 0}).value_or(Projected());
    CHECK((point.x == Approx(130) && point.y == Approx(30) && point.depth == 5 && point.scale == Approx(10)));
    CHECK(project(view, 200, 100, {4, 2, -5}).value_or(Projected()).x ==
          Approx(view.is_orthographic() ? 130 : 115));
    CHECK_FALSE(project(view, 200, 100, {1, 0, 4.5}));

    const Ray ray = ray_through(view, 200, 100, 130, 30);
    const double length = -ray.origin[2] / ray.direction[2];
    CHECK(ray.origin[2] == Approx(4));
    CHECK(ray.origin[0] + ray.direction[0] * length == Approx(4));
    CHECK(ray.origin[1] + ray.direction[1] * length == Approx(2));
}

TEST_CASE("an orthographic camera shows its target at the same scale", "[draw]") {
    CHECK(OrbitCamera{.distance = 3, .field_of_view = 90, .orthographic = true}.view().height == Approx(6));
}

TEST_CASE("a camera's path eases into a pause, and rests beyond its ends", "[draw]") {
    const CameraPath path(Json::parse(R"([{"tick": 10, "eye": [0, 0, 5], "target": [0, 0, 0]},
        {"tick": 20, "eye": [8, 0, 5], "target": [8, 0, 0]}, {"tick": 30}])",
                                      {}));
    // A cubic from 0 to 8 that begins at the mean slope and ends level is at 4 + 8 / 8 halfway.
    for (const auto& [tick, x] : {std::pair{0, 0}, {15, 5}, {20, 8}, {25, 8}, {99, 8}}) {
        CHECK(path.at(tick).view().eye[0] == Approx(x).margin(1e-9));
        CHECK(path.at(tick).distance == Approx(5));
    }
}
