// Drawing in a context that belongs to a game, which must find it as it left it.
#pragma once

#include <array>

namespace sparkwire::gl {

/// The texture units that we draw with, which are the first.
enum Unit : int { atlas_unit, materials_unit, depth_unit, shadow_unit, unit_count };

/// While it lives, all the state that our drawing depends on is at OpenGL's defaults, apart from bindings and
/// the viewport. Then all that our drawing changes is put back.
class BorrowedState {
public:
    BorrowedState();
    ~BorrowedState();
    BorrowedState(const BorrowedState&) = delete;
    BorrowedState& operator=(const BorrowedState&) = delete;

    /// The one that was bound for drawing.
    [[nodiscard]] unsigned framebuffer() const { return static_cast<unsigned>(draw_framebuffer_); }

private:
    struct OfUnit {
        int image = 0;
        int buffer = 0;
        int sampler = 0;
    };

    int program_;
    int vertex_array_;
    int array_buffer_;
    int texture_buffer_;
    int unpack_buffer_;
    int draw_framebuffer_;
    int read_framebuffer_;
    int active_unit_;
    int depth_function_;
    int writes_depth_;
    int culled_face_;
    int front_face_;
    std::array<int, 4> viewport_{};
    std::array<int, 4> color_mask_{};
    std::array<int, 2> polygon_mode_{};
    std::array<int, 6> blend_{};
    std::array<int, 4> unpacking_{};
    std::array<OfUnit, unit_count> units_{};
    unsigned switches_ = 0; ///< a bit for each that was on
};

} // namespace sparkwire::gl
