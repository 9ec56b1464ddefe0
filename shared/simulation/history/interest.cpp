#include "shared/simulation/history/interest.hpp"

#include "shared/simulation/history/emitter_history.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// About how many bytes it takes to send an emitter. What is really sent is charged afterwards.
std::size_t cost_of(const TrackedEmitter& tracked, bool as_history) {
    const EmitterHistory& history = tracked.history;
    const std::size_t target_bytes = history.start.target ? 40 + 6 * history.target_path.size() : 0;
    if (!as_history) {
        const bool is_packed =
            history.start.once && history.start.anchor == 0 && !history.start.entity && !history.start.target;
        return (is_packed ? 16 : 100) + target_bytes +
               5 * (history.start.arguments.size() + history.parameter_changes.size());
    }
    std::size_t bytes = 150 + target_bytes + 6 * (history.path.size() + history.parameter_changes.size()) +
                        (history.start.extent ? sizeof(Argument) * history.start.arguments.size() : 0);
    for (const Part& part : tracked.definition->effect.parts) {
        bytes += part.is_root ? 30 + sizeof(Lane) * part.tick.columns : 0;
    }
    return bytes;
}

constexpr std::size_t move_cost = 9;

/// It changes the particles of a viewer that was in the audience before and still is.
bool shows(const TrackedEmitter& tracked, const AudienceChange& change) {
    const EmitterHistory& history = tracked.history;
    const StampedAudience& before =
        &change == history.audience_changes.data() ? history.start.audience : (&change)[-1].audience;
    return redacted(change.audience, tracked) != redacted(before, tracked) ||
           (change.breaks_trail && std::ranges::binary_search(history.path, change.tick, {}, &Sample::tick));
}

} // namespace

StampedAudience redacted(const StampedAudience& audience, const TrackedEmitter& tracked) {
    const Senses& senses = tracked.definition->senses;
    return senses.attractors || senses.collisions ? audience.without_names() : StampedAudience();
}

void Interest::set_viewpoint(const Viewpoint& viewpoint) {
    const bool is_another = viewpoint.viewer != viewpoint_.viewer || viewpoint.access != viewpoint_.access;
    if (is_another || viewpoint.caps != viewpoint_.caps) {
        regrouped_ = regrouped_ || is_another;
        terms_version_.reset();
        unsure_ = true;
    }
    viewpoint_ = viewpoint;
}

const Update& Interest::follow(const History& history, ByteBudget* byte_budget) {
    return update(history, byte_budget, history.was_fresh(), true);
}

const Update& Interest::restart(const History& history, ByteBudget* byte_budget) {
    return update(history, byte_budget, true, false);
}

const Update& Interest::refresh(const History& history) {
    return update(history, nullptr, false, false);
}

void Interest::read_pin(const History& history) {
    const WorldLocation* pin =
        viewpoint_.access == Viewpoint::Access::everything ? nullptr : history.pin_for(viewpoint_.viewer);
    if (pin != nullptr ? pin_ != *pin : pin_.has_value()) {
        pin_ = pin != nullptr ? std::optional(*pin) : std::nullopt;
    }
}

std::optional<WorldLocation> Interest::note_location() {
    if (location() == last_location_) {
        return std::nullopt;
    }
    std::optional<WorldLocation> before = std::exchange(last_location_, location());
    if (before && last_location_ && before->world == last_location_->world) {
        return before;
    }
    terms_version_.reset();
    unsure_ = true;
    return std::nullopt;
}

void Interest::read_terms(const History& history) {
    if (std::exchange(terms_version_, history.terms_version()) == history.terms_version()) {
        return;
    }
    const Terms before = terms_;
    const std::optional<Names> worlds_before = grant_.worlds;
    if (!has_own_grant_) {
        const Grant* recorded = viewpoint_.access == Viewpoint::Access::addressed
                                    ? history.grant_for(viewpoint_.viewer)
                                    : nullptr;
        grant_ = recorded != nullptr ? *recorded : Grant();
    }
    terms_ = viewpoint_.access == Viewpoint::Access::everything
                 ? Terms()
                 : grant_.applied_to(history.terms_for(viewpoint_.viewer));
    if (location() && !grant_.allows(location()->world)) {
        terms_.settings[Setting::off] = 1;
    }
    caps_ = viewpoint_.caps.within(terms_);
    is_off_by_terms_ = Caps().within(terms_).off;
    regrouped_ = regrouped_ || terms_.groups != before.groups || grant_.worlds != worlds_before;
    unsure_ = unsure_ || regrouped_ || terms_ != before;
}

const Update& Interest::update(const History& history, ByteBudget* byte_budget, bool fresh,
                               bool has_changes) {
    update_.clear();
    update_.fresh = fresh;
    if (fresh) {
        members_ = {};
        watched_.clear();
        unsure_ = true;
    }
    read_pin(history);
    const std::optional<WorldLocation> moved_from = note_location();
    read_terms(history);

    thread_local std::vector<Candidate> candidates; // one stays in the cache, where one for each would not
    candidates.clear();
    find_candidates(history, moved_from, has_changes, candidates);
    unsure_ = false;
    for (const Candidate& candidate : candidates) {
        examine(history, candidate, has_changes);
    }
    members_.settle();
    update_.regranted = std::exchange(regrouped_, false);
    if (byte_budget != nullptr) {
        byte_budget->set_rate(caps_.byte_rate);
        spend_byte_budget(*byte_budget, *history.tick());
    }
    return update_;
}

void Interest::find_candidates(const History& history, const std::optional<WorldLocation>& moved_from,
                               bool has_changes, std::vector<Candidate>& candidates) const {
    static const std::optional<WorldLocation> everywhere;
    const std::optional<WorldLocation>& around = caps_.film ? everywhere : location();
    std::vector<Id> ids(watched_.begin(), watched_.end());
    if (unsure_) {
        history.all().find(around, ids);
        members_.list(ids);
    } else if (around) {
        if (has_changes) {
            history.changed().find(*around, 2 * margin_, candidates);
        }
        if (moved_from) {
            history.all().find_crossed(*moved_from, *around, margin_, ids);
        }
    } else if (has_changes) {
        candidates = history.changed().all();
    }
    const auto merge = [&](const auto& append_in_order) {
        const auto count = static_cast<std::ptrdiff_t>(candidates.size());
        append_in_order();
        std::ranges::inplace_merge(candidates, candidates.begin() + count, {}, &Candidate::id);
        const auto is_same = [](const Candidate& one, const Candidate& other) { return one.id == other.id; };
        candidates.erase(std::unique(candidates.begin(), candidates.end(), is_same), candidates.end());
    };
    if (moved_from && has_changes) { // a member may have changed in the part that the viewer has left
        merge([&] { history.changed().find(*moved_from, 2 * margin_, candidates); });
    }
    if (!ids.empty()) {
        std::ranges::sort(ids);
        merge([&] {
            for (const Id id : ids) {
                candidates.push_back({id, history.find(id)});
            }
        });
    }
}

std::optional<const AudienceChange*> Interest::entrance(const TrackedEmitter& tracked) const {
    const EmitterHistory& history = tracked.history;
    const std::optional<const AudienceChange*> change =
        history.audience_changes.empty() && history.start.audience.is_everyone()
            ? nullptr
            : sparkwire::entrance(history, [this](const Audience& audience) { return is_in(audience); });
    // A viewer that comes in with the stop would see no particle, but would learn where the target was.
    const bool comes_with_stop =
        change && (*change != nullptr ? history.stop == (*change)->tick
                                      : history.stop == history.since && !history.checkpoint);
    return history.start.target && comes_with_stop ? std::nullopt : change;
}

bool Interest::is_in(const Audience& audience) const {
    static const Names no_groups;
    return viewpoint_.access == Viewpoint::Access::addressed
               ? audience.includes(viewpoint_.viewer, terms_.groups ? *terms_.groups : no_groups)
               : viewpoint_.access == Viewpoint::Access::everything || audience.is_everyone();
}

void Interest::examine(const History& history, const Candidate& candidate, bool has_changes) {
    const auto [id, tracked] = candidate;
    if (tracked == nullptr) {
        leave(id, history.was_dropped(id)); // one that has ended ends for the viewer too
        return;
    }
    const EmitterHistory& emitter_history = tracked->history;
    const std::optional<WorldLocation>& location = this->location();
    const std::optional<const AudienceChange*> change = entrance(*tracked);
    if (!change || (caps_.off && is_off_for(tracked->definition->define.culling)) ||
        (location ? location->world != emitter_history.start.world
                  : !grant_.allows(emitter_history.start.world))) {
        leave(id, true);
        return;
    }
    const State state = members_[id];
    const double range = tracked->range() + (state != State::absent ? 2 : 1) * margin_;
    if (!location || caps_.film || is_near(emitter_history, location->place, range)) {
        watched_.erase(id);
    } else if (has_been_near(
                   emitter_history,
                   std::max(tracked->window(*history.tick()), *change != nullptr ? (*change)->tick : 0),
                   location->place, range)) {
        watched_.insert(id);
    } else {
        leave(id, true);
        return;
    }

    const TrackedEmitter::FrameChanges changes =
        has_changes ? tracked->changes : TrackedEmitter::FrameChanges();
    if (state == State::absent) {
        members_.set(id, caps_.byte_rate == no_cap ? State::had : State::arriving);
        (changes.begun ? update_.begun : update_.entered).push_back(tracked);
    } else if (state == State::withheld) {
        if (!emitter_history.start.once) { // an event is lost, but a running emitter only waits
            update_.entered.push_back(tracked);
        }
        return;
    } else if (changes.replaced || (regrouped_ && !emitter_history.audience_changes.empty())) {
        update_.entered.push_back(tracked);
        return;
    } else {
        if (changes.has_move()) {
            update_.moved.push_back(tracked);
        }
        if (changes.readdressed && shows(*tracked, emitter_history.audience_changes.back())) {
            update_.readdressed.push_back(tracked);
        }
    }
    if (!update_.entered.empty() && update_.entered.back() == tracked) {
        return; // its history has the rest
    }
    if (changes.stopped) {
        update_.stopped.push_back(tracked);
    }
    if (changes.adjusted) {
        update_.adjusted.push_back(tracked);
    }
}

void Interest::leave(Id id, bool tell) {
    if (const State state = members_.set(id, State::absent); state != State::absent) {
        if (tell && state != State::withheld) {
            update_.dropped.push_back(id);
        }
        watched_.erase(id);
    }
}

void Interest::spend_byte_budget(ByteBudget& byte_budget, Tick now) {
    if (byte_budget.rate() == no_cap) {
        for (const TrackedEmitter* tracked : update_.entered) { // which an earlier rate may have withheld
            members_.set(tracked->history.start.id, State::had);
        }
        return;
    }
    struct BudgetRequest {
        const TrackedEmitter* tracked;
        std::size_t bytes;
        bool is_upkeep;
    };
    std::vector<BudgetRequest> requests;
    for (const TrackedEmitter* tracked : update_.moved) {
        const bool has_both = tracked->changes.moved && tracked->changes.target_moved;
        requests.push_back({tracked, (has_both ? 2 : 1) * move_cost, true});
    }
    for (const TrackedEmitter* tracked : update_.adjusted) {
        if (!tracked->changes.begun) {
            requests.push_back({tracked, 2 + 5 * parameter_changes_from(tracked->history, now).size(), true});
        }
    }
    for (const auto* list : {&update_.entered, &update_.begun}) {
        for (const TrackedEmitter* tracked : *list) {
            requests.push_back({tracked, cost_of(*tracked, list == &update_.entered), false});
        }
    }
    const Place eye = location().value_or(WorldLocation()).place;
    std::ranges::stable_sort(requests, {}, [&](const BudgetRequest& p) {
        return std::tuple(-p.tracked->definition->define.culling.precedence(), !p.is_upkeep,
                          p.tracked->history.place().squared_distance(eye));
    });

    bool refused = false;
    for (const auto& [tracked, bytes, is_upkeep] : requests) {
        const Id id = tracked->history.start.id;
        const State state = members_[id];
        const CullingSettings& culling = tracked->definition->define.culling;
        if (is_upkeep && state == State::withheld) { // its move was refused just now
            continue;
        }
        // An event is had whole or not at all. A viewer chooses its own rate, so that cannot hide what is
        // essential.
        const bool is_owed = culling.essential || (is_upkeep && tracked->history.start.once);
        if (is_owed) {
            byte_budget.owe(bytes);
        }
        if (is_owed || (is_upkeep ? byte_budget.try_reserve_upkeep(culling.priority, bytes)
                                  : byte_budget.try_reserve(culling.priority, bytes))) {
            members_.set(id, State::had);
            continue;
        }
        refused = true;
        if (!tracked->history.start.once) {
            watched_.insert(id);
        }
        if (state == State::had) {
            update_.dropped.push_back(id);
        }
        update_.withheld += state != State::withheld ? 1 : 0;
        members_.set(id, State::withheld);
    }
    for (auto* list : update_.lists()) {
        if (refused) {
            std::erase_if(*list, [this](const TrackedEmitter* tracked) {
                return members_[tracked->history.start.id] == State::withheld;
            });
        }
    }
}

std::vector<const TrackedEmitter*> Interest::members(const History& history) const {
    std::vector<Id> ids;
    members_.list(ids);
    std::vector<const TrackedEmitter*> found;
    for (const Id id : ids) {
        if (const TrackedEmitter* tracked = history.find(id);
            tracked != nullptr && members_[id] != State::withheld) {
            found.push_back(tracked);
        }
    }
    return found;
}

std::optional<EmitterHistory> Interest::history_of(const History& history, Id id) const {
    const TrackedEmitter* tracked = history.find(id);
    const std::optional<const AudienceChange*> change =
        tracked != nullptr && members_[id] != State::absent ? entrance(*tracked) : std::nullopt;
    if (!change) {
        return std::nullopt;
    }
    EmitterHistory emitter_history = tracked->history;
    if (*change != nullptr) {
        begin_at(emitter_history, (*change)->tick, *(*change)->checkpoint,
                 tracked->definition->effect.trails);
    }
    tracked->trim(emitter_history, *history.tick());
    redact(emitter_history.start, *tracked);
    const std::span audience_changes =
        std::span(tracked->history.audience_changes).last(emitter_history.audience_changes.size());
    emitter_history.audience_changes.clear();
    for (const AudienceChange& later : audience_changes) {
        if (shows(*tracked, later)) {
            emitter_history.audience_changes.push_back(
                {later.tick, redacted(later.audience, *tracked), std::nullopt, later.breaks_trail});
        }
    }
    return emitter_history;
}

Start Interest::start_of(const TrackedEmitter& tracked) const {
    Start start = tracked.history.start;
    redact(start, tracked);
    return start;
}

void Interest::redact(Start& start, const TrackedEmitter& tracked) const {
    start.audience = redacted(start.audience, tracked);
    if (start.prediction && start.prediction->is_for(viewpoint_.viewer)) {
        start.prediction->viewer.clear();
    } else {
        start.prediction.reset();
    }
}

} // namespace sparkwire
