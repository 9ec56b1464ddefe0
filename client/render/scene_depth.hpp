// The depth of a framebuffer as a texture, which soft particles fade against.
#pragma once

#include "client/render/gl.hpp"

#include <optional>

namespace sparkwire {

class SceneDepth {
public:
    SceneDepth();

    /// Binds `given`, or if that is 0 a copy of the depth in `viewport` of the bound framebuffer. Returns the
    /// pixel that its first texel is of, or nothing if the framebuffer has no depth that can be copied.
    std::optional<std::array<int, 2>> bind(unsigned given, const Viewport& viewport);

private:
    gl::Object copy_{gl::Kind::texture};
    gl::Object sampler_{gl::Kind::sampler}; ///< so that a game's own filters and comparison do not matter
    std::array<int, 2> size_{};
};

} // namespace sparkwire
