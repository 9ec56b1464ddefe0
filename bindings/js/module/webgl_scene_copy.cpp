// In place of client/render/scene_copy.cpp. WebGL copies depth only by a blit, and resolves samples only into
// the same rectangle and the same format.
#include "bindings/js/module/webgl_renderer.hpp"
#include "client/render/gl_state.hpp"
#include "client/render/scene_copy.hpp"

#include <epoxy/gl.h>

#include <utility>

namespace sparkwire {
namespace {

void blit_to(int x, int y, const Viewport& from, GLbitfield buffer) {
    glBlitFramebuffer(from.x, from.y, from.x + from.width, from.y + from.height, x, y, x + from.width,
                      y + from.height, buffer, GL_NEAREST);
}

/// Resolves the colour that is being read, and reads from the result.
void resolve_color(const Viewport& viewport) {
    HostFramebuffer& host = host_framebuffer();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, host.resolver.name());
    const std::array wanted{viewport.x + viewport.width, viewport.y + viewport.height,
                            static_cast<int>(host.color_format)};
    if (std::exchange(host.resolved_as, wanted) != wanted) {
        glBindRenderbuffer(GL_RENDERBUFFER, host.resolved.name());
        glRenderbufferStorage(GL_RENDERBUFFER, host.color_format, wanted[0], wanted[1]);
        glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  host.resolved.name());
    }
    blit_to(viewport.x, viewport.y, viewport, GL_COLOR_BUFFER_BIT);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, host.resolver.name());
}

} // namespace

SceneCopy::SceneCopy() = default;

std::optional<std::array<int, 2>> SceneCopy::bind_depth(unsigned framebuffer, const Viewport& viewport,
                                                        unsigned /*given*/, bool /*is_stale*/) {
    const auto format = static_cast<int>(host_framebuffer().depth_format);
    if (format == 0) {
        return std::nullopt;
    }
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glActiveTexture(GL_TEXTURE0 + gl::depth_unit);
    depth_.bind(viewport.x + viewport.width, viewport.y + viewport.height, format);
    blit_to(viewport.x, viewport.y, viewport, GL_DEPTH_BUFFER_BIT);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return std::array{0, 0};
}

void SceneCopy::bind_color(unsigned framebuffer, const Viewport& viewport, bool is_hdr) {
    const HostFramebuffer& host = host_framebuffer();
    const GLenum format = is_hdr ? GL_RGBA16F : GL_RGBA8;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    if (host.is_multisampled && (host.color_format != format || viewport.x != 0 || viewport.y != 0)) {
        resolve_color(viewport);
    }
    glActiveTexture(GL_TEXTURE0 + gl::color_unit);
    color_.bind(viewport.width, viewport.height, static_cast<int>(format));
    blit_to(0, 0, viewport, GL_COLOR_BUFFER_BIT);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

} // namespace sparkwire
