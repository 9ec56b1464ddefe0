// What a frame does after the tick, but for the GPU's part.
#pragma once

#include "client/app/bench/stopwatch.hpp"
#include "client/view/draw/list_maker.hpp"

namespace sparkwire {

class TimedDrawing {
public:
    /// In nanoseconds.
    struct Times {
        double list = 0;
        double copy = 0;
    };

    explicit TimedDrawing(const OrbitCamera& camera) : view_(camera.view()) {}

    /// Builds a draw list halfway between two ticks, and copies it out in order, as an upload does.
    Times draw(const Simulation& simulation, std::optional<std::size_t> pool = {}) {
        Times times;
        times.list = time_of([&] {
            list_.build(simulation, view_, 16.0F / 9, {.fraction = 0.5F, .blocks = false, .pool = pool});
        });
        copy_.resize(std::max(copy_.size(), list_.sprites().size()));
        times.copy = time_of([&] { list_.copy_in_order(copy_); });
        return times;
    }

    [[nodiscard]] const DrawList& list() const { return list_; }

private:
    View view_;
    ListMaker list_;
    std::vector<Sprite> copy_;
};

} // namespace sparkwire
