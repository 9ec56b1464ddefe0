// All that particles can touch.
#pragma once

#include "shared/timeline/entry.hpp"
#include "shared/world/attractors.hpp"
#include "shared/world/terrain.hpp"

namespace sparkwire {

struct Environment {
    Terrain terrain;
    Attractors attractors;
    Tick memory = 0; ///< ticks of their past that are kept
    Tick next_forgetting = 0;

    /// Forgets what the last tick changed and, now and then, what is older than `memory`.
    void begin_tick(Tick tick);

    /// Ignores an entry that is not the world's. Throws an Error if it makes no sense here.
    void apply(const Entry& entry, Tick tick);

    /// Adds entries that bring another to this state.
    void tell(Frame& frame) const;
};

} // namespace sparkwire
