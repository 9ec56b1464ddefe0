// Holds back the emitters whose effect has not arrived, so that they delay nothing else. Each comes out as a
// story once it has, and so appears already as old as it should be.
#pragma once

#include "shared/timeline/entry.hpp"

#include <functional>

namespace sparkwire {

class Lobby {
public:
    /// Takes out of `frame` what must wait, and puts in what need wait no longer.
    void pass(Frame& frame, const std::function<bool(const Define&)>& has_arrived);

    /// Emitters that are waiting, or if there are none, effects that blocks may be waiting for.
    [[nodiscard]] std::size_t size() const { return stories_.empty() ? defines_.size() : stories_.size(); }

    /// About how much memory they take.
    [[nodiscard]] std::size_t bytes() const;

private:
    /// False if the entry is to go on.
    bool hold(const Entry& entry, Tick tick, const std::function<bool(const Define&)>& has_arrived);
    bool hold(const Story& story);

    std::map<EffectNumber, Define> defines_;
    std::map<Id, Story> stories_;
};

} // namespace sparkwire
