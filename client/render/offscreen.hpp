// Somewhere to draw when there is no display.
#pragma once

#include "client/render/gl.hpp"
#include "shared/effects/assets/image.hpp"

namespace sparkwire {

/// An OpenGL 3.3 context and a framebuffer, current on this thread for as long as it lives.
class Offscreen {
public:
    /// The framebuffer starts black. Throws an Error if there is no driver, or none for so large a picture.
    Offscreen(unsigned width, unsigned height);

    /// The whole framebuffer.
    [[nodiscard]] const Viewport& viewport() const { return viewport_; }

    /// What has been drawn. Light that was added where nothing covers the background gets the least alpha
    /// that can carry it, so over black it looks the same.
    [[nodiscard]] Image picture() const;

private:
    class Context {
    public:
        Context();
        ~Context();
        Context(const Context&) = delete;
        Context& operator=(const Context&) = delete;

    private:
        void* display_; ///< on Windows, a hidden window
        void* context_;
    };

    Context context_;
    gl::Object color_{gl::Kind::renderbuffer};
    gl::Object depth_{gl::Kind::renderbuffer};
    gl::Object framebuffer_{gl::Kind::framebuffer};
    Viewport viewport_;
};

} // namespace sparkwire
