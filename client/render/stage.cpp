#include "client/render/stage.hpp"

#include "client/viewer/viewer.hpp"

#include <epoxy/gl.h>

namespace sparkwire {

void Stage::clear() {
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

void Stage::draw(const Viewer& viewer, const View& view, const Viewport& viewport) {
    const Simulation& simulation = viewer.simulation();
    list_.build(simulation, view, simulation.settings().interpolate ? viewer.fraction() : 1);
    backdrop_.draw(view, viewport);
    renderer_.draw(list_, viewer.source().assets(), viewport);
}

} // namespace sparkwire
