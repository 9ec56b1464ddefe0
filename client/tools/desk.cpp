#include "client/tools/desk.hpp"

#include "client/tools/bindings.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::chrono::milliseconds reading_per_frame{4};

} // namespace

Desk::Desk(std::string title, std::unique_ptr<Playhead> viewer, bool records,
           const std::optional<Position>& target)
    : player(std::move(viewer), records), pilot(target), title_(std::move(title)),
      home_(target.value_or(Position())) {
    if (std::unique_ptr<Source> again = player.winds() ? player.viewer().source().reread() : nullptr) {
        chronicle.emplace(std::move(again));
    }
}

Desk::Desk(const SourceSettings& settings, const std::optional<Position>& target)
    : player(settings.join.viewpoint), pilot(target), browser(std::in_place, settings, player),
      home_(target.value_or(Position())) {}

void Desk::update(const Input& input, const Sharing& sharing) {
    if (input.closes) {
        close();
    }
    warns_of_unsaved = warns_of_unsaved && input.buttons.empty();
    const bool with_control = input.held.contains(Key::control);
    for (const Key key : input.pressed) {
        warns_of_unsaved = warns_of_unsaved && key == Key::escape;
        if (!sharing.has_keyboard || (with_control && key == letter_key('S'))) {
            press(*this, key, with_control);
        }
    }
    const Gesture gesture = mouse_.read(input, sharing.has_pointer);
    if (gesture.clicked) {
        click(*gesture.clicked, {input.pointer.x - sharing.corner.x, input.pointer.y - sharing.corner.y},
              sharing.picture);
    }
    play(input.elapsed);
    pilot.steer(gesture, sharing.has_keyboard ? std::set<Key>() : input.held, sharing.picture, input.elapsed);
    follow_camera();
}

void Desk::play(std::chrono::duration<double> elapsed) {
    if (chronicle) {
        chronicle->read(reading_per_frame);
        player.extend_to(chronicle->last_tick());
    }
    if (browser) {
        browser->update(elapsed);
        if (const bool is_model = browser->workshop.chosen().is_model;
            std::exchange(faces_model_, is_model) != is_model) {
            pilot.turn_round(); // a model faces -z
        }
    }
    readout.simulation_ms.observe(milliseconds_for([&] { player.play(elapsed); }), elapsed);
    const Playhead& viewer = player.viewer();
    readout.observe(viewer, elapsed);
    if (std::exchange(observed_, viewer.tick()) != viewer.tick() && pilot.frames()) {
        pilot.observe(particle_bounds(viewer.simulation()),
                      std::max(std::chrono::duration<double>(player.seconds_at(1)), elapsed));
    }
    if (pick) {
        pick->follow(viewer);
    }
}

void Desk::follow_camera() {
    Viewpoint viewpoint = player.viewer().viewpoint();
    const Place place = Place::nearest(pilot.place().value_or(home_));
    if (viewpoint.vantage && std::exchange(viewpoint.vantage->place, place) != place) {
        player.viewer().look(viewpoint);
    }
}

void Desk::click(Button button, const Pixel& pixel, const Viewport& picture) {
    const View view = pilot.camera().view();
    const ClickTool use = button == Button::left    ? tool
                          : button == Button::right ? ClickTool::dig
                                                    : ClickTool::inspect;
    if (!browser || use == ClickTool::inspect) {
        pick = pick_particle(player.viewer(), view, picture, pixel);
        return;
    }
    const Position at =
        pick_place(player.viewer(), ray_through(view, picture.width, picture.height, pixel.x, pixel.y),
                   pilot.camera().target);
    pilot.hold(); // or the place would slide from under the pointer
    if (use == ClickTool::dig) {
        browser->dig(at);
    } else {
        browser->fire(at);
    }
}

void Desk::choose(const Specimen& specimen) {
    if (browser) {
        browser->workshop.choose(specimen);
        pick.reset();
        reframe();
    }
}

void Desk::reframe() {
    pilot.reframe();
    observed_.reset();
}

void Desk::go_to_marker(bool next) {
    if (const Happening* marker = !chronicle ? nullptr
                                  : next     ? chronicle->marker_after(player.tick())
                                             : chronicle->marker_before(player.tick())) {
        player.set_paused(true);
        player.seek(marker->tick);
    }
}

void Desk::set_budget(std::uint32_t particles) {
    Viewpoint viewpoint = player.viewer().viewpoint();
    viewpoint.caps.particles = particles;
    player.viewer().look(viewpoint);
}

void Desk::set_loss(double share) {
    loss_ = std::clamp(share, 0.0, 1.0);
    player.viewer().simulate_loss(loss_);
}

void Desk::close() {
    closed = warns_of_unsaved || !browser || !browser->workshop.has_unsaved();
    warns_of_unsaved = true;
}

std::string Desk::title() const {
    std::string title = printable(browser ? browser->workshop.chosen().name : title_);
    title += browser && browser->workshop.draft().edited() ? " (changed)" : "";
    return player.paused() ? fmt::format("{}, paused at tick {}", title, player.tick()) : title;
}

} // namespace sparkwire
