// A viewer's counters, as rows of text.
#pragma once

#include "client/window/overlay.hpp"

#include <chrono>
#include <cstdint>
#include <deque>

namespace sparkwire {

class Viewer;

/// How fast a count has grown over the last two seconds.
class Rate {
public:
    /// The count stands at `total`, `elapsed` after the call before.
    void observe(std::uint64_t total, std::chrono::duration<double> elapsed);

    /// 0 until time has passed between two observations.
    [[nodiscard]] double per_second() const;

private:
    struct Sample {
        double seconds;
        std::uint64_t total;
    };
    std::deque<Sample> samples_;
};

class Readout {
public:
    /// Call once a frame, to measure the viewer's traffic.
    void observe(const Viewer& viewer, std::chrono::duration<double> elapsed);

    /// Tick, particles, emitters and drops, and traffic if the viewer has a server.
    [[nodiscard]] std::vector<Row> rows(const Viewer& viewer) const;

    /// How often `observe` is called.
    [[nodiscard]] Row frame_rate() const;

private:
    std::uint64_t frames_ = 0;
    Rate frame_rate_;
    Rate byte_rate_;
};

/// "16,384".
std::string with_commas(std::uint64_t number);

} // namespace sparkwire
