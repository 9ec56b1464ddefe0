#include "shared/simulation/sight/occlusion_simulation.hpp"

namespace sparkwire {

void OcclusionSimulation::follow() {
    const bool is_idle = simulation_.emitter_count() == 0;
    const Tick tick = history_.tick().value();
    if (!simulation_.pools().empty() && (is_idle || history_.was_fresh())) {
        simulation_.restart(tick, {}); // which lets go of their effects
    }
    if (is_idle && !history_.definitions().any_occludes()) {
        return;
    }
    find_changes();
    if (is_idle && update_.begun.empty() && update_.entered.empty()) {
        return;
    }
    if (simulation_.next_tick() != tick) {
        simulation_.restart(tick, {});
    }
    simulation_.drop(update_.dropped);
    run_update(simulation_, update_, tick);

    std::vector<EmitterHistory> histories;
    for (const TrackedEmitter* tracked : update_.entered) {
        tracked->trim(histories.emplace_back(tracked->history), tick);
    }
    simulation_.rebuild(histories);
}

void OcclusionSimulation::find_changes() {
    update_.clear();
    for (const auto& [id, tracked] : history_.changed().all()) {
        if (tracked == nullptr) {
            if (history_.was_dropped(id)) {
                update_.dropped.push_back(id);
            }
        } else if (tracked->definition->occludes && tracked->changes.replaced) {
            update_.entered.push_back(tracked);
        } else if (tracked->definition->occludes) {
            const TrackedEmitter::FrameChanges& changes = tracked->changes;
            for (const auto& [has_happened, list] : {std::pair(changes.begun, &update_.begun),
                                                     {changes.stopped, &update_.stopped},
                                                     {changes.has_move(), &update_.moved},
                                                     {changes.readdressed, &update_.readdressed},
                                                     {changes.adjusted, &update_.adjusted}}) {
                if (has_happened) {
                    list->push_back(tracked);
                }
            }
        }
    }
}

void OcclusionSimulation::take_snapshot(OcclusionSnapshot& snapshot) {
    if (!terms_ || terms_->version() != history_.terms_version()) {
        terms_ = std::make_shared<const ViewerTerms>(history_.viewer_terms());
    }
    snapshot.take(simulation_, history_, terms_);
}

} // namespace sparkwire
