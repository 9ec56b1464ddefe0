#include "shared/protocol/wire/round_trip.hpp"

#include <algorithm>

namespace sparkwire {

using namespace std::chrono_literals;

// The estimator of RFC 6298.
void RoundTrip::observe(Duration elapsed) {
    variation_ = smoothed_ ? (3 * variation_ + std::chrono::abs(*smoothed_ - elapsed)) / 4 : elapsed / 2;
    smoothed_ = (7 * smoothed_.value_or(elapsed) + elapsed) / 8;
    best_ = std::min(best_, elapsed);
    latest_[samples_++ % latest_.size()] = elapsed;
}

void RoundTrip::forget_best() {
    best_ = recent().value_or(best_);
}

RoundTrip::Duration RoundTrip::timeout() const {
    return smoothed_ ? std::min<Duration>(*smoothed_ + std::max<Duration>(4 * variation_, 30ms), 2s) : 300ms;
}

RoundTrip::Duration RoundTrip::queueing() const {
    return recent().value_or(best_) - best_;
}

std::optional<RoundTrip::Duration> RoundTrip::recent() const {
    return samples_ < latest_.size() ? std::nullopt : std::optional(std::ranges::min(latest_));
}

} // namespace sparkwire
