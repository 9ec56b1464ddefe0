#include "shared/simulation/history/viewer_simulation.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/history/emitter_history.hpp"

namespace sparkwire {
namespace {

/// What the latest frame has done to the world.
struct WorldChange {
    std::optional<CellBox> chunks; ///< holds all those that have changed
    bool attractors = false;

    /// Unless the frame `is_late`, only a new past counts.
    WorldChange(const Environment& environment, bool is_late)
        : attractors(std::ranges::any_of(environment.attractors.changes(),
                                         [=](const auto& change) { return is_late || change.second; })) {
        for (const Terrain::Change& change : environment.terrain.changes()) {
            for (std::size_t i = 0; (is_late || !change.edit) && i < change.chunks.size(); ++i) {
                const CellBox chunk{change.chunks[i].at, change.chunks[i].at};
                chunks = chunks.value_or(chunk) | chunk;
            }
        }
    }

    /// Particles sense nothing beyond their emitter's reach.
    [[nodiscard]] bool can_affect(const EmitterHistory& history, const Definition& definition) const {
        if (attractors && definition.senses.attractors) {
            return true;
        }
        if (!chunks || !definition.senses.blocks) {
            return false;
        }
        spend(history.path.size() * cost::visit);
        CellBox path = CellBox::around(history.start.place, 0);
        for (const Sample& sample : history.path) {
            path = path | CellBox::around(history.place_at(sample), 0);
        }
        const std::int64_t reach = definition.extent_of(history.start).reach + chunk_side;
        return path.grown(reach, reach).chunks().overlaps(*chunks);
    }
};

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
    keep_up(interest_.refresh(history_), false);
}

void ViewerSimulation::keep_up(const Update& update, bool has_frame) {
    const Tick settled_tick = *history_.tick();
    if (update.fresh || !interest_.caps().admit_as(simulation_.settings().caps)) {
        start_over(update.fresh ? settled_tick : std::max(settled_tick, *tick()));
        if (!update.fresh) { // or changing its caps would hide them from a viewer for some frames
            rebuilder_.rebuild_essential();
        }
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
}

void ViewerSimulation::drop(std::span<const Id> ids) {
    simulation_.drop(ids);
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

// What an emitter senses comes with it. But a viewer that has jumped may have played ambient events before
// the rest of their surroundings came, so those are marked even by a frame that is in time.
void ViewerSimulation::mark_those_that_sense(bool is_late) {
    const WorldChange change(history_.environment(), is_late);
    if (!change.chunks && !change.attractors) {
        return;
    }
    const auto consider = [&](const EmitterHistory& history, const Definition* definition) {
        if (definition != nullptr && change.can_affect(history, *definition)) {
            rebuilder_.mark_outdated(history);
        }
    };
    if (is_late) {
        ++late_;
        for (const TrackedEmitter* tracked : interest_.members(history_)) {
            consider(tracked->history, tracked->definition.get());
        }
    }
    for (const Id id : ambient_events_.ids()) {
        const EmitterHistory& event = *ambient_events_.history_of(id);
        consider(event, history_.definitions().find(event.start.effect));
    }
}

const AmbientEvents::Changes& ViewerSimulation::follow_ambient_events() {
    return ambient_events_.follow(interest_.caps().off ? std::nullopt : interest_.location());
}

void ViewerSimulation::start_over(Tick tick) {
    const FloatMode mode;
    const Update& update = interest_.restart(history_);
    if (tick > simulation_.next_tick() || tick + 1 < simulation_.next_tick()) {
        listener_.begin_at(tick);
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
}

std::optional<EmitterHistory> ViewerSimulation::history_of(Id id) const {
    const EmitterHistory* ambient = ambient_events_.history_of(id);
    return ambient != nullptr ? *ambient : interest_.history_of(history_, id);
}

void ViewerSimulation::rebuild_all() {
    const FloatMode mode;
    rebuilder_.rebuild_all();
    listener_.listen(simulation_);
}

void ViewerSimulation::rebuild_some(Allowance& allowance, std::uint64_t steps) {
    const FloatMode mode;
    rebuilder_.rebuild_some(allowance, steps);
    listener_.listen(simulation_);
}

void ViewerSimulation::clear() {
    rebuilder_.clear();
    simulation_.restart(simulation_.next_tick(), {});
}

} // namespace sparkwire
