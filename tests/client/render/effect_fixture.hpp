// Draws an effect's file as a game would, through a viewer and its renderer.
#pragma once

#include "shared/platform/file.hpp"
#include "sparkwire/viewer.hpp"
#include "tests/client/render/render_fixture.hpp"

#include <epoxy/gl.h>

namespace sparkwire::test {

class EffectFixture : public RenderFixture {
public:
    using Texel = std::array<std::uint8_t, 4>;

    /// Adds a texture beside the effect.
    void paint(const std::string& name, std::uint32_t width, const std::vector<Texel>& texels) {
        Image image{width, static_cast<std::uint32_t>(texels.size() / width)};
        for (const Texel& texel : texels) {
            image.pixels.insert(image.pixels.end(), texel.begin(), texel.end());
        }
        files[name] = as_text(encode_png(image));
    }

    /// Plays `effect`, which is called e, and draws that tick over the background. The script emits it at the
    /// origin, unless it has `commands`.
    void show(const std::string& effect, double tick = 0, const std::string& commands = "") {
        const Scene scene({{"e", effect}},
                          commands.empty() ? R"({"tick":0,"op":"emit","effect":"e"})" : commands);
        for (const auto& [name, content] : files) {
            scene.folder().write(name, content);
        }
        Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
        viewer.settle(static_cast<Tick>(std::ceil(tick)));
        viewer.seek(tick);
        const auto part = [&](std::size_t i) { return static_cast<float>(background[i]) / 255; };
        glClearColor(part(0), part(1), part(2), 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        draw_calls = OpenGlRenderer(viewer).draw(viewer.draw_list(view, 1, settings), target);
        take_picture();
    }

    Rgb background = black;
    DrawSettings settings{.blocks = true, .features = DrawFeatures::all(), .pixels = side};
    std::map<std::string, std::string> files;
};

} // namespace sparkwire::test
