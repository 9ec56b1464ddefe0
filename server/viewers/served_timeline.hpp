// What all the viewers of one timeline share. Between two frames, any number of threads may read it.
#pragma once

#include "shared/simulation/history/packed_events.hpp"
#include "shared/simulation/world/edit_merging.hpp"

namespace sparkwire {

class ServedTimeline {
public:
    /// `assets` must outlive this.
    explicit ServedTimeline(const Assets& assets) : history_(assets) {}

    void record(const Frame& frame) {
        const std::optional<Frame> merged = with_merged_edits(frame, history_.environment().terrain);
        history_.record(merged ? *merged : frame);
        events_.pack(history_);
        ++frames_;
    }

    [[nodiscard]] const History& history() const { return history_; }
    [[nodiscard]] const PackedEvents& events() const { return events_; }

    /// How many it has recorded.
    [[nodiscard]] std::uint64_t frames() const { return frames_; }

private:
    History history_;
    PackedEvents events_;
    std::uint64_t frames_ = 0;
};

} // namespace sparkwire
