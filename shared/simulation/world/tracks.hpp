// The states that attractors, or colliders, have had over as much of the past as particles may need.
#pragma once

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/timeline/stored_size.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

template <class State>
class Tracks {
public:
    struct Track {
        std::vector<Dated<State>> states; ///< at least one
        CellBox extent = CellBox::none(); ///< of all that they reach

        /// The one that holds at `tick`. Null if they all come later.
        [[nodiscard]] const Dated<State>* at(Tick tick) const {
            const auto later = states.back().tick <= tick
                                   ? states.end()
                                   : std::ranges::upper_bound(states, tick, {}, &Dated<State>::tick);
            return later != states.begin() ? &*std::prev(later) : nullptr;
        }
    };

    /// A state replaces any of the same tick. Throws an Error if there would be too many tracks.
    void apply(const State& state, Tick tick) {
        if (tracks_.size() == limits::attractor_tracks) {
            throw Error("over " + std::to_string(limits::attractor_tracks) +
                        " attractors, or colliders, are open or have just closed");
        }
        Track& track = tracks_[state.id];
        if (!track.states.empty() && track.states.back().tick == tick) {
            stored_bytes_ -= bytes_of(track, track.states.size() - 1);
            track.states.pop_back();
        }
        track.states.push_back({tick, state});
        stored_bytes_ += bytes_of(track, track.states.size() - 1);
        extend(track, state);
        changes_.try_emplace(state.id, false);
    }

    /// The same.
    void replace_history(const StateHistory<State>& history) {
        if (const auto replaced = tracks_.find(history.id); replaced != tracks_.end()) {
            forget_first(replaced->second, replaced->second.states.size());
            tracks_.erase(replaced);
        }
        for (auto [tick, state] : history.states) {
            state.id = history.id;
            apply(state, tick);
        }
        changes_[history.id] = true;
    }

    /// Keeps no way to tell how things were before `tick`.
    void forget_before(Tick tick) {
        spend(tracks_.size() * 8 * cost::visit);
        for (auto entry = tracks_.begin(); entry != tracks_.end();) {
            Track& track = entry->second;
            const auto old = static_cast<std::size_t>(
                std::ranges::lower_bound(track.states, tick, {}, &Dated<State>::tick) - track.states.begin());
            const bool is_over = old == track.states.size() && !track.states.back().change.is_open();
            if (is_over || old > 1) {
                forget_first(track, is_over ? old : old - 1);
            }
            entry = is_over ? tracks_.erase(entry) : std::next(entry);
        }
    }

    /// Adds entries that bring another to this state.
    void tell(Frame& frame) const {
        for (const auto& [id, track] : tracks_) {
            frame.entries.emplace_back(StateHistory<State>{id, track.states});
        }
    }

    [[nodiscard]] const std::map<Id, Track>& tracks() const { return tracks_; }

    /// Null if there is none.
    [[nodiscard]] const Track* find(Id id) const {
        const auto found = tracks_.find(id);
        return found != tracks_.end() ? &found->second : nullptr;
    }

    /// As `stored_size` counts them.
    [[nodiscard]] std::size_t stored_bytes() const { return stored_bytes_; }

    /// Since `clear_changes`, each with whether a history replaced it.
    [[nodiscard]] const std::map<Id, bool>& changes() const { return changes_; }
    void clear_changes() { changes_.clear(); }

private:
    static std::size_t bytes_of(const Track& track, std::size_t index) {
        return stored_size(std::span<const Dated<State>>(track.states), index);
    }

    static void extend(Track& track, const State& state) {
        track.extent = state.is_open() ? track.extent | extent_of(state) : track.extent;
    }

    // The first that stays is then stored whole.
    void forget_first(Track& track, std::size_t count) {
        spend(cost::lookup + track.states.size() * 4 * cost::visit);
        for (std::size_t i = 0; i <= count && i < track.states.size(); ++i) {
            stored_bytes_ -= bytes_of(track, i);
        }
        track.states.erase(track.states.begin(), track.states.begin() + static_cast<std::ptrdiff_t>(count));
        stored_bytes_ += track.states.empty() ? 0 : bytes_of(track, 0);
        track.extent = CellBox::none();
        for (const Dated<State>& state : track.states) {
            extend(track, state.change);
        }
    }

    std::map<Id, Track> tracks_;
    std::size_t stored_bytes_ = 0;
    std::map<Id, bool> changes_;
};

} // namespace sparkwire
