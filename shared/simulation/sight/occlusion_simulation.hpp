// The only particles that a server moves: those of the effects that occlude, in every world and for every
// audience. While there are none, it does nothing.
#pragma once

#include "shared/simulation/history/update.hpp"
#include "shared/simulation/sight/occlusion_snapshot.hpp"

namespace sparkwire {

class OcclusionSimulation {
public:
    /// `history` must outlive this.
    explicit OcclusionSimulation(const History& history) : history_(history) {}

    /// Call it after every frame that the history records.
    void follow();

    /// Nothing can be in the way of sight.
    [[nodiscard]] bool empty() const { return simulation_.particle_count() == 0; }

    void take_snapshot(OcclusionSnapshot& snapshot);

private:
    void find_changes();

    const History& history_;
    Simulation simulation_{history_.definitions(), {.environment = &history_.environment()}};
    Update update_;
    std::shared_ptr<const ViewerTerms> terms_; ///< which snapshots share until they change
};

} // namespace sparkwire
