// A timeline as it was a while ago, for spectators who must not see the present.
#pragma once

#include "shared/history/history.hpp"
#include "shared/timeline/record.hpp"

namespace sparkwire {

class Delay {
public:
    /// `assets` must outlive this.
    Delay(const Assets& assets, std::size_t frames) : history_(assets), frames_(frames) {}

    /// Takes the present frame, and records the one whose time has come.
    void push(const Frame& frame) {
        waiting_.feed(encode(frame));
        if (frames_ != 0) {
            --frames_;
        } else if (const std::optional<Record> oldest = waiting_.next()) {
            history_.record(std::get<Frame>(*oldest));
        }
    }

    [[nodiscard]] const History& history() const { return history_; }

private:
    History history_;
    std::size_t frames_;   ///< that have yet to come before the first is recorded
    RecordReader waiting_; ///< as bytes, they take a twentieth of the memory
};

} // namespace sparkwire
