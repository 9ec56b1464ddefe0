// What acknowledgements tell a sender about its link.
#pragma once

#include "shared/protocol/wire/datagram.hpp"

#include <optional>

namespace sparkwire {

class RoundTrip {
public:
    using Duration = Instant::duration;

    /// A segment has been acknowledged `elapsed` after it was sent.
    void observe(Duration elapsed);

    /// Takes the latest trips for the best that the link can do, since a route may have become longer. Call
    /// it only while nothing of ours is queueing.
    void forget_best();

    /// How long to wait for an acknowledgement.
    [[nodiscard]] Duration timeout() const;

    /// How much longer trips take now than at their best, which is how long datagrams wait in a queue on the
    /// way.
    [[nodiscard]] Duration queueing() const;

    /// The shortest of the latest few trips, which sees through jitter. Nothing until there are that many.
    [[nodiscard]] std::optional<Duration> recent() const;

    [[nodiscard]] Duration typical() const { return smoothed_.value_or(Duration()); }

private:
    std::optional<Duration> smoothed_;
    Duration variation_{};
    Duration best_ = Duration::max();
    std::array<Duration, 4> latest_{};
    std::size_t samples_ = 0;
};

} // namespace sparkwire
