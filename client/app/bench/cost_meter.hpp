// Measures what each part of each effect costs a viewer, tick by tick.
#pragma once

#include "client/app/bench/timed_drawing.hpp"
#include "client/view/playhead.hpp"

#include <map>

namespace sparkwire {

/// Sums over the ticks measured, but for the peaks. Times are in nanoseconds.
struct PartCost {
    double particles = 0;
    double emitters = 0;
    double ticking = 0;
    double drawing = 0;
    double area = 0; ///< of its sprites, in square blocks
    std::size_t most_particles = 0;
    std::size_t most_bytes = 0;

    /// Adds to the sums only.
    void add(const PartCost& other);
};

struct EffectCost {
    std::shared_ptr<const Definition> definition;
    std::vector<PartCost> parts;
    PartCost whole;
};

struct SourceCost {
    /// By name and number of parts, so that the versions of an effect for other parameters count as one.
    std::map<std::pair<std::string, std::size_t>, EffectCost> effects;
    PartCost whole; ///< its `ticking` includes the time that is no part's
    double outside_parts = 0;
    double loading = 0; ///< the same for the ticks that define an effect, which counts towards nothing else
    Tick first = 0;
    Tick last = 0;
    Tick ticks = 0;
    std::pair<double, Tick> slowest; ///< the longest that a tick took, and which it was
};

class CostMeter {
public:
    /// `viewer` must interpolate, and time its pools by `cpu_nanoseconds`.
    explicit CostMeter(Playhead& viewer);

    /// Plays and draws the next tick. False if the timeline has ended.
    bool step();

    [[nodiscard]] const SourceCost& measured() const { return measured_; }

private:
    using PoolTimes = std::map<std::pair<EffectNumber, std::uint16_t>, std::uint64_t>;

    [[nodiscard]] PoolTimes pool_times() const;
    PartCost measure_pool(std::size_t number, const PoolTimes& before);

    Playhead& viewer_;
    TimedDrawing drawing_;
    SourceCost measured_;
};

} // namespace sparkwire
