#include "client/render/scene_copy.hpp"

#include "client/render/gl_state.hpp"

#include <epoxy/gl.h>

namespace sparkwire {
namespace {

/// Of the depth buffer that is being read.
int depth_parameter(GLenum name) {
    GLint value = 0;
    const GLenum attachment = gl::integer(GL_READ_FRAMEBUFFER_BINDING) == 0 ? GL_DEPTH : GL_DEPTH_ATTACHMENT;
    glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, name, &value);
    return value;
}

/// A blit needs the same format at both ends.
GLint depth_format() {
    const bool has_stencil = depth_parameter(GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) != 0;
    if (depth_parameter(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT) {
        return has_stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    }
    const int bits = depth_parameter(GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    return has_stencil  ? GL_DEPTH24_STENCIL8
           : bits == 16 ? GL_DEPTH_COMPONENT16
           : bits == 24 ? GL_DEPTH_COMPONENT24
                        : GL_DEPTH_COMPONENT32;
}

void blit(const Viewport& from, GLbitfield buffer) {
    glBlitFramebuffer(from.x, from.y, from.x + from.width, from.y + from.height, 0, 0, from.width,
                      from.height, buffer, GL_NEAREST);
}

} // namespace

SceneCopy::SceneCopy() {
    glSamplerParameteri(sampler_.name(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glSamplerParameteri(sampler_.name(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

std::optional<std::array<int, 2>> SceneCopy::bind_depth(unsigned framebuffer, const Viewport& viewport,
                                                        unsigned given, bool is_stale) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glActiveTexture(GL_TEXTURE0 + gl::depth_unit);
    glBindSampler(gl::depth_unit, sampler_.name());
    const int kind = depth_parameter(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
    // OpenGL does not say what happens when a texture is read while it is attached.
    const bool is_attached = kind == GL_TEXTURE && depth_parameter(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME) ==
                                                       static_cast<int>(given);
    if (given != 0 && !is_attached && (!is_stale || kind == GL_NONE)) {
        glBindTexture(GL_TEXTURE_2D, given);
        return std::array{0, 0};
    }
    if (kind == GL_NONE) {
        return std::nullopt;
    }
    // A window does not tell its format well enough for a blit, but only a window's samples are resolved by a
    // copy.
    if (framebuffer == 0) {
        depth_.bind(viewport.width, viewport.height, GL_DEPTH_COMPONENT24);
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, viewport.x, viewport.y, viewport.width, viewport.height);
    } else {
        depth_.bind(viewport.width, viewport.height, depth_format());
        blit(viewport, GL_DEPTH_BUFFER_BIT);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return std::array{viewport.x, viewport.y};
}

void SceneCopy::bind_color(unsigned framebuffer, const Viewport& viewport, bool is_hdr) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    const int read_buffer = gl::integer(GL_READ_BUFFER);
    glReadBuffer(gl::integer(GL_DRAW_BUFFER0));
    glActiveTexture(GL_TEXTURE0 + gl::color_unit);
    color_.bind(viewport.width, viewport.height, is_hdr ? GL_RGBA16F : GL_RGBA8);
    blit(viewport, GL_COLOR_BUFFER_BIT);
    glReadBuffer(read_buffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

} // namespace sparkwire
