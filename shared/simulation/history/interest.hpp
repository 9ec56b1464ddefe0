// Which emitters one viewer has, tick by tick.
//
// A viewer sees an emitter that is in its world, is addressed to it, and has been within range of it at some
// time in the last horizon. That is a function of the tick, the place and the audience alone. A viewer
// applies it exactly, whatever its source. A server applies it with a margin, so that the viewer already has
// what it walks up to, and takes emitters away only beyond twice the margin, so that nothing is sent over and
// over.
#pragma once

#include "shared/simulation/history/byte_budget.hpp"
#include "shared/simulation/history/history.hpp"
#include "shared/simulation/history/membership.hpp"
#include "shared/simulation/history/update.hpp"

#include <set>

namespace sparkwire {

struct Viewpoint {
    enum class Access : std::uint8_t {
        addressed,   ///< what is addressed to `viewer`, on its terms
        public_only, ///< what is addressed to everyone without exception
        everything,  ///< whatever its audience, and on no terms
    };

    std::optional<WorldLocation> location = WorldLocation(); ///< none is every world, at any distance
    std::string viewer;
    Access access = Access::addressed;
    Caps caps; ///< the viewer's own
    bool operator==(const Viewpoint&) const = default;
};

/// What a viewer is told of one of an emitter's audiences: its scope, if that matters to the particles.
StampedAudience redacted(const StampedAudience& audience, const TrackedEmitter& tracked);

class Interest {
public:
    /// `margin` is in blocks, at most half of `Grid::slack`. A viewer with no grant of its own has the one
    /// that the timeline has for its name.
    Interest(Viewpoint viewpoint, double margin, const std::optional<Grant>& grant = std::nullopt)
        : viewpoint_(std::move(viewpoint)), margin_(margin), grant_(grant.value_or(Grant())),
          has_own_grant_(grant) {}

    [[nodiscard]] const Viewpoint& viewpoint() const { return viewpoint_; }
    [[nodiscard]] const Grant& grant() const { return grant_; }

    /// Where the timeline has pinned the viewer, as of the last update.
    [[nodiscard]] const std::optional<WorldLocation>& pin() const { return pin_; }

    /// Where the viewer counts as being.
    [[nodiscard]] const std::optional<WorldLocation>& location() const {
        return pin_ && viewpoint_.location ? pin_ : viewpoint_.location;
    }

    /// Takes effect at the next update.
    void set_viewpoint(const Viewpoint& viewpoint);

    /// Call after every frame that `history` records. Pointers in the result last until it records another.
    const Update& follow(const History& history, ByteBudget* byte_budget = nullptr);

    /// Begins again with nothing, however many frames have been missed.
    const Update& restart(const History& history, ByteBudget* byte_budget = nullptr);

    /// Takes up a new viewpoint with no new frame.
    const Update& refresh(const History& history);

    /// The history of an emitter that the viewer has, with nothing in it that the viewer may not know.
    [[nodiscard]] std::optional<EmitterHistory> history_of(const History& history, Id id) const;

    /// The start of an emitter, without what concerns other viewers.
    [[nodiscard]] Start start_of(const TrackedEmitter& tracked) const;

    /// As of the last update.
    [[nodiscard]] bool is_in(const Audience& audience) const;

    /// The emitters that the viewer has, in order of id.
    [[nodiscard]] std::vector<const TrackedEmitter*> members(const History& history) const;

    /// As of the last update: what the timeline grants, and that together with the viewer's own caps.
    [[nodiscard]] const Terms& terms() const { return terms_; }
    [[nodiscard]] const Caps& caps() const { return caps_; }

    /// As of the last update. The viewer's own `off` leaves essential effects on, and the timeline's does
    /// not.
    [[nodiscard]] bool is_off_for(const CullingSettings& culling) const {
        return culling.essential ? is_off_by_terms_ : caps_.off;
    }

    [[nodiscard]] std::size_t size() const { return members_.size(); }

    /// Asks for the memory that the next update is likely to need.
    void prefetch() const { members_.prefetch(); }

private:
    using State = Membership::State;

    const Update& update(const History& history, ByteBudget* byte_budget, bool fresh, bool has_changes);
    void redact(Start& start, const TrackedEmitter& tracked) const;
    void read_pin(const History& history);
    /// Returns where the viewer was at the last update, if it has moved within its world since.
    std::optional<WorldLocation> note_location();
    void read_terms(const History& history);
    /// Appends, in order of id, the emitters that may have changed for the viewer.
    void find_candidates(const History& history, const std::optional<WorldLocation>& moved_from,
                         bool has_changes, std::vector<Candidate>& candidates) const;
    void examine(const History& history, const Candidate& candidate, bool has_changes);
    void leave(Id id, bool tell);
    void spend_byte_budget(ByteBudget& byte_budget, Tick now);
    [[nodiscard]] std::optional<const AudienceChange*> entrance(const TrackedEmitter& tracked) const;

    Viewpoint viewpoint_;
    double margin_;
    Grant grant_;
    bool has_own_grant_;
    std::optional<WorldLocation> pin_;
    std::optional<WorldLocation> last_location_; ///< at the last update
    Terms terms_;
    Caps caps_;
    bool is_off_by_terms_ = false;
    std::optional<std::uint64_t> terms_version_;
    bool unsure_ = true;     ///< anything may have come into view or left it
    bool regrouped_ = false; ///< so has any part of a history
    Membership members_;
    /// Members that can change with nothing new nearby: those that have moved away, and those that wait for
    /// bytes.
    std::set<Id> watched_;
    Update update_;
};

} // namespace sparkwire
