#include "client/render/bloom.hpp"

#include "client/render/gl_state.hpp"

#include <epoxy/gl.h>

#include <algorithm>

namespace sparkwire {
namespace {

/// The smallest level is at least this many pixels high, so that bloom is about as wide a share of any
/// picture.
constexpr int least_bloom_height = 8;

} // namespace

Viewport Bloom::begin(const Viewport& viewport) {
    constexpr std::array<float, 4> no_light{};
    glActiveTexture(GL_TEXTURE0 + gl::light_unit);
    levels_[0].bind(viewport.width, viewport.height, GL_RGBA16F);
    glClearBufferfv(GL_COLOR, 0, no_light.data());
    return levels_[0].area();
}

void Bloom::draw(Stage stage, const gl::Canvas& from, const Viewport& area) const {
    shader_.use(area);
    glBindTexture(GL_TEXTURE_2D, from.texture());
    glUniform1i(shader_.uniform("light"), gl::light_unit);
    glUniform1i(shader_.uniform("scene_color"), gl::color_unit);
    glUniform1i(shader_.uniform("stage"), static_cast<int>(stage));
    glUniform4f(shader_.uniform("area"), static_cast<float>(area.x), static_cast<float>(area.y),
                static_cast<float>(area.width), static_cast<float>(area.height));
    stage == Stage::doubling ? glEnable(GL_BLEND) : glDisable(GL_BLEND);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

std::size_t Bloom::finish(unsigned framebuffer, const Viewport& viewport) {
    const auto bind = [&](std::size_t level) {
        levels_[level].bind(std::max(viewport.width >> level, 1), viewport.height >> level, GL_RGBA16F);
        return levels_[level].area();
    };
    glActiveTexture(GL_TEXTURE0 + gl::light_unit);
    glBindVertexArray(vertices_.name());
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    std::size_t last = 0;
    for (; last + 1 < levels_.size() && viewport.height >> (last + 1) >= least_bloom_height; ++last) {
        draw(Stage::halving, levels_[last], bind(last + 1));
    }
    for (std::size_t level = last; level != 0; --level) {
        draw(Stage::doubling, levels_[level], bind(level - 1));
    }
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    draw(Stage::adding, levels_[0], viewport);
    glEnable(GL_BLEND);
    return 2 * last + 1;
}

} // namespace sparkwire
