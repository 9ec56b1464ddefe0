// Answers questions of sight about the last second, on any thread.
//
// Each tick leaves a snapshot that never changes. The lock is held only to take one and to give it back, so a
// question never waits for a tick, nor a tick for a question.
#pragma once

#include "shared/simulation/sight/occlusion_simulation.hpp"

#include <mutex>

namespace sparkwire {

struct SightAnswer {
    double visibility = 1;
    std::optional<Tick> tick; ///< none before the first has closed
};

class SightHistory {
public:
    /// `history` must outlive this.
    SightHistory(const History& history, std::uint32_t tick_rate)
        : history_(history), snapshots_(limits::sight_seconds * tick_rate + 1) {}

    /// Call it after every frame that the history records, on that thread.
    void follow();

    /// With no `tick`, it is the latest. Throws an Error if that tick is not known.
    [[nodiscard]] SightAnswer ask(const SightLine& line, const std::string& world, const std::string& viewer,
                                  std::optional<Tick> tick) const;

private:
    /// Needs the lock.
    void require_known(Tick tick) const;

    const History& history_;
    OcclusionSimulation simulation_{history_};
    std::shared_ptr<OcclusionSnapshot> spare_; ///< that nothing else refers to

    mutable std::mutex mutex_;
    /// By tick, modulo their number. Null is one with nothing in the way.
    std::vector<std::shared_ptr<OcclusionSnapshot>> snapshots_;
    Tick first_ = 0; ///< since the last gap
    std::optional<Tick> latest_;
};

} // namespace sparkwire
