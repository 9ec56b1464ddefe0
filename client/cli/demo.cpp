// sparkwire demo: a real server and two viewers of it over UDP, side by side and checked at every tick.
#include "client/cli/commands.hpp"
#include "client/draw/framing.hpp"
#include "client/render/offscreen.hpp"
#include "client/render/painter.hpp"
#include "client/viewer/viewer.hpp"
#include "client/window/agreement.hpp"
#include "client/window/display.hpp"
#include "client/window/readout.hpp"
#include "client/window/window.hpp"
#include "server/server.hpp"
#include "shared/asset/file.hpp"
#include "shared/simulation/digest.hpp"
#include "shared/text/error.hpp"

#include <spdlog/spdlog.h>

#include <future>

namespace sparkwire {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr const char* scene = "demo";
constexpr Box scene_bounds{{-10.5, -2, -10.5}, {11.5, 18, 11.5}};
constexpr Tick picture_tick = 104; // a firework is open, and a blast is digging the second crater
constexpr std::uint32_t small_budget = 1500;
constexpr int gutter = 2; // pixels between the two pictures

/// A server that plays the scene on a thread of its own, once both viewers have joined.
class BackgroundServer {
public:
    ~BackgroundServer() { server_.stop(); }

    [[nodiscard]] std::string address() const { return server_.address(); }

private:
    Server server_{{.listen = "127.0.0.1:0", .script = scene, .wait_for_viewers = 2}};
    std::future<void> running_ = std::async(std::launch::async, &Server::run, &server_);
};

/// One of the two viewers.
struct Pane {
    Pane(std::string name, const std::string& address, std::uint32_t budget)
        : title(std::move(name)),
          viewer(open_source({.source = address}),
                 {.viewpoint = {.caps = {.particles = budget}}, .interpolate = true}) {}

    bool has_new_tick() { return viewer.settled() && std::exchange(checked, viewer.tick()) != viewer.tick(); }

    std::string title;
    Viewer viewer;
    Readout readout;
    std::optional<Tick> checked;
};

Row verdict_row(std::string label, const Verdict& verdict, std::string_view unit) {
    if (verdict.failed != 0) {
        return {std::move(label),
                fmt::format("DIFFER in {} of {} {}", with_commas(verdict.failed),
                            with_commas(verdict.checked), unit),
                Tone::bad};
    }
    return {std::move(label), fmt::format("agree in all {} {}", with_commas(verdict.checked), unit),
            Tone::good};
}

/// One playing of the scene.
class Show {
public:
    /// Moves both viewers on, without waiting for the server.
    void play(Seconds elapsed) {
        full_.viewer.play(elapsed);
        budgeted_.viewer.play(elapsed);
        check();
        observe(elapsed);
    }

    /// Takes both viewers to `tick`, at the server's pace.
    void step_to(Tick tick) {
        for (auto last = std::chrono::steady_clock::now(); full_.viewer.tick() < tick;) {
            if (!full_.viewer.step() || !budgeted_.viewer.step()) {
                throw Error("the demo's server stopped early");
            }
            check();
            const auto now = std::chrono::steady_clock::now();
            observe(now - std::exchange(last, now));
        }
    }

    [[nodiscard]] bool over() const { return offline_.tick() && offline_.simulation().emitter_count() == 0; }

    [[nodiscard]] bool agrees() const { return digests_.failed == 0 && twins_.verdict().failed == 0; }

    /// The figures of the two viewers, each within its half of `whole`.
    [[nodiscard]] std::array<Panel, 2> panels(const Viewport& whole) const {
        const int width = std::max((whole.width - gutter) / 2, 1);
        std::array<Panel, 2> both{panel(full_, {0, 0, width, whole.height}),
                                  panel(budgeted_, {whole.width - width, 0, width, whole.height})};
        both[0].rows.push_back(verdict_row("digests and offline", digests_, "ticks"));
        both[1].rows.push_back(verdict_row("twins in viewer 1", twins_.verdict(), "checks"));
        return both;
    }

    /// `camera` is the user's: its distance is a multiple of the one at which the scene fits.
    void draw(Painter& painter, Overlay& overlay, const OrbitCamera& camera, const Viewport& whole) const {
        const std::array<Panel, 2> both = panels(whole);
        OrbitCamera fitted = framed(camera, scene_bounds, both[0].within.aspect());
        fitted.zoom(camera.distance);
        Painter::clear();
        painter.draw(full_.viewer, fitted.view(), both[0].within);
        painter.draw(budgeted_.viewer, fitted.view(), both[1].within);
        overlay.draw(both, whole);
    }

private:
    static Panel panel(const Pane& pane, const Viewport& within) {
        return {.title = pane.title, .rows = pane.readout.rows(pane.viewer), .within = within};
    }

    void observe(Seconds elapsed) {
        full_.readout.observe(full_.viewer, elapsed);
        budgeted_.readout.observe(budgeted_.viewer, elapsed);
    }

    /// Compares each settled tick once.
    void check() {
        if (full_.has_new_tick()) {
            offline_.seek(*full_.checked);
            ++digests_.checked;
            digests_.failed += digest(full_.viewer.simulation()) == digest(offline_.simulation()) ? 0 : 1;
            twins_.add_full(*full_.checked, full_.viewer.simulation());
        }
        if (budgeted_.has_new_tick()) {
            twins_.add_budgeted(*budgeted_.checked, budgeted_.viewer.simulation());
        }
    }

    BackgroundServer server_;
    Viewer offline_{open_source({.source = scene}), {}};
    Pane full_{"Viewer 1, over UDP: no budget", server_.address(), no_cap};
    Pane budgeted_{"Viewer 2, over UDP: a small budget", server_.address(), small_budget};
    Verdict digests_; ///< of the full viewer against the offline one, in ticks
    TwinCheck twins_;
};

constexpr OrbitCamera opening_camera{.distance = 1, .yaw = 12, .pitch = 22};

bool show_in_window(const PictureSize& size) {
    Window window("Sparkwire demo", size.width, size.height);
    Painter painter;
    Overlay overlay;
    OrbitCamera camera = opening_camera;
    auto show = std::make_unique<Show>();
    while (const std::optional<Input> input = window.poll()) {
        // A disagreement stays on the screen.
        if (show->over() && show->agrees()) {
            show = std::make_unique<Show>();
        }
        show->play(input->elapsed);
        input->move(camera);
        if (input->reframe) {
            camera = opening_camera;
        }
        show->draw(painter, overlay, camera, window.viewport());
        window.present();
    }
    return show->agrees();
}

bool show_in_picture(const PictureSize& size, const std::filesystem::path& path) {
    const Offscreen offscreen(size.width, size.height);
    Painter painter;
    Overlay overlay;
    Show show;
    show.step_to(picture_tick);
    show.draw(painter, overlay, opening_camera, offscreen.viewport());
    write_file(path, encode_png(offscreen.picture()));

    for (const Panel& panel : show.panels(offscreen.viewport())) {
        fmt::print("{}\n", panel.title);
        for (const Row& row : panel.rows) {
            fmt::print("  {:<21}{}\n", row.label, row.value);
        }
    }
    fmt::print("wrote {}\n", std::filesystem::absolute(path).string());
    return show.agrees();
}

} // namespace

int run_demo(const DemoOptions& options) {
    std::optional<std::filesystem::path> output = options.output;
    if (const auto problem = output ? std::nullopt : display_problem()) {
        spdlog::info("{}, so the demo will write a picture", *problem);
        output = "sparkwire-demo.png";
    }
    if (!(output ? show_in_picture(options.size, *output) : show_in_window(options.size))) {
        throw Error("the viewers disagree, which is a bug in Sparkwire");
    }
    return 0;
}

} // namespace sparkwire
