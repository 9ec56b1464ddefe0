// What a viewer plays itself, in front of its timeline, and how that meets the server's word on it.
//
// A prediction is a round trip older than the server's event when that comes, so to show the event from its
// start would play it twice. The event stays in the timeline's simulation, and so in the digest, but is
// hidden for all its life. The local effect takes on what the event says, at its own age, and is shown in its
// place. An essential event is shown all the same, since every viewer must see it alike, and its local effect
// goes on only for its sounds.
#pragma once

#include "client/view/playhead.hpp"
#include "client/view/prediction/local_effect.hpp"

#include <list>

namespace sparkwire {

class ListMaker;

class LocalEffectPlayer {
public:
    explicit LocalEffectPlayer(Listener::Callback on_sound) : on_sound_(std::move(on_sound)) {}

    /// For an effect that is about to be played.
    Id new_id() { return ++last_id_; }

    /// An effect of that name has been played with the key that `start` has, so it must not be again.
    [[nodiscard]] bool is_playing(const std::string& name, const Start& start) const;

    /// Throws an Error if it follows or aims at an entity that has not been placed.
    void play(const std::string& name, const std::shared_ptr<const Definition>& definition, Start start,
              const Playhead& playhead, const EntityPoses& entity_poses);

    bool stop(std::uint64_t key);
    bool cancel(std::uint64_t key);

    /// Takes away all that the server has not confirmed. If it does so later, its own emitter is shown.
    void cancel_all();

    /// Forgets everything, as after a jump in time.
    void clear();

    /// Call it whenever the playhead may have wound back or returned. Each ends the effects that are playing,
    /// and the timeline's show in their place. Only a running effect that the server has not confirmed
    /// outlasts a rewind: it waits, unseen, for the present.
    void set_rewound(bool is_rewound);

    /// The timeline has an emitter that this viewer may have predicted.
    void confirm(const TrackedEmitter& tracked);

    /// Call it after the playhead has moved.
    void advance(double seconds, const Playhead& playhead, const EntityPoses& entity_poses);

    /// Prepares a picture of up to `room` particles, the newest effects first, and returns how many it has.
    std::size_t plan(const EntityPoses& entity_poses, std::size_t room);
    void add_to(ListMaker& list) const;

    [[nodiscard]] bool empty() const { return plays_.empty() && hidden_.empty(); }
    [[nodiscard]] bool hides_some(EffectNumber effect) const;

    /// It is one of the timeline's emitters, which a local effect stands in for.
    [[nodiscard]] bool hides(Id id) const { return hidden_.contains(id); }

private:
    /// An effect that is playing, or a key that is remembered.
    struct Play {
        std::optional<std::uint64_t> key;
        std::string name;
        CullingSettings culling;
        std::unique_ptr<LocalEffect> effect;
        double age = 0; ///< seconds since it began, or since the game stopped it
        std::optional<Id> confirmed;
        bool is_stopped = false;
        bool is_taken_over = false;
        bool is_drawn = true;
        bool is_waiting = false; ///< for the playhead to return to the present

        [[nodiscard]] bool is(const std::string& effect_name, const Start& start) const {
            return start.prediction && key == start.prediction->key && name == effect_name;
        }
    };

    struct HiddenEmitter {
        std::uint64_t key = 0;
        EffectNumber effect = 0;
    };

    void advance(Play& play, double seconds, const Playhead& playhead, const EntityPoses& entity_poses);
    void make_room();
    void make_room_to_remember();

    Listener::Callback on_sound_;
    std::list<Play> plays_; ///< the oldest first
    std::map<Id, HiddenEmitter> hidden_;
    bool is_rewound_ = false;
    Id last_id_ = derived_id_bit >> 1; ///< beyond those that an authority will reach
};

} // namespace sparkwire
