// The shapes of beams, and other particles that know of a target.
#include "sparkwire/effect_builder.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::string along_x = R"({"tick":0,"op":"start","id":"b","effect":"e","target":[8,0,0]})";

/// Of one emitter, from the emitter's end.
std::vector<Particle> points_of_branch(std::vector<Particle> particles, float branch) {
    std::erase_if(particles, [=](const Particle& point) { return point.branch != branch; });
    std::ranges::sort(particles, std::greater(), &Particle::ordinal);
    return particles;
}

} // namespace

TEST_CASE("A beam hangs in a parabola, and its youngest point is at the emitter", "[beam]") {
    const std::string effect = EffectBuilder().beam({{"segments", 4}, {"sag", 2}}).amount().json();
    const std::vector<Particle> points = points_of_branch(Playing::script(effect, along_x).at(3), 0);
    const std::vector<Position> expected{{0, 0, 0}, {2, -1.5, 0}, {4, -2, 0}, {6, -1.5, 0}, {8, 0, 0}};
    REQUIRE(points.size() == expected.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        CHECK(points[i].position == expected[i]);
        CHECK(points[i].toward_target == static_cast<float>(i) / 4);
    }
}

TEST_CASE("Noise bends a beam sideways and smoothly, within its bound, and leaves the ends", "[beam]") {
    Playing playing =
        Playing::script(R"({"beam": {"segments": 64, "noise": 0.5, "wavelength": 2, "speed": 1}})", along_x);
    std::vector<Particle> before = points_of_branch(playing.at(0), 0);
    double widest = 0;
    double most_change = 0;
    for (Tick tick = 1; tick < 60; ++tick) {
        const std::vector<Particle> points = points_of_branch(playing.at(tick), 0);
        REQUIRE(points.size() == 65);
        CHECK(points.front().position == Position{0, 0, 0});
        CHECK(points.back().position == Position{8, 0, 0});
        for (std::size_t i = 0; i < points.size(); ++i) {
            widest = std::max(widest, distance(points[i].position, {static_cast<double>(i) / 8, 0, 0}));
            most_change = std::max(most_change, distance(points[i].position, before[i].position));
        }
        before = points;
    }
    CHECK((widest > 0.25 && widest <= 0.5001));
    // A smooth step has a slope of 1.5 at most, across a square whose side is twice the noise.
    CHECK((most_change > 0 && most_change <= 1.5 * std::numbers::sqrt2 * tick_seconds));
}

TEST_CASE("A branch leaves a point of the trunk, at its angle, and tapers to nothing", "[beam]") {
    Playing playing = Playing::script(
        R"({"beam": {"segments": 8, "sag": 1, "branches": 3, "branch_length": 2, "branch_angle": 60}, "size": 1})",
        along_x);
    for (Tick tick = 0; tick < 40; tick += 5) {
        const std::vector<Particle> all = playing.at(tick);
        const std::vector<Particle> trunk = points_of_branch(all, 0);
        for (const float number : {1.0F, 2.0F, 3.0F}) {
            const std::vector<Particle> branch = points_of_branch(all, number);
            REQUIRE(branch.size() == 5);
            const Particle& root = branch.front();
            CHECK(std::ranges::count(std::span(trunk).subspan(1, 7), root.position, &Particle::position) ==
                  1);
            const double length = distance(branch.back().position, root.position);
            const double cosine = (branch.back().position[0] - root.position[0]) / length;
            CHECK((length > 0.999 && length < 2.001));
            CHECK((cosine > 0.499 && cosine < std::sqrt(3) / 2 + 0.001));
            CHECK((root.size[1] == 0.5F && branch.back().size[1] == 0));
        }
    }
}

TEST_CASE("An emitted beam lasts for its lifetime, and a started one repeats that until its stop", "[beam]") {
    const std::string effect =
        R"({"beam": {"segments": 1}, "lifetime": 0.2, "alpha": {"over_life": [1, 0]}})";
    CHECK(Playing::script(effect, R"({"tick":1,"op":"emit","effect":"e","target":[8,0,0]})").counts(6) ==
          std::vector<std::size_t>{0, 2, 2, 2, 2, 0, 0});
    Playing started = Playing::script(effect, along_x + "\n" + R"({"tick":50,"op":"stop","id":"b"})");
    for (Tick tick = 0; tick < 50; ++tick) {
        const std::vector<Particle> points = started.at(tick);
        REQUIRE(points.size() == 2);
        CHECK(points[0].color[3] == Approx(1 - (tick % 4) / 4.0));
    }
    CHECK(started.at(50).empty());
}

TEST_CASE("The beams of one effect have one shape, and a range is drawn once for a whole beam", "[beam]") {
    const std::vector<Particle> points =
        Playing::script(R"({"emitters": [{"beam": {"noise": [0.2, 1]}, "size": [1, 2]},
                                         {"beam": {"noise": [0.2, 1]}, "size": [1, 2]}]})",
                        along_x)
            .at(7);
    REQUIRE(points.size() == 34);
    for (std::size_t i = 0; i < 17; ++i) {
        CHECK(points[i].position == points[i + 17].position);
        CHECK(points[i].size == points[0].size);
    }
}

TEST_CASE("With no target, a beam goes to its parameter, and turns with its emitter", "[beam]") {
    const auto far_end = [](const std::string& fields, const std::string& params) {
        const std::string effect = fmt::format(R"({{"beam": {{}}, "params": {{{}}}}})", params);
        const std::string event =
            fmt::format(R"({{"tick":0,"op":"emit","effect":"e","at":[1,0,0]{}}})", fields);
        return points_of_branch(Playing::script(effect, event).at(0), 0).at(16).position;
    };
    CHECK(far_end("", "") == Position{5, 0, 0});
    CHECK(far_end("", R"("target": [0, 2, 0])") == Position{1, 2, 0});
    CHECK(far_end(R"(,"params":{"target":[0,0,3]})", "") == Position{1, 0, 3});
    CHECK(distance(far_end(R"(,"yaw":90)", ""), {1, 0, -4}) < 1e-5);
    CHECK(far_end(R"(,"yaw":90,"normal":[1,0,0],"count":3,"target":[0,0,7])", "") == Position{0, 0, 7});
}

TEST_CASE("Any particle reads the way to its target, from where its own position is measured", "[beam]") {
    const std::string script = R"({"tick":0,"op":"move","id":"b","at":[10,0,0]}
        {"tick":0,"op":"start","id":"a","effect":"e","at":[1,0,0],"target":"b"}
        {"tick":2,"op":"move","id":"a","at":[-40,3,0],"teleport":true}
        {"tick":3,"op":"move","id":"b","at":[20,5,0]})";
    for (const std::string attached : {"false", "true"}) {
        for (const std::string field : {R"("path": "v.target")", R"("toward_target": 1)"}) {
            CAPTURE(attached, field);
            const std::string effect = fmt::format(
                R"({{"params": {{"target": [0, 0, 0]}}, "burst": 1, "attached": {}, {}}})", attached, field);
            const bool stays = attached == "false" && field.starts_with(R"("toward)");
            CHECK(Playing::script(effect, script).at(5).at(0).position ==
                  (stays ? Position{10, 0, 0} : Position{20, 5, 0}));
        }
    }
}

TEST_CASE("A beam refuses the fields that would move its points", "[beam]") {
    CHECK_THAT(error_of([] { Playing(R"({"beam": {}, "gravity": 9})"); }),
               Catch::Contains(R"(:1:14: a "beam" places its own points, so it cannot have "gravity")"));
}

TEST_CASE("A beam's own fields cannot read the variables of its points", "[beam]") {
    CHECK_THAT(error_of([] { Playing(R"({"beam": {"noise": "v.particle_along"}})"); }),
               Catch::Contains(":1:10:") && Catch::Contains(R"(cannot read "v.particle_along")"));
}

TEST_CASE("Under a budget, each beam has the same points in every tick", "[beam][budget]") {
    const auto policy = GENERATE(Policy::thin, Policy::drop_new, Policy::evict_oldest);
    const std::uint32_t cap = GENERATE(5U, 14U);
    CAPTURE(policy, cap);
    std::string script;
    for (int i = 0; i < 3; ++i) {
        script +=
            fmt::format(
                R"({{"tick":0,"op":"start","id":"{0}","effect":"e","at":[0,{0},0],"target":[8,0,0]}})", i) +
            "\n";
    }
    Playing playing({{"e", R"({"beam": {"segments": 8}})"}}, script,
                    {.caps = {.particles = cap, .policy = policy}});
    const auto points_at = [&](Tick tick) {
        std::map<Id, int> counts;
        for (const Particle& point : playing.at(tick)) {
            ++counts[point.emitter];
        }
        return counts;
    };
    const std::map<Id, int> first = points_at(0);
    CHECK(first.size() >= 2);
    for (Tick tick = 1; tick < 10; ++tick) {
        CHECK(points_at(tick) == first);
    }
}

TEST_CASE("A beam that ends at the viewer gets as much of a budget as one that begins there",
          "[beam][budget]") {
    Playing playing({{"e", R"({"beam": {"segments": 30}})"}},
                    R"({"tick":0,"op":"emit","effect":"e","target":[64,0,0]}
                       {"tick":0,"op":"emit","effect":"e","at":[64,0,0],"target":[0,0,0]})",
                    {.location = WorldLocation(), .caps = {.particles = 20}});
    const std::vector<Particle> points = playing.at(1);
    CHECK(
        2 * static_cast<std::size_t>(std::ranges::count(points, points.at(0).emitter, &Particle::emitter)) ==
        points.size());
}

TEST_CASE("A budget leaves a beam whole, or a coarser trunk with both ends, or nothing", "[beam][budget]") {
    const auto policy = GENERATE(Policy::thin, Policy::drop_new, Policy::evict_oldest);
    const std::uint32_t cap = GENERATE(1U, 5U, 16U, 30U, 45U);
    CAPTURE(policy, cap);
    const std::string script =
        along_x + "\n" + R"({"tick":2,"op":"start","id":"c","effect":"e","target":[8,0,0]})";
    Playing playing({{"e", R"({"beam": {"segments": 8, "noise": 0.2, "branches": 2}})"}}, script,
                    {.caps = {.particles = cap, .policy = policy}});
    for (Tick tick = 0; tick < 12; ++tick) {
        std::map<Id, std::vector<Particle>> beams;
        for (const Particle& point : playing.at(tick)) {
            beams[point.emitter].push_back(point);
        }
        CHECK(beams.empty() == (cap == 1));
        for (const auto& [id, points] : beams) {
            const std::vector<Particle> trunk = points_of_branch(points, 0);
            REQUIRE(trunk.size() >= 2);
            CHECK((points.size() == 19 || points.size() == trunk.size()));
            CHECK(
                (trunk.front().position == Position{0, 0, 0} && trunk.back().position == Position{8, 0, 0}));
        }
    }
}
