#include "client/render/painter.hpp"

#include "client/render/gl_state.hpp"
#include "client/view/playhead.hpp"

#include <epoxy/gl.h>

namespace sparkwire {
namespace {

void clear_to(float alpha) {
    const gl::BorrowedState borrowed;
    const std::array<float, 4> black{0, 0, 0, alpha};
    const float farthest = 1;
    glClearBufferfv(GL_COLOR, 0, black.data());
    glClearBufferfv(GL_DEPTH, 0, &farthest);
}

} // namespace

void Painter::clear() {
    clear_to(1);
}

void Painter::draw(const Playhead& viewer, const View& view, const Viewport& viewport) {
    ListSettings settings = list_settings_for(viewer);
    settings.pixels = static_cast<float>(viewport.height);
    list_.build(viewer.simulation(), view, viewport.aspect(), settings);
    transparent_ ? clear_to(0) : backdrop_.draw(view, viewport);
    statistics_ = list_.statistics();
    statistics_.draw_calls =
        renderer_.draw(list_, viewer.source().assets(),
                       {.viewport = viewport, .blocks_only_hide = transparent_, .hdr = Hdr::bloom});
}

} // namespace sparkwire
