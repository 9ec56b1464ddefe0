#include "client/render/renderer.hpp"

#include "client/render/sprite_shaders.hpp"

#include <epoxy/gl.h>

#include <cstddef>

namespace sparkwire {
namespace {

struct Attribute {
    GLint floats;
    std::size_t offset;
};

/// In order of their locations in the vertex shader.
constexpr std::array<Attribute, 6> attributes{{{3, offsetof(Sprite, position)},
                                               {1, offsetof(Sprite, rotation)},
                                               {2, offsetof(Sprite, size)},
                                               {3, offsetof(Sprite, direction)},
                                               {4, offsetof(Sprite, color)},
                                               {4, offsetof(Sprite, uv)}}};

/// OpenGL 3.3 cannot start a draw at a later instance, so the attributes move instead.
void point_attributes_at(std::size_t sprite) {
    for (GLuint location = 0; location < attributes.size(); ++location) {
        const std::size_t offset = sprite * sizeof(Sprite) + attributes[location].offset;
        glVertexAttribPointer(location, attributes[location].floats, GL_FLOAT, GL_FALSE, sizeof(Sprite),
                              reinterpret_cast<const void*>(offset)); // NOLINT(performance-no-int-to-ptr)
    }
}

} // namespace

Renderer::Renderer() : shader_(sprite_vertex_source, sprite_fragment_source) {
    glBindVertexArray(vertices_.name());
    for (GLuint location = 0; location < attributes.size(); ++location) {
        glEnableVertexAttribArray(location);
        glVertexAttribDivisor(location, 1);
    }
}

void Renderer::draw(const DrawList& list, const Assets& assets, const Viewport& viewport) {
    shader_.use(list.view(), viewport);
    glBindVertexArray(vertices_.name());
    glBindBuffer(GL_ARRAY_BUFFER, sprites_.name());
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(list.sprites().size_bytes()), list.sprites().data(),
                 GL_STREAM_DRAW);
    glActiveTexture(GL_TEXTURE0);
    glDisable(GL_CULL_FACE);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);

    const GLint facing = shader_.uniform("facing");
    const GLint blend = shader_.uniform("blend");
    for (const Batch& batch : list.batches()) {
        textures_.bind(batch.material, assets);
        glUniform1i(facing, static_cast<GLint>(batch.material.facing));
        glUniform1i(blend, static_cast<GLint>(batch.material.blend));
        glDepthMask(is_solid(batch.material.blend) ? GL_TRUE : GL_FALSE);
        point_attributes_at(batch.first);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(batch.count));
    }
}

} // namespace sparkwire
