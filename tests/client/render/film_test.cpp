// What "sparkwire render" writes, read back.
#include "shared/effects/assets/archive.hpp"
#include "shared/effects/assets/image.hpp"
#include "shared/platform/file.hpp"
#include "tests/support/modelling.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <cstdlib>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// A red square a block wide that moves right at a block a tick, filmed square on at four pixels to a block.
struct FilmSet {
    Folder folder;
    std::string effect =
        folder.write("runner.json", R"({"burst": 1, "size": 1, "color": "#ff0000", "velocity": [20, 0, 0]})");

    [[nodiscard]] Outcome film(std::vector<std::string> words, const std::string& output,
                               ProcessOptions process_options = {}) const {
        // Compiling shaders would be most of each run.
        static const Folder shaders;
        process_options.environment.push_back("MESA_SHADER_CACHE_DIR=" + shaders.path());
        words.insert(words.begin(), {"sparkwire", "render", effect, "--size", "64x16", "-o",
                                     folder.path(output), "--orthographic"});
        if (std::ranges::count(words, "--camera") == 0) {
            // The view is 2 tan(22.5 degrees) times as high as it is distant.
            words.insert(words.end(),
                         {"--at", "0,0,0", "--yaw", "0", "--pitch", "0", "--distance", "4.828427"});
        }
        return run(words, process_options);
    }

    [[nodiscard]] Image picture(const std::string& name) const {
        return decode_png(as_bytes(folder.read(name)));
    }
};

/// The columns of a row where one of red, green and blue is bright and the others are dark.
std::vector<int> columns_in_color(const Image& image, std::size_t row, std::size_t primary = 0) {
    std::vector<int> columns;
    for (std::size_t x = 0; x < image.width; ++x) {
        const std::uint8_t* pixel = &image.pixels.at(4 * (row * image.width + x));
        if (pixel[primary] > 180 && pixel[0] + pixel[1] + pixel[2] - pixel[primary] < 100) {
            columns.push_back(static_cast<int>(x));
        }
    }
    return columns;
}

std::vector<int> four_from(int first) {
    return {first, first + 1, first + 2, first + 3};
}

} // namespace

TEST_CASE_METHOD(FilmSet, "Slow motion numbers its frames, and draws between ticks", "[render]") {
    REQUIRE(film({"--ticks", "1:2", "--fps", "40", "--speed", "0.5"}, "f##.png").status == 0);
    // After tick 1 it has gone two blocks, so its left edge is 32 + 8 - 2 pixels in.
    for (int frame = 0; frame <= 4; ++frame) {
        CHECK(columns_in_color(picture("f0" + std::to_string(frame) + ".png"), 8) == four_from(38 + frame));
    }
    CHECK_FALSE(std::filesystem::exists(folder.path("f05.png")));
}

TEST_CASE_METHOD(FilmSet, "The camera goes inside a closed room, unless it is given a distance", "[render]") {
    folder.write("room.obj", "v 0 9 0\nv -9 -3 2\nv 9 -3 2\nv 0 -3 -9\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 3 4\n");
    const std::string script =
        folder.write("room.jsonl", R"({"tick":0,"op":"collider","id":"room","mesh":"room.obj"}
        {"tick":0,"op":"define","effect":"e","as":{"burst":1,"size":2,"color":"#ff0000"}}
        {"tick":0,"op":"emit","effect":"e"})");
    const auto shows_red = [&](std::vector<std::string> words) {
        words.insert(words.begin(), {"sparkwire", "render", script, "--tick", "0", "--size", "16x16", "-o",
                                     folder.path("f.png")});
        REQUIRE(run(words).status == 0);
        return !columns_in_color(picture("f.png"), 8).empty();
    };
    CHECK(shows_red({}));
    CHECK_FALSE(shows_red({"--distance", "4"}));
}

TEST_CASE_METHOD(FilmSet, "A sprite sheet has its frames in rows", "[render]") {
    REQUIRE(film({"--ticks", "0:2", "--sheet"}, "sheet.png").status == 0);
    const Image sheet = picture("sheet.png");
    REQUIRE((sheet.width == 128 && sheet.height == 32));
    CHECK(columns_in_color(sheet, 8) == std::vector{34, 35, 36, 37, 102, 103, 104, 105});
    CHECK(columns_in_color(sheet, 24) == four_from(42));
}

TEST_CASE_METHOD(FilmSet, "A camera on a path keeps pace with a particle", "[render]") {
    const std::string path =
        folder.write("path.json", R"([{"tick": 0, "eye": [1, 0, 2], "target": [1, 0, 0], "field_of_view": 90},
        {"tick": 8, "eye": [9, 0, 2], "target": [9, 0, 0]}])");
    REQUIRE(film({"--tick", "3", "--camera", path}, "a.png").status == 0);
    CHECK(columns_in_color(picture("a.png"), 8) == four_from(30));
}

TEST_CASE_METHOD(FilmSet, "A video holds every frame, whatever its name", "[render][linux]") {
    const std::string name = GENERATE("a $(b); -c.gif", "a:b.mp4");
    REQUIRE(film({"--ticks", "0:3"}, name).status == 0);
    const Outcome decoded =
        run({"ffmpeg", "-i", "file:" + folder.path(name), "-f", "rawvideo", "-pix_fmt", "rgba", "-"});
    REQUIRE(decoded.out.size() == 4 * 64 * 16 * 4);
    CHECK(columns_in_color({64, 64, Bytes(decoded.out.begin(), decoded.out.end())}, 3 * 16 + 8) ==
          four_from(46));
}

TEST_CASE_METHOD(FilmSet, "A film is converted as BT.709, and says so", "[render][linux]") {
    const std::string name = GENERATE("a.mp4", "a.mov");
    effect = folder.write("wall.json", R"({"burst": 1, "size": 40, "color": "#20c040"})");
    REQUIRE(film({"--ticks", "0:1"}, name).status == 0);
    CHECK(run({"ffprobe", "-show_entries", "stream=color_range,color_space,color_transfer,color_primaries",
               "-of", "csv=p=0", folder.path(name)})
              .out == "tv,bt709,bt709,bt709\n");
    const std::string planes =
        run({"ffmpeg", "-i", folder.path(name), "-f", "rawvideo", "-pix_fmt", "yuv444p", "-"}).out;
    const auto sample = [&](std::size_t plane) {
        return static_cast<double>(as_bytes(planes)[plane * 64 * 16 + 8 * 64 + 32]);
    };
    REQUIRE(planes.size() == 2 * 3 * 64 * 16);
    // By BT.601, these would be 128, 99 and 67.
    const double luma = (0.2126 * 0x20 + 0.7152 * 0xc0 + 0.0722 * 0x40) / 255;
    CHECK(sample(0) == Approx(16 + 219 * luma).margin(1.5));
    CHECK(sample(1) == Approx(128 + 224 * (0x40 / 255.0 - luma) / 1.8556).margin(1.5));
    CHECK(sample(2) == Approx(128 + 224 * (0x20 / 255.0 - luma) / 1.5748).margin(1.5));
}

TEST_CASE("A long GIF takes ffmpeg no more memory than a short one", "[render][linux]") {
    const Folder folder;
    // It takes its own folder off the PATH before Python starts, since a launcher of Python may add to that.
    const std::string wrapper = folder.write("bin/ffmpeg", R"(#!/bin/sh
PATH=${PATH#*:}
exec python3 -c '
import resource, subprocess, sys
status = subprocess.call(["ffmpeg"] + sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)' "$@"
)");
    std::filesystem::permissions(wrapper, std::filesystem::perms::owner_all);
    const std::string effect = folder.write("dot.json", R"({"burst": 1, "lifetime": 20})");
    const auto peak_kibibytes = [&](const std::string& ticks) {
        const Outcome outcome = run({"sparkwire", "render", effect, "--ticks", ticks, "--size", "256x256",
                                     "--transparent", "-o", folder.path("a.gif")},
                                    {{"PATH=" + folder.path("bin") + ":" + std::getenv("PATH")}});
        REQUIRE(outcome.status == 0);
        long peak = 0;
        for (const std::string& line : lines_of(outcome.out)) {
            peak = std::max(peak, std::stol(line));
        }
        REQUIRE(peak > 0);
        return peak;
    };
    // The 120 more frames come to 30 MiB.
    CHECK(peak_kibibytes("1:150") - peak_kibibytes("1:30") < 12 * 1024);
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 3);
}

TEST_CASE_METHOD(FilmSet, "A film that cannot be made says why", "[render][linux]") {
    const auto says = [](const Outcome& outcome, int status, const std::string& message) {
        CHECK(outcome.status == status);
        CHECK_THAT(outcome.err, Contains(message));
    };
    says(film({}, "a.png"), 2, "--tick or --ticks is required");
    says(film({"--ticks", "0:3"}, "a.png"), 1, "put #### in the name");
    says(film({"--ticks", "0:3", "--sheet", "--grid", "200x1"}, "a.png"), 1, "12800x16 pixels");
    says(film({"--ticks", "0:3"}, "a.gif", {{"PATH=" + folder.path()}}), 1, "cannot run ffmpeg");
    says(film({"--ticks", "0:3"}, "absent/a.gif"), 1, "ffmpeg could not write it");
    says(
        film({"--tick", "0", "--camera", folder.write("c.json", R"([{"tick": 0, "eye": [0, 0]}])")}, "a.png"),
        1, "c.json:1:21");
}

TEST_CASE("A contact sheet shows each effect when it has something to show", "[render]") {
    const Folder folder;
    folder.write("pack/a.json", R"({"burst": 1, "size": 1, "color": "#ff0000", "lifetime": 0.1})");
    folder.write("pack/b.json", R"({"burst": 1, "lifetime": "oops("})");
    folder.write("pack/deep/c.json", R"({"burst": 1, "size": 1, "color": "#00ff00", "lifetime": 4,
        "alpha": {"over_life": [0, 0, 0, 1, 0]}})");
    const Outcome outcome = run(
        {"sparkwire", "render", folder.path("pack"), "-o", folder.path("sheet.png"), "--size", "100x100"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains("b.json:1:"));
    const Image sheet = decode_png(as_bytes(folder.read("sheet.png")));
    REQUIRE((sheet.width == 200 && sheet.height == 200));
    CHECK(std::ranges::count(columns_in_color(sheet, 50, 0), 50) == 1);
    CHECK(std::ranges::count(columns_in_color(sheet, 150, 1), 50) == 1);
}

TEST_CASE("A contact sheet of an archive has its models, and shows black, white and added light",
          "[render]") {
    const Folder folder;
    const auto file_of = [](const std::string& text) { return Bytes(text.begin(), text.end()); };
    write_archive(folder.path("p.mcpack"),
                  {{"a.json", file_of(R"({"burst": 1, "size": 1, "color": "#000000"})")},
                   {"b.json", file_of(R"({"burst": 1, "size": 1, "color": "#ffffff"})")},
                   {"c.json", file_of(R"({"burst": 1, "size": 1, "color": "#808080", "blend": "additive"})")},
                   {"d.bbmodel", file_of(bbmodel({}))},
                   {"ui/hud.json", file_of(R"({"namespace": "hud",})")}});
    const Outcome outcome = run({"sparkwire", "render", folder.path("p.mcpack"), "-o",
                                 folder.path("sheet.png"), "--size", "100x100"});
    CHECK(outcome.status == 0);
    CHECK(std::ranges::count_if(lines_of(outcome.err), [](const std::string& line) {
              return line.find("hud.json") != std::string::npos;
          }) == 1);
    const Image sheet = decode_png(as_bytes(folder.read("sheet.png")));
    REQUIRE((sheet.width == 200 && sheet.height == 200));
    const auto green_at = [&](std::size_t x, std::size_t y) {
        return int{sheet.pixels[4 * (y * 200 + x) + 1]};
    };
    const int sky = green_at(1, 50);
    CHECK(green_at(50, 50) < sky - 60);
    CHECK(green_at(150, 50) > sky + 60);
    CHECK(green_at(50, 150) > sky + 120);
    CHECK(std::abs(green_at(150, 150) - sky) > 20);
}

TEST_CASE_METHOD(FilmSet, "Particles alone keep their colour and alpha, and added light gets an alpha",
                 "[render]") {
    effect = folder.write("pair.json", R"({"burst": 1, "size": 1, "color": "#ff0000", "alpha": 0.4,
        "emitters": [{"burst": 1, "size": 1, "color": "#003366", "blend": "additive", "velocity": [40, 0, 0]}]})");
    REQUIRE(film({"--tick", "0", "--transparent"}, "a.png").status == 0);
    const Image image = picture("a.png");
    const auto pixel = [&](std::ptrdiff_t x) {
        const auto first = image.pixels.begin() + 4 * (8 * 64 + x);
        return std::vector<int>(first, first + 4);
    };
    CHECK(pixel(0) == std::vector{0, 0, 0, 0});
    CHECK(pixel(32) == std::vector{255, 0, 0, 102});
    CHECK(pixel(40) == std::vector{0, 128, 255, 102});
}

TEST_CASE("A render that fails leaves the file that was there", "[film]") {
    const test::Scene scene({}, R"({"tick":0,"op":"start","id":"x","effect":"fire"})");
    const test::Folder& folder = scene.folder();
    test::Timeline(scene.source(), 5).record(folder.path("short.swlog"));
    for (const std::string& output : {folder.write("old.mp4", "kept"), folder.write("old.swlog", "kept")}) {
        CHECK(test::run({"sparkwire", "render", folder.path("short.swlog"), "--ticks", "0:9", "--size",
                         "16x16", "-o", output})
                  .status == 1);
    }
    CHECK(test::run({"sparkwire", "render", "fire", "--tick", "3", "-o", folder.path("old.swlog")}).status ==
          1);
    CHECK(folder.read("old.mp4") + folder.read("old.swlog") == "keptkept");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 4);
}
