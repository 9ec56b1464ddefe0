#include "shared/simulation/history/history.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/history/emitter_history.hpp"
#include "shared/simulation/particles/replay.hpp"
#include "sparkwire/error.hpp"

#include <cmath>
#include <utility>

namespace sparkwire {
namespace {

/// Shared audiences are tidied once they have doubled, and are this many more.
constexpr std::size_t least_waste = 16;

Tick interval(const TrackedEmitter& tracked) {
    return review_interval(tracked.extent().horizon);
}

Grid::Cell grid_cell(const TrackedEmitter& tracked, const Place& place) {
    return Grid::cell_of(tracked.history.start.world, place, tracked.outer_range());
}

/// Leaves out the samples from the first that the emitter did not follow.
void cut_path(Path& path, const TrackedEmitter& tracked, bool (TrackedEmitter::*follows)(Tick) const) {
    const Sample* end =
        std::ranges::partition_point(path, [&](const Sample& s) { return (tracked.*follows)(s.tick); });
    path = path.slice(0, static_cast<std::size_t>(end - path.begin()));
}

} // namespace

History::History(const Assets& assets) : assets_(assets) {}

void History::record(const Frame& frame) try {
    const FloatMode mode;
    for (TrackedEmitter* tracked : noted_) {
        tracked->changes = {};
    }
    noted_.clear();
    changed_.clear();
    dropped_.clear();
    cleared_.clear();
    was_fresh_ = frame.fresh;
    Colliders outdated; // whose pieces then need not be decoded again
    if (frame.fresh) {
        outdated = std::move(environment_.colliders);
        forget_everything(frame.tick);
    } else if (!tick_ || frame.tick != *tick_ + 1) {
        throw Error("the frame is out of order");
    }
    tick_ = frame.tick;
    apply(frame);
    changed_.close([this](Id id) { return find(id); });
} catch (const Error& error) {
    throw Error("tick " + std::to_string(frame.tick) + ": " + error.what());
}

void History::forget_everything(Tick tick) {
    emitters_.restart(tick, {});
    definitions_ = {};
    environment_ = {};
    tracked_ = {};
    longest_horizon_ = 0;
    followers_.clear();
    aimers_.clear();
    all_ = {};
    viewers_.clear();
    preloads_.clear();
    preloads_of_.clear();
    audiences_.clear();
}

void History::apply(const Frame& frame) {
    environment_.memory = std::max(environment_.memory, frame.memory);
    environment_.begin_tick(frame.tick);
    load_arrivals();
    std::vector<const EmitterHistory*> histories;
    std::map<Id, Move> moves; // after any stop, so that one in the same tick hides them
    for (const Entry& entry : frame.entries) {
        if (const auto* begun = std::get_if<Start>(&entry)) {
            tracked_.prefetch(begun->id);
        }
    }
    for (const Entry& entry : frame.entries) {
        std::visit(Cases{[this](const Define& define) {
                             define.preload ? void() : definitions_.add(define, assets_);
                         },
                         [this](const Forget& forgotten) {
                             definitions_.forget(forgotten.effect);
                             preload({.effect = forgotten.effect, .cancels = true});
                         },
                         [this](const Preload& wanted) { preload(wanted); },
                         [this](const ViewerGrant& given) { viewers_.apply(given); },
                         [this](const Start& begun) { start(begun); },
                         [this](const Stop& stopped) { stop(stopped.id); },
                         [this](const SetParameters& change) { set(change); },
                         [this](const Drop& dropped) { drop(dropped.id); },
                         [&](const Clear& emptied) {
                             spend(histories.size() * cost::lookup);
                             std::erase_if(histories, [&](const EmitterHistory* history) {
                                 return history->start.world == emptied.world;
                             });
                             clear(emptied);
                         },
                         [&](const Move& moved) {
                             Move& last = moves[moved.anchor];
                             last = {moved.anchor, moved.place, moved.jumps || last.jumps, moved.attitude};
                         },
                         [this](const Readdress& change) { readdress(change); },
                         [&](const EmitterHistory& history) { histories.push_back(&history); },
                         [this](const Terms& change) { viewers_.apply(change); },
                         [this](const Pin& pin) { viewers_.apply(pin); },
                         [&](const auto& /*other*/) { environment_.apply(entry, frame.tick, &assets_); }},
                   entry);
    }
    for (const auto& [anchor, moved] : moves) {
        move_followers(moved);
        move_targets(moved);
    }
    if (!dropped_.empty()) {
        emitters_.drop(std::vector(dropped_.begin(), dropped_.end()));
    }
    run_tick();
    if (!histories.empty()) {
        replace_histories(histories);
    }
}

void History::run_tick() {
    emitters_.run_tick();
    for (const Id id : emitters_.finished()) {
        finish(*tracked_.find(id), *tick_);
    }
    tracked_.review_due(*tick_, [this](TrackedEmitter& tracked) { review(tracked); });
}

void History::start(const Start& start) {
    const std::shared_ptr<const Definition>& definition = definitions_.at(start.effect);
    validate(start, definition->effect);
    if (tracked_.find(start.id) != nullptr || dropped_.contains(start.id)) {
        throw Error("an emitter's id is not a new one");
    }
    TrackedEmitter& tracked = tracked_.add(start);
    tracked.definition = definition;
    tracked.history.since = *tick_;
    tracked.changes.begun = true;
    enlist(tracked);
    if (start.once && definition->is_burst) {
        finish(tracked, *tick_);
    } else {
        emitters_.start(start);
        tracked_.schedule(tracked, *tick_ + interval(tracked));
    }
}

void History::stop(Id id) {
    if (TrackedEmitter* tracked = tracked_.find(id);
        tracked != nullptr && !tracked->history.stop &&
        (tracked->finished.value_or(*tick_) == *tick_ || tracked->follows_target(*tick_))) {
        emitters_.stop(id);
        tracked->history.stop = tick_;
        tracked->changes.stopped = true;
        note(*tracked);
    }
}

void History::set(const SetParameters& change) {
    TrackedEmitter* const found = tracked_.find(change.id);
    if (found == nullptr) {
        return;
    }
    TrackedEmitter& tracked = *found;
    validate(change, tracked.definition->effect);
    for (const Argument& argument : change.arguments) {
        emitters_.set(change.id, argument);
    }
    const EmitterExtent before = tracked.extent();
    const Tick reviewed = tracked.next_review - interval(tracked);
    add_change(tracked.history, change, *tick_);
    tracked.changes.adjusted = true;
    if (const EmitterExtent after = tracked.extent(); after != before) {
        tracked.changes.widened = true;
        // The newer checkpoint must wait until it is as old as the new horizon.
        tracked_.schedule(tracked, tracked.finished ? *tracked.finished + after.horizon
                                                    : reviewed + interval(tracked));
        leave_grid(tracked);
        enter_grid(tracked);
    }
    note(tracked);
}

void History::drop(Id id) {
    if (TrackedEmitter* tracked = tracked_.find(id)) {
        dropped_.insert(id);
        forget(*tracked);
    }
}

void History::clear(const Clear& entry) {
    std::vector<Id> ids;
    tracked_.each([&](const TrackedEmitter& tracked) {
        if (tracked.history.start.world == entry.world) {
            ids.push_back(tracked.history.start.id);
        }
    });
    spend((1 + tracked_.capacity() + 4 * ids.size()) * cost::lookup);
    std::ranges::for_each(ids, [this](Id id) { drop(id); });
    environment_.apply(entry, *tick_);
    cleared_.try_emplace(entry.world, true).first->second &= entry.keeps_blocks;
}

void History::readdress(const Readdress& change) {
    TrackedEmitter* const tracked = tracked_.find(change.id);
    if (tracked == nullptr || (tracked->history.audience() == change.audience && !change.breaks_trail)) {
        return;
    }
    EmitterHistory& history = tracked->history;
    StampedAudience audience = change.audience;
    share(audience);
    if (tracked->changes.begun) {
        history.start.audience = audience;
    } else {
        if (!std::exchange(tracked->changes.readdressed, true)) {
            history.audience_changes.push_back({*tick_, history.audience()});
        }
        if (AudienceChange& audience_change = history.audience_changes.back();
            !audience_change.checkpoint && widens_(audience_change.audience, audience)) {
            audience_change.checkpoint = emitters_.checkpoint(change.id);
        }
        history.audience_changes.back().audience = audience;
        history.audience_changes.back().breaks_trail |= change.breaks_trail;
    }
    note(*tracked);
}

// An anchor's followers have taken the same samples, so each one's path is the end of the longest, and they
// can all go on sharing its memory.
template <class Take>
void History::extend_paths(Path EmitterHistory::*which, const Sample& sample, Take take) {
    if (moving_.empty()) {
        return;
    }
    const auto length = [=](const TrackedEmitter* tracked) { return (tracked->history.*which).size(); };
    const Path longest = std::ranges::max(moving_, {}, length)->history.*which;
    Path extended = longest;
    extended.push_back(sample);
    keep(2 * sizeof(Sample));
    for (TrackedEmitter* tracked : moving_) {
        const Path& own = tracked->history.*which;
        if (own == longest.last(own.size())) {
            take(*tracked, extended.last(own.size() + 1));
        } else {
            spend(own.size() * cost::visit);
            keep(2 * sizeof(Sample));
            Path apart = own;
            apart.push_back(sample);
            take(*tracked, apart);
        }
    }
}

void History::move_followers(const Move& move) {
    moving_.clear();
    for (auto follower = followers_.lower_bound({move.anchor, 0});
         follower != followers_.end() && follower->first == move.anchor; ++follower) {
        TrackedEmitter& tracked = *tracked_.find(follower->second);
        const EmitterHistory& history = tracked.history;
        if (tracked.follows_anchor(*tick_) &&
            (move.place + history.start.offset != history.place() || move.attitude != history.attitude())) {
            moving_.push_back(&tracked);
        }
    }
    const Sample sample{*tick_, move.place, move.jumps, move.attitude};
    extend_paths(&EmitterHistory::path, sample,
                 [&](TrackedEmitter& tracked, const Path& path) { this->move(tracked, sample, path); });
}

// How a target stands is nobody's business.
void History::move_targets(const Move& move) {
    moving_.clear();
    for (auto aimer = aimers_.lower_bound({move.anchor, 0});
         aimer != aimers_.end() && aimer->first == move.anchor; ++aimer) {
        TrackedEmitter& tracked = *tracked_.find(aimer->second);
        const EmitterHistory& history = tracked.history;
        if (tracked.follows_target(*tick_) && move.place + history.start.target->offset != history.target()) {
            moving_.push_back(&tracked);
        }
    }
    const auto take = [&](TrackedEmitter& tracked, const Path& path) {
        spend(4 * cost::lookup);
        note(tracked); // for those who see the way that it leaves
        EmitterHistory& history = tracked.history;
        if (tracked.changes.begun) {
            history.start.target.edit().place = move.place + history.start.target->offset;
        } else {
            history.target_path = path;
            tracked.changes.target_moved = true;
        }
        fit_way(tracked);
        emitters_.move_target(history.start.id, history.target(), move.jumps);
    };
    extend_paths(&EmitterHistory::target_path, {*tick_, move.place, move.jumps}, take);
}

// It leaves room to grow, since each change lists the emitter's whole path again.
void History::fit_way(TrackedEmitter& tracked) {
    const EmitterHistory& history = tracked.history;
    if (history.start.target && tracked.longest_way < frozen::furthest_target &&
        !history.place().is_within(tracked.longest_way, history.target())) {
        tracked.longest_way = static_cast<float>(std::min(2 * longest_way(history), frozen::furthest_target));
        leave_grid(tracked);
        enter_grid(tracked);
        note(tracked);
    }
}

void History::move(TrackedEmitter& tracked, const Sample& sample, const Path& path) {
    spend(4 * cost::lookup);
    note(tracked); // for those who see the place that it leaves
    EmitterHistory& history = tracked.history;
    const Place place = history.place_at(sample);
    if (tracked.changes.begun) {
        history.start.place = place;
        history.start.attitude = sample.attitude;
    } else {
        history.path = path;
        tracked.changes.moved = true;
        tracked.changes.jumped =
            sample.jumps || (tracked.changes.readdressed && history.audience_changes.back().breaks_trail);
    }
    enter_cell(tracked, place, sample.tick);
    note(tracked);
    fit_way(tracked);
    emitters_.move(history.start.id, place, sample.attitude, tracked.changes.jumped);
}

void History::preload(const Preload& preload) {
    if (preload.cancels) {
        const auto [first, last] = preloads_of_.equal_range(preload.effect);
        std::for_each(first, last, [this](const auto& listed) { preloads_.erase(listed.second); });
        preloads_of_.erase(first, last);
    } else {
        preloads_[++last_preload_] = preload;
        preloads_of_.emplace(preload.effect, last_preload_);
    }
}

void History::replace_histories(std::span<const EmitterHistory* const> histories) {
    const Tick now = *tick_;
    std::vector<EmitterHistory> stepped;
    std::vector<TrackedEmitter*> replaced;
    std::vector<Id> outdated;
    for (const EmitterHistory* history : histories) {
        const std::shared_ptr<const Definition>& definition = definitions_.at(history->start.effect);
        validate(*history, definition->effect, now);
        if (TrackedEmitter* old = tracked_.find(history->start.id)) {
            if (old->changes.replaced) {
                throw Error("an emitter has two stories");
            }
            outdated.push_back(history->start.id);
            forget(*old);
        }
        TrackedEmitter& tracked = *replaced.emplace_back(&tracked_.add(history->start));
        tracked.definition = definition;
        tracked.history = *history;
        tracked.changes.replaced = true;
        enlist(tracked);
        if (history->start.once && definition->is_burst && !history->checkpoint) {
            finish(tracked, history->since);
        } else {
            stepped.push_back(*history);
        }
    }
    emitters_.drop(outdated);
    step_to_present(stepped);

    for (TrackedEmitter* tracked : replaced) {
        if (tracked->finished) {
            cut_path(tracked->history.path, *tracked, &TrackedEmitter::follows_anchor);
            cut_path(tracked->history.target_path, *tracked, &TrackedEmitter::follows_target);
        }
        if (!tracked->finished || tracked->next_review <= now) {
            review(*tracked);
        }
    }
}

// Each emitter history is cut to one horizon on the way, so that it does not grow as it is passed from log to
// log.
void History::step_to_present(std::span<const EmitterHistory> histories) {
    if (histories.empty()) {
        return;
    }
    std::multimap<Tick, TrackedEmitter*> by_window;
    for (const EmitterHistory& history : histories) {
        TrackedEmitter* tracked = tracked_.find(history.start.id);
        by_window.emplace(tracked->window(*tick_), tracked);
    }
    Replay replay(definitions_, emitters_.settings(), histories, *tick_);
    for (const auto& [window, tracked] : by_window) {
        replay.run_before(window);
        if (auto checkpoint = tracked->history.since < window
                                  ? replay.simulation().checkpoint(tracked->history.start.id)
                                  : std::nullopt) {
            begin_at(tracked->history, window, std::move(*checkpoint), tracked->definition->effect.trails);
        }
    }
    replay.run_before(*tick_ + 1);
    emitters_.adopt(replay.simulation());
    for (const auto& [id, tick] : replay.finishes()) {
        finish(*tracked_.find(id), tick);
    }
}

void History::enlist(TrackedEmitter& tracked) {
    share(tracked.history.start.audience);
    for (AudienceChange& change : tracked.history.audience_changes) {
        share(change.audience);
    }
    if (tracked.history.start.anchor != 0) {
        followers_.emplace(tracked.history.start.anchor, tracked.history.start.id);
    }
    if (const Boxed<EmitterTarget>& target = tracked.history.start.target) {
        tracked.longest_way = static_cast<float>(std::ceil(longest_way(tracked.history)));
        if (target->anchor != 0) {
            aimers_.emplace(target->anchor, tracked.history.start.id);
        }
    }
    enter_grid(tracked);
    note(tracked);
}

void History::forget(TrackedEmitter& tracked) {
    note(tracked);
    leave_grid(tracked);
    if (tracked.history.start.anchor != 0) {
        followers_.erase({tracked.history.start.anchor, tracked.history.start.id});
    }
    if (const Boxed<EmitterTarget>& target = tracked.history.start.target) {
        aimers_.erase({target->anchor, tracked.history.start.id});
    }
    tracked_.remove(tracked);
}

// Each frame that is decoded has its own copy of an audience.
void History::share(StampedAudience& audience) {
    if (audience.is_everyone()) {
        return;
    }
    if (audiences_.size() > 2 * audiences_in_use_ + least_waste) {
        std::erase_if(audiences_, [](const StampedAudience& known) { return known.copies() == 1; });
        audiences_in_use_ = audiences_.size();
    }
    spend(cost::lookup + (audience.names().viewers.size() + audience.names().groups.size() +
                          audience.names().except.size()) *
                             cost::visit);
    audience = *audiences_.insert(audience).first;
}

void History::note(TrackedEmitter& tracked) {
    changed_.add(tracked.cell.cell(), tracked.history.place(), tracked.outer_range(),
                 tracked.history.start.id);
    noted_.push_back(&tracked);
}

void History::enter_grid(TrackedEmitter& tracked) {
    longest_horizon_ = std::max(longest_horizon_, tracked.extent().horizon);
    tracked.cell =
        all_.insert(grid_cell(tracked, tracked.history.start.place), tracked.history, tracked.outer_range());
    spend(tracked.history.path.size() * 2 * cost::visit);
    for (const Sample& sample : tracked.history.path) {
        enter_cell(tracked, tracked.history.place_at(sample), sample.tick);
    }
    if (!tracked.history.path.empty()) {
        changed_.add(tracked.cell.cell(), tracked.history.start.id);
        for (const TrackedEmitter::PastCell& past : tracked.past_cells) {
            changed_.add(past.entry.cell(), tracked.history.start.id);
        }
    }
}

void History::leave_grid(TrackedEmitter& tracked) {
    all_.erase(tracked.cell);
    for (const TrackedEmitter::PastCell& past : tracked.past_cells) {
        all_.erase(past.entry);
    }
    tracked.past_cells.clear();
}

void History::enter_cell(TrackedEmitter& tracked, const Place& place, Tick tick) {
    const Grid::Cell cell = grid_cell(tracked, place);
    if (tracked.cell.cell() == cell) {
        return;
    }
    std::vector<TrackedEmitter::PastCell>& past = tracked.past_cells;
    spend(cost::lookup + past.size() * 2 * cost::visit);
    keep(Grid::cell_bytes);
    past.push_back({tracked.cell, tick});
    const auto before = std::ranges::find(past, cell, [](const auto& visit) { return visit.entry.cell(); });
    if (before != past.end()) {
        tracked.cell = before->entry;
        past.erase(before);
    } else {
        tracked.cell = all_.insert(cell, tracked.history, tracked.outer_range());
    }
}

void History::finish(TrackedEmitter& tracked, Tick tick) {
    tracked.finished = tick;
    tracked.newer.reset();
    tracked_.schedule(tracked, tick + tracked.extent().horizon);
}

void History::review(TrackedEmitter& tracked) {
    if (tracked.finished) {
        forget(tracked);
        return;
    }
    if (tracked.newer) {
        begin_at(tracked.history, *tick_ + 1 - interval(tracked), std::move(*tracked.newer),
                 tracked.definition->effect.trails);
    }
    std::vector<TrackedEmitter::PastCell>& past = tracked.past_cells;
    spend(past.size() * cost::visit);
    const auto kept =
        std::ranges::lower_bound(past, tracked.window(*tick_), {}, &TrackedEmitter::PastCell::left);
    std::for_each(past.begin(), kept, [this](const auto& visit) { all_.erase(visit.entry); });
    past.erase(past.begin(), kept);
    tracked.newer = emitters_.checkpoint(tracked.history.start.id);
    tracked_.schedule(tracked, *tick_ + interval(tracked));
}

Frame History::snapshot() const {
    Frame frame{.tick = tick_.value(), .fresh = true};
    viewers_.tell(frame);
    for (const auto& [number, preload] : preloads_) {
        frame.entries.emplace_back(preload);
    }
    environment_.tell(frame);
    frame.entries.reserve(frame.entries.size() + size());
    for (const TrackedEmitter* tracked : tracked_.in_order_of_id()) {
        tracked->trim(std::get<EmitterHistory>(frame.entries.emplace_back(tracked->history)), frame.tick);
    }
    return frame;
}

} // namespace sparkwire
