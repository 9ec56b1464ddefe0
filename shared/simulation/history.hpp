// Keeps just enough of a timeline to rebuild everything that is in the air now.
//
// No particle outlives its effect's horizon, so an emitter can be rebuilt from any checkpoint at least that
// old and the entries since. History steps emitters (never particles) to take those checkpoints, and keeps
// two for each: the newer replaces the older once it is a horizon old. Memory and the cost of catching up
// therefore follow particle lifetime, not the age of the emitter or of the timeline.
#pragma once

#include "shared/simulation/simulation.hpp"

#include <deque>
#include <map>
#include <queue>

namespace sparkwire {

class History {
public:
    /// `assets` must outlive the history.
    explicit History(const Assets& assets);

    /// Takes the frame of the next tick; no tick may be left out.
    void record(const Frame& frame);

    [[nodiscard]] Tick next_tick() const { return next_tick_; }

    /// Frames before `next_tick()`. A new simulation that is given these and then the live ones holds, from
    /// that tick on, exactly what one that saw everything holds.
    [[nodiscard]] std::vector<Frame> catch_up() const;

    /// Emitters and anchor samples being kept.
    [[nodiscard]] std::size_t size() const;

private:
    struct Kept {
        Start start;                     ///< with the older checkpoint, once there is one
        Tick start_tick = 0;             ///< the tick at which `start` applies
        std::optional<Checkpoint> newer; ///< for the last review's tick
        std::optional<Tick> stop_tick;
        std::optional<Tick> end_tick; ///< once finished: when its last particle is sure to be gone
    };
    struct Path {
        std::deque<std::pair<Tick, Place>> samples;
        std::size_t followers = 0;
        Tick span = 0; ///< how far back a follower's `start_tick` can be
    };
    using Review = std::pair<Tick, Id>;

    void keep(const Define& define);
    void keep(const Start& start);
    void keep(const Stop& stop);
    void keep(const Move& move);
    void review(Id id);
    [[nodiscard]] Tick interval(const Start& start) const;

    Simulation emitters_;
    Tick next_tick_ = 0;
    std::vector<Define> defines_;
    std::map<Id, Kept> kept_;
    std::map<Id, Path> paths_; ///< by anchor
    std::priority_queue<Review, std::vector<Review>, std::greater<>> reviews_;
};

} // namespace sparkwire
