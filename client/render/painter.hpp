// A simulation's particles in front of the backdrop: the picture that view, render and demo show.
#pragma once

#include "client/render/backdrop.hpp"
#include "client/render/renderer.hpp"

namespace sparkwire {

class Viewer;

/// Needs a current OpenGL 3.3 context for all its life.
class Painter {
public:
    /// Blackens the whole framebuffer, for when viewports will not cover it.
    static void clear();

    /// Fills `viewport` with the moment that `viewer` has reached, between ticks if it interpolates.
    void draw(const Viewer& viewer, const View& view, const Viewport& viewport);

    /// Of the last `draw`.
    [[nodiscard]] const DrawStatistics& statistics() const { return statistics_; }

private:
    Backdrop backdrop_;
    DrawList list_;
    Renderer renderer_;
    DrawStatistics statistics_;
};

} // namespace sparkwire
