// The light that particles give off is drawn into a picture of its own, in linear HDR colour, and is then
// spread and added to the scene. So the scene's own colours are blended as they always are, and stay exact
// where none falls.
#pragma once

#include "client/render/gl.hpp"

namespace sparkwire {

class Bloom {
public:
    /// Makes a black picture of that viewport's size what is drawn into, and returns the whole of it.
    Viewport begin(const Viewport& viewport);

    /// Adds what has been drawn since to `framebuffer`, whose copy is on the colour unit. Returns how many
    /// draw calls that took.
    std::size_t finish(unsigned framebuffer, const Viewport& viewport);

private:
    enum class Stage : int { halving, doubling, adding };

    /// Draws from one of the levels into what is bound.
    void draw(Stage stage, const gl::Canvas& from, const Viewport& area) const;

    gl::Shader shader_{gl::shader_source({"screen.vert"}), gl::shader_source({"color.glsl", "bloom.frag"})};
    gl::Object vertices_{gl::Kind::vertex_array};
    std::array<gl::Canvas, 10> levels_; ///< each half as wide as the last
};

} // namespace sparkwire
