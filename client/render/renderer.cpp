#include "client/render/renderer.hpp"

#include "client/render/model_shaders.hpp"
#include "client/render/sprite_shaders.hpp"

#include <epoxy/gl.h>

#include <cstddef>
#include <utility>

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

const void* as_pointer(std::size_t offset) {
    return reinterpret_cast<const void*>(offset); // NOLINT(performance-no-int-to-ptr)
}

/// OpenGL 3.3 cannot start a draw at a later instance, so the attributes move instead.
void point_attributes_at(std::size_t sprite) {
    for (GLuint location = 0; location < attributes.size(); ++location) {
        const std::size_t offset = sprite * sizeof(Sprite) + attributes[location].offset;
        glVertexAttribPointer(location, attributes[location].floats, GL_FLOAT, GL_FALSE, sizeof(Sprite),
                              as_pointer(offset));
    }
}

} // namespace

Renderer::Renderer()
    : quad_shader_(sprite_vertex_source, sprite_fragment_source),
      model_shader_(model_vertex_source, model_fragment_source) {
    glBindVertexArray(vertices_.name());
    for (GLuint location = 0; location < attributes.size(); ++location) {
        glEnableVertexAttribArray(location);
        glVertexAttribDivisor(location, 1);
    }
}

void Renderer::draw(const DrawList& list, const Assets& assets, const Viewport& viewport) {
    std::erase_if(meshes_, [](const auto& mesh) { return mesh.first.use_count() == 1; });
    glBindVertexArray(vertices_.name());
    glBindBuffer(GL_ARRAY_BUFFER, sprites_.name());
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(list.sprites().size_bytes()), list.sprites().data(),
                 GL_STREAM_DRAW);
    glActiveTexture(GL_TEXTURE0);

    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);

    const gl::Shader* current = nullptr;
    for (const Batch& batch : list.batches()) {
        const gl::Shader& shader = batch.material.model ? model_shader_ : quad_shader_;
        if (std::exchange(current, &shader) != &shader) {
            shader.use(list.view(), viewport);
            batch.material.model ? glEnable(GL_CULL_FACE) : glDisable(GL_CULL_FACE);
        }
        glUniform1i(shader.uniform("blend"), static_cast<GLint>(batch.material.blend));
        glDepthMask(is_solid(batch.material.blend) ? GL_TRUE : GL_FALSE);
        glBindBuffer(GL_ARRAY_BUFFER, sprites_.name());
        point_attributes_at(batch.first);
        batch.material.model ? draw_models(batch) : draw_quads(batch, assets);
    }
    glDisable(GL_CULL_FACE);
}

void Renderer::draw_quads(const Batch& batch, const Assets& assets) {
    textures_.bind(batch.material, assets);
    glUniform1i(quad_shader_.uniform("facing"), static_cast<GLint>(batch.material.facing));
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(batch.count));
}

void Renderer::draw_models(const Batch& batch) {
    constexpr GLuint corner = attributes.size();
    constexpr GLuint corner_color = corner + 1;
    const Mesh& mesh = *batch.material.model;
    const auto [buffer, is_new] = meshes_.try_emplace(batch.material.model, gl::Kind::buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer->second.name());
    if (is_new) {
        glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(std::span(mesh).size_bytes()), mesh.data(),
                     GL_STATIC_DRAW);
    }
    glVertexAttribPointer(corner, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), nullptr);
    glVertexAttribPointer(corner_color, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(Vertex),
                          as_pointer(offsetof(Vertex, color)));
    glEnableVertexAttribArray(corner);
    glEnableVertexAttribArray(corner_color);
    glUniform1i(model_shader_.uniform("shading"), static_cast<GLint>(batch.material.shading));
    glDrawArraysInstanced(GL_TRIANGLES, 0, static_cast<GLsizei>(mesh.size()),
                          static_cast<GLsizei>(batch.count));
    glDisableVertexAttribArray(corner);
    glDisableVertexAttribArray(corner_color);
}

} // namespace sparkwire
