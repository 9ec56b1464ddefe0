// Passes each sound on to the host once, although a rebuild may make it again.
//
// A sound from a guess may turn out not to have happened, or to have happened elsewhere. So it waits until it
// is sure, for as long as the simulation remembers it.
#pragma once

#include "shared/simulation/particles/simulation.hpp"

#include <functional>

namespace sparkwire {

class Listener {
public:
    using Callback = std::function<void(const Sound&)>;

    explicit Listener(Callback callback) : callback_(std::move(callback)) {}

    /// Sounds from before `tick` are not passed on.
    void skip_to(Tick tick) { first_ = std::max(first_, tick); }

    /// The same, and all from then on are new.
    void begin_at(Tick tick);

    /// Passes on those that have not been, in order. All are sure if there is no `is_sure`.
    void listen(const Simulation& simulation, const std::function<bool(const FiredSound&)>& is_sure = {});

private:
    Callback callback_;
    Tick first_ = 0;
    std::vector<SoundKey> heard_; ///< in order
    HeldMemory held_;             ///< by those
    Sound told_;                  ///< kept between calls only for its memory
};

} // namespace sparkwire
