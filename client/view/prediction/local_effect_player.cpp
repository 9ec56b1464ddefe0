#include "client/view/prediction/local_effect_player.hpp"

#include "client/view/draw/list_maker.hpp"
#include "shared/simulation/timeline/attitude_change.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <utility>

namespace sparkwire {
namespace {

/// A new timeline gives out the same ids again, so the key is checked too.
const TrackedEmitter* find_predicted(const History& history, Id id, std::uint64_t key) {
    const TrackedEmitter* tracked = history.find(id);
    return tracked != nullptr && tracked->history.start.prediction &&
                   tracked->history.start.prediction->key == key
               ? tracked
               : nullptr;
}

[[noreturn]] void refuse_unplaced(std::uint64_t entity) {
    throw Error(fmt::format("entity {} has not been placed in this frame or the last", entity));
}

} // namespace

bool LocalEffectPlayer::is_playing(const std::string& name, const Start& start) const {
    return std::ranges::any_of(
        plays_, [&](const Play& play) { return play.is(name, start) && (start.once || !play.is_stopped); });
}

void LocalEffectPlayer::play(const std::string& name, const std::shared_ptr<const Definition>& definition,
                             Start start, const Playhead& playhead, const EntityPoses& entity_poses) {
    start.world = playhead.world();
    if (start.entity) {
        start.offset = start.place;
        const std::optional<DrawAdjuster::DrawnPose> drawn_pose = entity_poses.drawn_pose_of(start);
        if (!drawn_pose) {
            refuse_unplaced(*start.entity);
        }
        start.place = Place::nearest(drawn_pose->pose.at) + start.offset;
        start.attitude = AttitudeChange::of(drawn_pose->pose).applied_to(start.attitude);
    }
    if (const std::optional<std::uint64_t> entity = start.target->entity) {
        start.target.edit().offset = start.target->place;
        const std::optional<Position> drawn = entity_poses.drawn_target_of(start);
        if (!drawn) {
            refuse_unplaced(*entity);
        }
        start.target.edit().place = Place::nearest(*drawn);
    }
    // A game that rolls back may start again what it has stopped, and the server will answer only once.
    plays_.remove_if([&](const Play& play) { return play.is(name, start) && !play.confirmed; });
    make_room();
    // Each may use the whole budget, since the picture shares that out.
    const Caps& caps = playhead.caps();
    Play& play =
        plays_.emplace_back(Play{start.prediction ? std::optional(start.prediction->key) : std::nullopt, name,
                                 definition->define.culling});
    if (!playhead.is_off_for(play.culling)) {
        play.effect = std::make_unique<LocalEffect>(
            start, definition, std::max<Tick>(playhead.tick().value_or(0), 1), playhead.tick_rate(),
            SimulationSettings{
                .caps = caps, .interpolate = true, .environment = &playhead.present().environment()},
            on_sound_);
        play.effect->advance(0, entity_poses, nullptr);
    }
}

// The oldest event makes way. What runs until it is stopped does so only if there is no event.
void LocalEffectPlayer::make_room() {
    const auto has_effect = [](const Play& play) { return play.effect != nullptr; };
    if (static_cast<std::size_t>(std::ranges::count_if(plays_, has_effect)) == limits::local_effects) {
        const auto event =
            std::ranges::find_if(plays_, [](const Play& p) { return p.effect && p.effect->start().once; });
        (event != plays_.end() ? event : std::ranges::find_if(plays_, has_effect))->effect.reset();
    }
    make_room_to_remember();
}

void LocalEffectPlayer::make_room_to_remember() {
    if (plays_.size() == limits::predictions) {
        plays_.erase(std::ranges::find_if(plays_, [](const Play& play) { return !play.effect; }));
    }
}

bool LocalEffectPlayer::stop(std::uint64_t key) {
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

bool LocalEffectPlayer::cancel(std::uint64_t key) {
    return plays_.remove_if([=](const Play& play) { return play.key == key && !play.confirmed; }) != 0;
}

void LocalEffectPlayer::cancel_all() {
    // What a game plays within a killcam belongs to the past, which has not been cleared.
    plays_.remove_if([this](const Play& play) { return !play.confirmed && play.is_waiting == is_rewound_; });
}

void LocalEffectPlayer::clear() {
    plays_.clear();
    hidden_.clear();
}

void LocalEffectPlayer::set_rewound(bool is_rewound) {
    if (std::exchange(is_rewound_, is_rewound) == is_rewound) {
        return;
    }
    hidden_.clear();
    plays_.remove_if([=](const Play& play) {
        const bool runs = play.effect && !play.effect->start().once && !play.is_stopped && !play.confirmed;
        return !runs || (!is_rewound && !play.is_waiting);
    });
    for (Play& play : plays_) {
        play.is_waiting = is_rewound;
        play.is_drawn = !is_rewound;
    }
}

void LocalEffectPlayer::confirm(const TrackedEmitter& tracked) {
    const Id id = tracked.history.start.id;
    const std::uint64_t key = tracked.history.start.prediction.value().key;
    const std::string& name = tracked.definition->define.name;
    spend(plays_.size() * 2 * cost::visit);
    if (std::ranges::any_of(plays_,
                            [&](const Play& play) { return play.confirmed == id && play.key == key; })) {
        return;
    }
    const auto predicted = std::ranges::find_if(
        plays_, [&](const Play& play) { return play.key == key && play.name == name && !play.confirmed; });
    if (predicted != plays_.end()) {
        predicted->confirmed = id;
        const bool is_essential = tracked.definition->define.culling.essential;
        predicted->is_drawn = !is_essential;
        // The viewer's settings may silence its own copy, unless that is essential too.
        if (predicted->is_waiting || (is_essential && !predicted->culling.essential)) {
            predicted->effect.reset();
        } else {
            hidden_[id] = {key, tracked.history.start.effect};
        }
    } else {
        // It plays as any other does, and a prediction that comes after it will do nothing.
        make_room_to_remember();
        plays_.push_back({.key = key, .name = name, .confirmed = id});
    }
}

void LocalEffectPlayer::advance(double seconds, const Playhead& playhead, const EntityPoses& entity_poses) {
    for (Play& play : plays_) {
        advance(play, seconds, playhead, entity_poses);
    }
    const History& history = playhead.history();
    plays_.remove_if([&](const Play& play) {
        const bool is_over = !play.effect && (!play.key || play.age > limits::prediction_seconds);
        // What the server has kept running has no stand-in any more.
        if (const TrackedEmitter* tracked =
                is_over && play.confirmed ? history.find(*play.confirmed) : nullptr;
            tracked != nullptr && !tracked->finished) {
            hidden_.erase(*play.confirmed);
        }
        return is_over;
    });
    std::erase_if(hidden_, [&](const auto& entry) {
        return find_predicted(history, entry.first, entry.second.key) == nullptr;
    });
}

void LocalEffectPlayer::advance(Play& play, double seconds, const Playhead& playhead,
                                const EntityPoses& entity_poses) {
    play.age += seconds;
    if (!play.effect || play.is_waiting) {
        return;
    }
    const TrackedEmitter* tracked =
        play.confirmed ? find_predicted(playhead.history(), *play.confirmed, *play.key) : nullptr;
    // The server's is the younger, so if that has gone it was taken away.
    if ((play.confirmed && tracked == nullptr) || playhead.is_off_for(play.culling) ||
        play.effect->start().world != playhead.world()) {
        play.effect.reset();
        return;
    }
    if (tracked != nullptr && !std::exchange(play.is_taken_over, true)) {
        play.effect->take_over(*tracked, playhead.tick_rate());
    }
    if (tracked != nullptr) {
        play.effect->follow_parameters(*tracked, *playhead.history().tick());
    }
    if (tracked != nullptr && tracked->history.stop) {
        play.is_stopped = true;
        play.effect->stop();
    }
    play.effect->advance(seconds, entity_poses, tracked);
    if (play.effect->has_finished()) {
        play.effect.reset();
    }
}

std::size_t LocalEffectPlayer::plan(const EntityPoses& entity_poses, std::size_t room) {
    std::size_t shown = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile libstdc++'s views::reverse
    for (auto play = plays_.rbegin(); play != plays_.rend(); ++play) {
        shown += play->effect && play->is_drawn ? play->effect->plan(entity_poses, room - shown) : 0;
    }
    return shown;
}

bool LocalEffectPlayer::hides_some(EffectNumber effect) const {
    return std::ranges::any_of(hidden_, [=](const auto& entry) { return entry.second.effect == effect; });
}

void LocalEffectPlayer::add_to(ListMaker& list) const {
    for (const Play& play : plays_) {
        if (play.effect && play.is_drawn) {
            list.add(play.effect->simulation(), &play.effect->adjuster());
        }
    }
}

} // namespace sparkwire
