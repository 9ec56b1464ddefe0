// The images of textures, and a viewer's own in place of some. No particle depends on them.
#pragma once

#include "shared/effects/assets/image.hpp"
#include "sparkwire/material.hpp"

#include <filesystem>
#include <map>
#include <tuple>

namespace sparkwire {

class TexturePack {
public:
    /// Replaces nothing.
    TexturePack() = default;

    /// Each image in `folder`, if there is one, replaces the built-in texture of its name, or the file whose
    /// SHA-256 is its name. Throws an Error if one is damaged, and warns of one that has some other name.
    explicit TexturePack(const std::optional<std::filesystem::path>& folder);

    /// The texture of `material`, or a white texel if it has none. Nothing if it has yet to arrive; one that
    /// is damaged is white, with a warning.
    ///
    /// Texels are premultiplied by their alpha, which an opaque material sets to 1. Otherwise filtering would
    /// mix in the colour of transparent neighbours, which paint programs usually leave black, and edges would
    /// darken.
    [[nodiscard]] std::optional<Image> texels(const Material& material, const Assets& assets) const;

    /// Materials with the same key have the same texels.
    using Key = std::tuple<std::optional<ContentHash>, bool, bool>;
    [[nodiscard]] Key key_for(const Material& material) const;

private:
    std::map<std::string, SharedBytes> replacements_; ///< by hash, in hexadecimal
};

} // namespace sparkwire
