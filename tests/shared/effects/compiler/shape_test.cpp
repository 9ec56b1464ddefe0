// Births from a ring, a cone and a mesh. Each expected share is a ratio of areas or of volumes.
#include "shared/effects/meshes/mesh_sampling.hpp"
#include "shared/effects/meshes/round_meshes.hpp"
#include "shared/simulation/world/double3.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

class ShapeBirths {
public:
    /// With "m.obj" beside it. Each particle takes one step at `outward` blocks a tick.
    explicit ShapeBirths(const std::string& shape, const std::string& obj = "", int outward = 0) {
        const std::string effect = fmt::format(
            R"({{"burst": 8000, "shape": {}, "velocity": {{"outward": {}}}}})", shape, 20 * outward);
        for (const Particle& particle :
             Playing({{"e", effect}, {"m.obj", obj}}, R"({"tick":0,"op":"emit","effect":"e"})").at(0)) {
            points_.push_back(Double3::of(particle.position));
        }
        REQUIRE(points_.size() == 8000);
    }

    [[nodiscard]] double share(const std::function<bool(const Double3&)>& holds) const {
        return static_cast<double>(std::ranges::count_if(points_, holds)) /
               static_cast<double>(points_.size());
    }

private:
    std::vector<Double3> points_;
};

/// Within four standard deviations for 8,000 points.
Approx about_share(double share) {
    return Approx(share).margin(4 * std::sqrt(share * (1 - share) / 8000));
}

bool is_nearly(double a, double b) {
    return std::abs(a - b) < 1e-4;
}

std::string obj_box(const Double3& low, const Double3& high, bool is_inside_out = false) {
    std::string text;
    for (int i = 0; i < 8; ++i) {
        text += fmt::format("v {} {} {}\n", (i % 2 != 0) != is_inside_out ? high.x : low.x,
                            i / 2 % 2 != 0 ? high.y : low.y, i / 4 != 0 ? high.z : low.z);
    }
    return text +
           "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
}

const std::string obj_volume = R"({"type": "mesh", "mesh": "m.obj"})";

} // namespace

TEST_CASE("Births from a ring are uniform over its band, within its arc", "[shapes]") {
    const ShapeBirths band(R"({"type": "ring", "radius": 4, "inner": 0.5, "arc": 90})");
    CHECK(band.share([](const Double3& p) {
        return p.y == 0 && dot(p, p) > 3.999 && dot(p, p) < 16.001 && -p.z > std::abs(p.x) - 1e-4;
    }) == 1);
    CHECK(band.share([](const Double3& p) { return dot(p, p) < 9; }) == about_share(5.0 / 12));
    CHECK(band.share([](const Double3& p) { return p.x > 0; }) == about_share(0.5));
    CHECK(ShapeBirths(R"({"type": "ring", "normal": [1, 0, 0]})", "", 1).share([](const Double3& p) {
        return is_nearly(p.x, 0) && is_nearly(dot(p, p), 4);
    }) == 1);
}

TEST_CASE("Births from a cone are uniform in it, or on its side", "[shapes]") {
    const std::string cone = R"({"type": "cone", "radius": 2, "height": 4, "axis": [0, 0, 3])";
    const ShapeBirths solid(cone + "}");
    CHECK(solid.share([](const Double3& p) { return p.z <= 4 && std::hypot(p.x, p.y) < p.z / 2 + 1e-4; }) ==
          1);
    CHECK(solid.share([](const Double3& p) { return p.z < 2; }) == about_share(1.0 / 8));
    CHECK(solid.share([](const Double3& p) { return std::hypot(p.x, p.y) < p.z / 4; }) ==
          about_share(1.0 / 4));
    const ShapeBirths side(cone + R"(, "surface": true})", "", 1);
    CHECK(side.share([](const Double3& p) { return is_nearly(std::hypot(p.x, p.y), p.z / 2); }) == 1);
    CHECK(side.share([](const Double3& p) { return std::sqrt(dot(p, p)) - 1 < std::sqrt(5); }) ==
          about_share(1.0 / 4));
}

TEST_CASE("Births on a mesh are uniform by area, and go outward along its normal", "[shapes]") {
    // Areas of 8 and 2, and one of none.
    const std::string obj =
        "v 0 0 1\nv 4 0 1\nv 0 4 1\nv -1 0 0\nv -1 0 2\nv -1 2 0\nf 1 2 3\nf 1 1 2\nf 4 5 6";
    const ShapeBirths births(R"({"type": "mesh", "mesh": "m.obj", "surface": true, "scale": 2})", obj, 1);
    const auto on_large = [](const Double3& p) {
        return is_nearly(p.z, 3) && p.x >= 0 && p.y >= 0 && p.x + p.y < 8.001;
    };
    const auto on_small = [](const Double3& p) {
        return is_nearly(p.x, -3) && p.y >= 0 && p.z >= 0 && p.y + p.z < 4.001;
    };
    CHECK(births.share([&](const Double3& p) { return on_large(p) || on_small(p); }) == 1);
    CHECK(births.share(on_small) == about_share(0.2));
    CHECK(births.share([&](const Double3& p) { return on_large(p) && p.x > 4; }) == about_share(0.2));
    CHECK(births.share([&](const Double3& p) { return on_large(p) && p.x + p.y < 4; }) == about_share(0.2));
}

TEST_CASE("Births in a mesh are uniform by volume", "[shapes]") {
    SECTION("a tetrahedron") {
        const ShapeBirths births(obj_volume,
                                 "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4");
        CHECK(births.share([](const Double3& p) {
            return std::min({p.x, p.y, p.z, 2 - p.x - p.y - p.z}) > -1e-5;
        }) == 1);
        CHECK(births.share([](const Double3& p) { return p.y > 1; }) == about_share(1.0 / 8));
        CHECK(births.share([](const Double3& p) { return p.x + p.y + p.z < 1; }) == about_share(1.0 / 8));
    }
    SECTION("a hollow box") {
        const ShapeBirths births(obj_volume,
                                 obj_box({-2, -2, -2}, {2, 2, 2}) + obj_box({-1, -1, -1}, {1, 1, 1}, true));
        CHECK(births.share([](const Double3& p) {
            return std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) < 0.9999;
        }) == 0);
        CHECK(births.share([](const Double3& p) { return p.x > 1; }) == about_share(16.0 / 56));
    }
    SECTION("boxes that overlap, and a far one that is inside out") {
        const ShapeBirths births(obj_volume, obj_box({0, 0, 0}, {2, 1, 1}) + obj_box({1, 0, 0}, {3, 1, 1}) +
                                                 obj_box({90, 50, 0}, {91, 51, 1}, true));
        CHECK(births.share([](const Double3& p) { return p.x > 1 && p.x < 2; }) == about_share(0.25));
        CHECK(births.share([](const Double3& p) { return p.x >= 90; }) == about_share(0.25));
        CHECK(births.share([](const Double3& p) { return p.x > 3.0001 && p.x < 90; }) == 0);
    }
}

TEST_CASE("A mesh with no inside or no area is refused as a shape", "[shapes]") {
    const std::string box = obj_box({0, 0, 0}, {1, 1, 1});
    CHECK_THAT(error_of([&] { const ShapeBirths births(obj_volume, box.substr(0, box.rfind('f'))); }),
               Contains("e.json:1:") && Contains("not closed"));
    CHECK_THAT(error_of([] {
                   const ShapeBirths births(R"({"type": "mesh", "mesh": "m.obj", "surface": true})",
                                            "v 0 0 0\nf 1 1 1");
               }),
               Contains("no area"));
}

TEST_CASE("An effect whose meshes are too large to send is refused", "[shapes]") {
    std::string emitters = R"({"burst": 1})";
    for (int i = 0; i < 27; ++i) {
        emitters += R"(, {"burst": 1, "shape": {"type": "mesh", "surface": true,
                         "mesh": {"type": "sphere", "segments": 128}}})";
    }
    CHECK_THAT(error_of([&] { Playing(R"({"emitters": [)" + emitters + "]}"); }),
               Contains("effect.json") && Contains("meshes are the likely cause"));
}

TEST_CASE("Filling a mesh tests each line against few of its triangles, up to a limit", "[shapes]") {
    const Mesh sphere = sphere_mesh({.segments = 64}).corners;
    std::size_t tests = 0;
    const std::size_t chords = volume_table(sphere, tests).size();
    CHECK(tests < chords * (sphere.size() / 3) / 10);
    tests = most_crossing_tests - tests / 2;
    CHECK_THROWS_WITH(volume_table(sphere, tests), Contains("too long to fill"));
}
