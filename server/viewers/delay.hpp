// A timeline as it was a while ago, for spectators who must not see the present.
#pragma once

#include "server/viewers/served_timeline.hpp"
#include "shared/simulation/timeline/record.hpp"

#include <deque>

namespace sparkwire {

class Delay {
public:
    /// `assets` must outlive this.
    Delay(const Assets& assets, std::size_t frames) : timeline_(assets), frames_(frames) {}

    /// Takes the present frame, and records the one whose time has come.
    void push(const Frame& frame) {
        waiting_.feed(encode(frame));
        AssetHolds& holds = holds_.emplace_back();
        for (const Entry& entry : frame.entries) {
            if (const std::vector<ContentHash> hashes = assets_named(entry); !hashes.empty()) {
                holds.add(timeline_.history().assets().hold(hashes));
            }
        }
        if (frames_ != 0) {
            --frames_;
        } else if (std::optional<Record> oldest = waiting_.next()) {
            auto& due = std::get<Frame>(*oldest);
            std::ranges::for_each(due.entries,
                                  [this](Entry& entry) { hold_assets(entry, timeline_.history().assets()); });
            holds_.pop_front();
            timeline_.record(due);
        }
    }

    [[nodiscard]] const ServedTimeline& timeline() const { return timeline_; }

private:
    ServedTimeline timeline_;
    std::size_t frames_;           ///< that have yet to come before the first is recorded
    RecordReader waiting_;         ///< as bytes, they take a twentieth of the memory
    std::deque<AssetHolds> holds_; ///< for each of those
};

} // namespace sparkwire
