// PNG images. Their pixels are not premultiplied.
#pragma once

#include "shared/simulation/timeline/assets.hpp"
#include "sparkwire/image.hpp"

namespace sparkwire {

/// Throws an Error if a side is over `limits::image_side`.
void refuse_large_image(std::uint32_t width, std::uint32_t height);

/// Throws an Error if `png` is damaged or, before decoding it, if a side is over `limits::image_side`.
Image decode_png(ByteSpan png);

Bytes encode_png(const Image& image);

/// Each texel's red, green and blue count in proportion to its alpha.
std::array<std::uint8_t, 4> average_color(const Image& image);

} // namespace sparkwire
