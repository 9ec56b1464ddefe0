// What the draw list makes of lights, ribbons, models and blocks.
#include "client/draw/draw_list.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// Seen from the origin.
DrawList listed(Playing playing, Tick tick) {
    playing.at(tick);
    DrawList list;
    list.build(playing.simulation(), {});
    return list;
}

} // namespace

TEST_CASE("World light gives way to glow", "[draw]") {
    const auto red_at = [](Tick tick, const std::string& place) {
        return listed(Playing::script(R"({"burst": 1, "glow": {"over_life": [1, 0]}})",
                                      R"({"tick":0,"op":"block","name":"air","light":0.2}
            {"tick":0,"op":"block","name":"lamplight","boxes":[],"light":0.6,"color":"#00000000"}
            {"tick":0,"op":"blocks","at":[5,0,0],"block":"lamplight"}
            {"tick":0,"op":"emit","effect":"e","at":)" +
                                          place + "}"),
                      tick)
            .sprites()
            .back()
            .color[0];
    };
    CHECK(red_at(0, "[0,0,0]") == 1);
    CHECK(red_at(10, "[0,0,0]") == Approx(0.6));
    CHECK(red_at(10, "[5.5,0.5,0.5]") == Approx(0.8));
}

TEST_CASE("A flash gives a point light, and a material keeps what a host's shader needs", "[draw]") {
    const DrawList list = listed(
        Playing(
            R"({"burst": 1, "light": {"over_life": [8, 0]}, "color": "#ff000080", "softness": 0.3, "material": "heat", "model": "cube", "lighting": "up", "shadows": true})"),
        10);
    REQUIRE(list.lights().size() == 1);
    CHECK((list.lights()[0].radius == 4 && list.lights()[0].color[0] == Approx(128 / 255.0)));
    const Material& material = list.batches()[0].material;
    CHECK((material.softness == 0.3F && material.tag == "heat" && material.model->size() == 36 &&
           material.shading == Shading::up && material.shadows));
}

TEST_CASE("A ribbon joins each emitter's particles in order of birth", "[draw]") {
    const DrawList list = listed(
        Playing::script(
            R"({"burst": 1, "ribbon": true, "blend": "additive", "pattern": {"type": "line", "count": 3, "to": [0, 4, 0]}})",
            R"({"tick":0,"op":"emit","effect":"e"}
        {"tick":0,"op":"emit","effect":"e","at":[9,0,0]})"),
        0);
    REQUIRE(list.sprites().size() == 4);
    const Sprite& link = list.sprites()[1];
    CHECK((link.position == std::array{0.0F, 3.0F, 0.0F} && link.direction == std::array{0.0F, 1.0F, 0.0F} &&
           link.size == std::array{2.0F, 0.2F}));
}

TEST_CASE("Blocks are listed as the faces that can be seen", "[draw]") {
    const DrawList list =
        listed(Playing({}, R"({"tick":0,"op":"blocks","from":[17,1,1],"to":[18,1,1],"block":"stone"})"), 0);
    REQUIRE(list.batches().size() == 1);
    CHECK((list.batches()[0].material.model->size() == 10 * 6 && list.sprites()[0].position[0] == 16));
}
