#include "client/draw/framing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace std::chrono_literals;

namespace {

constexpr OrbitCamera level{.yaw = 0, .pitch = 0, .field_of_view = 90};

Box cube(double half) {
    return {{-half, -half, -half}, {half, half, half}};
}

} // namespace

TEST_CASE("a quarter turn of yaw puts the camera along x, with -z on its right") {
    const View view = OrbitCamera{.target = {1, 2, 3}, .distance = 10, .yaw = 90, .pitch = 30}.view();
    CHECK(view.eye[0] == Approx(1 + 8.660254));
    CHECK(view.eye[1] == Approx(2 + 5));
    CHECK(view.eye[2] == Approx(3));
    CHECK(view.right[2] == Approx(-1));
    CHECK(view.up[0] == Approx(-0.5));
    CHECK(view.up[1] == Approx(0.8660254));
}

TEST_CASE("the camera neither tips over nor zooms through its target") {
    OrbitCamera camera;
    camera.orbit(0, 500);
    camera.zoom(0);
    CHECK(camera.pitch == 90);
    CHECK(camera.distance == OrbitCamera::least_distance);
}

TEST_CASE("framing looks at the middle, from where the ball within the box fits with a margin") {
    const OrbitCamera camera = framed(level, {{9, 0, -1}, {11, 2, 1}}, 2);
    CHECK(camera.target == Position{10, 1, 0});
    CHECK(camera.distance == Approx(1.2 * 1.414214));
}

TEST_CASE("framing backs away for a narrow picture") {
    CHECK(framed(level, cube(1), 0.5).distance == Approx(1.2 * 2.236068));
}

TEST_CASE("framing keeps a given target and still takes in the particles") {
    const OrbitCamera camera = framed(level, cube(1), 1, Position{0, -6, 0});
    CHECK(camera.target == Position{0, -6, 0});
    CHECK(camera.distance == Approx(1.2 * 7.071068));
}

TEST_CASE("live framing widens at once and narrows slowly") {
    Framing framing({});
    OrbitCamera camera = level;
    const auto play = [&](const std::optional<Box>& bounds, std::chrono::seconds time) {
        framing.observe(bounds, time);
        framing.steer(camera, 1, time);
        return camera.distance / framed(level, cube(1), 1).distance;
    };
    CHECK(play(cube(1), 0s) == Approx(1));
    CHECK(play(cube(10), 2s) == Approx(10).margin(0.01));
    CHECK(play(std::nullopt, 60s) == Approx(10));
    CHECK(play(cube(1), 1s) > 9);
    CHECK(play(cube(1), 100s) == Approx(1).margin(0.01));
}
