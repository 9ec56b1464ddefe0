#include "client/render/painter.hpp"

#include "client/viewer/viewer.hpp"

#include <epoxy/gl.h>

namespace sparkwire {

void Painter::clear() {
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

void Painter::draw(const Viewer& viewer, const View& view, const Viewport& viewport) {
    const Simulation& simulation = viewer.simulation();
    list_.build(simulation, view, simulation.settings().interpolate ? viewer.fraction() : 1,
                viewer.viewpoint().vantage.value_or(Vantage()).world);
    backdrop_.draw(view, viewport);
    renderer_.draw(list_, viewer.source().assets(), viewport);
    statistics_ = list_.statistics();
    statistics_.draw_calls = list_.batches().size();
}

} // namespace sparkwire
