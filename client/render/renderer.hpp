// Draws a draw list with OpenGL 3.3, as one instanced call for each batch.
#pragma once

#include "client/draw/draw_list.hpp"
#include "client/render/gl.hpp"
#include "client/render/textures.hpp"

namespace sparkwire {

/// Needs a current OpenGL 3.3 context for all its life, and does not mind whose.
class Renderer {
public:
    Renderer();

    /// Draws over what `viewport` of the bound framebuffer holds, testing against its depth.
    /// `assets` has the textures that the list's materials name.
    void draw(const DrawList& list, const Assets& assets, const Viewport& viewport);

private:
    void draw_quads(const Batch& batch, const Assets& assets);
    void draw_models(const Batch& batch);

    gl::Shader quad_shader_;
    gl::Shader model_shader_;
    gl::Object vertices_{gl::Kind::vertex_array};
    gl::Object sprites_{gl::Kind::buffer};
    std::map<std::shared_ptr<const Mesh>, gl::Object> meshes_;
    Textures textures_;
};

} // namespace sparkwire
