// Where sprites meet a scene: soft edges, blocks, lights and shadows.
#include "client/render/painter.hpp"
#include "shared/platform/file.hpp"
#include "tests/client/render/render_fixture.hpp"

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// Straight down from a height of 10, with x to the right.
constexpr View from_above{.eye = {0, 10, 0}, .up = {0, 0, -1}, .back = {0, 1, 0}, .height = 16};

/// A white slab whose top is at y = 0, in a world of half light. Unlike blocks, it is not speckled.
const std::string dim_floor = R"({"tick":0,"op":"block","name":"air","light":0.5}
    {"tick":0,"op":"emit","effect":"floor","at":[0,-0.5,0]}
    {"tick":0,"op":"emit","effect":"e","at":[0,2.8,0]})";

Playing over_floor(const std::string& effect) {
    Playing playing({{"floor", R"({"burst": 1, "model": "cube", "size": 1, "aspect": 16})"}, {"e", effect}},
                    dim_floor);
    playing.at(0);
    return playing;
}

} // namespace

TEST_CASE_METHOD(RenderFixture, "a soft sprite fades in proportion to its gap from the scene", "[render]") {
    view.height = GENERATE(0.0F, 8.0F);
    view.farthest = GENERATE(100.0F, std::numeric_limits<float>::infinity());
    Quads scene{{{.softness = 2}, quad()}};
    for (const auto& [x, gap] : {std::pair{-1.5, 0.5}, {-0.5, 1.5}, {0.5, 3.0}}) {
        Particle wall = quad({0, 0, 0, 1}, -gap);
        wall.position[0] = view.is_orthographic() ? x : x * (4 + gap) / 4;
        wall.size[0] = 0.5;
        scene.push_back({{.blend = Blend::opaque}, wall});
    }
    draw(scene);
    CHECK_THAT(at(-1.5, 0), close_to({64, 64, 64}));
    CHECK_THAT(at(-0.5, 0), close_to({191, 191, 191}));
    CHECK(at(0.5, 0) == white);
    CHECK(at(1.5, 0) == white); // with nothing behind it
}

TEST_CASE_METHOD(RenderFixture, "a point light fades with the square of its nearness, and spares what glows",
                 "[render]") {
    view = from_above;
    draw(over_floor(R"({"burst": 1, "size": 0, "color": "#ff0000", "light": 5.6})").viewer());
    CHECK_THAT(at(0, 0, 0), close_to({191, 128, 128}));   // 0.5 + (1 - 2.8 / 5.6)^2
    CHECK_THAT(at(2.1, 0, 0), close_to({160, 128, 128})); // 0.5 + (1 - 3.5 / 5.6)^2 (1 + 2.8 / 3.5) / 2
    CHECK_THAT(at(5, 0, 0), close_to({128, 128, 128}));

    view = {.eye = {0, 0, 4}, .field_of_view = 90};
    Particle lamp = quad({1, 1, 1, 1}, 1);
    lamp.size = {};
    lamp.light = 2;
    Particle smoke = quad({0.4F, 0.4F, 0.4F, 1}, 0);
    smoke.glow = GENERATE(0.0F, 1.0F);
    Painter::clear();
    draw({{{}, lamp}, {{}, smoke}});
    CHECK_THAT(at(0, 0), close_to(smoke.glow == 0 ? Rgb{128, 128, 128} : Rgb{102, 102, 102}));
}

TEST_CASE_METHOD(RenderFixture, "only what asks to casts a shadow, which lies away from the sun",
                 "[render]") {
    // The sun is along (0.1, 0.28, 0.16), so from a height of 2.8 a shadow falls at (-1, -1.6). A full one
    // takes 45%.
    const auto [look, grey] =
        GENERATE(table<std::string, int>({{R"("model": "cube", "shadows": true)", 70},
                                          {R"("facing": "flat", "alpha": 0.5, "shadows": true)", 99},
                                          {R"("model": "cube")", 128}}));
    view = from_above;
    draw(over_floor(R"({"burst": 1, "size": 1, )" + look + "}").viewer());
    CHECK_THAT(at(-1, 0, -1.6), close_to({grey, grey, grey}));
    CHECK_THAT(at(1, 0, 1.6), close_to({128, 128, 128}));
}

TEST_CASE_METHOD(RenderFixture, "a model's faces are shaded as its lighting says", "[render]") {
    const auto [lighting, grey] =
        GENERATE(table<std::string, int>({{"faces", 112}, {"up", 128}, {"none", 255}}));
    view.eye[1] = 2.8;
    draw(over_floor(R"({"burst": 1, "size": 1, "model": "cube", "lighting": ")" + lighting + "\"}").viewer());
    CHECK_THAT(at(0, 2.8, 0.5),
               close_to({grey, grey, grey})); // a face that turns to +z has 0.88 of the light
}

TEST_CASE_METHOD(RenderFixture, "a block wears its texture upright, or only hides what is behind it",
                 "[render]") {
    const Scene scene({{"e", R"({"burst": 1, "size": 8, "color": "#808080"})"}},
                      R"({"tick":0,"op":"block","name":"tile","texture":"tile.png"}
        {"tick":0,"op":"blocks","from":[0,0,1],"to":[1,0,1],"block":"tile"}
        {"tick":0,"op":"emit","effect":"e"})");
    scene.folder().write("tile.png", as_text(*assets.find(quarters())));
    Playhead viewer(open_source(scene.source()), {});
    viewer.step();
    target.blocks_only_hide = GENERATE(false, true);
    draw(viewer);
    for (const auto& [x, y, color] : {std::tuple{0.25, 0.75, red}, {0.75, 0.75, green}, {1.25, 0.25, blue}}) {
        // 0.88 of the light, less up to a tenth for its speckle.
        const Rgb seen = at(x, y, 2);
        for (std::size_t i = 0; i < 3; ++i) {
            CHECK(seen[i] == Approx(target.blocks_only_hide ? 0 : color[i] * 0.836).epsilon(0.06));
        }
    }
    CHECK_THAT(at(-1, 0), close_to({128, 128, 128}));
}

TEST_CASE_METHOD(RenderFixture, "a collider is shaded from either side, and hides what is behind it",
                 "[render]") {
    Playing playing =
        Playing::script(R"({"burst": 1, "size": 8, "color": "#ff0000"})",
                        R"({"tick":0,"op":"collider","id":"c","vertices":[[-1,-1,0],[1,-1,0],[0,1,0]]}
        {"tick":0,"op":"emit","effect":"e","at":[0,0,-1]}
        {"tick":0,"op":"emit","effect":"e","at":[0,0,1]})");
    playing.at(0);
    // From within the two sprites. Its colour is (100, 104, 112), of which +z has 0.88 and -z has 0.56.
    const auto [way, color] = GENERATE(table<float, Rgb>({{1.0F, {88, 92, 99}}, {-1.0F, {56, 58, 63}}}));
    view = {.eye = {0, 0, way / 2}, .right = {way, 0, 0}, .back = {0, 0, way}, .height = 8};
    target.blocks_only_hide = GENERATE(false, true);
    draw(playing.viewer());
    CHECK_THAT(at(0, 0), close_to(target.blocks_only_hide ? black : color));
    CHECK(at(2, 0) == red);
}

TEST_CASE_METHOD(RenderFixture, "lights and shadows fall on a collider", "[render]") {
    Playing playing = Playing::script(
        R"({"burst": 1, "size": 1, "model": "cube", "shadows": true, "emitters": [
            {"burst": 1, "size": 0, "shape": {"type": "point", "offset": [5, 0, 5]}, "color": "#ff0000", "light": 5.6}]})",
        R"({"tick":0,"op":"block","name":"air","light":0.5}
        {"tick":0,"op":"collider","id":"c","box":[16,1,16],"at":[0,-0.5,0]}
        {"tick":0,"op":"emit","effect":"e","at":[0,2.8,0]})");
    playing.at(0);
    view = from_above;
    draw(playing.viewer());
    CHECK_THAT(at(-6, 0, 6), close_to({50, 52, 56}));    // half of (100, 104, 112)
    CHECK_THAT(at(5, 0, 5), close_to({75, 52, 56}));     // and (1 - 2.8 / 5.6)^2 of its red
    CHECK_THAT(at(-1, 0, -1.6), close_to({28, 29, 31})); // less 45%
}

TEST_CASE_METHOD(RenderFixture, "a Bedrock cut-out is solid and has two sides, unless its size is negative",
                 "[render]") {
    const auto middle = [this](const std::string& size) {
        const Folder folder;
        folder.write("veil.png", as_text(encode_png({1, 1, {0, 255, 0, 191}})));
        const std::string file = folder.write("e.json", R"({"particle_effect": {
            "description": {"basic_render_parameters": {"material": "particles_alpha", "texture": "veil"}},
            "components": {"minecraft:emitter_rate_manual": {}, "minecraft:particle_appearance_billboard": {
                "facing_camera_mode": "direction_z", "direction": {"mode": "custom", "custom_direction": [0, 1, 0]},
                "size": )" + size + "}}}}");
        Playhead viewer(open_source({.source = file}), {});
        viewer.step();
        draw(viewer);
        return at(0, 0);
    };
    view.eye = {0, GENERATE(-2.0, 2.0), 4};
    CHECK(middle("[-0.5, 0.5]") == black);
    CHECK(middle("[0.5, 0.5]") == green);
}
