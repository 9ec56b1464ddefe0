// Particles for a game that draws with OpenGL 3.3.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace sparkwire {

class DrawList;
class Renderer;
class Viewer;

/// A rectangle of a framebuffer, in pixels from its bottom left.
struct Viewport {
    int x = 0;
    int y = 0;
    int width = 1;
    int height = 1;

    /// Width divided by height.
    [[nodiscard]] float aspect() const { return static_cast<float>(width) / static_cast<float>(height); }
};

/// What becomes of the light that `emissive` particles give off.
enum class Hdr : std::uint8_t {
    none,   ///< it is left out
    bloom,  ///< it blooms, and is tone-mapped onto a framebuffer of sRGB colours
    linear, ///< the framebuffer holds linear HDR colour, which the host will bloom and tone-map
};

/// Where to draw. Its depth hides sprites, and must have been drawn with the list's `projection_matrix`.
struct RenderTarget {
    Viewport viewport;
    std::optional<unsigned> framebuffer; ///< by default, the one that is bound
    /// The scene's depth, as large as the framebuffer, for soft particles, decals and bloom. With 0 they use
    /// a copy of the framebuffer's own.
    unsigned depth_texture = 0;
    /// Blocks and colliders hide what is behind them but are not seen, for laying particles over footage.
    bool blocks_only_hide = false;
    bool reversed_depth = false; ///< depth is 1 at the view's `nearest`, and 0 at its `farthest`
    Hdr hdr = Hdr::none;
    /// The host's own, such as one that is off centre, in place of `projection_matrix`. It is used as it is,
    /// so it must already reverse any depth. The list's view must take in all that it shows.
    std::optional<std::array<float, 16>> projection;
};

/// Needs a current context for all its life, and does not mind whose: it leaves the state as it was.
class OpenGlRenderer {
public:
    /// `viewer` must outlive it.
    explicit OpenGlRenderer(const Viewer& viewer);
    ~OpenGlRenderer();

    /// Blends one of that viewer's lists over what `target` holds, and returns how many draw calls it took.
    std::size_t draw(const DrawList& list, const RenderTarget& target);

private:
    const Viewer& viewer_;
    std::unique_ptr<Renderer> renderer_;
};

} // namespace sparkwire
