#include "shared/transport/round_trip.hpp"

#include <algorithm>

namespace sparkwire {

using namespace std::chrono_literals;

// The estimator of RFC 6298.
void RoundTrip::observe(Duration elapsed, bool was_resent) {
    // There is no telling which sending of a repeated segment is being answered. But if they are all being
    // repeated, the timeout is too short, and only such a sample can lengthen it.
    if (was_resent && ++unsampled_ < 2 * latest_.size()) {
        return;
    }
    unsampled_ = 0;
    variation_ = smoothed_ ? (3 * variation_ + std::chrono::abs(*smoothed_ - elapsed)) / 4 : elapsed / 2;
    smoothed_ = (7 * smoothed_.value_or(elapsed) + elapsed) / 8;
    best_ = std::min(best_, elapsed);
    latest_[samples_++ % latest_.size()] = elapsed;
}

RoundTrip::Duration RoundTrip::timeout() const {
    return smoothed_ ? std::min<Duration>(*smoothed_ + std::max<Duration>(4 * variation_, 30ms), 1s) : 300ms;
}

// The least of several trips sees through jitter.
RoundTrip::Duration RoundTrip::queueing() const {
    return samples_ < latest_.size() ? Duration() : std::ranges::min(latest_) - best_;
}

} // namespace sparkwire
