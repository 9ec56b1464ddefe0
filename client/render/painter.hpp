// A viewer's moment in front of the backdrop: the picture that view, render and demo show.
#pragma once

#include "client/render/backdrop.hpp"
#include "client/render/renderer.hpp"
#include "client/view/draw/list_maker.hpp"

namespace sparkwire {

class Playhead;

struct PaintSettings {
    TexturePack textures;
    /// Particles and models alone, in a framebuffer that is cleared whole. Blocks still hide what is behind
    /// them.
    bool transparent = false;
    Sky sky = Sky::night;
};

/// Keep one for each viewer that is shown. Needs a current OpenGL 3.3 context for all its life.
class Painter {
public:
    explicit Painter(const PaintSettings& settings = {})
        : transparent_(settings.transparent), backdrop_(settings.sky), renderer_(settings.textures) {}

    /// Blackens the whole framebuffer, for when viewports will not cover it.
    static void clear();

    /// Fills `viewport` with the moment that `viewer` has reached, between ticks if it interpolates.
    void draw(const Playhead& viewer, const View& view, const Viewport& viewport);

    /// Of the last `draw`.
    [[nodiscard]] const DrawStatistics& statistics() const { return statistics_; }

private:
    bool transparent_;
    Backdrop backdrop_;
    ListMaker list_;
    Renderer renderer_;
    DrawStatistics statistics_;
};

} // namespace sparkwire
