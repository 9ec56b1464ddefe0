#include "shared/effects/assets/image.hpp"
#include "shared/platform/file.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <csignal>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

using Painted = std::map<std::pair<int, int>, std::array<int, 3>>;

/// The pixels that differ from the background, (0, 0, 100). The world's (x, y) is the corner of the pixel
/// (2 x - 100, 128 - 2 y).
Painted painted_by_layer(const Scene& scene) {
    Process display({"Xvfb", "-displayfd", "1", "-screen", "0", "128x128x24", "-nolisten", "tcp"});
    const Outcome outcome =
        run({"sparkwire-sfml-picture", scene.script(), scene.folder().path(), scene.folder().path("out.png")},
            {{"DISPLAY=:" + display.await_line(""), "ASAN_OPTIONS=detect_leaks=0"}});
    display.signal(SIGTERM); // so that it removes its socket
    display.finish();
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);

    const Image image = decode_png(as_bytes(scene.folder().read("out.png")));
    Painted painted;
    for (int i = 0; i < 128 * 128; ++i) {
        const std::uint8_t* pixel = &image.pixels.at(4UL * i);
        if (const std::array<int, 3> color{pixel[0], pixel[1], pixel[2]}; color != std::array{0, 0, 100}) {
            painted[{i % 128, i / 128}] = color;
        }
    }
    return painted;
}

} // namespace

TEST_CASE("SFML draws particles of 2x2 pixels exactly, under a view of 128x128", "[sfml]") {
    const Scene scene(
        {{"dot", R"({"burst": 1, "size": 1, "color": "#ff0000", "blend": "cutout"})"},
         {"mist", R"({"burst": 1, "size": 1, "color": "#00ff00", "alpha": 0.2})"},
         {"glint", R"({"burst": 1, "size": 1, "color": "#00ff00", "alpha": 0.2, "blend": "additive"})"},
         {"flag", R"({"burst": 1, "size": 1, "texture": "flag.png", "filter": "pixel", "blend": "cutout"})"},
         {"box", R"({"burst": 1, "size": 1, "model": "cube"})"}},
        R"({"tick":0,"op":"emit","effect":"dot","at":[50.5,63.5,0]}
        {"tick":0,"op":"emit","effect":"mist","at":[55.5,60.5,9]}
        {"tick":0,"op":"emit","effect":"glint","at":[60.5,10.5,-9]}
        {"tick":0,"op":"emit","effect":"flag","at":[70.5,20.5,0]}
        {"tick":0,"op":"emit","effect":"box","at":[80.5,0.5,0]}
        {"tick":0,"op":"emit","effect":"dot","at":[49.5,0.5,0]})");
    scene.folder().write(
        "flag.png",
        as_text(encode_png({2, 2, {255, 255, 0, 192, 9, 9, 9, 100, 9, 9, 9, 0, 0, 255, 255, 255}})));

    Painted expected{{{40, 86}, {255, 255, 0}}, {{41, 87}, {0, 255, 255}}};
    for (const auto& [corner, color] : Painted{{{0, 0}, {255, 0, 0}},
                                               {{10, 6}, {0, 51, 80}},
                                               {{20, 106}, {0, 51, 100}},
                                               {{60, 126}, {224, 224, 224}}}) {
        for (int i = 0; i < 4; ++i) {
            expected[{corner.first + i % 2, corner.second + i / 2}] = color;
        }
    }
    CHECK(painted_by_layer(scene) == expected);
}

TEST_CASE("SFML multiplies, subtracts, tiles, ramps and maps meshes, and leaves distortion out", "[sfml]") {
    const Scene scene({{"e", R"({"emitters": [
        {"burst": 1, "size": 0.5, "blend": "multiply", "color": [1, 1, 0.4]},
        {"burst": 1, "size": 0.5, "blend": "subtract", "color": [0, 0, 0.2], "path": [1, 0, 0]},
        {"burst": 1, "size": 0.5, "ramp": ["#000000", "#ff8000"], "path": [2, 0, 0]},
        {"burst": 1, "size": 0.5, "distortion": 1, "path": [3, 0, 0]},
        {"burst": 1, "size": 0.5, "aspect": 4, "texture": "t.png", "filter": "pixel", "tiling": [2, 1], "path": [5.25, 0, 0]},
        {"burst": 1, "size": 1, "model": "s.obj", "texture": "t.png", "filter": "pixel", "lighting": "none",
         "rotation": [0, 180, 0], "path": [8.25, 0.25, 0]}]})"}},
                      R"({"tick":0,"op":"emit","effect":"e","at":[50.25,10.25,0]})");
    scene.folder().write("t.png", as_text(encode_png({2, 1, {255, 0, 0, 255, 0, 255, 0, 255}})));
    scene.folder().write("s.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nf 1/1 2/2 3/2 4/1\n");
    constexpr std::array left{255, 0, 0};
    constexpr std::array right{0, 255, 0};
    CHECK(painted_by_layer(scene) == Painted{{{0, 107}, {0, 0, 40}},
                                             {{2, 107}, {0, 0, 49}},
                                             {{4, 107}, {255, 128, 0}},
                                             {{9, 107}, left},
                                             {{10, 107}, right},
                                             {{11, 107}, left},
                                             {{12, 107}, right},
                                             {{16, 106}, right},
                                             {{16, 107}, right},
                                             {{17, 106}, left},
                                             {{17, 107}, left}});
}
