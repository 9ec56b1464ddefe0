// A timeline as it was a while ago, for spectators who must not see the present.
#pragma once

#include "shared/history/history.hpp"

#include <deque>

namespace sparkwire {

class Delay {
public:
    /// `assets` must outlive this.
    Delay(const Assets& assets, std::size_t frames) : history_(assets), frames_(frames) {}

    /// Takes the present frame, and records the one whose time has come.
    void push(const Frame& frame) {
        waiting_.push_back(frame);
        if (waiting_.size() > frames_) {
            history_.record(waiting_.front());
            waiting_.pop_front();
        }
    }

    [[nodiscard]] const History& history() const { return history_; }

private:
    History history_;
    std::size_t frames_;
    std::deque<Frame> waiting_;
};

} // namespace sparkwire
