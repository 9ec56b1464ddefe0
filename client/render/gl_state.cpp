#include "client/render/gl_state.hpp"

#include <epoxy/gl.h>

#include <algorithm>

namespace sparkwire::gl {
namespace {

constexpr auto switches =
    std::to_array<GLenum>({GL_BLEND, GL_DEPTH_TEST, GL_CULL_FACE, GL_SCISSOR_TEST, GL_STENCIL_TEST,
                           GL_DEPTH_CLAMP, GL_POLYGON_OFFSET_FILL, GL_SAMPLE_ALPHA_TO_COVERAGE,
                           GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP, GL_FRAMEBUFFER_SRGB});

constexpr std::array<GLenum, 6> blend_names{GL_BLEND_SRC_RGB,      GL_BLEND_DST_RGB,
                                            GL_BLEND_SRC_ALPHA,    GL_BLEND_DST_ALPHA,
                                            GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};

constexpr std::array<GLenum, 4> unpacking_names{GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,
                                                GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};

int integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

} // namespace

BorrowedState::BorrowedState()
    : program_(integer(GL_CURRENT_PROGRAM)), vertex_array_(integer(GL_VERTEX_ARRAY_BINDING)),
      array_buffer_(integer(GL_ARRAY_BUFFER_BINDING)), texture_buffer_(integer(GL_TEXTURE_BUFFER)),
      unpack_buffer_(integer(GL_PIXEL_UNPACK_BUFFER_BINDING)),
      draw_framebuffer_(integer(GL_DRAW_FRAMEBUFFER_BINDING)),
      read_framebuffer_(integer(GL_READ_FRAMEBUFFER_BINDING)), active_unit_(integer(GL_ACTIVE_TEXTURE)),
      depth_function_(integer(GL_DEPTH_FUNC)), writes_depth_(integer(GL_DEPTH_WRITEMASK)),
      culled_face_(integer(GL_CULL_FACE_MODE)), front_face_(integer(GL_FRONT_FACE)) {
    glGetIntegerv(GL_VIEWPORT, viewport_.data());
    glGetIntegerv(GL_COLOR_WRITEMASK, color_mask_.data());
    glGetIntegerv(GL_POLYGON_MODE, polygon_mode_.data());
    std::ranges::transform(blend_names, blend_.begin(), integer);
    for (std::size_t i = 0; i < unpacking_names.size(); ++i) {
        unpacking_[i] = integer(unpacking_names[i]);
        glPixelStorei(unpacking_names[i], unpacking_names[i] == GL_UNPACK_ALIGNMENT ? 4 : 0);
    }
    for (std::size_t i = 0; i < switches.size(); ++i) {
        switches_ |= glIsEnabled(switches[i]) == GL_TRUE ? 1U << i : 0;
        glDisable(switches[i]);
    }
    for (GLuint unit = 0; unit < unit_count; ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        units_[unit] = {integer(GL_TEXTURE_BINDING_2D), integer(GL_TEXTURE_BINDING_BUFFER),
                        integer(GL_SAMPLER_BINDING)};
        glBindSampler(unit, 0);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDepthMask(GL_TRUE);
    glCullFace(GL_BACK);
    glFrontFace(GL_CCW);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
}

BorrowedState::~BorrowedState() {
    for (GLuint unit = 0; unit < unit_count; ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, units_[unit].image);
        glBindTexture(GL_TEXTURE_BUFFER, units_[unit].buffer);
        glBindSampler(unit, units_[unit].sampler);
    }
    for (std::size_t i = 0; i < switches.size(); ++i) {
        (switches_ >> i & 1) != 0 ? glEnable(switches[i]) : glDisable(switches[i]);
    }
    for (std::size_t i = 0; i < unpacking_names.size(); ++i) {
        glPixelStorei(unpacking_names[i], unpacking_[i]);
    }
    glUseProgram(program_);
    glBindVertexArray(vertex_array_);
    glBindBuffer(GL_ARRAY_BUFFER, array_buffer_);
    glBindBuffer(GL_TEXTURE_BUFFER, texture_buffer_);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, unpack_buffer_);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, draw_framebuffer_);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, read_framebuffer_);
    glActiveTexture(active_unit_);
    glDepthFunc(depth_function_);
    glDepthMask(writes_depth_);
    glCullFace(culled_face_);
    glFrontFace(front_face_);
    glViewport(viewport_[0], viewport_[1], viewport_[2], viewport_[3]);
    glColorMask(color_mask_[0], color_mask_[1], color_mask_[2], color_mask_[3]);
    glPolygonMode(GL_FRONT_AND_BACK, polygon_mode_[0]);
    glBlendFuncSeparate(blend_[0], blend_[1], blend_[2], blend_[3]);
    glBlendEquationSeparate(blend_[4], blend_[5]);
}

} // namespace sparkwire::gl
