#include "sparkwire/effect_builder.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;

using namespace std::chrono_literals;

TEST_CASE("A built effect plays as its file does", "[builder]") {
    const EffectBuilder built =
        EffectBuilder()
            .param("power", 2, {{"min", 0}, {"max", 4}})
            .burst("12 * v.power")
            .lifetime(500ms, 1.1s)
            .shape("disc", {{"radius", 2}})
            .spread(6)
            .cone({0, 1, 0}, 20, {3, 5})
            .gravity(20)
            .drag(keep(0.9, 50ms))
            .bounce(0.4)
            .size(three(0, 1, 0, 0.3, {"sine_out", "sine_in"}))
            .color(over_life({{0, "#ff8000"}, {1, {0, 0, 1}}}))
            .alpha(pulse(1))
            .additive()
            .sub_emitter("death", EffectBuilder().burst(2).spread(1).amount(), {{"inherit", 0.5}});
    const std::string written =
        R"({"params": {"power": {"default": 2, "min": 0, "max": 4}}, "burst": "12 * v.power", "lifetime": [0.5, 1.1],
        "shape": {"type": "disc", "radius": 2}, "velocity": {"spread": 6, "cone": {"angle": 20, "speed": [3, 5]}}, "gravity": 20,
        "drag": {"keep": 0.9, "per": 0.05}, "collision": {"type": "bounce", "restitution": 0.4},
        "size": {"three": [0, 1, 0], "middle": 0.3, "ease": ["sine_out", "sine_in"]}, "color": {"over_life": ["#ff8000", [0, 0, 1]]},
        "alpha": {"pulse": 1}, "blend": "additive",
        "sub_emitters": [{"on": "death", "inherit": 0.5, "effect": {"burst": 2, "velocity": {"spread": 1}}}]})";
    const std::vector<Particle> expected = Playing(written).at(15);
    CHECK(expected.size() > 24);
    CHECK((Playing(built.amount().json()).at(15) == expected));
}

TEST_CASE("A builder gives meshes, their shapes and their orientation", "[builder]") {
    const EffectBuilder built = EffectBuilder()
                                    .burst(3)
                                    .shape("mesh", {{"mesh", "cone"}, {"surface", Amount::flag(true)}})
                                    .model("ring", {{"inner", 0.6}, {"offset", {0, 1, 0}}})
                                    .size({1, 2, 3})
                                    .rotation({10, {0, 360}, 30})
                                    .spin({0, 90, 0})
                                    .attached("turning")
                                    .bounce(0.5)
                                    .settle();
    const std::string written = R"({"burst": 3, "shape": {"type": "mesh", "mesh": "cone", "surface": true},
        "model": {"type": "ring", "inner": 0.6, "offset": [0, 1, 0]}, "size": [1, 2, 3], "rotation": [10, [0, 360], 30],
        "spin": [0, 90, 0], "attached": "turning", "collision": {"type": "bounce", "restitution": 0.5}, "settle": true})";
    const std::vector<Particle> expected = Playing(written).at(5);
    CHECK(expected.size() == 3);
    CHECK((Playing(built.amount().json()).at(5) == expected));
}
