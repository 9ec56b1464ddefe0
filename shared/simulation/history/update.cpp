#include "shared/simulation/history/update.hpp"

#include "shared/simulation/history/emitter_history.hpp"

namespace sparkwire {

void run_update(Simulation& simulation, const Update& update, Tick tick) {
    for (const TrackedEmitter* tracked : update.begun) {
        simulation.expect(tracked->history.start.id);
    }
    for (const TrackedEmitter* tracked : update.begun) {
        simulation.start(tracked->history.start);
    }
    for (const TrackedEmitter* tracked : update.adjusted) {
        for (const ParameterChange& change : parameter_changes_from(tracked->history, tick)) {
            simulation.set(tracked->history.start.id, change.argument);
        }
        if (tracked->changes.widened) {
            simulation.widen(tracked->history.start.id, tracked->extent().horizon);
        }
    }
    for (const TrackedEmitter* tracked : update.stopped) {
        simulation.stop(tracked->history.start.id);
    }
    for (const TrackedEmitter* tracked : update.readdressed) {
        simulation.set_scope(tracked->history.start.id, tracked->history.audience().scope());
    }
    for (const TrackedEmitter* tracked : update.moved) {
        const EmitterHistory& history = tracked->history;
        if (tracked->changes.moved) {
            simulation.move(history.start.id, history.place(), history.attitude(), tracked->changes.jumped);
        }
        if (tracked->changes.target_moved) {
            simulation.move_target(history.start.id, history.target(), history.target_path.back().jumps);
        }
    }
    simulation.run_tick();
}

} // namespace sparkwire
