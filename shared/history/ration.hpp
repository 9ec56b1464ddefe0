// A viewer's byte rate, as a bucket that fills with time. Each priority may drain it only to its own level,
// so that lesser events go without first, and what comes in one tick cannot starve something greater in the
// next.
#pragma once

#include "shared/timeline/entry.hpp"

namespace sparkwire {

class Ration {
public:
    /// With `no_cap`, everything is afforded.
    void set_rate(std::uint32_t bytes_per_second);

    void refill(double seconds);

    /// Bytes have gone out, whether or not they were asked for first.
    void spend(std::size_t bytes) { level_ -= rate_ == no_cap ? 0 : static_cast<double>(bytes); }

    /// Begins a frame, behind `unsent` bytes that are still to be spent.
    void open_frame(std::size_t unsent) { promised_ = static_cast<double>(unsent); }

    /// Sets bytes aside in this frame, if the priority can have them. Keeping up an emitter that the viewer
    /// already has comes just before beginning another of the same priority.
    bool afford(std::uint8_t priority, std::size_t bytes, bool is_upkeep);

    /// There is more than any event needs to have kept for it.
    [[nodiscard]] bool has_surplus() const;

    [[nodiscard]] std::uint32_t rate() const { return rate_; }

private:
    [[nodiscard]] double capacity() const { return rate_ / 2.0; }

    std::uint32_t rate_ = no_cap;
    double level_ = capacity();
    double promised_ = 0;
};

} // namespace sparkwire
