#include "client/render/scene_depth.hpp"

#include "client/render/gl_state.hpp"

#include <epoxy/gl.h>

#include <utility>

namespace sparkwire {
namespace {

/// OpenGL resolves samples while copying only from a window.
bool can_copy_depth() {
    GLint framebuffer = 0;
    GLint multisampled = 0;
    GLint attachment = GL_NONE;
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &framebuffer);
    glGetIntegerv(GL_SAMPLE_BUFFERS, &multisampled);
    glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER,
                                          framebuffer == 0 ? GL_DEPTH : GL_DEPTH_ATTACHMENT,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &attachment);
    return attachment != GL_NONE && (framebuffer == 0 || multisampled == 0);
}

} // namespace

SceneDepth::SceneDepth() {
    glSamplerParameteri(sampler_.name(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glSamplerParameteri(sampler_.name(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

std::optional<std::array<int, 2>> SceneDepth::bind(unsigned given, const Viewport& viewport) {
    glActiveTexture(GL_TEXTURE0 + gl::depth_unit);
    glBindSampler(gl::depth_unit, sampler_.name());
    glBindTexture(GL_TEXTURE_2D, given != 0 ? given : copy_.name());
    if (given != 0) {
        return std::array{0, 0};
    }
    if (!can_copy_depth()) {
        return std::nullopt;
    }
    if (const std::array size{viewport.width, viewport.height}; std::exchange(size_, size) != size) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, size[0], size[1], 0, GL_DEPTH_COMPONENT,
                     GL_UNSIGNED_INT, nullptr);
    }
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, viewport.x, viewport.y, viewport.width, viewport.height);
    return std::array{viewport.x, viewport.y};
}

} // namespace sparkwire
