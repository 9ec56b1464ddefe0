// All of `Viewer` that needs no file, socket or effect compiler. A browser has this file too.
#include "client/api/viewer_parts.hpp"
#include "shared/commands/command_calls.hpp"
#include "shared/platform/warn.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "shared/simulation/sight/occluders.hpp"

#include <fmt/core.h>

#include <thread>

namespace sparkwire {
namespace {

/// In seconds: the most that local effects advance in one frame, and the longest seek in a log that they
/// outlast.
constexpr double longest_local_frame = 0.25;
constexpr double longest_smooth_seek = 1;

constexpr std::chrono::milliseconds settling_interval{1};

const Caps& checked(const Caps& caps) {
    if (caps.byte_rate < limits::least_byte_rate) {
        throw Error(
            fmt::format("a byte rate must be at least {}, not {}", limits::least_byte_rate, caps.byte_rate));
    }
    return caps;
}

Viewpoint viewpoint_for(const ViewerSettings& settings) {
    return {.location = WorldLocation{checked_name("world", settings.world), place_of(settings.at)},
            .viewer = checked_name("name", settings.name),
            .caps = checked(settings.caps)};
}

CostLimits cost_limits_for(double allowance) {
    if (!(allowance > 0 && allowance <= limits::viewer_allowance)) {
        throw Error(fmt::format("an allowance must be above 0 and at most {}, not {}",
                                limits::viewer_allowance, allowance));
    }
    const auto bytes = static_cast<std::uint64_t>(allowance * limits::viewer_bytes);
    return {static_cast<std::uint64_t>(allowance * limits::viewer_steps),
            static_cast<std::size_t>(std::min<std::uint64_t>(bytes, SIZE_MAX))};
}

double checked_rewind_seconds(double seconds) {
    if (!(seconds >= 0 && seconds <= limits::rewind_seconds)) {
        throw Error(
            fmt::format("`rewind_seconds` must be from 0 to {}, not {}", limits::rewind_seconds, seconds));
    }
    return seconds;
}

double checked_moment(double tick) {
    if (!std::isfinite(tick)) {
        throw Error(fmt::format("a tick must be finite, not {}", tick));
    }
    return tick;
}

void check(const View& view, float aspect) {
    place_of(view.eye);
    const auto is_finite = [](const Float3& axis) { return std::isfinite(axis[0] + axis[1] + axis[2]); };
    if (!is_finite(view.right) || !is_finite(view.up) || !is_finite(view.back) ||
        !std::isfinite(view.height) || !(view.nearest <= view.farthest) ||
        (!view.is_orthographic() && !(view.field_of_view > 0 && view.field_of_view < 180))) {
        throw Error("a view needs finite axes, `nearest` before `farthest`, and a `height` or a field of "
                    "view below 180");
    }
    if (!(aspect > 0) || !std::isfinite(aspect)) {
        throw Error(fmt::format("a picture's aspect must be above 0, not {}", aspect));
    }
}

} // namespace

Viewer::Parts::Parts(const ViewerSettings& settings, const Connect& connect, const Record& record)
    : playhead(connect({.viewpoint = viewpoint_for(settings),
                        .persistent = true,
                        .token = settings.token,
                        .authorities = settings.authorities},
                       line),
               {.viewpoint = viewpoint_for(settings),
                .interpolate = true,
                .record = record,
                .on_sound = !settings.on_sound ? Listener::Callback()
                                               : [this, play = settings.on_sound](const Sound& sound) {
                                                     local_effects.set_rewound(playhead.is_rewound());
                                                     if (!local_effects.hides(sound.emitter)) {
                                                         play(sound);
                                                     }
                                                 },
                .cost_limits = cost_limits_for(settings.allowance),
                .jobs = settings.jobs,
                .on_predicted = [this](const TrackedEmitter& tracked) { local_effects.confirm(tracked); },
                .on_cleared = [this] { local_effects.cancel_all(); },
                .warn = warn,
                .rewind_seconds = checked_rewind_seconds(settings.rewind_seconds)}),
      local_effects(settings.on_sound) {}

bool Viewer::Parts::play(const EmitCommand& command, bool once, const Resolve& resolve) {
    if (!once && !command.prediction) {
        throw Error(R"(an effect that a viewer starts needs a "key", to stop it by)");
    }
    Start start = stamp_start(command, local_effects.new_id(), 0, once);
    if (local_effects.is_playing(command.effect, start)) {
        return true;
    }
    const std::shared_ptr<const Definition> definition = resolve(start);
    if (definition) {
        local_effects.play(command.effect, definition, start, playhead, entity_poses);
    }
    return definition != nullptr;
}

void Viewer::Parts::seek(double tick, std::chrono::milliseconds patience) {
    const double before = sought.value_or(playhead.tick() ? playhead.moment() : tick);
    const double seconds = (tick - before) / playhead.tick_rate();
    const bool jumps = std::abs(seconds) > longest_smooth_seek;
    // A log may come to the same events again, but a server's that are hidden must stay so.
    if (jumps && !playhead.source().link()) {
        local_effects.clear();
    }
    sought = jumps ? tick : std::max(before, tick);
    playhead.show(tick, patience);
    pass_time(std::max(seconds, 0.0));
}

void Viewer::Parts::pass_time(double seconds) {
    entity_poses.note_time();
    local_effects.set_rewound(playhead.is_rewound());
    if (!local_effects.empty()) {
        try {
            playhead.run_within_cost_limits([&] {
                local_effects.advance(std::min(seconds, longest_local_frame), playhead, entity_poses);
            });
        } catch (const Error&) {
            local_effects.clear(); // a tick was left half done
            throw;
        }
    }
}

Viewer::Viewer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Viewer::~Viewer() = default;

Line& Viewer::line() {
    return parts_->line;
}

void Viewer::advance(std::chrono::duration<double> elapsed) {
    if (!(elapsed.count() >= 0) || !std::isfinite(elapsed.count())) {
        throw Error(fmt::format("the time elapsed must be 0 or more, not {}", elapsed.count()));
    }
    parts_->sought.reset();
    parts_->playhead.play(elapsed);
    parts_->pass_time(elapsed.count());
}

void Viewer::seek(double tick) {
    parts_->seek(checked_moment(tick), {});
}

bool Viewer::settle(Tick tick, std::chrono::duration<double> patience) {
    const Playhead& playhead = parts_->playhead;
    for (const auto start = std::chrono::steady_clock::now();;) {
        parts_->seek(tick, settling_interval);
        if (playhead.settled() && playhead.tick() >= tick) {
            return playhead.tick() == tick;
        }
        // More can come of the present, but not of a past that was served for another place.
        const bool is_final = rewound() ? playhead.complete() && playhead.tick() == playhead.history().tick()
                                        : playhead.settled() && ended();
        if (is_final || !(std::chrono::steady_clock::now() - start < patience)) {
            return false;
        }
        if (playhead.source().link()) {
            std::this_thread::sleep_for(settling_interval);
        }
    }
}

bool Viewer::rewind(double tick) {
    Parts& parts = *parts_;
    if (!parts.playhead.rewind(checked_moment(tick))) {
        return false;
    }
    if (!parts.playhead.source().link()) {
        parts.local_effects.clear();
    }
    parts.sought.reset();
    parts.pass_time(0);
    return true;
}

void Viewer::return_to_present() {
    parts_->playhead.return_to_present();
    parts_->local_effects.set_rewound(rewound());
}

bool Viewer::rewound() const {
    return parts_->playhead.is_rewound();
}

std::optional<Tick> Viewer::earliest_tick() const {
    return parts_->playhead.earliest();
}

void Viewer::look_from(const Position& at, const std::optional<std::string>& world) {
    Viewpoint viewpoint = parts_->playhead.viewpoint();
    WorldLocation& location = viewpoint.location.value();
    location.place = place_of(at);
    if (world && *world != location.world) {
        location.world = checked_name("world", *world);
    }
    parts_->playhead.look(viewpoint);
}

void Viewer::set_caps(const Caps& caps) {
    Viewpoint viewpoint = parts_->playhead.viewpoint();
    viewpoint.caps = checked(caps);
    parts_->playhead.look(viewpoint);
}

void Viewer::place(std::uint64_t entity, const Pose& pose) {
    validate(MoveCommand{.at = checked_position(pose.at), .attitude = AttitudeChange::of(pose)});
    parts_->entity_poses.place(entity, pose);
}

bool Viewer::stop(std::uint64_t key) {
    return parts_->local_effects.stop(key);
}

bool Viewer::cancel(std::uint64_t key) {
    return parts_->local_effects.cancel(key);
}

const DrawList& Viewer::draw_list(const View& view, float aspect, const DrawSettings& settings) {
    check(view, aspect);
    Parts& parts = *parts_;
    const Playhead& playhead = parts.playhead;
    ListSettings listing = list_settings_for(playhead);
    listing.distance = settings.distance;
    listing.blocks = settings.blocks;
    listing.features =
        settings.features.value_or(parts.renderers != 0 ? DrawFeatures::all() : DrawFeatures());
    if (!(settings.pixels >= 1 && settings.pixels <= 1e6F)) {
        throw Error("a picture's height must be from 1 to 1000000 pixels");
    }
    listing.pixels = settings.pixels;

    // What the player has just done comes before all else.
    DrawAdjuster::Orders orders{.room = playhead.caps().particles};
    orders.room -= parts.local_effects.plan(parts.entity_poses, orders.room);
    orders.hides = [&parts](Id root) { return parts.local_effects.hides(root); };
    orders.hides_some = [&parts](EffectNumber effect) { return parts.local_effects.hides_some(effect); };
    if (!parts.entity_poses.empty()) {
        orders.drawn_pose_of = [&parts](Id root) {
            const TrackedEmitter* tracked = parts.playhead.history().find(root);
            return tracked != nullptr ? parts.entity_poses.drawn_pose_of(tracked->history.start)
                                      : std::nullopt;
        };
        orders.drawn_target_of = [&parts](Id root) {
            const TrackedEmitter* tracked = parts.playhead.history().find(root);
            return tracked != nullptr ? parts.entity_poses.drawn_target_of(tracked->history.start)
                                      : std::nullopt;
        };
    }
    parts.adjuster.plan(playhead.simulation(), listing.fraction, orders);
    parts.entity_poses.note_drawing();

    parts.list.begin(view, aspect, listing);
    parts.list.add(playhead.simulation(), &parts.adjuster);
    parts.local_effects.add_to(parts.list);
    parts.list.finish();
    return parts.list;
}

std::optional<Image> Viewer::texture(const Material& material) const {
    return parts_->textures.texels(material, parts_->assets);
}

std::optional<double> Viewer::tick() const {
    return parts_->playhead.tick() ? std::optional(parts_->playhead.moment()) : std::nullopt;
}

std::uint32_t Viewer::tick_rate() const {
    return parts_->playhead.tick_rate();
}

bool Viewer::connected() const {
    const std::optional<Link> link = parts_->playhead.source().link();
    return !link || link->connected;
}

bool Viewer::complete() const {
    return parts_->playhead.complete();
}

std::size_t Viewer::waiting_emitters() const {
    return parts_->playhead.counters().queued;
}

bool Viewer::ended() const {
    return parts_->playhead.ended();
}

std::size_t Viewer::particle_count() const {
    return parts_->playhead.simulation().particle_count();
}

double Viewer::sight(const Position& from, const Position& to) const {
    return sight_through(parts_->playhead.simulation(), {checked_position(from), checked_position(to)});
}

std::uint64_t Viewer::digest() const {
    return sparkwire::digest(parts_->playhead.simulation());
}

} // namespace sparkwire
