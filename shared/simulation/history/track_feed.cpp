#include "shared/simulation/history/track_feed.hpp"

#include <utility>

namespace sparkwire {
namespace {

template <class State>
State without_names(State state) {
    state.audience = state.audience.without_names();
    return state;
}

/// What the state at `index` sweeps from. Null if it does not.
template <class State>
const Dated<State>* swept_from(std::span<const Dated<State>> states, std::size_t index) {
    return index != 0 && index < states.size() && states[index].change.continues(states[index - 1].change)
               ? &states[index - 1]
               : nullptr;
}

/// Those that decide the ticks from `first` on.
template <class State>
std::span<const Dated<State>> states_from(const Tracks<State>& tracks, Id id, Tick first) {
    const auto* track = tracks.find(id);
    if (track == nullptr) {
        return {};
    }
    const std::span<const Dated<State>> all = track->states;
    const Dated<State>* current = track->at(first);
    const std::size_t index = current != nullptr ? static_cast<std::size_t>(current - all.data()) : 0;
    return all.subspan(all[index].tick == first && swept_from(all, index) != nullptr ? index - 1 : index);
}

} // namespace

template <class State>
void TrackFeed<State>::add(const ScopedNeed& need) {
    if (needs_.insert(need).second) {
        new_needs_.push_back(need);
    }
}

template <class State>
void TrackFeed<State>::review() {
    needs_.clear();
    reviews_ = true;
}

template <class State>
void TrackFeed<State>::forget_sent_states() {
    for (auto& [id, sent] : sent_) {
        sent.ticks.clear();
    }
}

template <class State>
std::span<const Tick> TrackFeed<State>::sent_ticks(Id id) const {
    const auto sent = sent_.find(id);
    return sent != sent_.end() ? sent->second.ticks : std::span<const Tick>();
}

template <class State>
bool TrackFeed<State>::is_needed(const State& state, const CellBox& cells, const Interest& interest) const {
    if (!interest.location()) {
        return interest.grant().allows(state.world_name());
    }
    const NameKey world = key_of(state.world_name());
    const CellBox chunks = cells.chunks();
    const AudienceScope scope = state.audience.scope();
    return std::ranges::any_of(needs_, [&](const ScopedNeed& need) {
        return need.world == world && (scope == 0 || scope == need.scope.value_or(scope)) &&
               need.chunks.overlaps(chunks);
    });
}

template <class State>
bool TrackFeed<State>::is_visible(States states, std::size_t index, const Interest& interest) const {
    const State& state = states[index].change;
    const Dated<State>* before = swept_from(states, index);
    return state.is_open() &&
           is_needed(state,
                     extent_of(state) | (before != nullptr ? extent_of(before->change) : CellBox::none()),
                     interest) &&
           interest.is_in(state.audience.names());
}

template <class State>
std::set<Id> TrackFeed<State>::follow(const Tracks<State>& tracks, Tick past_from, const Interest& interest,
                                      std::vector<Entry>& entries) {
    std::set<Id> unsure;
    if (needs_.empty() && sent_.empty() && interest.location()) {
        reviews_ = false;
        return unsure;
    }
    for (const auto& [id, was_replaced] : tracks.changes()) {
        if (const States states = states_from(tracks, id, past_from);
            was_replaced || !pass_on(states, interest, entries)) {
            send_history(id, states, true, interest, entries);
            unsure.insert(id);
        }
    }
    for (auto sent = sent_.begin(); reviews_ && sent != sent_.end(); ++sent) {
        unsure.insert(sent->first);
    }
    const auto& all = tracks.tracks();
    for (auto track = all.begin(); (reviews_ || !new_needs_.empty()) && track != all.end(); ++track) {
        const CellBox chunks = track->second.extent.chunks();
        if (!interest.location() || std::ranges::any_of(new_needs_, [&](const ScopedNeed& need) {
                return need.chunks.overlaps(chunks);
            })) {
            unsure.insert(track->first);
        }
    }
    for (const Id id : unsure) {
        send_history(id, states_from(tracks, id, past_from), false, interest, entries);
    }
    new_needs_.clear();
    reviews_ = false;
    return unsure;
}

template <class State>
bool TrackFeed<State>::pass_on(States states, const Interest& interest, std::vector<Entry>& entries) {
    const std::size_t last = states.size() - 1;
    const auto& [tick, state] = states[last];
    if (!is_visible(states, last, interest)) {
        if (const auto sent = sent_.find(state.id);
            sent != sent_.end() && std::exchange(sent->second.is_open, false)) {
            entries.emplace_back(state.closed());
        }
        return true;
    }
    Sent& sent = sent_[state.id];
    const bool has_last =
        last != 0 && sent.is_open && !sent.ticks.empty() && sent.ticks.back() == states[last - 1].tick;
    if (!has_last && swept_from(states, last) != nullptr) {
        return false;
    }
    sent.forget_before(states.front().tick);
    sent.ticks.push_back(tick);
    sent.is_open = true;
    entries.push_back(entry_for(without_names(state), has_last && state.is_move_of(states[last - 1].change)));
    return true;
}

// The history is sent only if the viewer lacks some of it, or needs none of what it has.
template <class State>
void TrackFeed<State>::send_history(Id id, States states, bool was_replaced, const Interest& interest,
                                    std::vector<Entry>& entries) {
    const auto sent = sent_.find(id);
    if (sent != sent_.end() && !was_replaced && !states.empty()) {
        sent->second.forget_before(states.front().tick);
        if (sent->second.ticks.size() == states.size() && is_visible(states, states.size() - 1, interest)) {
            return;
        }
    }
    StateHistory<State> history{id};
    Sent due;
    for (std::size_t i = 0; i < states.size(); ++i) {
        const auto& [tick, state] = states[i];
        if (is_visible(states, i, interest) ||
            (swept_from(states, i + 1) != nullptr && is_visible(states, i + 1, interest))) {
            history.states.push_back({tick, without_names(state)});
            due.ticks.push_back(tick);
            due.is_open = true;
        } else if (std::exchange(due.is_open, false)) {
            history.states.push_back({tick, state.closed()});
        }
    }
    if (due.ticks.empty()) {
        if (sent != sent_.end() && (reviews_ || was_replaced)) {
            sent_.erase(sent);
            entries.emplace_back(std::move(history));
        }
    } else if (was_replaced || sent == sent_.end() || !std::ranges::includes(sent->second.ticks, due.ticks)) {
        sent_[id] = std::move(due);
        entries.emplace_back(std::move(history));
    }
}

template class TrackFeed<Attractor>;
template class TrackFeed<Collider>;

} // namespace sparkwire
