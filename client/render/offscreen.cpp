#include "client/render/offscreen.hpp"

#include "sparkwire/error.hpp"

#include <epoxy/gl.h>
#include <fmt/core.h>

#include <algorithm>

namespace sparkwire {
namespace {

void attach(const gl::Object& renderbuffer, GLenum attachment, GLenum format, const Viewport& size) {
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer.name());
    glRenderbufferStorage(GL_RENDERBUFFER, format, size.width, size.height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer.name());
}

} // namespace

Offscreen::Offscreen(unsigned width, unsigned height)
    : viewport_{.width = static_cast<int>(width), .height = static_cast<int>(height)} {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
    attach(color_, GL_COLOR_ATTACHMENT0, GL_RGBA8, viewport_);
    attach(depth_, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, viewport_);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        throw Error(fmt::format("the OpenGL driver cannot draw a picture of {}x{} pixels", width, height));
    }
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

Image Offscreen::picture() const {
    Image image{static_cast<std::uint32_t>(viewport_.width), static_cast<std::uint32_t>(viewport_.height)};
    const std::size_t stride = std::size_t{4} * image.width;
    image.pixels.resize(stride * image.height);
    glReadPixels(0, 0, viewport_.width, viewport_.height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
    // OpenGL's rows run from the bottom.
    const auto row = [&](std::size_t y) { return image.pixels.data() + y * stride; };
    for (std::size_t y = 0; y < image.height / 2; ++y) {
        std::swap_ranges(row(y), row(y + 1), row(image.height - 1 - y));
    }
    for (auto pixel = image.pixels.begin(); pixel != image.pixels.end(); pixel += 4) {
        const int alpha = pixel[3] = *std::max_element(pixel, pixel + 4);
        for (int i = 0; alpha != 0 && alpha != 255 && i < 3; ++i) {
            pixel[i] = static_cast<std::uint8_t>((pixel[i] * 255 + alpha / 2) / alpha);
        }
    }
    return image;
}

} // namespace sparkwire
