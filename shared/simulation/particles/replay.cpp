#include "shared/simulation/particles/replay.hpp"

#include <algorithm>

namespace sparkwire {

Replay::Replay(const Definitions& definitions, const SimulationSettings& settings,
               std::span<const EmitterHistory> histories, Tick last, const ParticleSubsets* subsets,
               const Place& eye)
    : simulation_(definitions, settings) {
    std::ranges::transform(histories, std::back_inserter(histories_),
                           [](const EmitterHistory& history) { return &history; });
    std::ranges::stable_sort(histories_, {}, &EmitterHistory::since);
    simulation_.restart(histories_.empty() ? last : histories_.front()->since, settings.caps);
    simulation_.aim_at(last);
    simulation_.look_from(eye);
    if (subsets != nullptr) {
        simulation_.keep_to(*subsets);
    }
}

void Replay::run_before(Tick tick) {
    for (Tick now = simulation_.next_tick(); now < tick; ++now) {
        for (; begun_ < histories_.size() && histories_[begun_]->since == now; ++begun_) {
            simulation_.start(histories_[begun_]->start, histories_[begun_]->checkpoint);
            cursors_.push_back({histories_[begun_]});
        }
        spend(cursors_.size() * cost::visit);
        std::size_t unfinished = 0;
        for (Cursor& cursor : cursors_) {
            if (apply(cursor, now)) {
                cursors_[unfinished++] = cursor;
            }
        }
        cursors_.resize(unfinished);
        simulation_.run_tick();
        for (const Id id : simulation_.finished()) {
            finishes_.emplace_back(id, now);
        }
    }
}

void Replay::reread() {
    const auto count_played = [now = simulation_.next_tick()](const auto& changes) {
        const auto is_played = [now](const auto& change) { return change.tick < now; };
        return static_cast<std::size_t>(std::ranges::partition_point(changes, is_played) - changes.begin());
    };
    spend(begun_ * cost::lookup);
    cursors_.clear();
    for (std::size_t i = 0; i < begun_; ++i) {
        const EmitterHistory& history = *histories_[i];
        cursors_.push_back({&history, count_played(history.path), count_played(history.audience_changes),
                            count_played(history.parameter_changes), count_played(history.target_path)});
    }
}

bool Replay::apply(Cursor& cursor, Tick now) {
    const EmitterHistory& history = *cursor.history;
    const Id id = history.start.id;
    if (history.stop == now) {
        simulation_.stop(id);
    }
    const std::vector<ParameterChange>& changes = history.parameter_changes;
    for (; cursor.parameter_change < changes.size() && changes[cursor.parameter_change].tick <= now;
         ++cursor.parameter_change) {
        simulation_.set(id, changes[cursor.parameter_change].argument);
    }
    bool breaks_trail = false;
    for (; cursor.audience_change < history.audience_changes.size() &&
           history.audience_changes[cursor.audience_change].tick <= now;
         ++cursor.audience_change) {
        simulation_.set_scope(id, history.audience_changes[cursor.audience_change].audience.scope());
        breaks_trail = history.audience_changes[cursor.audience_change].breaks_trail;
    }
    for (; cursor.sample < history.path.size() && history.path[cursor.sample].tick <= now; ++cursor.sample) {
        const Sample& sample = history.path[cursor.sample];
        simulation_.move(id, history.place_at(sample), sample.attitude, sample.jumps || breaks_trail);
    }
    const Path& target_path = history.target_path;
    while (cursor.target_sample < target_path.size() && target_path[cursor.target_sample].tick <= now) {
        const bool jumps = target_path[cursor.target_sample++].jumps;
        simulation_.move_target(id, history.target_after(cursor.target_sample), jumps);
    }
    return history.stop > now || cursor.target_sample < target_path.size() ||
           cursor.audience_change < history.audience_changes.size() || cursor.sample < history.path.size() ||
           cursor.parameter_change < changes.size();
}

} // namespace sparkwire
