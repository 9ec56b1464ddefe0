// A draw list's sprites, details and models, where the shaders can read them.
#pragma once

#include "client/render/gl.hpp"
#include "sparkwire/draw_list.hpp"

#include <map>

namespace sparkwire {

class SpriteBuffers {
public:
    /// Replaces what they held.
    void upload(const DrawList& list);

    /// One instanced call with the current program, for a batch of that list. `material` is one of the
    /// batch's, and a sprite that is no model has `corners`: 4 for a quad, and 36 for a box. Each sprite is
    /// drawn `times` in a row.
    void draw(const Batch& batch, const Material& material, int corners, unsigned times);

private:
    /// Its vertices, then any uvs, then any normals.
    const gl::Object& buffer_of(const Material& material);

    gl::Object vertices_{gl::Kind::vertex_array};
    gl::Object sprites_{gl::Kind::buffer};
    gl::Object details_{gl::Kind::buffer};
    std::vector<SpriteDetail> ordered_details_;
    bool has_details_ = false;
    std::map<std::shared_ptr<const Mesh>, gl::Object> meshes_;
};

} // namespace sparkwire
