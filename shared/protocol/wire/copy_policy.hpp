// When a viewer's datagrams should carry copies of the segments before them.
//
// A lost segment holds up all later ones for a round trip, and a copy cuts that to one tick. Only a link that
// has lately lost something pays for copies. One that has just joined may be about to, so it pays a little:
// for small copies, around frames that have entries.
#pragma once

#include "shared/protocol/wire/round_trip.hpp"

namespace sparkwire {

class CopyPolicy {
public:
    explicit CopyPolicy(Instant now) : joined_(now) {}

    void note_frame(bool has_entries) { quiet_frames_ = has_entries ? 0 : quiet_frames_ + 1; }
    void note_loss(Instant now);

    /// Pauses the copies if trips have become longer, since the copies may be what fills the link.
    void note_round_trip(const RoundTrip& round_trip, Instant now);

    /// The most that copies should add to a datagram.
    [[nodiscard]] std::size_t bytes(Instant now) const;

private:
    Instant joined_;
    Instant lossy_until_;
    Instant paused_until_;
    RoundTrip::Duration shortest_trip_ = RoundTrip::Duration::max(); ///< since the last pause began
    std::size_t quiet_frames_ = 0;                                   ///< since the last that had entries
};

} // namespace sparkwire
