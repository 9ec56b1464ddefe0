// sparkwire view: a source played in a window, or a browser of effects.
#include "client/cli/commands.hpp"
#include "client/panels/gui.hpp"
#include "client/panels/panels.hpp"
#include "client/render/painter.hpp"
#include "client/source/file_kind.hpp"
#include "client/window/display.hpp"
#include "client/window/window.hpp"

#include <csignal>

namespace sparkwire {
namespace {

constexpr Usage usage{.draws = true, .in_window = true};

volatile std::sig_atomic_t is_interrupted = 0;

/// The first closes the window in good order, and a second ends the program.
void on_interrupt(int signal) {
    is_interrupted = 1;
    std::signal(signal, SIG_DFL);
}

std::unique_ptr<Desk> open_desk(const ViewerOptions& options) {
    SourceSettings browsed = options.source;
    browsed.join.viewpoint = viewpoint_for(options, usage);
    const std::string& source = options.source.source;
    if (source.empty() || holds_files(source)) {
        if (options.record) {
            throw Error("--record needs one effect, a script, a log or a server, and not a list to browse");
        }
        if (!source.empty()) {
            browsed.effects.emplace_back(std::exchange(browsed.source, ""));
        }
        return std::make_unique<Desk>(browsed, options.at);
    }
    std::unique_ptr<Playhead> viewer = open_viewer(options, usage);
    if (!viewer->source().is_lone_effect() || options.record) {
        return std::make_unique<Desk>(source, std::move(viewer), options.record.has_value(), options.at);
    }
    if (kind_of_file(source) != FileKind::other) {
        browsed.effects.emplace_back(source);
    }
    return std::make_unique<Desk>(browsed, options.at);
}

} // namespace

float WindowOptions::chosen_scale() const {
    return scale ? *scale : display_scale();
}

PictureSize WindowOptions::chosen_size() const {
    const auto scaled = [this](unsigned pixels) {
        return static_cast<unsigned>(static_cast<float>(pixels) * chosen_scale());
    };
    return size.value_or(PictureSize{scaled(PictureSize().width), scaled(PictureSize().height)});
}

int run_view(const ViewOptions& options) {
    const std::unique_ptr<Desk> desk = open_desk(options.viewer);
    const PaintSettings paint_settings{options.viewer.textures ? TexturePack(*options.viewer.textures)
                                                               : TexturePack()};
    const PictureSize size = options.window.chosen_size();
    Window window("Sparkwire", size.width, size.height);
    Painter painter(paint_settings);
    Gui gui(options.window.chosen_scale());
    PanelMemory memory;

    std::signal(SIGINT, on_interrupt);
    std::signal(SIGTERM, on_interrupt);
    while (!desk->closed && is_interrupted == 0) {
        const Input& input = window.poll();
        gui.begin(input, window.viewport());
        desk->update(input, share_window(*desk));
        show_panels(*desk, memory, painter.statistics());
        const auto paint = [&] {
            painter.draw(desk->player.viewer(), desk->pilot.camera().view(), share_window(*desk).picture);
        };
        desk->readout.draw_ms.observe(milliseconds_for(paint), input.elapsed);
        gui.end();
        window.present();
        window.set_title("Sparkwire: " + desk->title());
    }
    desk->player.viewer().finish_recording();
    return 0;
}

} // namespace sparkwire
