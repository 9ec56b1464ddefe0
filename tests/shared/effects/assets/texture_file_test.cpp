#include "shared/effects/assets/image.hpp"
#include "shared/effects/assets/texture_file.hpp"
#include "shared/platform/file.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using Catch::Contains;

namespace {

/// 32 by 32, with red and green above, and blue and a white of the given alpha below.
Image four_squares(std::uint8_t alpha) {
    const std::array<Bytes, 4> colors{
        {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, alpha}}};
    Image image{32, 32};
    for (std::size_t i = 0; i < 32 * 32; ++i) {
        const Bytes& color = colors[i / (32 * 16) * 2 + i % 32 / 16];
        image.pixels.insert(image.pixels.end(), color.begin(), color.end());
    }
    return image;
}

Bytes saved_by_ffmpeg(const Image& image, const std::string& name, std::vector<std::string> options) {
    const test::Folder folder;
    options.insert(options.begin(), {"ffmpeg", "-i", folder.write("in.png", as_text(encode_png(image)))});
    options.push_back(folder.path(name));
    REQUIRE(test::run(options).status == 0);
    return read_file(folder.path(name), 1 << 20);
}

/// Two pixels by two, as the TGA 2.0 specification lays them out. With a `map`, its first index is 5.
Bytes small_tga(std::uint8_t type, std::uint8_t bits, std::uint8_t descriptor, const Bytes& data,
                const Bytes& map = {}) {
    const auto colors = static_cast<std::uint8_t>(map.size() / 3);
    const std::uint8_t has_map = colors != 0 ? 1 : 0;
    Bytes file{2, has_map, type, 5, 0, colors, 0, 24, 0, 0, 0, 0, 2, 0, 2, 0, bits, descriptor, 'i', 'd'};
    std::ranges::copy(map, std::back_inserter(file));
    std::ranges::copy(data, std::back_inserter(file));
    return file;
}

Bytes reds_of(const Bytes& file) {
    const Bytes pixels = decode_png(as_png(file)).pixels;
    return {pixels.at(0), pixels.at(4), pixels.at(8), pixels.at(12)};
}

} // namespace

TEST_CASE("A TGA that another program wrote has the pixels that it was given", "[texture][linux]") {
    for (const auto& [format, runs] : {std::pair<std::string, std::string>("bgra", "0"),
                                       {"bgra", "1"},
                                       {"bgr24", "1"},
                                       {"rgb555le", "0"}}) {
        CAPTURE(format, runs);
        const Image image = four_squares(format == "bgra" ? 77 : 255);
        CHECK(
            decode_png(as_png(saved_by_ffmpeg(image, "a.tga", {"-pix_fmt", format, "-rle", runs}))).pixels ==
            image.pixels);
    }
}

TEST_CASE("A TGA may start at any corner, be grey or mapped, and run on from row to row", "[texture]") {
    CHECK(reds_of(small_tga(3, 8, 0x00, {1, 2, 3, 4})) == Bytes{3, 4, 1, 2});
    CHECK(reds_of(small_tga(3, 8, 0x10, {1, 2, 3, 4})) == Bytes{4, 3, 2, 1});
    CHECK(reds_of(small_tga(3, 8, 0x20, {1, 2, 3, 4})) == Bytes{1, 2, 3, 4});
    CHECK(reds_of(small_tga(11, 8, 0x20, {0x82, 7, 0x00, 9})) == Bytes{7, 7, 7, 9});
    CHECK(reds_of(small_tga(1, 8, 0x20, {6, 5, 5, 6}, {0, 0, 10, 0, 0, 20})) == Bytes{20, 10, 10, 20});
    CHECK(decode_png(as_png(small_tga(11, 16, 0x28, {0x83, 50, 60}))).pixels.at(3) == 60);
}

TEST_CASE("A JPEG becomes a PNG of nearly the same colours", "[texture][linux]") {
    const Image image = four_squares(255);
    const Bytes jpeg = saved_by_ffmpeg(image, "a.jpg", {"-pix_fmt", "yuvj444p", "-q:v", "1"});
    CHECK(std::ranges::equal(decode_png(as_png(jpeg)).pixels, image.pixels,
                             [](int a, int b) { return std::abs(a - b) <= 3; }));
    CHECK_THROWS_WITH(as_png({jpeg.begin(), jpeg.end() - 20}), Contains("not a usable JPEG"));
}

TEST_CASE("A PNG keeps its bytes, and a damaged image is refused with its cause", "[texture]") {
    const Bytes png = encode_png(four_squares(1));
    CHECK(as_png(png) == png);
    CHECK_THROWS_WITH(as_png(Bytes(40, 'x')), Contains("not a PNG, TGA or JPEG"));
    CHECK_THROWS_WITH(as_png(small_tga(2, 24, 0, Bytes(11))), Contains("cut short"));
    CHECK_THROWS_WITH(as_png(small_tga(1, 8, 0, {5, 5, 5, 4}, {0, 0, 0})),
                      Contains("outside its colour map"));
    Bytes wide = small_tga(10, 24, 0, {});
    wide[13] = 0x20;
    CHECK_THROWS_WITH(as_png(wide), Contains("the image is 8194x2"));
}
