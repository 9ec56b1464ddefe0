// All that decides what anyone could see through at one tick. Any number of threads may read it.
#pragma once

#include "shared/simulation/history/history.hpp"
#include "shared/simulation/sight/occluders.hpp"

namespace sparkwire {

class OcclusionSnapshot {
public:
    /// Replaces what it has, and reuses the memory. `simulation` and `terms` are as of `history`'s tick.
    void take(const Simulation& simulation, const History& history, std::shared_ptr<const ViewerTerms> terms);

    /// What a viewer of that name sees, if all of the line is in its range. One with no name is a spectator.
    [[nodiscard]] double sight(const SightLine& line, const std::string& world,
                               const std::string& viewer) const;

private:
    /// A particle's world, and each audience but everyone that its emitter has had since its birth. A viewer
    /// has the particle only if it is in them all.
    using Address = std::pair<NameKey, std::vector<StampedAudience>>;

    void add(const Pool& pool, const History& history);
    Occluders& group_for(NameKey world, const EmitterHistory& emitter, Tick born);

    std::map<Address, Occluders> groups_;
    std::shared_ptr<const ViewerTerms> terms_;
    // Kept between ticks only for their memory.
    Address address_;
    std::vector<Occluders*> by_row_;
};

} // namespace sparkwire
