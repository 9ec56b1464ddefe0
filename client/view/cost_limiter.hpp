// Keeps the books of a viewer whose timeline comes from a server, which it has no reason to trust.
#pragma once

#include "client/view/viewer_timeline.hpp"

namespace sparkwire {

/// Every function that counts throws an Error at a limit. `allowance()` must be in force.
class CostLimiter {
public:
    explicit CostLimiter(const CostLimits& cost_limits)
        : allowance_(std::make_shared<Allowance>(cost_limits)) {}

    [[nodiscard]] Allowance& allowance() const { return *allowance_; }

    /// The host has called the viewer.
    void begin_call();

    /// This call has done enough. What is left must wait for the next, so that the host keeps running.
    [[nodiscard]] bool must_yield() const;

    /// Begins a tick with what it takes for `taker` to keep `frame`, and to look over what it has already.
    /// `other` is the viewer's other timeline, or null if it has only one.
    void count_frame(const Frame& frame, const ViewerTimeline& taker, const ViewerTimeline* other);

    /// Counts afresh what these keep. Either may be null.
    void recount(const ViewerTimeline* one, const ViewerTimeline* other);

    /// Models are posed and drawn after the viewer has returned, so they are counted beforehand.
    void count_drawing(const Simulation& simulation);

private:
    std::shared_ptr<Allowance> allowance_;
    std::uint64_t spent_before_call_ = 0;
    std::map<std::string, std::size_t> terms_; ///< bytes of terms and pins, by viewer
    HeldMemory faces_;
};

} // namespace sparkwire
