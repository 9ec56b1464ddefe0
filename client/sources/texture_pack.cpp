#include "client/sources/texture_pack.hpp"

#include "shared/platform/warn.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {

TexturePack::Key TexturePack::key_for(const Material& material) const {
    if (!material.texture) {
        return {};
    }
    return {material.texture, material.blend == Blend::opaque, material.essential && !replacements_.empty()};
}

std::optional<Image> TexturePack::texels(const Material& material, const Assets& assets) const {
    Image image{1, 1, {255, 255, 255, 255}};
    if (material.texture) {
        const std::string hash = to_hex(*material.texture);
        const auto own = material.essential ? replacements_.end() : replacements_.find(hash);
        const SharedBytes png = own != replacements_.end() ? own->second : assets.find(*material.texture);
        if (!png) {
            return std::nullopt;
        }
        try {
            image = decode_png(*png);
        } catch (const Error& error) {
            warn(fmt::format("drawing texture {} as white: {}", hash.substr(0, 12), error.what()));
        }
    }
    for (std::size_t texel = 0; texel < image.pixels.size(); texel += 4) {
        std::uint8_t& alpha = image.pixels[texel + 3];
        if (material.blend == Blend::opaque) {
            alpha = 255;
        }
        for (std::size_t i = texel; i < texel + 3; ++i) {
            image.pixels[i] = static_cast<std::uint8_t>((image.pixels[i] * alpha + 127) / 255);
        }
    }
    return image;
}

} // namespace sparkwire
