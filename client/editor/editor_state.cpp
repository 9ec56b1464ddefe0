#include "client/editor/editor_state.hpp"

#include "client/editor/bindings.hpp"
#include "client/view/draw/list_maker.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::chrono::milliseconds reading_per_frame{4};

} // namespace

EditorState::EditorState(std::string title, std::unique_ptr<Playhead> viewer, bool records,
                         const std::optional<Position>& target)
    : player(std::move(viewer), records), camera_controller(target), title_(std::move(title)),
      home_(target.value_or(Position())) {
    if (std::unique_ptr<Source> again = player.winds() ? player.viewer().source().reread() : nullptr) {
        timeline_index.emplace(std::move(again));
    }
}

EditorState::EditorState(const SourceSettings& settings, const std::optional<Position>& target)
    : player(settings.join.viewpoint), camera_controller(target), browser(std::in_place, settings, player),
      home_(target.value_or(Position())) {}

void EditorState::update(const Input& input, const PanelUsage& panel_usage) {
    if (input.closes) {
        close();
    }
    warns_of_unsaved = warns_of_unsaved && input.buttons.empty();
    const bool with_control = input.held.contains(Key::control);
    for (const Key key : input.pressed) {
        warns_of_unsaved = warns_of_unsaved && key == Key::escape;
        if (!panel_usage.has_keyboard || (with_control && key == letter_key('S'))) {
            press(*this, key, with_control);
        }
    }
    const Gesture gesture = mouse_.read(input, panel_usage.has_pointer);
    if (gesture.clicked) {
        click(*gesture.clicked,
              {input.pointer.x - panel_usage.corner.x, input.pointer.y - panel_usage.corner.y},
              panel_usage.picture);
    }
    play(input.elapsed);
    camera_controller.steer(gesture, panel_usage.has_keyboard ? std::set<Key>() : input.held,
                            panel_usage.picture, input.elapsed, colliders_around(player.viewer()));
    follow_camera();
}

void EditorState::play(std::chrono::duration<double> elapsed) {
    if (timeline_index) {
        timeline_index->read(reading_per_frame);
        player.extend_to(timeline_index->last_tick());
    }
    if (browser) {
        browser->update(elapsed);
        if (const bool is_model = browser->workspace.chosen().is_model;
            std::exchange(faces_model_, is_model) != is_model) {
            camera_controller.turn_round(); // a model faces -z
        }
    }
    stats.simulation_ms.observe(milliseconds_for([&] { player.play(elapsed); }), elapsed);
    const Playhead& viewer = player.viewer();
    stats.observe(viewer, elapsed);
    if (std::exchange(observed_, viewer.tick()) != viewer.tick() && camera_controller.frames()) {
        camera_controller.observe(particle_bounds(viewer.simulation()),
                                  std::max(std::chrono::duration<double>(player.seconds_at(1)), elapsed));
    }
    if (pick) {
        pick->follow(viewer);
    }
}

void EditorState::follow_camera() {
    Viewpoint viewpoint = player.viewer().viewpoint();
    const Place place = Place::nearest(camera_controller.place().value_or(home_));
    if (viewpoint.location && std::exchange(viewpoint.location->place, place) != place) {
        player.viewer().look(viewpoint);
    }
}

void EditorState::click(Button button, const Pixel& pixel, const Viewport& picture) {
    const View view = camera_controller.camera().view();
    const ClickTool use = button == Button::left    ? tool
                          : button == Button::right ? ClickTool::dig
                                                    : ClickTool::inspect;
    if (!browser || use == ClickTool::inspect) {
        pick = pick_particle(player.viewer(), view, picture, pixel);
        return;
    }
    const Position at =
        pick_place(player.viewer(), ray_through(view, picture.width, picture.height, pixel.x, pixel.y),
                   camera_controller.camera().target);
    camera_controller.hold(); // or the place would slide from under the pointer
    if (use == ClickTool::dig) {
        browser->dig(at);
    } else {
        browser->fire(at);
    }
}

void EditorState::choose(const BrowserItem& item) {
    if (browser) {
        browser->workspace.choose(item);
        pick.reset();
        reframe();
    }
}

void EditorState::reframe() {
    camera_controller.reframe();
    observed_.reset();
}

void EditorState::go_to_marker(bool next) {
    if (const IndexItem* marker = !timeline_index ? nullptr
                                  : next          ? timeline_index->marker_after(player.tick())
                                                  : timeline_index->marker_before(player.tick())) {
        player.pause_at(marker->tick);
    }
}

void EditorState::set_budget(std::uint32_t particles) {
    Viewpoint viewpoint = player.viewer().viewpoint();
    viewpoint.caps.particles = particles;
    player.viewer().look(viewpoint);
}

void EditorState::set_loss(double share) {
    loss_ = std::clamp(share, 0.0, 1.0);
    player.viewer().simulate_loss(loss_);
}

void EditorState::close() {
    closed = warns_of_unsaved || !browser || !browser->workspace.has_unsaved();
    warns_of_unsaved = true;
}

std::string EditorState::title() const {
    std::string title = printable(browser ? browser->workspace.chosen().name : title_);
    title += browser && browser->workspace.draft().edited() ? " (changed)" : "";
    title += player.viewer().is_rewound() ? ", rewound" : "";
    return player.paused() ? fmt::format("{}, paused at tick {}", title, player.tick()) : title;
}

} // namespace sparkwire
