#include "client/embedding/foreground.hpp"

#include "client/draw/list_maker.hpp"
#include "shared/builder/command_builder.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// A new timeline gives out the same ids again, so the key is checked too.
const Kept* find_predicted(const History& history, Id id, std::uint64_t key) {
    const Kept* kept = history.find(id);
    return kept != nullptr && kept->story.start.prediction && kept->story.start.prediction->key == key
               ? kept
               : nullptr;
}

std::string world_of(const Playhead& playhead) {
    return playhead.vantage().value_or(Vantage()).world;
}

} // namespace

void Foreground::play(const EmitCommand& command, bool once, OwnEffects& effects, const Playhead& playhead,
                      const Placings& placings) {
    if (command.delay != 0 || command.anchor || command.past) {
        throw Error(R"(a viewer plays its own effects at once and on entities, with no "delay" or "anchor")");
    }
    const std::optional<std::uint64_t> key =
        command.prediction ? std::optional(command.prediction->key) : std::nullopt;
    const auto is_same = [&](const Play& play) {
        return key && play.key == key && play.name == command.effect;
    };
    if (std::ranges::any_of(plays_,
                            [&](const Play& play) { return is_same(play) && (once || !play.is_stopped); })) {
        return;
    }
    Start start{.id = ++last_id_,
                .seed = seed_of(command, 0, last_id_),
                .place = place_of(command.at),
                .once = once,
                .world = world_of(playhead),
                .attitude = command.attitude.applied_to({}),
                .entity = command.entity};
    if (start.entity) {
        start.offset = start.place;
        const std::optional<Retouch::Tie> tie = placings.tie_of(start);
        if (!tie) {
            throw Error(
                fmt::format("entity {} has not been placed in this frame or the last", *start.entity));
        }
        start.place = Place::nearest(tie->pose.at) + start.offset;
        start.attitude = attitude_of(tie->pose).applied_to(start.attitude);
    }
    effects.set_tick_rate(playhead.tick_rate());
    const std::shared_ptr<const Definition> definition = effects.cast(command, start);
    // A game that rolls back may start again what it has stopped, and the server will answer only once.
    plays_.remove_if([&](const Play& play) { return is_same(play) && !play.confirmed; });
    make_room();
    // Each may use the whole budget, since the picture shares that out.
    const Caps caps = playhead.tick() ? playhead.caps() : playhead.viewpoint().caps;
    Play& play = plays_.emplace_back(Play{key, command.effect});
    if (!caps.off) {
        play.effect = std::make_unique<LocalEffect>(
            start, definition, std::max<Tick>(playhead.tick().value_or(0), 1), playhead.tick_rate(),
            SimulationSettings{
                .caps = caps, .interpolate = true, .environment = &playhead.history().environment()});
        play.effect->advance(0, placings, nullptr, on_sound_);
    }
}

// The oldest event makes way. What runs until it is stopped does so only if there is no event.
void Foreground::make_room() {
    const auto is_playing = [](const Play& play) { return play.effect != nullptr; };
    if (static_cast<std::size_t>(std::ranges::count_if(plays_, is_playing)) == limits::local_effects) {
        const auto event =
            std::ranges::find_if(plays_, [](const Play& p) { return p.effect && p.effect->start().once; });
        (event != plays_.end() ? event : std::ranges::find_if(plays_, is_playing))->effect.reset();
    }
    make_room_to_remember();
}

void Foreground::make_room_to_remember() {
    if (plays_.size() == limits::predictions) {
        plays_.erase(std::ranges::find_if(plays_, [](const Play& play) { return !play.effect; }));
    }
}

bool Foreground::stop(std::uint64_t key) {
    bool has_stopped = false;
    for (Play& play : plays_) {
        if (play.key == key && play.effect && !play.is_stopped) {
            play.effect->stop();
            play.age = 0;
            has_stopped = play.is_stopped = true;
        }
    }
    return has_stopped;
}

bool Foreground::cancel(std::uint64_t key) {
    return plays_.remove_if([=](const Play& play) { return play.key == key && !play.confirmed; }) != 0;
}

void Foreground::clear() {
    plays_.clear();
    hidden_.clear();
}

void Foreground::confirm(const Kept& kept) {
    const Id id = kept.story.start.id;
    const std::uint64_t key = kept.story.start.prediction.value().key;
    const std::string& name = kept.definition->define.name;
    spend(plays_.size() * 2 * cost::visit);
    if (std::ranges::any_of(plays_,
                            [&](const Play& play) { return play.confirmed == id && play.key == key; })) {
        return;
    }
    const auto predicted = std::ranges::find_if(
        plays_, [&](const Play& play) { return play.key == key && play.name == name && !play.confirmed; });
    if (predicted != plays_.end()) {
        predicted->confirmed = id;
        hidden_[id] = key;
    } else {
        // It plays as any other does, and a prediction that comes after it will do nothing.
        make_room_to_remember();
        plays_.push_back({.key = key, .name = name, .confirmed = id});
    }
}

void Foreground::advance(double seconds, const Playhead& playhead, const Placings& placings) {
    for (Play& play : plays_) {
        advance(play, seconds, playhead, placings);
    }
    const History& history = playhead.history();
    plays_.remove_if([&](const Play& play) {
        const bool is_over = !play.effect && (!play.key || play.age > limits::prediction_seconds);
        // What the server has kept running has no stand-in any more.
        if (const Kept* kept = is_over && play.confirmed ? history.find(*play.confirmed) : nullptr;
            kept != nullptr && !kept->finished) {
            hidden_.erase(*play.confirmed);
        }
        return is_over;
    });
    std::erase_if(hidden_, [&](const auto& entry) {
        return find_predicted(history, entry.first, entry.second) == nullptr;
    });
}

void Foreground::advance(Play& play, double seconds, const Playhead& playhead, const Placings& placings) {
    play.age += seconds;
    if (!play.effect) {
        return;
    }
    const Kept* kept =
        play.confirmed ? find_predicted(playhead.history(), *play.confirmed, *play.key) : nullptr;
    // The server's is the younger, so if that has gone it was taken away.
    if ((play.confirmed && kept == nullptr) || playhead.caps().off ||
        play.effect->start().world != world_of(playhead)) {
        play.effect.reset();
        return;
    }
    if (kept != nullptr && !std::exchange(play.is_taken_over, true)) {
        play.effect->take_over(*kept, playhead.tick_rate());
    }
    if (kept != nullptr && kept->story.stop) {
        play.is_stopped = true;
        play.effect->stop();
    }
    play.effect->advance(seconds, placings, kept, on_sound_);
    if (play.effect->has_finished()) {
        play.effect.reset();
    }
}

std::size_t Foreground::plan(const Placings& placings, std::size_t room) {
    std::size_t shown = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile libstdc++'s views::reverse
    for (auto play = plays_.rbegin(); play != plays_.rend(); ++play) {
        shown += play->effect ? play->effect->plan(placings, room - shown) : 0;
    }
    return shown;
}

void Foreground::add_to(ListMaker& list) const {
    for (const Play& play : plays_) {
        if (play.effect) {
            list.add(play.effect->simulation(), &play.effect->retouch());
        }
    }
}

} // namespace sparkwire
