// What has been drawn so far, as textures that sprites can read while they are drawn over it.
#pragma once

#include "client/render/gl.hpp"

namespace sparkwire {

/// Each call reads from `framebuffer`, and leaves that bound.
class SceneCopy {
public:
    SceneCopy();

    /// Binds `given` to the depth unit, or a copy of the viewport's depth if that is 0, `is_stale` or the
    /// framebuffer's own. Returns the pixel that the first texel is of; nothing if there is no depth.
    std::optional<std::array<int, 2>> bind_depth(unsigned framebuffer, const Viewport& viewport,
                                                 unsigned given, bool is_stale = false);

    /// Binds a copy of the viewport's colour to the colour unit.
    void bind_color(unsigned framebuffer, const Viewport& viewport, bool is_hdr);

private:
    gl::Canvas depth_;
    gl::Canvas color_;
    gl::Object sampler_{gl::Kind::sampler}; ///< since a host's texture may be set to compare, or lack mipmaps
};

} // namespace sparkwire
