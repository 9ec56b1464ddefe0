// Decides how many of the particles that are due get made, and which live ones make way. It only ever leaves
// particles out, which is what keeps the subset law.
//
// Thinning shares a cap out among the emitters of a priority: one that wants less than its share gets all
// that it wants, and the rest divide what remains, with more for the near. Each then makes that fraction of
// its births, evenly, so a stream stays a stream. An emitter's demand is what it would have alive with no
// budget. With nothing dropped that is known exactly, so a budget that is large enough drops nothing.
//
// Essential particles are under no cap and count against none, but for the limit on any viewer's particles.
#pragma once

#include "shared/simulation/particles/pool.hpp"

namespace sparkwire {

class Budget {
public:
    explicit Budget(const Caps& caps);

    /// Sets each emitter's `admitted`, and evicts whatever must make way. `eye` is the viewer's place, and
    /// `attractors` how many are open.
    void plan(Pools pools, const Place& eye, std::size_t attractors, Tick now, Counters& counters);

    /// The caps within which emitters of this priority can be rebuilt beside `pools`.
    [[nodiscard]] Caps room_for(Pools pools, std::uint8_t priority) const;

    /// Evicts whatever rebuilt emitters have pushed over a cap.
    void enforce(Pools pools, std::size_t attractors, Counters& counters);

    /// Emitters have come from elsewhere, and may have gone without particles.
    void reconsider() { is_short_ = true; }

    /// It needs to go on hearing of events that it left out altogether.
    [[nodiscard]] bool remembers_drops() const { return policy_ == Policy::thin; }

    /// The most particles that one of this pool's emitters may have.
    [[nodiscard]] std::uint32_t emitter_cap(const Pool& pool) const {
        return pool.culling().essential ? no_cap : caps_.per_emitter;
    }

private:
    /// A cap on the particles of some pools.
    struct Quota {
        enum class Kind : std::uint8_t { layer, colliding, attracted, essential, all };
        Kind kind = Kind::all;
        std::uint32_t cap = 0;
        std::uint64_t Counters::*cause = &Counters::over_budget;
        std::uint8_t layer = 0;

        [[nodiscard]] bool covers(const Pool& pool) const;
    };
    struct Claim {
        Emitter* emitter;
        const Pool* pool;
        double demand;    ///< as of this tick
        double crowd;     ///< that it is sure to come to
        double allowance; ///< live particles that it is to keep
        double nearness;
        std::uint64_t Counters::*cause = &Counters::over_emitter_budget;
    };
    using Group = std::span<Claim*>;

    void share_among(std::size_t attractors);
    [[nodiscard]] bool has_room_for_all(Pools pools) const;
    void gather(Pools pools, const Place& eye);
    /// Calls `visit` with the claims under `quota` of each priority, from the highest.
    template <class Visit>
    void by_priority(const Quota& quota, Visit visit);
    void thin(const Quota& quota);
    static void share_out(Group group, double capacity, const Quota& quota);
    void admit(Claim& claim) const;
    void fit(const Quota& quota, Pools pools, Tick now);
    /// Live particles under `quota` that a birth of this priority cannot evict.
    [[nodiscard]] std::uint64_t immovable(const Quota& quota, Pools pools, std::uint8_t priority) const;
    void evict(const Quota& quota, Pools pools, std::uint64_t coming, Counters& counters);

    Caps caps_;
    Policy policy_;
    std::vector<Quota> quotas_; ///< the whole comes last
    std::size_t attractors_ = 0;
    bool is_short_ = false; ///< some particle that it left out would still be alive
    // Kept between ticks only for their memory.
    std::vector<Claim> claims_;
    std::vector<Claim*> group_;
    std::vector<Tick> births_;
    std::vector<Id> kin_;
};

} // namespace sparkwire
