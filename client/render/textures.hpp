// The textures of materials, decoded and uploaded when first drawn.
//
// Texels are stored premultiplied by their alpha. Otherwise filtering would mix in the colour of transparent
// neighbours, which paint programs usually leave black, and edges would darken.
#pragma once

#include "client/render/gl.hpp"
#include "shared/timeline/material.hpp"

#include <map>
#include <set>

namespace sparkwire {

class Textures {
public:
    /// Binds the texture of `material`. One that is missing or damaged is white, and is warned of once.
    void bind(const Material& material, const Assets& assets);

private:
    struct Key {
        std::optional<ContentHash> texture;
        bool smooth;
        bool opaque;
        auto operator<=>(const Key&) const = default;
    };

    void upload(const Key& key, const Assets& assets);

    std::map<Key, gl::Object> uploaded_;
    std::set<ContentHash> unusable_;
};

} // namespace sparkwire
