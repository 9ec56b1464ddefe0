#include "shared/protocol/wire/copy_policy.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

constexpr std::chrono::seconds copying_after_loss{30};
constexpr std::chrono::seconds copying_after_joining{5};
constexpr std::size_t copy_bytes_after_joining = 160;

constexpr std::chrono::milliseconds queueing_to_pause_copies{60};
constexpr std::chrono::seconds copying_pause{10};

} // namespace

void CopyPolicy::note_loss(Instant now) {
    lossy_until_ = now + copying_after_loss;
}

void CopyPolicy::note_round_trip(const RoundTrip& round_trip, Instant now) {
    const std::optional<RoundTrip::Duration> trip = round_trip.recent();
    if (!trip) {
        return;
    }
    shortest_trip_ = std::min(shortest_trip_, *trip);
    if (*trip - shortest_trip_ > queueing_to_pause_copies) {
        paused_until_ = now + copying_pause;
        shortest_trip_ = *trip; // in case it is the route that has become longer
    }
}

std::size_t CopyPolicy::bytes(Instant now) const {
    if (now < paused_until_) {
        return 0;
    }
    if (now < lossy_until_) {
        return segment_bytes;
    }
    const bool is_new = now - joined_ < copying_after_joining;
    return is_new && quiet_frames_ <= copies_per_segment ? copy_bytes_after_joining : 0;
}

} // namespace sparkwire
