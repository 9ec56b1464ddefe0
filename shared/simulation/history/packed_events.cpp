#include "shared/simulation/history/packed_events.hpp"

#include "shared/simulation/history/interest.hpp"

namespace sparkwire {

void PackedEvents::pack(const History& history) {
    const auto has_begun = [](const Candidate& one) {
        return one.tracked != nullptr && one.tracked->changes.begun;
    };
    const std::vector<Candidate>& changed = history.changed().all();
    by_id_.assign(std::bit_ceil(static_cast<std::size_t>(std::ranges::count_if(changed, has_begun))),
                  std::nullopt);
    for (const Candidate& candidate : changed) {
        // Only a prediction is told differently to different viewers, and an event that has one is not
        // packed.
        if (has_begun(candidate)) {
            Start start = candidate.tracked->history.start;
            start.audience = redacted(start.audience, *candidate.tracked);
            by_id_[candidate.id & (by_id_.size() - 1)] = pack_event(start);
        }
    }
}

} // namespace sparkwire
