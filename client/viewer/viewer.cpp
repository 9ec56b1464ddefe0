#include "client/viewer/viewer.hpp"

#include "shared/text/error.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

/// How far the picture stays behind a server, besides the tick that it is blending through.
constexpr Seconds cushion = 0.06s;

/// An error in that distance is worked off at a rate that would close it in this time.
constexpr Seconds settling_time = 1s;

/// A frame that took longer is played as if it had not, so that a slow machine does not fall ever further
/// behind.
constexpr Seconds longest_frame = 0.25s;

} // namespace

Viewer::Viewer(std::unique_ptr<Source> source, SimulationSettings settings)
    : source_(std::move(source)), simulation_(source_->assets(), std::move(settings)) {}

bool Viewer::step() {
    while (!try_step(1s)) {
        if (source_->ended()) {
            return false;
        }
    }
    return true;
}

bool Viewer::try_step(std::chrono::milliseconds patience) {
    const Tick first = source_->opening().first_tick;
    while (const std::optional<Frame> frame = source_->next(patience)) {
        if (frame->tick > (tick_ ? *tick_ + 1 : first)) {
            throw Error("the timeline skips a tick before " + std::to_string(frame->tick));
        }
        simulation_.advance(*frame);
        if (frame->tick >= first) {
            tick_ = frame->tick;
            return true;
        }
    }
    return false;
}

double Viewer::pace() const {
    const std::optional<Link> link = source_->link();
    if (!link || !link->newest_tick || !tick_) {
        return 1;
    }
    const double ticks_behind = *link->newest_tick - *tick_ + lead_;
    const Seconds behind{(ticks_behind - 1) / source_->opening().tick_rate};
    return std::max(1 + (behind - cushion) / settling_time, 0.5);
}

void Viewer::play(Seconds elapsed, const std::function<void()>& after_tick) {
    lead_ -= std::min(elapsed, longest_frame).count() * source_->opening().tick_rate * pace();
    const auto deadline = std::chrono::steady_clock::now() + longest_frame;
    while (lead_ < 0 && std::chrono::steady_clock::now() < deadline && try_step(0ms)) {
        lead_ += 1;
        if (after_tick) {
            after_tick();
        }
    }
    lead_ = std::max(lead_, 0.0);
}

} // namespace sparkwire
