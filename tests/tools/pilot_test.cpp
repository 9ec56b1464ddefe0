#include "client/tools/pilot.hpp"
#include "sparkwire/projection.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using namespace std::chrono_literals;

TEST_CASE("A press is a click until it moves, and one that begins on a panel is neither", "[tools]") {
    const auto ending = [](double travel, bool on_panel) {
        Mouse mouse;
        mouse.read({.buttons = {Button::left}}, on_panel);
        return mouse.read({.pointer = {travel, 0}}, false);
    };
    CHECK((ending(3, false).clicked && !ending(3, false).dragged));
    CHECK((!ending(30, false).clicked && ending(30, false).moved == Pixel{30, 0}));
    CHECK((!ending(3, true).clicked && !ending(30, true).dragged));
}

TEST_CASE("A drag circles the target, turns a flying eye, or slides a flat picture with the pointer",
          "[tools]") {
    const Viewport picture{0, 0, 400, 300};
    const Gesture drag{.dragged = Button::left, .moved = {40, 10}};
    Pilot pilot(Position{1, 2, 3});
    pilot.steer(drag, {}, picture, 0s);
    CHECK(pilot.camera().target == Position{1, 2, 3});
    CHECK(pilot.camera().yaw == Approx(13));
    CHECK(!pilot.place());

    pilot.set_mode(CameraMode::fly);
    const Position eye = pilot.camera().view().eye;
    pilot.steer(drag, {}, picture, 0s);
    CHECK(distance(pilot.camera().view().eye, eye) < 1e-4);
    const Position ahead = pilot.place().value();
    pilot.steer({}, {letter_key('W')}, picture, 1s);
    CHECK(distance(pilot.camera().view().eye, ahead) < 1e-4);

    pilot.set_mode(CameraMode::flat);
    const Position middle = pilot.camera().target;
    pilot.steer(drag, {}, picture, 0s);
    const Projected moved = project(pilot.camera().view(), 400, 300, middle).value();
    CHECK(pilot.camera().view().is_orthographic());
    CHECK(std::hypot(moved.x - 240, moved.y - 160) < 0.01);
    pilot.set_mode(CameraMode::orbit);
    CHECK(pilot.camera().yaw == Approx(1));
}
