// What the shaders know of a draw list's materials, as a texture of floats.
#pragma once

#include "client/render/atlas.hpp"

namespace sparkwire {

class MaterialTable {
public:
    static constexpr std::size_t records_in_row = 64;

    /// Replaces what it held, and binds it to the active unit. `atlas` must hold the materials' textures.
    void bind(std::span<const Material> materials, const Atlas& atlas);

private:
    using Texel = std::array<float, 4>;
    using Record = std::array<Texel, 10>; ///< in the order that shaders/sprite.glsl names

    static Record record_of(const Material& material, const Atlas& atlas);

    gl::Object texture_{gl::Kind::texture};
    std::vector<Record> records_;
};

} // namespace sparkwire
