// What the latest frame has done to the world, and which emitters that can affect.
#pragma once

#include "shared/simulation/particles/definitions.hpp"
#include "shared/simulation/world/environment.hpp"

namespace sparkwire {

/// Particles sense nothing beyond their emitter's reach.
CellBox cells_in_reach(const EmitterHistory& history, const Definition& definition);

class WorldChange {
public:
    /// Unless the frame `is_late`, only a new past counts.
    WorldChange(const Environment& environment, bool is_late);

    [[nodiscard]] bool is_empty() const { return !chunks_ && !attractors_ && !pieces_ && colliders_.empty(); }
    [[nodiscard]] bool can_affect(const EmitterHistory& history, const Definition& definition) const;

private:
    std::optional<CellBox> chunks_; ///< holds all those that have changed
    bool attractors_;
    bool pieces_;
    std::vector<CellBox> colliders_; ///< their extents
};

} // namespace sparkwire
