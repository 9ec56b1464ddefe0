// What the sun sees of the sprites that cast shadows.
#pragma once

#include "client/render/gl.hpp"
#include "sparkwire/draw_list.hpp"

namespace sparkwire {

class ShadowMap {
public:
    static constexpr Viewport viewport{.width = 1024, .height = 1024};

    /// Aims at the casters that are nearest to the eye. False if the list has none, or nothing else for a
    /// shadow to fall on.
    bool aim(const DrawList& list);

    /// Clears the map, and makes it what is drawn into, with the blending that casting needs.
    void begin_casting();

    /// From places measured from the eye to the map's clip space, column by column.
    [[nodiscard]] const std::array<float, 16>& matrix() const { return matrix_; }

    [[nodiscard]] unsigned texture() const { return canvas_.texture(); }

private:
    std::array<float, 16> matrix_{};
    gl::Canvas canvas_;
};

} // namespace sparkwire
