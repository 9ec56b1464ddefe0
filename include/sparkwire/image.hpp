#pragma once

#include "sparkwire/basics.hpp"

namespace sparkwire {

struct Image {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    Bytes pixels; ///< red, green, blue and alpha, in rows from the top left
};

} // namespace sparkwire
