// The part of each attractor's, or collider's, past that one viewer has.
//
// It gets only the states that are addressed to it and can touch something that it sees. To the viewer, a
// track closes when it leaves those and opens when it comes back, so it shows nothing of where it has been.
// The exception is the one state from which a collider sweeps into them.
#pragma once

#include "shared/simulation/history/interest.hpp"

namespace sparkwire {

/// Chunks in which particles of one scope feel attractors, or colliders.
struct ScopedNeed {
    NameKey world = 0;
    CellBox chunks;
    std::optional<AudienceScope> scope; ///< none is any

    auto operator<=>(const ScopedNeed&) const = default;
};

template <class State>
class TrackFeed {
public:
    void add(const ScopedNeed& need);

    /// The needs are about to be added afresh, and the next `follow` takes away what they leave out.
    void review();

    /// The viewer may have forgotten states that it now needs.
    void forget_sent_states();

    /// Appends what keeps the viewer up with the history's last frame. A viewer that is at no place needs all
    /// that is addressed to it. Returns the tracks whose whole past it has looked at: after `review`, all
    /// that the viewer has.
    std::set<Id> follow(const Tracks<State>& tracks, Tick past_from, const Interest& interest,
                        std::vector<Entry>& entries);

    /// Of the open states that the viewer has, in order.
    [[nodiscard]] std::span<const Tick> sent_ticks(Id id) const;

    /// Whether an open state would matter to the viewer, if it reached just those cells.
    [[nodiscard]] bool is_needed(const State& state, const CellBox& cells, const Interest& interest) const;

private:
    using States = std::span<const Dated<State>>;
    struct Sent {
        std::vector<Tick> ticks;
        bool is_open = false;

        void forget_before(Tick tick) { ticks.erase(ticks.begin(), std::ranges::lower_bound(ticks, tick)); }
    };

    [[nodiscard]] bool is_visible(States states, std::size_t index, const Interest& interest) const;
    /// False if the viewer needs the track's history.
    bool pass_on(States states, const Interest& interest, std::vector<Entry>& entries);
    void send_history(Id id, States states, bool was_replaced, const Interest& interest,
                      std::vector<Entry>& entries);

    std::set<ScopedNeed> needs_;
    std::vector<ScopedNeed> new_needs_;
    bool reviews_ = false;
    std::map<Id, Sent> sent_;
};

} // namespace sparkwire
