#pragma once

namespace sparkwire {

/// A rectangle of a framebuffer, in pixels from its bottom left.
struct Viewport {
    int x = 0;
    int y = 0;
    int width = 1;
    int height = 1;

    /// Width divided by height.
    [[nodiscard]] float aspect() const { return static_cast<float>(width) / static_cast<float>(height); }
};

} // namespace sparkwire
