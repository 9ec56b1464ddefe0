// Windows gives OpenGL only to a window, so this has one that is never shown.
#include "client/render/offscreen.hpp"
#include "sparkwire/error.hpp"

#include <windows.h>

#include <array>

namespace sparkwire {
namespace {

/// A context of version 3.3, made current. Null if the driver has none.
HGLRC create_core_context(HDC surface) {
    const PIXELFORMATDESCRIPTOR format{.nSize = sizeof format,
                                       .nVersion = 1,
                                       .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
                                       .iPixelType = PFD_TYPE_RGBA,
                                       .cColorBits = 24};
    SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format);
    // Only a context of the old kind can find the function that makes the new kind.
    HGLRC old = wglCreateContext(surface);
    wglMakeCurrent(surface, old);
    using Create = HGLRC(WINAPI*)(HDC, HGLRC, const int*);
    const auto create =
        reinterpret_cast<Create>(reinterpret_cast<void*>(wglGetProcAddress("wglCreateContextAttribsARB")));
    constexpr int major_version = 0x2091;
    constexpr int minor_version = 0x2092;
    constexpr std::array<int, 5> version{major_version, 3, minor_version, 3,
                                         0}; // the profile is core by default
    HGLRC context = create != nullptr ? create(surface, nullptr, version.data()) : nullptr;
    wglMakeCurrent(surface, context);
    wglDeleteContext(old);
    return context;
}

} // namespace

Offscreen::Context::Context()
    : display_(CreateWindowExW(0, L"STATIC", L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr, nullptr, nullptr)),
      context_(display_ != nullptr ? create_core_context(GetDC(static_cast<HWND>(display_))) : nullptr) {
    if (context_ == nullptr) {
        DestroyWindow(static_cast<HWND>(display_));
        throw Error("cannot draw: the graphics driver does not offer OpenGL 3.3");
    }
}

Offscreen::Context::~Context() {
    HDC surface = wglGetCurrentDC();
    wglMakeCurrent(nullptr, nullptr);
    wglDeleteContext(static_cast<HGLRC>(context_));
    ReleaseDC(static_cast<HWND>(display_), surface);
    DestroyWindow(static_cast<HWND>(display_));
}

} // namespace sparkwire
