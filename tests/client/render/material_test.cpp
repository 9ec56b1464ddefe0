// Each pixel here is worked out from the formulas of docs/reference/materials.md.
#include "tests/client/render/effect_fixture.hpp"

#include <fmt/format.h>

#include <cmath>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// One particle, 4 blocks wide, that lives for a second.
std::string one_quad(const std::string& fields) {
    return R"({"burst": 1, "size": 4, "filter": "pixel", )" + fields + "}";
}

constexpr EffectFixture::Texel red_texel{255, 0, 0, 255};
constexpr EffectFixture::Texel green_texel{0, 255, 0, 255};
constexpr EffectFixture::Texel blue_texel{0, 0, 255, 255};

EffectFixture::Texel grey_texel(std::uint8_t level) {
    return {level, level, level, 255};
}

int byte_of(double share) {
    return static_cast<int>(std::lround(255 * share));
}

Rgb grey_of(double share) {
    return {byte_of(share), byte_of(share), byte_of(share)};
}

double linear_of(double srgb) {
    return srgb <= 0.04045 ? srgb / 12.92 : std::pow((srgb + 0.055) / 1.055, 2.4);
}

double srgb_of(double linear) {
    return 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

/// A square in the xy plane whose texture is mirrored, with normals that lean to the right.
constexpr const char* mirrored_square = R"(v -1 -1 0
v 1 -1 0
v 1 1 0
v -1 1 0
vt 1 0
vt 0 0
vt 0 1
vt 1 1
vn 0.6 0 0.8
f 1/1/1 2/2/1 3/3/1 4/4/1
)";

} // namespace

TEST_CASE_METHOD(EffectFixture, "Smoke hides what glows behind it, in one draw call", "[render]") {
    show(R"({"emitters": [
        {"burst": 1, "size": 4, "blend": "additive", "color": "#ff0000", "shape": {"type": "point", "offset": [0, 0, -1]}},
        {"burst": 1, "size": 2, "color": "#0000ff", "alpha": 0.75},
        {"burst": 1, "size": 0.5, "blend": "additive", "color": "#00ff00", "shape": {"type": "point", "offset": [0, 0, 1]}}]})");
    CHECK_THAT(at(1.5, 0), close_to(red));
    CHECK_THAT(at(0.7, 0), close_to({64, 0, 191}));
    CHECK_THAT(at(0, 0), close_to({64, 255, 191}));
    CHECK(draw_calls == 1);
}

TEST_CASE_METHOD(EffectFixture, "Multiply and subtract darken what is behind them", "[render]") {
    background = {200, 100, 50};
    show(one_quad(R"("blend": "multiply", "color": [1, 0.5, 0], "alpha": 0.5)"));
    CHECK_THAT(at(0, 0), close_to({200, 75, 25}));
    show(one_quad(R"("blend": "subtract", "color": [0.2, 0.4, 1], "alpha": 0.5)"));
    CHECK_THAT(at(0, 0), close_to({175, 49, 0}));
}

TEST_CASE_METHOD(EffectFixture, "A texture repeats, and scrolls between ticks", "[render]") {
    paint("t.png", 4, {red_texel, green_texel, blue_texel, grey_texel(255)});
    const std::array colors{red, green, blue, white};
    show(one_quad(R"("texture": "t.png", "tiling": [2, 1])"));
    for (int i = 0; i < 8; ++i) {
        CHECK_THAT(at(-1.75 + i * 0.5, 0), close_to(colors[i % 4]));
    }
    // After 2.5 ticks, or 1/8 s, it has moved right by 2/8, and by 1/4 more: two texels.
    show(one_quad(R"("texture": "t.png", "scroll": [2, 0], "uv_offset": [0.25, 0])"), 1.5);
    for (int i = 0; i < 4; ++i) {
        CHECK_THAT(at(-1.95 + i, 0), close_to(colors[(i + 2) % 4]));
        CHECK_THAT(at(-1.05 + i, 0), close_to(colors[(i + 2) % 4]));
    }
}

TEST_CASE_METHOD(EffectFixture, "A particle dissolves where its mask is darkest, behind an edge",
                 "[render]") {
    paint("m.png", 4, {grey_texel(51), grey_texel(102), grey_texel(153), grey_texel(204)});
    background = blue;
    const std::string blend = GENERATE("alpha", "cutout");
    show(one_quad(
        R"("mask": "m.png", "dissolve": 0.5, "tiling": [3, 3], "color": "#00ff00", "edge": {"width": 0.4, "color": "#ff0000"}, "blend": ")" +
        blend + '"'));
    // What is left is the mask + 0.4 - 0.5 * 1.4, and the edge's share is 1 - that / 0.4.
    CHECK_THAT(at(-1.5, 0), close_to(blue));
    CHECK_THAT(at(-0.5, 0), close_to({191, 64, 0}));
    CHECK_THAT(at(0.5, 0), close_to({64, 191, 0}));
    CHECK_THAT(at(1.5, 0), close_to(green));
}

TEST_CASE_METHOD(EffectFixture, "Blended frames fade from one cell to the next, and round a loop",
                 "[render]") {
    paint("t.png", 2, {grey_texel(255), red_texel, green_texel, blue_texel});
    const std::string effect = one_quad(
        R"("texture": "t.png", "sheet": [2, 2], "blend_frames": true, "flipbook": {"first": 1, "fps": 5, "loop": true})");
    show(effect, 1); // a quarter of a frame for each tick
    CHECK_THAT(at(0, 0), close_to({191, 64, 0}));
    show(effect, 10.5);
    CHECK_THAT(at(0, 0), close_to({byte_of(0.625), 0, byte_of(0.375)}));
}

TEST_CASE_METHOD(EffectFixture, "A ramp colours a texture by its brightness", "[render]") {
    paint("t.png", 3, {grey_texel(0), grey_texel(51), grey_texel(204)});
    background = white;
    show(one_quad(
        R"("texture": "t.png", "ramp": {"0": "#ff000000", "0.1": "#ff0000", "0.5": "#00ff00", "1": "#0000ff"})"));
    CHECK_THAT(at(-1.5, 0), close_to(white));
    CHECK_THAT(at(0, 0), close_to({byte_of(0.75), byte_of(0.25), 0}));
    CHECK_THAT(at(1.5, 0), close_to({0, byte_of(0.4), byte_of(0.6)}));
}

TEST_CASE_METHOD(EffectFixture, "A normal map turns smoke towards the sun and towards lamps", "[render]") {
    paint("n.png", 2, {{128 + 76, 128, 128 + 102, 255}, {128, 128 - 76, 128 + 102, 255}}); // right, and down
    show(one_quad(R"("normal_map": "n.png")"));
    CHECK_THAT(at(-1, 0), close_to(grey_of(0.72 + 0.1 * 0.6 + 0.16 * 0.8)));
    CHECK_THAT(at(1, 0), close_to(grey_of(0.72 - 0.28 * 0.6 + 0.16 * 0.8)));
    // Half a turn sends the first normal to the left, and the second up.
    show(one_quad(R"("normal_map": "n.png", "rotation": 180, "color": [0.5, 0.5, 0.5], "emitters": [
        {"burst": 1, "size": 0, "light": 8, "shape": {"type": "point", "offset": [-1, 4, 0]}}])"));
    const double lamp = 0.25 * (1 + 0.6) / 2;
    CHECK_THAT(at(-1, 0), close_to(grey_of((0.72 + 0.28 * 0.6 + 0.16 * 0.8 + lamp) / 2)));
}

TEST_CASE_METHOD(EffectFixture, "A mesh has its own uvs and normals, and is seen from behind", "[render]") {
    files["s.obj"] = mirrored_square;
    paint("t.png", 2, {red_texel, green_texel, blue_texel, grey_texel(255)});
    const std::string mesh = R"("model": "s.obj", "texture": "t.png", "rotation": [0, 0, 0])";
    show(one_quad(mesh));
    const int lit = byte_of(0.72 + 0.1 * 0.6 + 0.16 * 0.8);
    CHECK_THAT(at(1, 1), close_to({lit, 0, 0}));
    CHECK_THAT(at(-1, 1), close_to({0, lit, 0}));
    CHECK_THAT(at(1, -1), close_to({0, 0, lit}));
    view = {.eye = {0, 0, -4}, .right = {-1, 0, 0}, .back = {0, 0, -1}, .field_of_view = 90};
    show(one_quad(mesh));
    CHECK_THAT(at(1, 1), close_to({byte_of(0.72 - 0.1 * 0.6 - 0.16 * 0.8), 0, 0}));
    show(one_quad(mesh + R"(, "two_sided": false)"));
    CHECK(at(1, 1) == black);
}

TEST_CASE_METHOD(EffectFixture, "A cube is seen from inside", "[render]") {
    const double alpha = GENERATE(1.0, 0.5);
    show(fmt::format(R"({{"burst": 1, "size": 20, "model": "cube", "lighting": "none", "alpha": {}}})",
                     alpha));
    CHECK_THAT(at(0, 0), close_to(grey_of(alpha)));
}

TEST_CASE_METHOD(EffectFixture, "A near translucent mesh covers a far one, whichever side each shows",
                 "[render]") {
    files["s.obj"] = mirrored_square;
    show(
        R"j({"burst": 1, "size": 4, "model": "s.obj", "lighting": "none", "alpha": 0.8, "pattern": {"type": "line", "count": 2, "to": [0, 0, 1]},
        "rotation": [0, {"curve": [0, 180], "of": "v.particle_position.z"}, 0], "color": ["v.particle_position.z", 0, "1 - v.particle_position.z"]})j");
    CHECK_THAT(at(0.5, 0), close_to({byte_of(0.8), 0, byte_of(0.2 * 0.8)}));
    CHECK(draw_calls == 1);
}

TEST_CASE_METHOD(EffectFixture, "A rim grows as a surface turns edge-on", "[render]") {
    view = {.eye = {0, 0, 4}, .height = 8};
    files["s.obj"] = mirrored_square;
    show(one_quad(R"("model": "s.obj", "rotation": [0, 0, 0], "lighting": "none", "color": "#00ff00",
                     "rim": {"color": "#ff0000", "power": 0.5, "center_alpha": 0.2})"));
    const double share = std::sqrt(1 - 0.8);
    const double alpha = 0.2 + 0.8 * share;
    CHECK_THAT(at(0, 0), close_to({byte_of(share * alpha), byte_of((1 - share) * alpha), 0}));
}

TEST_CASE_METHOD(EffectFixture, "Distortion shifts what is behind it, and not what is in front", "[render]") {
    paint("n.png", 1, {{255, 128, 128, 255}});
    show(one_quad(R"("distortion": 1, "normal_map": "n.png", "emitters": [
        {"burst": 1, "size": 0.5, "color": "#ff0000", "shape": {"type": "point", "offset": [1, 1, -0.01]}},
        {"burst": 1, "size": 0.5, "color": "#00ff00", "blend": "cutout", "shape": {"type": "point", "offset": [1, -1, 0.01]}}])"));
    CHECK_THAT(at(0, 1), close_to(red));
    CHECK_THAT(at(1, 1), close_to(black));
    CHECK_THAT(at(0, -1), close_to(black));
    CHECK_THAT(at(1, -1), close_to(green));
}

TEST_CASE_METHOD(EffectFixture, "Emitted light is linear, is tone-mapped, and blooms", "[render]") {
    target.hdr = Hdr::bloom;
    // Where it fills the picture, spreading it changes nothing.
    show(R"({"burst": 1, "size": 40, "color": [0.5, 0, 0], "emissive": 3})");
    const double base = linear_of(0.5);
    CHECK_THAT(at(0, 0), close_to({byte_of(srgb_of(1 - (1 - base) * std::exp(-3 * base))), 0, 0}));

    show(
        R"({"burst": 1, "size": 0.5, "emissive": 8, "emitters": [{"burst": 1, "size": 4, "blend": "multiply", "path": [0, 0, 1]}]})");
    CHECK_THAT(at(0, 0), close_to(white));
    CHECK((at(0.35, 0)[0] > at(0.7, 0)[0] && at(0.7, 0)[0] > at(2, 0)[0] && at(0.7, 0)[0] > 20));
    target.hdr = Hdr::none;
    show(R"({"burst": 1, "size": 0.5, "emissive": 8})");
    CHECK(at(0.35, 0) == black);
}

TEST_CASE_METHOD(EffectFixture, "A hidden light does not bloom, and other colours stay exact", "[render]") {
    target.hdr = Hdr::bloom;
    background = {1, 77, 254};
    const std::string blend = GENERATE("cutout", "alpha");
    const gl::Object sky(gl::Kind::texture); // a host's depth, from before any sprite was drawn
    const std::vector<float> farthest(std::size_t{side} * side, 1);
    glBindTexture(GL_TEXTURE_2D, sky.name());
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, side, side, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                 farthest.data());
    target.depth_texture = GENERATE(false, true) ? sky.name() : 0;
    show(R"({"burst": 1, "size": 0.5, "emissive": 50, "emitters": [
        {"burst": 1, "size": 1, "color": "#123456", "shape": {"type": "point", "offset": [0, 0, 1]}, "blend": ")" +
         blend + R"("}]})");
    CHECK(at(0, 0) == Rgb{0x12, 0x34, 0x56});
    CHECK(at(1, 0) == background);
}

TEST_CASE_METHOD(EffectFixture, "A host with an HDR picture is given linear colour", "[render]") {
    gl::Canvas canvas;
    canvas.bind(side, side, GL_RGBA16F);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gl::integer(GL_DRAW_FRAMEBUFFER_BINDING));
    target.hdr = Hdr::linear;
    show(one_quad(R"("color": [0.6, 1, 0], "alpha": 0.5, "emissive": 9)"));
    std::array<float, 4> pixel{};
    glReadPixels(side / 2, side / 2, 1, 1, GL_RGBA, GL_FLOAT, pixel.data());
    CHECK(pixel[0] == Approx(linear_of(0.6) * 10 / 2).epsilon(0.01));
    CHECK(pixel[1] == Approx(5).epsilon(0.01));
}

TEST_CASE_METHOD(EffectFixture, "A particle fades near the camera and far from it, and keeps a least width",
                 "[render]") {
    show(one_quad(R"("fade_near": [3, 7])"));
    CHECK_THAT(at(0, 0), close_to(grey_of(0.25)));
    show(one_quad(R"("fade_far": [3, 7])"));
    CHECK_THAT(at(0, 0), close_to(grey_of(0.75)));
    show(R"({"burst": 1, "size": 0.0001, "aspect": 20000, "min_pixels": 8})");
    constexpr double pixel = 8.0 / side; // blocks
    CHECK((at(0.9, 3.5 * pixel) == white && at(0.9, -3.5 * pixel) == white));
    CHECK((at(0, 4.5 * pixel) == black && at(1.1, 0) == black));
}

TEST_CASE_METHOD(EffectFixture, "A texture is stretched or tiled along a ribbon, from its head", "[render]") {
    paint("t.png", 2, {red_texel, green_texel});
    const auto ribbon = [](const char* along) {
        return fmt::format(
            R"({{"burst": 1, "ribbon": true, "size": 1, "texture": "t.png", "filter": "pixel", "along": "{}",
            "pattern": {{"type": "line", "count": 4, "to": [3, 0, 0]}}}})",
            along);
    };
    show(ribbon("stretch"));
    CHECK((at(2.9, 0) == red && at(1.6, 0) == red && at(1.4, 0) == green && at(0.1, 0) == green));
    show(ribbon("tile"));
    for (int i = 0; i < 6; ++i) {
        CHECK(at(2.75 - i * 0.5, 0) == (i % 2 == 0 ? red : green));
    }
}

TEST_CASE_METHOD(EffectFixture, "A tail covers its particle's last seconds, and narrows and fades",
                 "[render]") {
    const int segments = GENERATE(1, 3, 32);
    // 17.5 ticks after its birth it has gone 3.5 blocks, and its tail reaches back to 1.5.
    show(fmt::format(R"({{"burst": 1, "velocity": [4, 0, 0], "size": 0.8, "color": "#ff0000",
        "tail": {{"seconds": 0.5, "segments": {}, "head": false, "end_width": 0.5}}}})",
                     segments),
         16.5);
    for (const double x : {1.6, 2.0, 2.5, 3.4}) {
        const double share = (x - 1.5) / 2;
        CHECK_THAT(at(x, 0), close_to({byte_of(share), 0, 0}));
        CHECK((at(x, 0.18 + 0.2 * share) != black && at(x, 0.22 + 0.2 * share) == black));
    }
    CHECK((at(1.4, 0) == black && at(3.6, 0) == black));
}

TEST_CASE_METHOD(EffectFixture, "A decal lies on the surfaces in its box that face it, and overhangs nothing",
                 "[render]") {
    paint("t.png", 2, {red_texel, green_texel, blue_texel, grey_texel(255)});
    view = {.eye = {0, 2, 4}, .field_of_view = 90};
    const std::string decal = one_quad(R"("decal": true, "texture": "t.png", "glow": 1)");
    // A wall that ends at x = 1, a step in front of it whose top faces up, and a far wall.
    const std::string level = R"({"tick":0,"op":"collider","id":"wall","box":[4,8,1],"at":[-1,0,-0.5]}
        {"tick":0,"op":"collider","id":"step","box":[1,1,1],"at":[-1,-0.5,0.5]}
        {"tick":0,"op":"collider","id":"far","box":[40,40,1],"at":[0,0,-4]}
        )";
    show(decal, 0, level);
    const std::array bare{at(1.5, 1), at(-1, 0, 0.5), at(-2.5, 1)};
    const std::string scene = level + R"({"tick":0,"op":"emit","effect":"e","normal":[0,0,1]})";
    show(decal, 0, scene);
    CHECK((at(-1, 1) == red && at(0.5, 1) == green && at(0.5, -1) == white && at(-1, -0.5, 1) == blue));
    CHECK(std::array{at(1.5, 1), at(-1, 0, 0.5), at(-2.5, 1)} == bare);

    view.eye = {-1, 1, 1}; // inside its box
    show(decal, 0, scene);
    CHECK(at(-1, 1) == red);

    view.eye = {0, 2, 4};
    settings.features = DrawFeatures();
    show(decal, 0, scene);
    CHECK((at(-1, 1) == red && at(1.5, 1) == green));
}

TEST_CASE_METHOD(EffectFixture, "With no depth a decal is a flat quad", "[render]") {
    gl::Canvas canvas;
    canvas.bind(side, side, GL_RGBA8);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gl::integer(GL_DRAW_FRAMEBUFFER_BINDING));
    show(one_quad(R"("decal": true, "glow": 1)"), 0,
         R"({"tick":0,"op":"emit","effect":"e","normal":[0,0,1]})");
    CHECK((at(1.9, 1.9) == white && at(-1.9, 1.9) == white && at(2.1, 0) == black));
}

TEST_CASE_METHOD(EffectFixture, "Draw calls do not grow in number with particles", "[render]") {
    const auto calls_for = [&](int count) {
        std::vector<std::string> emitters;
        for (const char* look : {R"("blend": "additive")", R"("blend": "multiply")", R"("blend": "subtract")",
                                 R"("distortion": 0.1)", R"("decal": true)",
                                 R"("model": "cube", "alpha": 0.5)", R"("tail": {})", R"("dissolve": 0.5)"}) {
            emitters.push_back(fmt::format(
                R"({{"burst": {}, "size": 0.02, "velocity": {{"spread": 9}}, {}}})", count, look));
        }
        show(fmt::format(R"({{"emitters": [{}]}})", fmt::join(emitters, ",")), 2);
        return draw_calls;
    };
    const std::size_t few = calls_for(100);
    CHECK(calls_for(3000) == few);
    CHECK(few <= 10);
}
