// The native renderer, in a host's WebGL 2 context.
#pragma once

#include "bindings/js/module/browser_viewer.hpp"
#include "client/render/gl.hpp"

namespace sparkwire {

/// What src/webgl.js has found out about the framebuffer that is being drawn into.
struct HostFramebuffer {
    std::uint32_t color_format = 0;
    std::uint32_t depth_format = 0; ///< 0 if it has no depth
    bool is_multisampled = false;
    bool is_zero_to_one = false; ///< as in `gl::ClipSpace`

    // Where its samples are resolved, if they cannot go straight into a texture.
    gl::Object resolved{gl::Kind::renderbuffer};
    gl::Object resolver{gl::Kind::framebuffer};
    std::array<int, 3> resolved_as{}; ///< a width, a height and a format
};

/// Only during `WebGlRenderer::draw`.
HostFramebuffer& host_framebuffer();

/// Its context must be current whenever it is used or destroyed.
class WebGlRenderer {
public:
    explicit WebGlRenderer(BrowserViewer& viewer)
        : viewer_(viewer.shared_from_this()), renderer_(viewer.viewer()) {}

    /// As `Picture` and `Target` in src/core.d.ts. Returns how many draw calls it took.
    std::size_t draw(const val& picture, const val& target);

private:
    std::shared_ptr<BrowserViewer> viewer_;
    OpenGlRenderer renderer_;
    HostFramebuffer framebuffer_;
};

} // namespace sparkwire
