#include "client/render/sprite_buffers.hpp"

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

constexpr std::array uv_attribute{Attribute{2, GL_FLOAT, 0}};
constexpr std::array normal_attribute{Attribute{3, GL_FLOAT, 0}};
constexpr auto detail_attributes =
    std::to_array<Attribute>({{4, GL_FLOAT, offsetof(SpriteDetail, offset)},
                              {4, GL_FLOAT, offsetof(SpriteDetail, next_cell)},
                              {1, GL_FLOAT, offsetof(SpriteDetail, emissive)}});

enum AttributeLocation : GLuint {
    sprite_location = 0,
    vertex_location = 9,
    uv_location = 11,
    normal_location,
    detail_location,
    location_count = 16
};

using MeshUv = std::array<float, 2>;

/// At the bound buffer's items, from the byte `first` on. OpenGL 3.3 cannot start a draw at a later instance,
/// so the attributes move instead.
template <class Item>
void point_at(std::span<const Attribute> attributes, GLuint location, std::size_t first, GLuint divisor = 0) {
    for (const auto& [count, type, offset] : attributes) {
        const auto* start =
            reinterpret_cast<const void*>(first + offset); // NOLINT(performance-no-int-to-ptr)
        type == GL_UNSIGNED_INT
            ? glVertexAttribIPointer(location, count, type, sizeof(Item), start)
            : glVertexAttribPointer(location, count, type, type != GL_FLOAT, sizeof(Item), start);
        glVertexAttribDivisor(location, divisor);
        glEnableVertexAttribArray(location++);
    }
}

const MeshAttributes& attributes_of(const Material& material) {
    static const MeshAttributes none;
    return material.attributes ? *material.attributes : none;
}

} // namespace

void SpriteBuffers::upload(const DrawList& list) {
    std::erase_if(meshes_, [](const auto& mesh) { return mesh.first.use_count() == 1; });
    glBindBuffer(GL_ARRAY_BUFFER, sprites_.name());
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(list.sprites().size_bytes()), nullptr,
                 GL_STREAM_DRAW);
    void* mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(list.sprites().size_bytes()),
                                    GL_MAP_WRITE_BIT);
    if (mapped == nullptr) {
        throw Error("the OpenGL driver has no room for " + std::to_string(list.sprites().size()) +
                    " sprites");
    }
    list.copy_in_order({static_cast<Sprite*>(mapped), list.sprites().size()});
    glUnmapBuffer(GL_ARRAY_BUFFER);

    const std::span<const SpriteDetail> details = list.details();
    has_details_ = !details.empty();
    if (has_details_) {
        // Some to spare, since the count of a steady scene still wavers.
        ordered_details_.resize(ordered_details_.size() < details.size() ? details.size() * 3 / 2
                                                                         : ordered_details_.size());
        std::ranges::transform(list.order(), ordered_details_.begin(),
                               [&](std::uint32_t index) { return details[index]; });
        glBindBuffer(GL_ARRAY_BUFFER, details_.name());
        glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(details.size_bytes()), ordered_details_.data(),
                     GL_STREAM_DRAW);
    }
}

const gl::Object& SpriteBuffers::buffer_of(const Material& material) {
    const auto [mesh, is_new] = meshes_.try_emplace(material.model, gl::Kind::buffer);
    if (is_new) {
        const std::array lists{std::as_bytes(std::span(*material.model)),
                               std::as_bytes(std::span(attributes_of(material).uvs)),
                               std::as_bytes(std::span(attributes_of(material).normals))};
        glBindBuffer(GL_ARRAY_BUFFER, mesh->second.name());
        glBufferData(GL_ARRAY_BUFFER,
                     static_cast<GLsizeiptr>(lists[0].size() + lists[1].size() + lists[2].size()), nullptr,
                     GL_STATIC_DRAW);
        GLintptr first = 0;
        for (const std::span<const std::byte> bytes : lists) {
            if (!bytes.empty()) { // WebGL takes a size of 0 to mean all of memory
                glBufferSubData(GL_ARRAY_BUFFER, first, std::ssize(bytes), bytes.data());
            }
            first += std::ssize(bytes);
        }
    }
    return mesh->second;
}

void SpriteBuffers::draw(const Batch& batch, const Material& material, int corners, unsigned times) {
    glBindVertexArray(vertices_.name());
    for (GLuint location = vertex_location; location < location_count; ++location) {
        glDisableVertexAttribArray(location);
    }
    glBindBuffer(GL_ARRAY_BUFFER, sprites_.name());
    point_at<Sprite>(sprite_attributes, sprite_location, batch.first * sizeof(Sprite), times);
    if (has_details_) {
        glBindBuffer(GL_ARRAY_BUFFER, details_.name());
        point_at<SpriteDetail>(detail_attributes, detail_location, batch.first * sizeof(SpriteDetail), times);
    }
    const auto count = static_cast<GLsizei>(batch.count * times);
    if (!material.model) {
        glDrawArraysInstanced(corners == 4 ? GL_TRIANGLE_STRIP : GL_TRIANGLES, 0, corners, count);
        return;
    }
    const auto& [uvs, normals] = attributes_of(material);
    const std::size_t vertex_bytes = material.model->size() * sizeof(Vertex);
    glBindBuffer(GL_ARRAY_BUFFER, buffer_of(material).name());
    point_at<Vertex>(vertex_attributes, vertex_location, 0);
    if (!uvs.empty()) {
        point_at<MeshUv>(uv_attribute, uv_location, vertex_bytes);
    }
    if (!normals.empty()) {
        point_at<Float3>(normal_attribute, normal_location, vertex_bytes + uvs.size() * sizeof(MeshUv));
    }
    glDrawArraysInstanced(GL_TRIANGLES, 0, static_cast<GLsizei>(material.model->size()), count);
}

} // namespace sparkwire
