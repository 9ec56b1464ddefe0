#include "client/view/playhead.hpp"

#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

/// The picture's pace differs from the clock's by this much at most, to close an error in about
/// `settling_time`.
constexpr double most_slew = 0.15;
constexpr Seconds settling_time = 0.5s;

/// A larger error is not worked off, but jumped.
constexpr Seconds largest_slewed_error = 1s;

/// Offline, a longer frame is played as if it were not, so that a slow machine does not fall ever further
/// behind.
constexpr Seconds longest_frame = 0.25s;

} // namespace

Playhead::Playhead(std::unique_ptr<Source> source, const PlayheadSettings& settings)
    : source_(std::move(source)), live_(source_->link().has_value()),
      viewer_simulation_(source_->assets(),
                         {.caps = settings.viewpoint.caps,
                          .interpolate = settings.interpolate,
                          .kernels = settings.kernels,
                          .sound_memory = settings.on_sound ? sound_memory(source_->opening().tick_rate) : 0,
                          .jobs = settings.jobs,
                          .clock = settings.clock},
                         settings.on_sound),
      on_predicted_(settings.on_predicted), on_cleared_(settings.on_cleared), opening_(source_->opening()),
      rebuild_steps_(settings.rebuild_steps), warn_(settings.warn) {
    if (live_) {
        cost_limiter_.emplace(settings.cost_limits);
    }
    look(settings.viewpoint);
    if (settings.record) {
        recorder_ = settings.record(opening_);
    }
}

void Playhead::look(const Viewpoint& viewpoint) {
    if (live_ &&
        (viewpoint.caps.film || viewpoint.access != Viewpoint::Access::addressed || !viewpoint.location)) {
        throw Error("only the server can let a viewer film, or see what is addressed to others");
    }
    source_->look(viewpoint);
    viewer_simulation_.look(viewpoint);
}

bool Playhead::settled() const {
    return tick() && tick() == history().tick() && counters().queued == 0 && source_->covers_viewpoint();
}

bool Playhead::complete() const {
    return tick() && (tick() >= target_ || source_->ended()) && counters().queued == 0 &&
           source_->covers_viewpoint();
}

ViewerCounters Playhead::counters() const {
    ViewerCounters counters = counters_;
    counters.queued = viewer_simulation_.stale() + pending_emitters_.size() +
                      (live_ ? history().environment().colliders.awaited_count() : 0);
    counters.late = viewer_simulation_.late();
    counters.rebuilt = viewer_simulation_.rebuilt();
    return counters;
}

template <class Action>
void Playhead::within_cost_limits(Action action) {
    if (!cost_limiter_) {
        action();
        return;
    }
    if (fault_) {
        throw Error(*fault_);
    }
    try {
        const Allowance::InForce in_force(&cost_limiter_->allowance());
        cost_limiter_->begin_call();
        action();
        cost_limiter_->count_drawing(simulation());
    } catch (const Error& error) {
        // The tick was left half done.
        fault_ = error.what();
        viewer_simulation_.clear();
        throw;
    }
}

void Playhead::run_within_cost_limits(const std::function<void()>& work) {
    within_cost_limits(work);
}

bool Playhead::step() {
    bool has_stepped = false;
    within_cost_limits([&] {
        const std::optional<Tick> shown = tick();
        do {
            if (!take_frame(true)) {
                return;
            }
            viewer_simulation_.follow();
        } while (history().tick() <= shown && !history().was_fresh());
        viewer_simulation_.rebuild_all();
        moment_ = *tick();
        has_stepped = true;
    });
    return has_stepped;
}

bool Playhead::seek(Tick target) {
    within_cost_limits([&] { travel(target, true); });
    moment_ = tick().value_or(0);
    return tick() >= target;
}

void Playhead::show(double moment, std::chrono::milliseconds patience) {
    patience_ = patience;
    moment = moment > 0 ? std::min<double>(moment, limits::last_tick) : 0;
    within_cost_limits([&] { travel(static_cast<Tick>(std::ceil(moment)), false); });
    moment_ = tick() ? std::clamp<double>(moment, *tick() - 1.0, *tick()) : 0;
}

void Playhead::play(Seconds elapsed) {
    const std::optional<Link> link = source_->link();
    if (!link || !link->playout || source_->ended()) {
        show(moment_ + std::min(elapsed, longest_frame).count() * opening_.tick_rate);
        return;
    }
    const double ticks_per_second = opening_.tick_rate * opening_.speed;
    const double advance = elapsed.count() * ticks_per_second;
    const Seconds error{(*link->playout - moment_ - advance) / ticks_per_second};
    const bool jumps = link->interrupted || std::chrono::abs(error) > largest_slewed_error;
    show(jumps ? *link->playout
               : moment_ + advance * (1 + std::clamp(error / settling_time, -most_slew, most_slew)));
}

Tick Playhead::furthest_guess() const {
    const bool may_guess = live_ && !source_->ended();
    return *history().tick() + (may_guess ? static_cast<Tick>(longest_wait.count()) * opening_.tick_rate : 0);
}

void Playhead::travel(Tick target, bool waits) {
    target_ = target;
    if (!tick() || (!waits && live_ && source_->link()->interrupted)) {
        skipping_ = !tick() && !recorder_ && source_->skip_to(target);
        bool taken = take_frame(waits);
        while (taken && !history().was_fresh()) {
            taken = take_frame(waits);
        }
        if (!history().tick()) {
            return;
        }
        if (!waits && target > *history().tick() + opening_.tick_rate) { // or it would start over twice
            while (*history().tick() < target && take_frame(waits)) {
            }
        }
        viewer_simulation_.start_over(*history().tick());
    }
    viewer_simulation_.refresh();
    // Stepping through one horizon costs what rebuilding does, but only rebuilding can be spread over frames.
    const Tick longest_step = std::max(waits ? history().longest_horizon() : 0, opening_.tick_rate);
    if (target < *tick() || target - *tick() > longest_step) {
        jump(target, waits);
    }
    while (*history().tick() < target && take_frame(waits)) {
        viewer_simulation_.follow();
    }
    if (*tick() > furthest_guess() || (waits && tick() != history().tick())) {
        viewer_simulation_.start_over(*history().tick());
    }
    while (!waits && *tick() < std::min(target, furthest_guess()) && !must_yield(waits)) {
        viewer_simulation_.guess();
    }
    if (waits) {
        viewer_simulation_.rebuild_all();
    } else {
        viewer_simulation_.rebuild_some(cost_limiter_ ? cost_limiter_->allowance() : *unlimited_,
                                        rebuild_steps_);
    }
}

void Playhead::jump(Tick target, bool waits) {
    skipping_ = !recorder_ && source_->skip_to(target);
    bool moved = skipping_ && take_frame(waits);
    while (*history().tick() < target && take_frame(waits)) {
        moved = true;
    }
    const Tick reached = waits ? *history().tick() : std::clamp(target, *history().tick(), furthest_guess());
    if (moved || reached < *tick()) {
        viewer_simulation_.start_over(reached);
    }
}

std::optional<Frame> Playhead::next_frame(bool waits) {
    std::optional<Frame> frame = source_->next(waits ? 1000ms : patience_);
    while (!frame && waits && !source_->ended()) {
        if (recorder_) {
            recorder_->poll();
        }
        frame = source_->next(1000ms);
    }
    return frame;
}

bool Playhead::take_frame(bool waits) {
    std::optional<Frame> frame;
    if (!cost_limiter_) {
        frame = next_frame(waits);
    } else if (!must_yield(waits)) {
        const Allowance::InForce none(nullptr); // a source may be a server in this very thread
        frame = next_frame(waits);
    }
    if (!frame) {
        if (recorder_) {
            recorder_->poll();
        }
        return false;
    }
    if (frame->fresh) {
        notice_gap(*frame);
    }
    if (live_) {
        cost_limiter_->count_frame(*frame, history(), viewer_simulation_.ambient_events(), pending_emitters_);
        pending_emitters_.pass(*frame, [this](const Define& define) { return source_->has(define); });
    }
    counters_.withheld += frame->withheld;
    viewer_simulation_.record(*frame);
    notice_predictions(*frame);
    if (on_cleared_ && !history().cleared().empty() && history().cleared().contains(world())) {
        on_cleared_();
    }
    if (recorder_) {
        Opening opening = opening_;
        opening.scope = live_ ? "viewer " + viewpoint().viewer : opening.scope;
        recorder_->write(*frame, history(), opening, source_->assets());
    }
    return true;
}

void Playhead::notice_predictions(const Frame& frame) const {
    if (!on_predicted_) {
        return;
    }
    for (const Entry& entry : frame.entries) {
        const auto* emitter_history = std::get_if<EmitterHistory>(&entry);
        const Start* start =
            emitter_history != nullptr ? &emitter_history->start : std::get_if<Start>(&entry);
        if (start != nullptr && start->prediction && start->prediction->is_for(viewpoint().viewer)) {
            if (const TrackedEmitter* tracked = history().find(start->id)) {
                on_predicted_(*tracked);
            }
        }
    }
}

void Playhead::notice_gap(const Frame& frame) {
    const std::uint64_t timeline = std::exchange(opening_, source_->opening()).timeline;
    if (std::exchange(skipping_, false) || !history().tick()) {
        return;
    }
    if (timeline != opening_.timeline) {
        ++counters_.gaps;
        warn_(fmt::format("the server was restarted: its new timeline is known from tick {}", frame.tick));
        if (recorder_) {
            warn_("a log holds one timeline, so the recording ends here");
            finish_recording();
        }
    } else if (frame.tick > *history().tick() + 1) {
        ++counters_.gaps;
        warn_(fmt::format("there is a gap: ticks {} to {} cannot be known", *history().tick() + 1,
                          frame.tick - 1));
    }
}

void Playhead::finish_recording() {
    if (const std::unique_ptr<FrameRecorder> recorder = std::move(recorder_)) {
        recorder->finish();
    }
}

} // namespace sparkwire
