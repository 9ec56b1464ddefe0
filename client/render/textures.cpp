#include "client/render/textures.hpp"

#include "shared/asset/image.hpp"
#include "shared/text/error.hpp"

#include <epoxy/gl.h>
#include <spdlog/spdlog.h>

namespace sparkwire {
namespace {

Image load(const ContentHash& hash, const Assets& assets) {
    const SharedBytes png = assets.find(hash);
    if (!png) {
        throw Error("it is missing");
    }
    Image image = decode_png(*png);
    GLint largest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    if (std::max(image.width, image.height) > static_cast<std::uint32_t>(largest)) {
        throw Error(fmt::format("the OpenGL driver takes at most {} pixels a side", largest));
    }
    return image;
}

void premultiply(Image& image, bool ignore_alpha) {
    for (std::size_t texel = 0; texel < image.pixels.size(); texel += 4) {
        std::uint8_t& alpha = image.pixels[texel + 3];
        if (ignore_alpha) {
            alpha = 255;
        }
        for (std::size_t i = texel; i < texel + 3; ++i) {
            image.pixels[i] = static_cast<std::uint8_t>((image.pixels[i] * alpha + 127) / 255);
        }
    }
}

} // namespace

void Textures::bind(const Material& material, const Assets& assets) {
    const Key key{material.texture, material.smooth, material.blend == Blend::opaque};
    const auto [entry, is_new] = uploaded_.try_emplace(key, gl::Kind::texture);
    glBindTexture(GL_TEXTURE_2D, entry->second.name());
    if (is_new) {
        upload(key, assets);
    }
}

void Textures::upload(const Key& key, const Assets& assets) {
    Image image{1, 1, {255, 255, 255, 255}};
    if (key.texture && !unusable_.contains(*key.texture)) {
        try {
            image = load(*key.texture, assets);
        } catch (const Error& error) {
            unusable_.insert(*key.texture);
            spdlog::warn("drawing texture {} as white: {}", to_hex(*key.texture).substr(0, 12), error.what());
        }
    }
    premultiply(image, key.opaque);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(image.width),
                 static_cast<GLsizei>(image.height), 0, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, key.smooth ? GL_LINEAR : GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, key.smooth ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST);
    if (key.smooth) {
        glGenerateMipmap(GL_TEXTURE_2D);
    }
}

} // namespace sparkwire
