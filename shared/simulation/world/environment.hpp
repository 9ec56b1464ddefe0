// All that particles can touch.
#pragma once

#include "shared/simulation/timeline/compiled_effect.hpp"
#include "shared/simulation/timeline/entry.hpp"
#include "shared/simulation/world/attractors.hpp"
#include "shared/simulation/world/colliders.hpp"
#include "shared/simulation/world/terrain.hpp"

namespace sparkwire {

/// Ticks of the past that an effect may ask about, if it senses the world or if blocks play it.
inline Tick sensing_memory(Tick horizon) {
    return horizon + 1;
}
inline Tick ambient_memory(const CompiledEffect& effect) {
    return effect.span() + sensing_memory(effect.horizon());
}

struct Environment {
    static constexpr Tick forgetting_interval = 32;

    Terrain terrain;
    Attractors attractors;
    Colliders colliders;
    Tick memory = 0; ///< ticks of their past that are kept
    Tick next_forgetting = 0;

    /// As `stored_size` counts it.
    [[nodiscard]] std::size_t stored_bytes() const {
        return terrain.stored_bytes() + attractors.stored_bytes() + colliders.stored_bytes();
    }

    /// Of the surface or the type of block that has this `medium_number`. Empty if there is none.
    [[nodiscard]] std::string_view surface_name(float number) const;

    /// Forgets what the last tick changed and, now and then, what is older than `memory`.
    void begin_tick(Tick tick);

    /// Ignores an entry that is not the world's. Throws an Error if it makes no sense here. The pieces of
    /// meshes are in `assets`, and without those are ignored.
    void apply(const Entry& entry, Tick tick, const Assets* assets = nullptr);

    /// Adds entries that bring another to this state.
    void tell(Frame& frame) const;
};

} // namespace sparkwire
