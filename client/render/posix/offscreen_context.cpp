#include "client/render/offscreen.hpp"
#include "sparkwire/error.hpp"

#include <epoxy/egl.h>

#include <array>

namespace sparkwire {
namespace {

[[noreturn]] void throw_no_driver() {
    throw Error("cannot draw without a display: EGL offers no surfaceless OpenGL 3.3 "
                "(on Debian, install libegl-mesa0 and libgl1-mesa-dri)");
}

/// The display is shared by the whole process, so it is never terminated.
EGLDisplay surfaceless_display() {
    // Epoxy aborts on a call that no driver provides.
    if (!epoxy_has_egl() || !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
        throw_no_driver();
    }
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) {
        throw_no_driver();
    }
    return display;
}

} // namespace

Offscreen::Context::Context() : display_(surfaceless_display()) {
    // The profile is core by default.
    constexpr std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                            EGL_NONE};
    eglBindAPI(EGL_OPENGL_API);
    context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version.data());
    if (context_ == EGL_NO_CONTEXT ||
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE) {
        throw_no_driver();
    }
}

Offscreen::Context::~Context() {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display_, context_);
}

} // namespace sparkwire
