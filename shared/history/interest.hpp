// Which emitters one viewer has, tick by tick.
//
// A viewer sees an emitter that is in its world, is addressed to it, and has been within range of it at some
// time in the last horizon. That is a function of the tick, the place and the audience alone. A viewer
// applies it exactly, whatever its source. A server applies it with a margin, so that the viewer already has
// what it walks up to, and takes emitters away only beyond twice the margin, so that nothing is sent over and
// over.
#pragma once

#include "shared/history/history.hpp"
#include "shared/history/membership.hpp"
#include "shared/history/ration.hpp"

namespace sparkwire {

struct Viewpoint {
    enum class Access : std::uint8_t {
        addressed,   ///< what is addressed to `viewer`, on its terms
        public_only, ///< what is addressed to everyone without exception
        everything,  ///< whatever its audience, and on no terms
    };

    std::optional<Vantage> vantage = Vantage(); ///< none is every world, at any distance
    std::string viewer;
    Access access = Access::addressed;
    Caps caps; ///< the viewer's own
    bool operator==(const Viewpoint&) const = default;
};

/// What a viewer must do to keep up. Emitters are listed in order of id.
struct Update {
    bool fresh = false; ///< it has nothing from before
    std::vector<Id> dropped;
    std::vector<const Kept*> begun;   ///< in this very tick
    std::vector<const Kept*> entered; ///< earlier, so each needs its story
    std::vector<const Kept*> stopped;
    std::vector<const Kept*> moved;
    std::uint32_t withheld = 0;
};

class Interest {
public:
    /// `margin` is in blocks, at most half of `Grid::slack`.
    Interest(Viewpoint viewpoint, double margin, Grant grant = {})
        : viewpoint_(std::move(viewpoint)), margin_(margin), grant_(std::move(grant)) {}

    [[nodiscard]] const Viewpoint& viewpoint() const { return viewpoint_; }
    [[nodiscard]] const Grant& grant() const { return grant_; }

    /// Where the timeline has pinned the viewer, as of the last update.
    [[nodiscard]] const std::optional<Vantage>& pin() const { return pin_; }

    /// Where the viewer counts as being.
    [[nodiscard]] const std::optional<Vantage>& vantage() const {
        return pin_ && viewpoint_.vantage ? pin_ : viewpoint_.vantage;
    }

    /// Takes effect at the next update.
    void set_viewpoint(const Viewpoint& viewpoint);

    /// Call after every frame that `history` records. Pointers in the result last until it records another.
    const Update& follow(const History& history, Ration* ration = nullptr);

    /// Begins again with nothing, however many frames have been missed.
    const Update& restart(const History& history, Ration* ration = nullptr);

    /// Takes up a new viewpoint with no new frame.
    const Update& refresh(const History& history);

    /// The story of an emitter that the viewer has, with nothing in it that the viewer may not know.
    [[nodiscard]] std::optional<Story> story(const History& history, Id id) const;

    /// Takes out of `start` what concerns other viewers.
    void redact(Start& start) const;

    /// The emitters that the viewer has whose particles sense the world, in order of id.
    [[nodiscard]] std::vector<const Kept*> sensing(const History& history) const;

    /// As of the last update: what the timeline grants, and that together with the viewer's own caps.
    [[nodiscard]] const Terms& terms() const { return terms_; }
    [[nodiscard]] const Caps& caps() const { return caps_; }

    [[nodiscard]] std::size_t size() const { return members_.size(); }

private:
    using State = Membership::State;

    const Update& update(const History& history, Ration* ration, bool fresh, bool has_news);
    void read_pin(const History& history);
    void read_terms(const History& history);
    void examine(const History& history, const Candidate& candidate, bool has_news);
    void leave(Id id, bool tell);
    void ration_out(Ration& ration);
    [[nodiscard]] std::optional<const Turn*> entrance(const Kept& kept) const;

    Viewpoint viewpoint_;
    double margin_;
    Grant grant_;
    std::optional<Vantage> pin_;
    Terms terms_;
    Caps caps_;
    std::optional<std::uint64_t> terms_version_;
    bool unsure_ = true;     ///< anything may have come into view or left it
    bool regrouped_ = false; ///< so has any part of a story
    Membership members_;
    /// Members that can change with no news nearby: those that have moved away, and those that wait for
    /// bytes.
    std::set<Id> watched_;
    Update update_;
};

} // namespace sparkwire
