#include "client/render/gl_state.hpp"

#include <epoxy/gl.h>

namespace sparkwire::gl {
namespace {

constexpr auto switches = std::to_array<GLenum>(
    {GL_DEPTH_TEST, GL_CULL_FACE, GL_SCISSOR_TEST, GL_STENCIL_TEST, GL_DEPTH_CLAMP, GL_POLYGON_OFFSET_FILL,
     GL_POLYGON_SMOOTH, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_ALPHA_TO_ONE, GL_SAMPLE_COVERAGE,
     GL_SAMPLE_MASK, GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP, GL_FRAMEBUFFER_SRGB, GL_CLIP_DISTANCE0,
     GL_CLIP_DISTANCE1, GL_CLIP_DISTANCE2, GL_CLIP_DISTANCE3, GL_CLIP_DISTANCE4, GL_CLIP_DISTANCE5,
     GL_CLIP_DISTANCE6, GL_CLIP_DISTANCE7,
     // The last two are only in the compatibility profile.
     GL_ALPHA_TEST, GL_POLYGON_STIPPLE});

constexpr std::array<GLenum, 6> blend_names{GL_BLEND_SRC_RGB,      GL_BLEND_DST_RGB,
                                            GL_BLEND_SRC_ALPHA,    GL_BLEND_DST_ALPHA,
                                            GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};

constexpr std::array<GLenum, 4> unpacking_names{GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,
                                                GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};

bool supports(int version, const char* extension) {
    return epoxy_gl_version() >= version || epoxy_has_gl_extension(extension);
}

std::size_t switch_count() {
    return switches.size() - ((integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) != 0 ? 2 : 0);
}

ClipSpace current_clip_space() {
    ClipSpace space;
    glGetFloatv(GL_DEPTH_RANGE, space.depth_range.data());
    if (supports(45, "GL_ARB_clip_control")) {
        space.is_upside_down = integer(GL_CLIP_ORIGIN) == GL_UPPER_LEFT;
        space.is_zero_to_one = integer(GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE;
    }
    return space;
}

} // namespace

int integer(unsigned name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

BorrowedState::BorrowedState()
    : program_(integer(GL_CURRENT_PROGRAM)), vertex_array_(integer(GL_VERTEX_ARRAY_BINDING)),
      array_buffer_(integer(GL_ARRAY_BUFFER_BINDING)),
      unpack_buffer_(integer(GL_PIXEL_UNPACK_BUFFER_BINDING)),
      draw_framebuffer_(integer(GL_DRAW_FRAMEBUFFER_BINDING)),
      read_framebuffer_(integer(GL_READ_FRAMEBUFFER_BINDING)), active_unit_(integer(GL_ACTIVE_TEXTURE)),
      depth_function_(integer(GL_DEPTH_FUNC)), writes_depth_(integer(GL_DEPTH_WRITEMASK)),
      culled_face_(integer(GL_CULL_FACE_MODE)), front_face_(integer(GL_FRONT_FACE)),
      blends_by_buffer_(supports(40, "GL_ARB_draw_buffers_blend")), clip_space_(current_clip_space()) {
    glGetIntegerv(GL_VIEWPORT, viewport_.data());
    glGetIntegerv(GL_POLYGON_MODE, polygon_mode_.data());
    for (GLuint i = 0; i < draw_buffer_count; ++i) {
        OfDrawBuffer& buffer = draw_buffers_[i];
        glGetBooleani_v(GL_COLOR_WRITEMASK, i, buffer.mask.data());
        buffer.blends = glIsEnabledi(GL_BLEND, i) == GL_TRUE;
        for (std::size_t part = 0; part < blend_names.size(); ++part) {
            blends_by_buffer_ ? glGetIntegeri_v(blend_names[part], i, &buffer.blend[part])
                              : glGetIntegerv(blend_names[part], &buffer.blend[part]);
        }
        glColorMaski(i, i == 0, i == 0, i == 0, i == 0);
    }
    glDisable(GL_BLEND);
    for (std::size_t i = 0; i < unpacking_names.size(); ++i) {
        unpacking_[i] = integer(unpacking_names[i]);
        glPixelStorei(unpacking_names[i], unpacking_names[i] == GL_UNPACK_ALIGNMENT ? 4 : 0);
    }
    for (std::size_t i = 0, count = switch_count(); i < count; ++i) {
        switches_ |= glIsEnabled(switches[i]) == GL_TRUE ? 1U << i : 0;
        glDisable(switches[i]);
    }
    for (GLuint unit = 0; unit < unit_count; ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        units_[unit] = {integer(GL_TEXTURE_BINDING_2D), integer(GL_SAMPLER_BINDING)};
        glBindSampler(unit, 0);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glDepthMask(GL_TRUE);
    glCullFace(GL_BACK);
    glFrontFace(GL_CCW);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
}

BorrowedState::~BorrowedState() {
    for (GLuint unit = 0; unit < unit_count; ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, units_[unit].image);
        glBindSampler(unit, units_[unit].sampler);
    }
    for (std::size_t i = 0, count = switch_count(); i < count; ++i) {
        (switches_ >> i & 1) != 0 ? glEnable(switches[i]) : glDisable(switches[i]);
    }
    for (std::size_t i = 0; i < unpacking_names.size(); ++i) {
        glPixelStorei(unpacking_names[i], unpacking_[i]);
    }
    glUseProgram(program_);
    glBindVertexArray(vertex_array_);
    glBindBuffer(GL_ARRAY_BUFFER, array_buffer_);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, unpack_buffer_);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, draw_framebuffer_);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, read_framebuffer_);
    glActiveTexture(active_unit_);
    glDepthFunc(depth_function_);
    glDepthMask(writes_depth_);
    glCullFace(culled_face_);
    glFrontFace(front_face_);
    glViewport(viewport_[0], viewport_[1], viewport_[2], viewport_[3]);
    glPolygonMode(GL_FRONT_AND_BACK, polygon_mode_[0]);
    for (GLuint i = 0; i < draw_buffer_count; ++i) {
        const auto& [mask, blends, blend] = draw_buffers_[i];
        glColorMaski(i, mask[0], mask[1], mask[2], mask[3]);
        blends ? glEnablei(GL_BLEND, i) : glDisablei(GL_BLEND, i);
        if (blends_by_buffer_) {
            glBlendFuncSeparatei(i, blend[0], blend[1], blend[2], blend[3]);
            glBlendEquationSeparatei(i, blend[4], blend[5]);
        } else {
            glBlendFuncSeparate(blend[0], blend[1], blend[2], blend[3]);
            glBlendEquationSeparate(blend[4], blend[5]);
        }
    }
}

} // namespace sparkwire::gl
