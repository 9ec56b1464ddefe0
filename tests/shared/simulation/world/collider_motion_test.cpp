#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// A square of tiles that passes through the origin, and falls by `drop` for each block along x.
std::string tiled_slope(double drop, int tiles = 1, const std::string& more = "") {
    constexpr double width = 128;
    std::vector<double> heights(static_cast<std::size_t>(tiles + 1) * (tiles + 1));
    for (int vertex = 0; double& height : heights) {
        height = -drop * width * (vertex++ % (tiles + 1)) / tiles + drop * width / 2;
    }
    return fmt::format(R"({{"tick":0,"op":"collider","id":"slope","at":[-64,0,-64],)"
                       R"("heightfield":{{"columns":{},"spacing":{},"heights":[{}]}}{}}})"
                       "\n",
                       tiles + 1, width / tiles, fmt::join(heights, ","), more);
}

/// The fields of a closed mesh: a sphere of radius 8 about the origin, with dents that make sharp creases.
std::string dented_sphere() {
    constexpr int rings = 12;
    constexpr int segments = 16;
    std::vector<double> vertices;
    std::vector<int> triangles;
    for (int vertex = 0; vertex < (rings + 1) * segments; ++vertex) {
        const int ring = vertex / segments;
        const double radius = ring % rings == 0 ? 8 : 8 - vertex * 7 % 3 * 1.5;
        const double level = ring % rings == 0 ? 0 : radius * std::sin(std::numbers::pi * ring / rings);
        const double turn = 2 * std::numbers::pi * (vertex % segments) / segments;
        vertices.insert(vertices.end(),
                        {level * std::cos(turn), radius * std::cos(std::numbers::pi * ring / rings),
                         level * std::sin(turn)});
        const int next = ring * segments + (vertex + 1) % segments;
        if (ring != rings) {
            triangles.insert(triangles.end(),
                             {vertex, next, vertex + segments, next, next + segments, vertex + segments});
        }
    }
    return fmt::format(R"("vertices":[{}],"triangles":[{}])", fmt::join(vertices, ","),
                       fmt::join(triangles, ","));
}

/// A `move` of the anchor "a" in each tick from 0 to `last`.
std::string anchor_moves(int last, const std::function<std::string(double seconds)>& fields, int first = 0) {
    std::string lines;
    for (int tick = first; tick <= last; ++tick) {
        lines += fmt::format(R"({{"tick":{},"op":"move","id":"a",{}}})"
                             "\n",
                             tick, fields(tick * tick_seconds));
    }
    return lines;
}

std::string anchored(const std::string& shape) {
    return R"({"tick":0,"op":"move","id":"a","at":[0,0,0]})"
           "\n" +
           fmt::format(R"({{"tick":0,"op":"collider","id":"c","anchor":"a",{}}})"
                       "\n",
                       shape);
}

std::string emit_at(const Position& at) {
    return fmt::format(R"({{"tick":0,"op":"emit","effect":"e","seed":1,"at":[{}]}})"
                       "\n",
                       fmt::join(at, ","));
}

std::string ball(const std::string& collision, const Position& velocity = {}, double gravity = 10) {
    return fmt::format(
        R"({{"burst": 1, "lifetime": 20, "reach": 200, "gravity": {}, "velocity": [{}], "collision": {{{}}}}})",
        gravity, fmt::join(velocity, ","), collision);
}

Position place_at(Playing& playing, Tick tick) {
    return playing.at(tick).at(0).position;
}

const std::string thin_platform =
    R"("vertices":[[-9,0,-9],[-9,0,9],[9,0,9],[9,0,-9]],"triangles":[[0,1,2],[0,2,3]])";

} // namespace

TEST_CASE("A ball slides down a slope as g sin(angle) would have it, over any number of seams",
          "[colliders]") {
    const int tiles = GENERATE(1, 128);
    // The slope is 3 in 4, so the ball's middle is 0.25 / cos(angle) above it.
    Playing playing = Playing::script(ball(R"("type": "bounce", "radius": 0.25)", {0, 0, 1}),
                                      tiled_slope(0.75, tiles) + emit_at({0, 0.3125, 0}));
    for (Tick tick = 0; tick < 60; ++tick) {
        const double seconds = (tick + 1) * tick_seconds;
        const double travelled = 10 * 0.6 * seconds * seconds / 2;
        REQUIRE(distance(place_at(playing, tick), {travelled * 0.8, 0.3125 - travelled * 0.6, seconds}) <
                1e-3);
    }
}

TEST_CASE("A bounce reflects the velocity about a slope's true normal", "[colliders]") {
    const double side = GENERATE(1, -1);
    Playing playing = Playing::script(ball(R"("type": "bounce", "restitution": 0.5)", {0, -10 * side, 0}, 0),
                                      tiled_slope(0.75) + emit_at({0, 2.2 * side, 0}));
    const Position before = place_at(playing, 10);
    const Position after = place_at(playing, 30);
    // v - (1 + e) (v . n) n, with n = (0.6, 0.8, 0)
    CHECK(distance({after[0] - before[0], after[1] - before[1], after[2]}, {7.2 * side, -0.4 * side, 0}) <
          1e-3);
}

TEST_CASE("Friction holds a particle still on a gentle slope, and only slows it on a steep one",
          "[colliders]") {
    const std::string rough = ball(R"("type": "bounce", "restitution": 0.3, "friction": 4)");
    Playing gentle = Playing::script(rough, tiled_slope(0.25, 16) + emit_at({0, 1, 0}));
    const Position rest = place_at(gentle, 60);
    CHECK(rest[0] > 0.1);
    CHECK(rest[1] == Approx(-0.25 * rest[0]).margin(1e-3));
    CHECK(place_at(gentle, 300) == rest);

    // Each tick adds a h to its speed, and then keeps exp(-4 h) of that.
    Playing steep = Playing::script(rough, tiled_slope(0.75, 16) + emit_at({0, 1, 0}));
    const Position passed = place_at(steep, 100);
    const double kept = std::exp(-4 * tick_seconds);
    CHECK(distance(place_at(steep, 120), passed) ==
          Approx(6 * tick_seconds * (kept / (1 - kept) + 0.5)).epsilon(1e-3));
}

TEST_CASE("Sparks move on a level floor of triangles, or on a box, as they do on blocks", "[colliders]") {
    const std::string effect = R"({"extends": "sparks", "lifetime": 3})";
    const std::string floor = GENERATE(
        tiled_slope(0, 50), std::string(R"({"tick":0,"op":"collider","id":1,"box":[99,2,99],"at":[0,-1,0]})"
                                        "\n"));
    Playing on_blocks = Playing::script(
        effect, R"({"tick":0,"op":"blocks","from":[-20,-3,-20],"to":[20,-1,20],"block":"stone"})"
                "\n" +
                    emit_at({0, 1, 0}));
    Playing on_collider = Playing::script(effect, floor + emit_at({0, 1, 0}));
    const std::vector<Particle> expected = on_blocks.at(50);
    const std::vector<Particle> found = on_collider.at(50);
    REQUIRE(found.size() == 120);
    for (std::size_t i = 0; i < found.size(); ++i) {
        CHECK(distance(found[i].position, expected.at(i).position) < 0.05);
    }
    CHECK(std::ranges::count_if(found, [](const Particle& p) { return p.position[1] == Approx(0.03); }) >
          100);
}

TEST_CASE("A ball follows the bottom of a valley, and turns at a wall without a hop", "[colliders]") {
    Playing valley = Playing::script(
        ball(R"("type": "bounce", "radius": 0.25, "restitution": 0)", {0, 0, 2}),
        R"({"tick":0,"op":"collider","id":1,"heightfield":{"spacing":[4,30],"heights":[[3,0,3],[3,0,3]]},"at":[-4,0,-1]})"
        "\n" +
            emit_at({0, 0.3125, 0}));
    CHECK(distance(place_at(valley, 99), {0, 0.3125, 10}) < 1e-3);

    const double wall = GENERATE(2.0, 2.06, 2.12, 2.18, 2.24);
    const std::string floor =
        GENERATE(tiled_slope(0),
                 std::string(R"({"tick":0,"op":"blocks","from":[-20,-1,-2],"to":[20,-1,2],"block":"stone"})"
                             "\n"));
    Playing turning =
        Playing::script(ball(R"("type": "bounce", "radius": 0.25, "restitution": 0.5)", {5, 0, 0}),
                        floor +
                            fmt::format(R"({{"tick":0,"op":"collider","id":1,"box":[1,4,4],"at":[{},0,0]}})"
                                        "\n",
                                        wall + 0.5) +
                            emit_at({0, 0.25, 0}));
    for (Tick tick = 0; tick < 20; ++tick) {
        REQUIRE(place_at(turning, tick)[1] == Approx(0.25).margin(1e-4));
    }
    const double x = place_at(turning, 20)[0];
    CHECK(place_at(turning, 40)[0] - x == Approx(-2.5).epsilon(0.01));
}

TEST_CASE("A particle rides a lift up and down, and a rough one goes along with it", "[colliders]") {
    const std::string shape =
        GENERATE(std::string(thin_platform), std::string(R"("box":[18,1,18],"at":[0,-0.5,0])"));
    const auto height = [](double seconds) { return 2 * (1 - std::cos(seconds * 1.5)); };
    for (const std::string response :
         {R"("type": "stop")", R"("type": "bounce", "restitution": 0, "friction": 10)"}) {
        Playing playing =
            Playing::script(ball(response + R"(, "radius": 0.125)"),
                            anchored(shape) + emit_at({0, 0.125, 0}) + anchor_moves(100, [&](double seconds) {
                                return fmt::format(R"("at":[{},{},0])", 2.5 * seconds, height(seconds));
                            }));
        const double behind = place_at(playing, 20)[0] - 2.5;
        // It slips by a tick's travel, and in each later tick by exp(-10 h) of the last slip.
        const double slip = 2.5 * tick_seconds / (1 - std::exp(-10 * tick_seconds));
        CHECK(behind == Approx(response.ends_with("10") ? -slip : 0).margin(1e-3));
        for (Tick tick = 21; tick <= 100; ++tick) {
            const double seconds = tick * tick_seconds;
            REQUIRE(distance(place_at(playing, tick), {2.5 * seconds + behind, height(seconds) + 0.125, 0}) <
                    4e-3);
        }
    }
}

TEST_CASE("A wall of any speed strikes a particle at rest, which leaves at (1 + e) times that speed",
          "[colliders]") {
    const double speed = GENERATE(5.0, 400.0);
    const std::string shape = GENERATE(std::string(thin_platform),
                                       std::string(R"("capsule":{"radius":0.5,"height":2},"at":[0,-1,0])"));
    Playing playing =
        Playing::script(ball(R"("type": "bounce", "restitution": 0.5)", {}, 0),
                        anchored(shape) + emit_at({0, 0.6, 0}) + anchor_moves(6, [&](double seconds) {
                            return fmt::format(R"("at":[0,{},0])", speed * seconds);
                        }));
    const double before = place_at(playing, 4)[1];
    CHECK(before >= speed * 4 * tick_seconds);
    CHECK((place_at(playing, 6)[1] - before) / (2 * tick_seconds) == Approx(1.5 * speed).epsilon(1e-4));
}

TEST_CASE("A particle that has stuck to a door turns with it, and falls when the door has gone",
          "[colliders]") {
    Playing playing = Playing::script(
        ball(R"("type": "stop")", {0, 0, -20}),
        anchored(R"("vertices":[[0,-2,0],[6,-2,0],[0,9,0]],"triangles":[[0,1,2]])") + emit_at({3, 0, 0.5}) +
            anchor_moves(
                110,
                [](double seconds) { return fmt::format(R"("at":[0,0,0],"yaw":{})", 200 * (seconds - 0.5)); },
                10) +
            R"({"tick":120,"op":"close","id":"c"})");
    const double height = place_at(playing, 5)[1];
    for (Tick tick = 10; tick <= 110; ++tick) {
        const double angle = (tick - 10) * std::numbers::pi / 18;
        REQUIRE(distance(place_at(playing, tick), {3 * std::cos(angle), height, -3 * std::sin(angle)}) <
                2e-3);
    }
    CHECK(place_at(playing, 140)[1] == Approx(height - 5).margin(0.1));
}

TEST_CASE("None of a million fast particles escapes a closed level", "[colliders]") {
    // Each would cross the whole level in its first tick.
    Playing playing = Playing::script(
        R"j({"burst": 1000000, "lifetime": 1, "reach": 300, "velocity": {"spread": "math.random(250, 1000)"}, "shape": {"type": "sphere", "radius": 4},
        "collision": {"type": "bounce", "restitution": 1, "radius": "math.random_integer(0, 1) * 0.05"}})j",
        fmt::format(R"({{"tick":0,"op":"collider","id":1,"yaw":20,{}}})"
                    "\n",
                    dented_sphere()) +
            emit_at({}));
    const std::vector<Particle> particles = playing.at(0);
    CHECK(particles.size() == 1'000'000);
    CHECK(std::ranges::count_if(particles, [](const Particle& p) { return distance(p.position) > 8; }) == 0);
    CHECK(std::ranges::count_if(particles, [](const Particle& p) { return distance(p.position) > 4; }) >
          900'000);
}

TEST_CASE("Nothing leaks from a closed level as it settles in the creases, or while the level tumbles",
          "[colliders]") {
    const std::string response = GENERATE(R"("stop")", R"({"type": "bounce", "friction": 1})");
    const double pace = GENERATE(0, 1);
    Playing playing = Playing::script(
        R"({"burst": 300, "lifetime": 9, "reach": 300, "gravity": 40, "velocity": {"spread": 30}, "collision": )" +
            response + "}",
        anchored(dented_sphere()) + emit_at({}) + anchor_moves(100, [&](double seconds) {
            return fmt::format(R"("at":[{},0,0],"roll":{},"yaw":{})", pace * 20 * seconds,
                               pace * 150 * seconds, pace * 70 * seconds);
        }));
    const std::vector<Particle> particles = playing.at(100);
    CHECK(particles.size() == 300);
    CHECK(std::ranges::count_if(particles, [&](const Particle& p) {
              return distance(p.position, {pace * 100, 0, 0}) > 8;
          }) == 0);
}

TEST_CASE("A particle that is aimed at a seam, a corner or a rounded T-junction does not pass",
          "[colliders]") {
    // The last vertex is on the edge between the first and the third, until it is rounded.
    const std::string mesh =
        R"({"tick":0,"op":"collider","id":1,"vertices":[[-3,0,-1],[-3,0,9],[3,0,1],[3,0,-9],)"
        R"([1,0,0.3333333]],"triangles":[[0,1,2],[0,4,3],[4,2,3]]})"
        "\n";
    Playing playing = Playing::script(
        R"j({"burst": 2000, "lifetime": 1, "collision": "bounce", "velocity": [0, -500, 0], "reach": 99,
        "shape": {"type": "point", "offset": ["(v.particle_random_1 - 0.5) * 6", 0, "(v.particle_random_1 - 0.5) * 2 + (v.particle_random_2 - 0.5) / 5000"]}})j",
        mesh + emit_at({0, 1, 0}));
    const std::vector<Particle> particles = playing.at(0);
    CHECK(particles.size() == 2000);
    CHECK(std::ranges::all_of(particles, [](const Particle& p) { return p.position[1] > 0; }));
}

TEST_CASE("Particles born on a surface start in front of it, and those born in a solid leave it",
          "[colliders]") {
    const std::string effect =
        R"j({"burst": 500, "velocity": {"spread": 9}, "collision": {"type": "bounce", "radius": "math.random_integer(0, 1) * 0.2"}})j";
    // Rounding the place puts it in front of the slope, on it, or behind it.
    for (const double x : {0.0, 0.3, 0.7, 1.1, 2.9}) {
        const auto particles = Playing::script(effect, tiled_slope(0.75) + emit_at({x, -0.75 * x, 0})).at(10);
        CHECK(std::ranges::all_of(particles,
                                  [](const Particle& p) { return p.position[1] > -0.75 * p.position[0]; }));
    }
    const std::string sphere = R"({"tick":0,"op":"collider","id":1,"sphere":2})"
                               "\n";
    for (const double x : {0.0, 1.999}) {
        const auto particles = Playing::script(effect, sphere + emit_at({x, 0, 0})).at(x == 0 ? 10 : 0);
        CHECK(std::ranges::all_of(particles, [](const Particle& p) { return distance(p.position) > 2; }));
    }
}

TEST_CASE("What a particle starts at a contact is born on the side that it came from", "[colliders]") {
    Playing playing = Playing::script(
        R"({"burst": 50, "velocity": {"spread": 30}, "reach": 20, "collision": "remove", "sub_emitters": [{"on": "contact",
        "effect": {"burst": 20, "lifetime": 2, "velocity": {"spread": 30}, "collision": "bounce"}}]})",
        fmt::format(R"({{"tick":0,"op":"collider","id":1,{}}})"
                    "\n",
                    dented_sphere()) +
            emit_at({}));
    const std::vector<Particle> particles = playing.at(30);
    CHECK(particles.size() == 1000);
    CHECK(std::ranges::all_of(particles, [](const Particle& p) { return distance(p.position) < 8; }));
}

TEST_CASE("Restitution can depend on the surface that is being hit", "[colliders]") {
    const std::string surface = GENERATE("metal", "mud");
    Playing playing = Playing::script(
        ball(R"j("type": "bounce", "restitution": "q.last_surface('metal') ? 0.75 : 0.25")j", {0, -8, 0}, 0),
        tiled_slope(0, 1, fmt::format(R"(,"surface":"{}")", surface)) + emit_at({0, 1, 0}));
    const double before = place_at(playing, 10)[1];
    CHECK(place_at(playing, 30)[1] - before == Approx(surface == "metal" ? 6 : 2));
}

TEST_CASE("Particles born on a ceiling stay below it, and those on a floor or a fence on their own side",
          "[colliders]") {
    const std::string effect = R"({"burst": 300, "velocity": {"spread": 9}, "collision": "bounce"})";
    const auto heights = [&](const std::string& triangles, double height) {
        const std::string mesh = fmt::format(
            R"({{"tick":0,"op":"collider","id":1,"triangles":{},"vertices":[[-50,0.001,-50],[0,0.001,50],)"
            R"([50,0.001,-50],[-50,-9,-50],[0,-9,50],[50,-9,-50]]}})"
            "\n",
            triangles);
        const auto [low, high] =
            std::ranges::minmax(Playing::script(effect, mesh + emit_at({0, height, 0})).at(5), {},
                                [](const Particle& p) { return p.position[1]; });
        return std::pair(low.position[1], high.position[1]);
    };
    for (const double height : {0.0, 1.0 / 256}) {
        CHECK(heights("[[0,2,1],[3,4,5]]", height).second < 0.001); // a ceiling above a floor
        CHECK(heights("[[0,2,1]]", height).first > 0.001);          // a floor that is wound the wrong way
    }
    CHECK(heights("[[0,1,2],[0,2,1]]", 0).second < 0.001);
    CHECK(heights("[[0,1,2],[0,2,1]]", 1.0 / 256).first > 0.001);
}

TEST_CASE("Fast particles stay in a room that turns", "[colliders]") {
    const double degrees_a_tick = GENERATE(1, 9);
    Playing playing = Playing::script(
        R"({"burst": 500, "lifetime": 9, "velocity": {"spread": 200}, "collision": {"type": "bounce", "restitution": 1}})",
        anchored(R"("vertices":[-2,-2,-2,-2,-2,2,-2,2,-2,-2,2,2,2,-2,-2,2,-2,2,2,2,-2,2,2,2],"triangles":)"
                 "[0,1,3,0,3,2,4,6,7,4,7,5,0,4,5,0,5,1,2,3,7,2,7,6,0,2,6,0,6,4,1,5,7,1,7,3]") +
            emit_at({}) + anchor_moves(40, [&](double seconds) {
                const double degrees = degrees_a_tick * seconds / tick_seconds;
                return fmt::format(R"("at":[0,0,0],"yaw":{},"roll":{})", degrees, degrees / 2);
            }));
    const std::vector<Particle> particles = playing.at(40);
    CHECK(particles.size() == 500);
    CHECK(std::ranges::count_if(particles,
                                [](const Particle& p) { return distance(p.position) > std::sqrt(12); }) == 0);
}

TEST_CASE("A level in inches is where its scale puts it, and move takes it elsewhere", "[colliders]") {
    Playing playing = Playing::script(
        ball(R"("type": "stop")"),
        R"({"tick":0,"op":"collider","id":"c","vertices":[-99,1000,-99,0,1000,99,99,1000,-99],"scale":0.0254}
           {"tick":30,"op":"move","id":"c","at":[0,2,0]}
           {"tick":40,"op":"move","id":"c","at":[0,5,0],"teleport":true})"
        "\n" +
            emit_at({0, 26, 0}));
    CHECK(place_at(playing, 29)[1] == Approx(25.4).margin(1e-3));
    CHECK(place_at(playing, 39)[1] == Approx(27.4).margin(1e-3));
    CHECK(place_at(playing, 60)[1] < 27);
}
