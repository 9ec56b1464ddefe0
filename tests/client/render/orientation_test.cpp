// Pictures of turned meshes and quads.
#include "tests/client/render/effect_fixture.hpp"

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE_METHOD(RenderFixture, "a ring's arc is drawn where its event has turned it", "[render]") {
    // A pitch of 90 brings the arc's middle from -z to +y, and a turn of 60 about its own y then takes it to
    // 150 degrees from +x in the picture.
    Playing playing = Playing::script(
        R"({"burst": 1, "size": 6, "model": {"type": "ring", "inner": 0.5, "arc": 90}, "rotation": [0, 60, 0], "lighting": "none"})",
        R"({"tick":0,"op":"emit","effect":"e","pitch":90})");
    playing.at(0);
    draw(playing.viewer());
    for (int degrees = 0; degrees < 360; degrees += 10) {
        for (const double radius : {1.3, 1.7, 2.8, 3.2}) {
            const double angle = degrees * std::numbers::pi / 180;
            const bool is_covered = std::abs(degrees - 150) < 45 && radius > 1.5 && radius < 3;
            CAPTURE(degrees, radius);
            CHECK(at(radius * std::cos(angle), radius * std::sin(angle)) == (is_covered ? white : black));
        }
    }
}

TEST_CASE_METHOD(RenderFixture, "a quad that is turned about y is narrower by the cosine", "[render]") {
    view.height = 8;
    Playing playing(R"({"burst": 1, "size": [6, 2, 0], "rotation": [0, 60, 0]})");
    playing.at(0);
    draw(playing.viewer());
    CHECK((at(1.4, 0.9) == white && at(-1.4, -0.9) == white));
    CHECK((at(1.6, 0) == black && at(0, 1.1) == black));
}

TEST_CASE_METHOD(EffectFixture, "a built-in mesh shows its texture upright and unmirrored", "[render]") {
    paint("quarters.png", 2, {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}});
    view.height = 8;
    // Each has the middle of its texture at that height in the picture.
    const auto [mesh, middle] = GENERATE(table<std::string, double>(
        {{R"("model": {"type": "cylinder", "arc": 180}, "rotation": [0, 180, 0])", 0},
         {R"("model": {"type": "sphere", "arc": 180}, "rotation": [0, 180, 0])", 0},
         {R"("model": {"type": "ring", "arc": 180}, "rotation": [90, 0, 0])", 2.25}}));
    show(R"({"burst": 1, "size": 6, "texture": "quarters.png", "filter": "pixel", "lighting": "none", )" +
         mesh + "}");
    CHECK((at(-0.3, middle + 0.4) == red && at(0.3, middle + 0.4) == green));
    CHECK((at(-0.3, middle - 0.4) == blue && at(0.3, middle - 0.4) == white));
}

TEST_CASE_METHOD(EffectFixture, "a mesh's offset does not move its texture over it", "[render]") {
    paint("quarters.png", 2, {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}});
    view = {.eye = {0, 0, 9}, .height = 12};
    const std::string rotation = GENERATE("[0, 0, 0]", "[0, 90, 0]", "[0, 180, 0]");
    const auto quarters_at = [&](double rise) {
        show(
            R"({"burst": 1, "size": 4, "texture": "quarters.png", "filter": "pixel", "lighting": "none", "rotation": )" +
            rotation + R"(, "model": {"type": "cube", "offset": [0, )" + std::to_string(rise / 4) + ", 0]}}");
        return std::array{at(-1, rise + 1), at(1, rise + 1), at(-1, rise - 1), at(1, rise - 1)};
    };
    const std::array centred = quarters_at(0);
    CHECK(std::ranges::is_permutation(centred, std::array{red, green, blue, white}));
    CHECK(quarters_at(2) == centred);
}
