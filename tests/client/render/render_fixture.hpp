// Draws with no display, and reads the colours back.
#pragma once

#include "client/render/backdrop.hpp"
#include "client/render/offscreen.hpp"
#include "client/render/renderer.hpp"
#include "client/view/draw/list_maker.hpp"
#include "shared/platform/content.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

namespace sparkwire::test {

using Rgb = std::array<int, 3>;
using Quads = std::vector<std::pair<Material, Particle>>;

inline constexpr Rgb black{0, 0, 0};
inline constexpr Rgb red{255, 0, 0};
inline constexpr Rgb green{0, 255, 0};
inline constexpr Rgb blue{0, 0, 255};
inline constexpr Rgb white{255, 255, 255};

/// A square picture with a right-angled view, which can be asked what colour a point of the world has.
class RenderFixture {
public:
    static constexpr unsigned side = 512;

    ContentHash texture(Bytes png) {
        const Asset asset = make_asset(std::move(png));
        assets.insert(asset);
        return asset.hash;
    }

    /// Red and green above, blue and white below.
    ContentHash quarters() {
        return texture(
            encode_png({2, 2, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255}}));
    }

    void draw_backdrop() const { Backdrop().draw(view, offscreen.viewport()); }

    const Image& draw(const Quads& scene) {
        list.begin(view, 1);
        for (const auto& [material, particle] : scene) {
            list.add(material, {&particle, 1});
        }
        list.finish();
        return draw_list(assets);
    }

    const Image& draw(const Playhead& viewer) {
        list.build(viewer.simulation(), view, 1, list_settings_for(viewer));
        return draw_list(viewer.source().assets());
    }

    const Image& draw_list(const Assets& textures) {
        draw_calls = renderer->draw(list, textures, target);
        return take_picture();
    }

    const Image& take_picture() { return picture_ = offscreen.picture(); }

    [[nodiscard]] Rgb at(double x, double y, double z = 0) const {
        const auto along = [&](const Float3& axis) {
            return (x - view.eye[0]) * axis[0] + (y - view.eye[1]) * axis[1] + (z - view.eye[2]) * axis[2];
        };
        const double half = view.is_orthographic() ? view.height / 2 : -along(view.back);
        const auto column = static_cast<std::size_t>((1 + along(view.right) / half) * side / 2);
        const auto row = static_cast<std::size_t>((1 - along(view.up) / half) * side / 2);
        const std::size_t first = 4 * (row * side + column);
        return {picture_.pixels.at(first), picture_.pixels.at(first + 1), picture_.pixels.at(first + 2)};
    }

    View view{.eye = {0, 0, 4}, .field_of_view = 90};
    Offscreen offscreen{side, side};
    RenderTarget target{offscreen.viewport()};
    std::unique_ptr<Renderer> renderer = std::make_unique<Renderer>();
    Assets assets;
    ListMaker list;
    std::size_t draw_calls = 0;

private:
    Image picture_;
};

inline Particle quad(std::array<float, 4> color = {1, 1, 1, 1}, double z = 0) {
    return {.position = {0, 0, z}, .size = {4, 4}, .color = color, .uv = {0, 0, 1, 1}};
}

/// Drivers may round either way.
inline auto close_to(const Rgb& expected) {
    return Catch::Predicate<Rgb>(
        [=](const Rgb& actual) {
            return std::equal(actual.begin(), actual.end(), expected.begin(),
                              [](int a, int b) { return std::abs(a - b) <= 2; });
        },
        "about " + Catch::Detail::stringify(expected));
}

} // namespace sparkwire::test
