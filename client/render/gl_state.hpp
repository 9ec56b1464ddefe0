// Drawing in a context that belongs to a game, which must find it as it left it.
#pragma once

#include <array>

namespace sparkwire::gl {

/// The value of some state that is one integer.
int integer(unsigned name);

/// The texture units that we draw with, which are the first.
enum Unit : int { atlas_unit, materials_unit, depth_unit, shadow_unit, color_unit, light_unit, unit_count };

/// How the host has OpenGL turn clip space into a picture and its depths.
struct ClipSpace {
    bool is_upside_down = false;
    bool is_zero_to_one = false; ///< z / w runs from 0, and not from -1
    std::array<float, 2> depth_range{0, 1};
};

/// While it lives, all the state that our drawing depends on is at OpenGL's defaults, apart from bindings,
/// the viewport and the clip space, and only the first draw buffer is written. Then all that our drawing
/// changes is put back.
class BorrowedState {
public:
    BorrowedState();
    ~BorrowedState();
    BorrowedState(const BorrowedState&) = delete;
    BorrowedState& operator=(const BorrowedState&) = delete;

    /// The one that was bound for drawing.
    [[nodiscard]] unsigned framebuffer() const { return static_cast<unsigned>(draw_framebuffer_); }
    [[nodiscard]] const ClipSpace& clip_space() const { return clip_space_; }

private:
    struct OfUnit {
        int image = 0;
        int sampler = 0;
    };

    struct OfDrawBuffer {
        std::array<unsigned char, 4> mask{};
        bool blends = false;
        std::array<int, 6> blend{};
    };

    /// OpenGL 3.3 has at least this many, and no driver has more.
    static constexpr unsigned draw_buffer_count = 8;

    int program_;
    int vertex_array_;
    int array_buffer_;
    int unpack_buffer_;
    int draw_framebuffer_;
    int read_framebuffer_;
    int active_unit_;
    int depth_function_;
    int writes_depth_;
    int culled_face_;
    int front_face_;
    std::array<int, 4> viewport_{};
    std::array<int, 2> polygon_mode_{};
    std::array<OfDrawBuffer, draw_buffer_count> draw_buffers_{};
    bool blends_by_buffer_; ///< each draw buffer has its own blend function
    ClipSpace clip_space_;
    std::array<int, 4> unpacking_{};
    std::array<OfUnit, unit_count> units_{};
    unsigned switches_ = 0; ///< a bit for each that was on
};

} // namespace sparkwire::gl
