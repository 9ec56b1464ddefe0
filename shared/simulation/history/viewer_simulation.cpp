#include "shared/simulation/history/viewer_simulation.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/history/emitter_history.hpp"
#include "shared/simulation/history/world_change.hpp"

namespace sparkwire {
namespace {

SimulationSettings in_world_of(const History& history, SimulationSettings settings) {
    settings.environment = &history.environment();
    return settings;
}

} // namespace

ViewerSimulation::ViewerSimulation(const Assets& assets, const SimulationSettings& settings,
                                   Listener::Callback on_sound)
    : history_(assets), simulation_(history_.definitions(), in_world_of(history_, settings)),
      listener_(std::move(on_sound)) {}

void ViewerSimulation::look(const Viewpoint& viewpoint) {
    interest_.set_viewpoint(viewpoint);
    simulation_.look_from(viewpoint.location.value_or(WorldLocation()).place);
}

std::optional<Tick> ViewerSimulation::tick() const {
    return history_.tick() ? std::optional(simulation_.next_tick() - 1) : std::nullopt;
}

void ViewerSimulation::follow() {
    const FloatMode mode;
    keep_up(interest_.follow(history_), true);
}

void ViewerSimulation::refresh() {
    const FloatMode mode;
    history_.load_arrivals();
    keep_up(interest_.refresh(history_), false);
}

void ViewerSimulation::guess() {
    const FloatMode mode;
    simulation_.run_tick();
    pass_on_sounds();
}

void ViewerSimulation::pass_on_sounds() {
    heard_until_ = history_.tick().value_or(0);
    listener_.listen(simulation_, [this](const FiredSound& sound) {
        return sound.key.tick <= heard_until_ && !rebuilder_.is_waiting(sound.root);
    });
}

void ViewerSimulation::keep_up(const Update& update, bool has_frame) {
    const Tick settled_tick = *history_.tick();
    if (update.fresh) {
        start_over(settled_tick);
        return;
    }
    if (!interest_.caps().admit_as(simulation_.settings().caps)) {
        start_over(std::max(settled_tick, *tick()));
        rebuilder_.rebuild_essential(); // or changing its caps would hide them from a viewer for some frames
        return;
    }
    rebuilder_.look_from(interest_.location().value_or(WorldLocation()).place);
    drop(update.dropped);
    for (const TrackedEmitter* tracked : update.entered) {
        rebuilder_.mark_missing(tracked->history);
    }
    const bool is_in_time = has_frame && settled_tick >= simulation_.next_tick();
    const AmbientEvents::Changes& ambient = follow_ambient_events();
    drop(ambient.dropped);
    for (const EmitterHistory* history : ambient.found) {
        if (is_in_time && history->since == settled_tick) {
            simulation_.start(history->start);
        } else {
            rebuilder_.mark_missing(*history);
        }
    }
    if (has_frame) {
        pass_on_changes(update, !is_in_time);
        mark_those_that_sense(!is_in_time);
    }
    if (is_in_time) {
        run_update(simulation_, update, settled_tick);
    }
    hide_those_that_lack_pieces();
}

void ViewerSimulation::drop(std::span<const Id> ids) {
    simulation_.drop(ids, *history_.tick());
    for (const Id id : ids) {
        rebuilder_.cancel(id);
    }
}

void ViewerSimulation::pass_on_changes(const Update& update, bool is_late) {
    if (is_late) {
        late_ += update.begun.size();
        for (const TrackedEmitter* tracked : update.begun) {
            rebuilder_.mark_missing(tracked->history);
        }
    }
    for (const auto* list : {&update.stopped, &update.moved, &update.readdressed, &update.adjusted}) {
        late_ += is_late ? list->size() : 0;
        for (const TrackedEmitter* tracked : *list) {
            if (!rebuilder_.extend(tracked->history, *history_.tick()) && is_late) {
                rebuilder_.mark_outdated(tracked->history);
            }
        }
    }
}

template <class Visit>
void ViewerSimulation::each_member(Visit visit) const {
    for (const TrackedEmitter* tracked : interest_.members(history_)) {
        visit(tracked->history, tracked->definition.get());
    }
}

template <class Visit>
void ViewerSimulation::each_ambient_event(Visit visit) const {
    for (const Id id : ambient_events_.ids()) {
        const EmitterHistory& event = *ambient_events_.history_of(id);
        visit(event, history_.definitions().find(event.start.effect));
    }
}

// What an emitter senses comes with it. But a viewer that has jumped may have played ambient events before
// the rest of their surroundings came, so those are marked even by a frame that is in time.
void ViewerSimulation::mark_those_that_sense(bool is_late) {
    const WorldChange change(history_.environment(), is_late);
    if (change.is_empty()) {
        return;
    }
    const auto consider = [&](const EmitterHistory& history, const Definition* definition) {
        if (definition != nullptr && change.can_affect(history, *definition)) {
            rebuilder_.mark_outdated(history);
        }
    };
    if (is_late) {
        ++late_;
        each_member(consider);
    }
    each_ambient_event(consider);
}

void ViewerSimulation::hide_those_that_lack_pieces() {
    const auto awaited = history_.environment().colliders.awaited_extents();
    if (awaited.empty() && hidden_.empty()) {
        return;
    }
    std::set<Id> were_hidden = std::exchange(hidden_, {});
    std::vector<Id> newly_hidden;
    const auto consider = [&](const EmitterHistory& history, const Definition* definition) {
        if (definition == nullptr || !definition->senses.collisions) {
            return;
        }
        spend(cost::lookup + awaited.size() * cost::visit);
        const Id id = history.start.id;
        const NameKey world = key_of(history.start.world);
        const CellBox reach = cells_in_reach(history, *definition);
        const bool was_hidden = were_hidden.contains(id);
        if (std::ranges::any_of(awaited, [&](const auto& piece) {
                return piece.first == world && piece.second.overlaps(reach);
            })) {
            hidden_.insert(id);
            if (!was_hidden) {
                newly_hidden.push_back(id);
            }
        } else if (was_hidden) {
            rebuilder_.mark_missing(history);
        }
    };
    each_member(consider);
    each_ambient_event(consider);
    drop(newly_hidden);
}

const AmbientEvents::Changes& ViewerSimulation::follow_ambient_events() {
    return ambient_events_.follow(interest_.caps().off ? std::nullopt : interest_.location());
}

void ViewerSimulation::start_over(Tick tick) {
    const FloatMode mode;
    const Update& update = interest_.restart(history_);
    // To go back among guessed ticks is not to play them again.
    if (tick < heard_until_) {
        listener_.begin_at(heard_until_ = tick);
    } else if (tick > simulation_.next_tick()) {
        listener_.skip_to(tick);
    }
    simulation_.restart(tick + 1, interest_.caps());
    rebuilder_.clear();
    rebuilder_.look_from(interest_.location().value_or(WorldLocation()).place);
    for (const TrackedEmitter* tracked : update.entered) {
        rebuilder_.mark_missing(tracked->history);
    }
    ambient_events_.clear();
    for (const EmitterHistory* history : follow_ambient_events().found) {
        rebuilder_.mark_missing(*history);
    }
    hide_those_that_lack_pieces();
}

std::optional<EmitterHistory> ViewerSimulation::history_of(Id id) const {
    if (hidden_.contains(id)) {
        return std::nullopt;
    }
    const EmitterHistory* ambient = ambient_events_.history_of(id);
    return ambient != nullptr ? *ambient : interest_.history_of(history_, id);
}

void ViewerSimulation::rebuild_all() {
    const FloatMode mode;
    rebuilder_.rebuild_all();
    pass_on_sounds();
}

void ViewerSimulation::rebuild_some(Allowance& allowance, std::uint64_t steps) {
    const FloatMode mode;
    rebuilder_.rebuild_some(allowance, steps);
    pass_on_sounds();
}

void ViewerSimulation::clear() {
    rebuilder_.clear();
    simulation_.restart(simulation_.next_tick(), {});
}

} // namespace sparkwire
