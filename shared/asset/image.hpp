// PNG images.
#pragma once

#include "shared/timeline/assets.hpp"

#include <cstdint>

namespace sparkwire {

struct Image {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    Bytes pixels; ///< red, green, blue and alpha, not premultiplied, from the top left
};

/// Throws an Error if `png` is damaged or, before decoding it, if a side is over `limits::image_side`.
Image decode_png(ByteSpan png);

Bytes encode_png(const Image& image);

} // namespace sparkwire
