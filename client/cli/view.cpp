// sparkwire view: a source, played in a window.
#include "client/cli/commands.hpp"
#include "client/draw/framing.hpp"
#include "client/render/painter.hpp"
#include "client/viewer/viewer.hpp"
#include "client/window/readout.hpp"
#include "client/window/window.hpp"

namespace sparkwire {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Usage usage{.draws = true, .in_window = true};
constexpr Seconds replay_pause{0.5};

bool has_played_out(const Viewer& viewer) {
    return viewer.source().is_lone_effect() && viewer.settled() && viewer.simulation().emitter_count() == 0;
}

Panel counters(const std::string& title, const Viewer& viewer, const Readout& readout,
               const Viewport& within) {
    Panel panel{.title = title, .rows = readout.rows(viewer), .within = within};
    panel.rows.push_back(readout.frame_rate());
    if (viewer.source().ended()) {
        panel.rows.push_back({"timeline", "ended"});
    } else if (const std::optional<Link> link = viewer.source().link(); link && !link->connected) {
        panel.rows.push_back({"timeline", "reconnecting", Tone::bad});
    }
    return panel;
}

} // namespace

int run_view(const ViewOptions& options) {
    const std::string& title = options.viewer.source.source;
    std::unique_ptr<Viewer> viewer = open_viewer(options.viewer, usage);
    const Seconds tick_time{1.0 / viewer->source().opening().tick_rate};

    Window window("Sparkwire: " + title, options.size.width, options.size.height);
    Painter painter;
    Overlay overlay;
    Readout readout;
    OrbitCamera camera{.target = options.viewer.at.value_or(Position{})};
    Framing framing(options.viewer.at);
    bool automatic = true;
    Seconds quiet{0};

    while (const std::optional<Input> input = window.poll()) {
        quiet = has_played_out(*viewer) ? quiet + input->elapsed : Seconds{0};
        if (quiet > replay_pause && !options.viewer.record) {
            viewer = open_viewer(options.viewer, usage);
        }
        const std::optional<Tick> before = viewer->tick();
        viewer->play(input->elapsed);
        readout.observe(*viewer, input->elapsed);
        if (viewer->tick() != before) {
            framing.observe(particle_bounds(viewer->simulation()), std::max(tick_time, input->elapsed));
        }

        const Viewport viewport = window.viewport();
        input->move(camera);
        automatic = input->reframe || (automatic && input->zoom == 1);
        if (automatic) {
            framing.steer(camera, viewport.aspect(), input->elapsed);
        }
        painter.draw(*viewer, camera.view(), viewport);
        overlay.draw(std::array{counters(title, *viewer, readout, viewport)}, viewport);
        window.present();
    }
    viewer->finish_recording();
    return 0;
}

} // namespace sparkwire
