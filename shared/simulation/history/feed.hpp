// One viewer's part of a timeline, as a timeline of its own. Nothing that the viewer may not see is in it: no
// other emitter, anchor or effect, no audience, and nobody else's terms.
#pragma once

#include "shared/simulation/history/effect_feed.hpp"
#include "shared/simulation/history/packed_events.hpp"
#include "shared/simulation/history/world_interest.hpp"

namespace sparkwire {

class Feed {
public:
    Feed(Viewpoint viewpoint, double margin, const std::optional<Grant>& grant = std::nullopt)
        : interest_(std::move(viewpoint), margin, grant), world_interest_(margin) {}

    [[nodiscard]] const Interest& interest() const { return interest_; }
    void set_viewpoint(const Viewpoint& viewpoint) { interest_.set_viewpoint(viewpoint); }

    /// The viewer's frame for the tick that `history` has just recorded. Call it for every frame from the
    /// first that is wanted, which may be any.
    Frame next(const History& history, ByteBudget* byte_budget = nullptr);

    /// The same into `spliced`, whose memory it reuses. The events that `packed` has are not made entries.
    void next(const History& history, ByteBudget* byte_budget, const PackedEvents& packed,
              SplicedFrame& spliced);

    /// Asks for the memory beyond this object that the next frame is likely to need.
    void prefetch() const {
        interest_.prefetch();
        effects_.prefetch();
    }

private:
    Interest interest_;
    WorldInterest world_interest_;
    bool begun_ = false;
    EffectFeed effects_;
    std::map<Setting, std::uint32_t> settings_;
    std::optional<WorldLocation> pin_;
};

} // namespace sparkwire
