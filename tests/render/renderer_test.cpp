#include "client/render/backdrop.hpp"
#include "client/render/offscreen.hpp"
#include "client/render/renderer.hpp"
#include "shared/asset/content.hpp"

#include <catch2/catch.hpp>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

using namespace sparkwire;

namespace {

using Rgb = std::array<int, 3>;
using Vector = std::array<float, 3>;
using Quads = std::vector<std::pair<Material, Particle>>;

constexpr Rgb black{0, 0, 0};
constexpr Rgb red{255, 0, 0};
constexpr Rgb green{0, 255, 0};
constexpr Rgb blue{0, 0, 255};
constexpr Rgb white{255, 255, 255};

/// A square picture with a right-angled view, which can be asked what colour a point of the world has.
class Studio {
public:
    static constexpr unsigned side = 512;
    View view{.eye = {0, 0, 4}, .field_of_view = 90};

    ContentHash texture(Bytes png) {
        const Asset asset = make_asset(std::move(png));
        assets_.insert(asset);
        return asset.hash;
    }

    /// Red and green above, blue and white below.
    ContentHash quarters() {
        return texture(
            encode_png({2, 2, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255}}));
    }

    void draw_backdrop() const { Backdrop().draw(view, offscreen_.viewport()); }

    const Image& draw(const Quads& scene) {
        DrawList list;
        list.begin(view);
        for (const auto& [material, particle] : scene) {
            list.add(material, particle);
        }
        list.finish();
        renderer_.draw(list, assets_, offscreen_.viewport());
        return picture_ = offscreen_.picture();
    }

    [[nodiscard]] Rgb at(double x, double y, double z = 0) const {
        const auto along = [&](const Vector& axis) {
            return (x - view.eye[0]) * axis[0] + (y - view.eye[1]) * axis[1] + (z - view.eye[2]) * axis[2];
        };
        const auto column = static_cast<std::size_t>((1 - along(view.right) / along(view.back)) * side / 2);
        const auto row = static_cast<std::size_t>((1 + along(view.up) / along(view.back)) * side / 2);
        const std::size_t first = 4 * (row * side + column);
        return {picture_.pixels.at(first), picture_.pixels.at(first + 1), picture_.pixels.at(first + 2)};
    }

private:
    Offscreen offscreen_{side, side};
    Renderer renderer_;
    Assets assets_;
    Image picture_;
};

Particle quad(std::array<float, 4> color = {1, 1, 1, 1}, double z = 0) {
    return {.position = {0, 0, z}, .size = {4, 4}, .color = color, .uv = {0, 0, 1, 1}};
}

/// Drivers may round either way.
auto about(const Rgb& expected) {
    return Catch::Predicate<Rgb>(
        [=](const Rgb& actual) {
            return std::equal(actual.begin(), actual.end(), expected.begin(),
                              [](int a, int b) { return std::abs(a - b) <= 2; });
        },
        "about " + Catch::Detail::stringify(expected));
}

} // namespace

TEST_CASE_METHOD(Studio, "each blend mode mixes with what is behind as it says", "[render]") {
    // Orange (200, 100, 0), with alpha 0.4 on the left and 0.8 on the right, is tinted to (200, 50, 0) with
    // half that alpha, and drawn over (0, 51, 102).
    const auto [blend, left, right] =
        GENERATE(table<Blend, Rgb, Rgb>({{Blend::alpha, {40, 51, 82}, {80, 51, 61}},
                                         {Blend::additive, {40, 61, 102}, {80, 71, 102}},
                                         {Blend::cutout, {0, 51, 102}, {200, 50, 0}},
                                         {Blend::opaque, {200, 50, 0}, {200, 50, 0}}}));
    const ContentHash orange = texture(encode_png({2, 1, {200, 100, 0, 102, 200, 100, 0, 204}}));
    draw({{{.blend = Blend::opaque}, quad({0, 0.2F, 0.4F, 1}, -1)},
          {{.texture = orange, .blend = blend}, quad({1, 0.5, 1, 0.5})}});
    CHECK_THAT(at(-1, 0), about(left));
    CHECK_THAT(at(1, 0), about(right));
}

TEST_CASE_METHOD(Studio, "the nearer of two alpha sprites covers the farther, across textures", "[render]") {
    const ContentHash plain = texture(encode_png({1, 1, {255, 255, 255, 255}}));
    draw({{{}, quad({1, 0, 0, 0.5}, 1)}, {{}, quad({0, 0, 1, 0.5}, -1)}, {{plain}, quad({0, 1, 0, 0.5}, 0)}});
    CHECK_THAT(at(0, 0), about({128, 64, 32}));
}

TEST_CASE_METHOD(Studio, "a solid sprite hides whatever is behind it", "[render]") {
    const Blend behind = GENERATE(Blend::alpha, Blend::additive, Blend::opaque);
    draw({{{.blend = Blend::cutout}, quad({1, 0, 0, 1})}, {{.blend = behind}, quad({0, 1, 0, 1}, -1)}});
    CHECK(at(0, 0) == red);
}

TEST_CASE_METHOD(Studio, "each facing lays a quad's width and height along the axes it says", "[render]") {
    // The eye is not on the line of sight through the quad, so that no two facings agree.
    view = {.eye = {4, 2, 4},
            .right = {0.8F, 0, -0.6F},
            .up = {-0.36F, 0.8F, -0.48F},
            .back = {0.48F, 0.6F, 0.64F},
            .field_of_view = 90};
    const Vector heading{0, 0.6F, -0.8F};
    const Vector none{0, 0, 0};
    const Vector down{0, -1, 0};
    struct Case {
        Facing facing;
        Vector direction, x, y;
    };
    const Case expected = GENERATE_COPY(values<Case>({
        {Facing::screen, heading, view.right, view.up},
        {Facing::camera, heading, {0.707F, 0, -0.707F}, {-0.236F, 0.943F, -0.236F}},
        {Facing::upright_screen, heading, view.right, {0, 1, 0}},
        {Facing::upright_camera, heading, {0.707F, 0, -0.707F}, {0, 1, 0}},
        {Facing::streak, heading, heading, {-0.707F, 0.566F, 0.424F}},
        {Facing::direction_x, heading, heading, {0, 0.8F, 0.6F}},
        {Facing::direction_y, heading, {1, 0, 0}, heading},
        {Facing::direction_z, heading, {-1, 0, 0}, {0, 0.8F, 0.6F}},
        {Facing::plane_xy, heading, {1, 0, 0}, {0, 1, 0}},
        {Facing::plane_xz, heading, {1, 0, 0}, {0, 0, -1}},
        {Facing::plane_yz, heading, {0, 0, -1}, {0, 1, 0}},
        {Facing::direction_x, down, down, {1, 0, 0}},
        {Facing::direction_y, down, {1, 0, 0}, down},
        {Facing::direction_z, down, {1, 0, 0}, {0, 0, 1}},
        {Facing::direction_x, none, {1, 0, 0}, {0, 1, 0}},
        {Facing::direction_y, none, {1, 0, 0}, {0, 1, 0}},
        {Facing::direction_z, none, {1, 0, 0}, {0, 1, 0}},
    }));
    CAPTURE(expected.facing, expected.direction);
    Particle particle = quad();
    particle.direction = expected.direction;
    draw({{{.texture = quarters(), .facing = expected.facing}, particle}});

    const auto on_quad = [&](double x, double y) {
        return at(x * expected.x[0] + y * expected.y[0], x * expected.x[1] + y * expected.y[1],
                  x * expected.x[2] + y * expected.y[2]);
    };
    for (const auto& [x, y, color] :
         {std::tuple{-1, 1, red}, {1, 1, green}, {-1, -1, blue}, {1, -1, white}}) {
        CHECK(on_quad(1.9 * x, 1.9 * y) == color);
        CHECK(on_quad(2.1 * x, 1.9 * y) == black);
        CHECK(on_quad(1.9 * x, 2.1 * y) == black);
    }
}

TEST_CASE_METHOD(Studio, "rotation turns a quad anticlockwise, width and all", "[render]") {
    Particle particle = quad();
    particle.size = {6, 2};
    particle.rotation = GENERATE(90.0F, 90.0F + 360 * 10'000);
    draw({{{quarters()}, particle}});
    CHECK(at(-0.5, 2.5) == green);
    CHECK(at(-0.5, -2.5) == red);
    CHECK(at(2.5, 0.5) == black);
}

TEST_CASE_METHOD(Studio, "a negative uv width mirrors the texture", "[render]") {
    Particle particle = quad();
    particle.uv = {1, 0, -1, 1};
    draw({{{quarters()}, particle}});
    CHECK(at(-1, 1) == green);
    CHECK(at(1, -1) == blue);
}

TEST_CASE_METHOD(Studio, "a cell of an atlas shows nothing of its neighbours", "[render]") {
    const bool smooth = GENERATE(false, true);
    Particle particle = quad();
    particle.uv = {0.5, 0, 0.5, 0.5};
    const Image& picture = draw({{{.texture = quarters(), .smooth = smooth}, particle}});
    int red_and_blue = 0;
    for (std::size_t i = 0; i < picture.pixels.size(); i += 4) {
        red_and_blue += picture.pixels[i] + picture.pixels[i + 2];
    }
    CHECK(red_and_blue == 0);
    CHECK(at(-1.99, -1.99) == green);
}

TEST_CASE_METHOD(Studio, "a smooth texture fades towards transparent black without darkening", "[render]") {
    const ContentHash edge = texture(encode_png({2, 1, {255, 0, 0, 255, 0, 0, 0, 0}}));
    draw({{{.blend = Blend::opaque}, quad({1, 1, 1, 1}, -0.1)}, {{.texture = edge, .smooth = true}, quad()}});
    CHECK_THAT(at(0, 0), about({255, 128, 128}));
}

TEST_CASE_METHOD(Studio, "a texture that does not decode is drawn white, with one warning", "[render]") {
    const auto warnings = std::make_shared<spdlog::sinks::ringbuffer_sink_st>(8);
    const auto usual = spdlog::default_logger();
    spdlog::set_default_logger(std::make_shared<spdlog::logger>("test", warnings));
    const ContentHash damaged = texture({1, 2, 3});
    draw({{{.texture = damaged}, quad()}});
    draw({{{.texture = damaged, .smooth = true}, quad()}});
    spdlog::set_default_logger(usual);

    CHECK(at(0, 0) == white);
    REQUIRE(warnings->last_formatted().size() == 1);
    CHECK_THAT(warnings->last_formatted()[0], Catch::Contains("not a usable PNG"));
}

TEST_CASE_METHOD(Studio, "the ground does not hide a particle below it", "[render]") {
    view = OrbitCamera{.pitch = 45, .field_of_view = 90}.view();
    Particle particle = quad({1, 0, 0, 1});
    particle.position = {0, -5, 0};
    draw_backdrop();
    draw({{{}, particle}});
    CHECK(at(0, -5) == red);
    CHECK(at(0, 4) != black);
}

TEST_CASE_METHOD(Studio, "a picture 30 million blocks out is the same as at the origin", "[render]") {
    const auto picture_at = [&](double out) {
        view.eye = {out + 0.125, 2, 4.25 - out};
        Particle particle = quad();
        particle.position = {out + 0.0625, 1, -out};
        draw_backdrop();
        return checksum(draw({{{quarters()}, particle}}).pixels);
    };
    const std::uint32_t far_out = picture_at(30'000'000);
    CHECK(far_out == picture_at(0));
    CHECK(at(-1, 2) == red);
}
