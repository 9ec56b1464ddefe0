// What one frame changes among the emitters that a simulation has.
#pragma once

#include "shared/simulation/history/tracked_emitters.hpp"
#include "shared/simulation/particles/simulation.hpp"

#include <array>

namespace sparkwire {

/// What a viewer must do to keep up. Emitters are listed in order of id.
struct Update {
    bool fresh = false;     ///< it has nothing from before
    bool regranted = false; ///< its groups or its worlds have changed
    std::vector<Id> dropped;
    std::vector<const TrackedEmitter*> begun;   ///< in this very tick
    std::vector<const TrackedEmitter*> entered; ///< earlier, so each needs its history
    std::vector<const TrackedEmitter*> stopped;
    std::vector<const TrackedEmitter*> moved;       ///< or their targets have
    std::vector<const TrackedEmitter*> readdressed; ///< in a way that changes their particles
    std::vector<const TrackedEmitter*> adjusted;    ///< their parameters were set
    std::uint32_t withheld = 0;

    [[nodiscard]] auto lists() {
        return std::array{&begun, &entered, &stopped, &moved, &readdressed, &adjusted};
    }

    /// Keeps the lists' memory.
    void clear() {
        withheld = 0;
        dropped.clear();
        for (auto* list : lists()) {
            list->clear();
        }
    }
};

/// Runs `tick` with the changes of its frame. Those that were dropped or have entered are left to the caller.
void run_update(Simulation& simulation, const Update& update, Tick tick);

} // namespace sparkwire
