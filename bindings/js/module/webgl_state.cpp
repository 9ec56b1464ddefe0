// In place of client/render/gl_state.cpp. Only JavaScript can name a host's objects, so src/webgl.js saves
// and restores the state.
#include "bindings/js/module/webgl_renderer.hpp"
#include "client/render/gl_state.hpp"

#include <epoxy/gl.h>

namespace sparkwire::gl {

int integer(unsigned name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

BorrowedState::BorrowedState() : clip_space_{.is_zero_to_one = host_framebuffer().is_zero_to_one} {}

BorrowedState::~BorrowedState() = default;

} // namespace sparkwire::gl
