// sparkwire render: one tick as a PNG, with no display.
#include "client/cli/commands.hpp"
#include "client/draw/framing.hpp"
#include "client/render/offscreen.hpp"
#include "client/render/painter.hpp"
#include "client/viewer/viewer.hpp"
#include "shared/asset/file.hpp"
#include "shared/text/error.hpp"

#include <spdlog/spdlog.h>

namespace sparkwire {
namespace {

void step_to(Viewer& viewer, Tick tick) {
    if (!go_to(viewer, tick)) {
        const std::optional<Tick> last = viewer.tick();
        throw Error(fmt::format("cannot draw tick {}: the timeline {}", tick,
                                last ? fmt::format("ends at tick {}", *last) : "is empty"));
    }
    if (viewer.tick() != tick) {
        throw Error(fmt::format("cannot draw tick {}: the next that is known is {}", tick, *viewer.tick()));
    }
}

} // namespace

int run_render(const RenderOptions& options) {
    const Offscreen offscreen(options.size.width, options.size.height);
    const std::unique_ptr<Viewer> opened = open_viewer(options.viewer, {.draws = true});
    Viewer& viewer = *opened;
    step_to(viewer, options.tick);

    OrbitCamera camera{.target = options.viewer.at.value_or(Position{})};
    if (const auto bounds = particle_bounds(viewer.simulation())) {
        camera = framed(camera, *bounds, offscreen.viewport().aspect(), options.viewer.at);
    } else {
        spdlog::warn("no particle is alive at tick {}", options.tick);
    }
    Painter().draw(viewer, camera.view(), offscreen.viewport());
    write_file(options.output, encode_png(offscreen.picture()));
    viewer.finish_recording();
    return 0;
}

} // namespace sparkwire
