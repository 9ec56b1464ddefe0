// Holds back the emitters whose effect has not arrived, so that they delay nothing else. Each comes out as a
// history once it has, and so appears already as old as it should be.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

#include <functional>

namespace sparkwire {

class PendingEmitters {
public:
    /// Takes out of `frame` what must wait, and puts in what need wait no longer.
    void pass(Frame& frame, const std::function<bool(const Define&)>& has_arrived);

    /// Emitters that are waiting, or if there are none, effects that blocks may be waiting for.
    [[nodiscard]] std::size_t size() const {
        return histories_.empty() ? defines_.size() : histories_.size();
    }

    /// About how much memory they take.
    [[nodiscard]] std::size_t bytes() const;

private:
    /// False if the entry is to go on. Otherwise it may have been moved from.
    bool hold(Entry& entry, Tick tick, const std::function<bool(const Define&)>& has_arrived);
    bool hold(EmitterHistory& history);

    std::map<EffectNumber, Define> defines_;
    std::map<Id, EmitterHistory> histories_;
};

} // namespace sparkwire
