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
    const Tick first = viewer.source().opening().first_tick;
    if (tick < first) {
        throw Error(fmt::format("cannot draw tick {}: the timeline is known only from tick {}", tick, first));
    }
    while (viewer.tick() < tick) {
        if (!viewer.step()) {
            const std::optional<Tick> last = viewer.tick();
            throw Error(fmt::format("cannot draw tick {}: the timeline {}", tick,
                                    last ? fmt::format("ends at tick {}", *last) : "is empty"));
        }
    }
}

} // namespace

int run_render(const RenderOptions& options) {
    const Offscreen offscreen(options.size.width, options.size.height);
    Viewer viewer(open_source(options.viewer.source), options.viewer.simulation());
    step_to(viewer, options.tick);

    OrbitCamera camera{.target = options.viewer.at.value_or(Position{})};
    if (const auto bounds = particle_bounds(viewer.simulation())) {
        camera = framed(camera, *bounds, offscreen.viewport().aspect(), options.viewer.at);
    } else {
        spdlog::warn("no particle is alive at tick {}", options.tick);
    }
    Painter().draw(viewer, camera.view(), offscreen.viewport());
    write_file(options.output, encode_png(offscreen.picture()));
    return 0;
}

} // namespace sparkwire
