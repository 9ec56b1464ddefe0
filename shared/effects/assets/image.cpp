#include "shared/effects/assets/image.hpp"

#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>
#include <png.h>

#include <memory>

namespace sparkwire {

void refuse_large_image(std::uint32_t width, std::uint32_t height) {
    if (width > limits::image_side || height > limits::image_side) {
        throw Error(
            fmt::format("the image is {}x{}; the limit is {} a side", width, height, limits::image_side));
    }
}

Image decode_png(ByteSpan png) {
    png_image header{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&header, png.data(), png.size()) == 0) {
        throw Error(fmt::format("not a usable PNG image ({})", header.message));
    }
    const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&header, png_image_free);
    refuse_large_image(header.width, header.height);
    // A pixel takes at least a bit, and Deflate packs at most 1,032 bytes into one.
    if (std::size_t{header.width} * header.height / 8 / 1032 > png.size()) {
        throw Error(
            fmt::format("not a usable PNG image (too short for {}x{} pixels)", header.width, header.height));
    }
    header.format = PNG_FORMAT_RGBA;
    header.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; // what paint programs mean by an untagged 16-bit file
    Image image{header.width, header.height, Bytes(std::size_t{4} * header.width * header.height)};
    if (png_image_finish_read(&header, nullptr, image.pixels.data(), 0, nullptr) == 0) {
        throw Error(fmt::format("not a usable PNG image ({})", header.message));
    }
    return image;
}

Bytes encode_png(const Image& image) {
    png_image header{.version = PNG_IMAGE_VERSION,
                     .width = image.width,
                     .height = image.height,
                     .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    Bytes png(size);
    if (png_image_write_to_memory(&header, png.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0) {
        throw Error(fmt::format("cannot encode a PNG image ({})", header.message));
    }
    png.resize(size);
    png.shrink_to_fit();
    return png;
}

std::array<std::uint8_t, 4> average_color(const Image& image) {
    std::array<std::uint64_t, 3> sums{};
    std::uint64_t weight = 0;
    for (std::size_t at = 0; at < image.pixels.size(); at += 4) {
        for (std::size_t i = 0; i < 3; ++i) {
            sums[i] += std::uint64_t{image.pixels[at + i]} * image.pixels[at + 3];
        }
        weight += image.pixels[at + 3];
    }
    const auto mean = [](std::uint64_t sum, std::uint64_t count) {
        return static_cast<std::uint8_t>(sum / std::max<std::uint64_t>(count, 1));
    };
    return {mean(sums[0], weight), mean(sums[1], weight), mean(sums[2], weight),
            mean(weight, image.pixels.size() / 4)};
}

} // namespace sparkwire
