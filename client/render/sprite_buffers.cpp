#include "client/render/sprite_buffers.hpp"

#include "client/render/gl_state.hpp"
#include "sparkwire/error.hpp"

#include <epoxy/gl.h>

#include <cstddef>

namespace sparkwire {
namespace {

struct Attribute {
    GLint count;
    GLenum type;
    std::size_t offset;
};

/// In order of their locations in the vertex shader.
constexpr auto sprite_attributes =
    std::to_array<Attribute>({{3, GL_FLOAT, offsetof(Sprite, position)},
                              {3, GL_FLOAT, offsetof(Sprite, axes)},
                              {3, GL_FLOAT, offsetof(Sprite, axes) + sizeof(Float3)},
                              {3, GL_FLOAT, offsetof(Sprite, axes) + 2 * sizeof(Float3)},
                              {4, GL_FLOAT, offsetof(Sprite, uv)},
                              {4, GL_UNSIGNED_BYTE, offsetof(Sprite, color)},
                              {4, GL_UNSIGNED_BYTE, offsetof(Sprite, end_color)},
                              {2, GL_UNSIGNED_SHORT, offsetof(Sprite, light)},
                              {1, GL_UNSIGNED_INT, offsetof(Sprite, material)}});
constexpr auto vertex_attributes = std::to_array<Attribute>(
    {{3, GL_FLOAT, offsetof(Vertex, position)}, {4, GL_UNSIGNED_BYTE, offsetof(Vertex, color)}});

/// At the bound buffer's items from `first` on. OpenGL 3.3 cannot start a draw at a later instance, so the
/// attributes move instead.
template <class Item>
void point_at(std::span<const Attribute> attributes, GLuint location, std::size_t first) {
    for (const auto& [count, type, offset] : attributes) {
        const auto* start =
            reinterpret_cast<const void*>(first * sizeof(Item) + offset); // NOLINT(performance-no-int-to-ptr)
        type == GL_UNSIGNED_INT
            ? glVertexAttribIPointer(location, count, type, sizeof(Item), start)
            : glVertexAttribPointer(location, count, type, type != GL_FLOAT, sizeof(Item), start);
        glVertexAttribDivisor(location, std::is_same_v<Item, Sprite> ? 1 : 0);
        glEnableVertexAttribArray(location++);
    }
}

template <class Item>
void fill(GLenum target, const gl::Object& buffer, std::span<const Item> items, GLenum usage) {
    glBindBuffer(target, buffer.name());
    glBufferData(target, static_cast<GLsizeiptr>(items.size_bytes()), items.data(), usage);
}

} // namespace

void SpriteBuffers::upload(const DrawList& list, const Atlas& atlas) {
    std::erase_if(meshes_, [](const auto& mesh) { return mesh.first.use_count() == 1; });
    records_.clear();
    for (const Material& material : list.materials()) {
        const auto real = [](auto number) { return static_cast<float>(number); };
        const auto [x, y, width, height] = atlas.region(material);
        records_.push_back({{real(x), real(y), real(width), real(height)},
                            real(material.blend),
                            real(material.smooth),
                            real(material.shading == Shading::faces),
                            real(material.shadows),
                            material.softness});
    }
    fill<Record>(GL_TEXTURE_BUFFER, materials_, records_, GL_STREAM_DRAW);
    glActiveTexture(GL_TEXTURE0 + gl::materials_unit);
    glBindTexture(GL_TEXTURE_BUFFER, materials_as_texture_.name());
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, materials_.name());
    glBindVertexArray(vertices_.name());
    glBindBuffer(GL_ARRAY_BUFFER, sprites_.name());
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(list.sprites().size_bytes()), nullptr,
                 GL_STREAM_DRAW);
    void* mapped = glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
    if (mapped == nullptr) {
        throw Error("the OpenGL driver has no room for " + std::to_string(list.sprites().size()) +
                    " sprites");
    }
    list.copy_in_order({static_cast<Sprite*>(mapped), list.sprites().size()});
    glUnmapBuffer(GL_ARRAY_BUFFER);
}

void SpriteBuffers::draw(const Batch& batch) {
    constexpr GLuint first_vertex_location = sprite_attributes.size();
    const auto count = static_cast<GLsizei>(batch.count);
    glBindBuffer(GL_ARRAY_BUFFER, sprites_.name());
    point_at<Sprite>(sprite_attributes, 0, batch.first);
    if (!batch.model) {
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, count);
        return;
    }
    const auto [mesh, is_new] = meshes_.try_emplace(batch.model, gl::Kind::buffer);
    is_new ? fill<Vertex>(GL_ARRAY_BUFFER, mesh->second, *batch.model, GL_STATIC_DRAW)
           : glBindBuffer(GL_ARRAY_BUFFER, mesh->second.name());
    point_at<Vertex>(vertex_attributes, first_vertex_location, 0);
    glEnable(GL_CULL_FACE);
    glDrawArraysInstanced(GL_TRIANGLES, 0, static_cast<GLsizei>(batch.model->size()), count);
    glDisable(GL_CULL_FACE);
    for (GLuint i = 0; i < vertex_attributes.size(); ++i) {
        glDisableVertexAttribArray(first_vertex_location + i);
    }
}

} // namespace sparkwire
