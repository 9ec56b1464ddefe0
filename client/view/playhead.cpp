#include "client/view/playhead.hpp"

#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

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

/// While it is rewound, the present stays this far behind the newest frame. A game that keeps its own delay
/// can then return to exactly the tick that it names.
constexpr Tick present_lag_seconds = 1;

std::unique_ptr<ViewerTimeline> timeline_from(const Source& source, const PlayheadSettings& settings) {
    const SimulationSettings simulation{.caps = settings.viewpoint.caps,
                                        .interpolate = settings.interpolate,
                                        .kernels = settings.kernels,
                                        .sound_memory =
                                            settings.on_sound ? sound_memory(source.opening().tick_rate) : 0,
                                        .jobs = settings.jobs,
                                        .clock = settings.clock};
    return std::make_unique<ViewerTimeline>(source.assets(), simulation, settings.on_sound);
}

} // namespace

Playhead::Playhead(std::unique_ptr<Source> source, const PlayheadSettings& settings)
    : source_(std::move(source)), live_(source_->link().has_value()), settings_(settings),
      present_(timeline_from(*source_, settings)), opening_(source_->opening()) {
    if (live_) {
        cost_limiter_.emplace(settings.cost_limits);
    }
    if (live_ && settings.rewind_seconds > 0) {
        const double bytes = limits::rewind_memory_share * static_cast<double>(settings.cost_limits.memory);
        kept_.emplace(settings.rewind_seconds, static_cast<std::size_t>(bytes));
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
    Viewpoint served = viewpoint;
    if (is_rewound()) {
        served.location = present_->viewer_simulation.interest().viewpoint().location;
    }
    source_->look(served);
    present_->viewer_simulation.look(served);
    if (past_) {
        past_->viewer_simulation.look(viewpoint);
    }
}

bool Playhead::covers_viewpoint() const {
    if (!past_) {
        return source_->covers_viewpoint();
    }
    const std::optional<Request>& served = kept_->served();
    if (served && shown().interest().pin()) { // which the server serves, wherever the viewer asks to be
        return served->off == viewpoint().caps.off;
    }
    return served && covers(*served, viewpoint());
}

bool Playhead::settled() const {
    return tick() && tick() == history().tick() && counters().queued == 0 && covers_viewpoint();
}

// What the server did not send in the past will never come, so it is not waited for.
bool Playhead::complete() const {
    return tick() && !is_returning_ && (tick() >= target_ || ended()) && counters().queued == 0 &&
           (past_ || covers_viewpoint());
}

ViewerCounters Playhead::counters() const {
    ViewerCounters counters = counters_;
    counters.queued = shown().stale() + (past_ ? past_ : present_)->pending_emitters.size() +
                      (live_ ? history().environment().colliders.awaited_count() : 0);
    counters.late = present_->viewer_simulation.late();
    counters.rebuilt = present_->viewer_simulation.rebuilt();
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
        shown().clear();
        throw;
    }
}

void Playhead::run_within_cost_limits(const std::function<void()>& work) {
    within_cost_limits(work);
}

bool Playhead::step() {
    bool has_stepped = false;
    within_cost_limits([&] {
        finish_returning();
        const std::optional<Tick> before = tick();
        do {
            if (!take_frame(true)) {
                return;
            }
            shown().follow();
        } while (history().tick() <= before && !history().was_fresh());
        shown().rebuild_all();
        keep_up_with_server();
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
    const double ticks_per_second = opening_.tick_rate * opening_.speed;
    const double advance = elapsed.count() * ticks_per_second;
    if (link && past_) {
        const double newest = link->newest;
        show(is_returning_ ? link->playout.value_or(newest)
                           : std::max(moment_, std::min(moment_ + advance, newest)));
        return;
    }
    if (!link || !link->playout || source_->ended()) {
        show(moment_ + std::min(elapsed, longest_frame).count() * opening_.tick_rate);
        return;
    }
    const Seconds error{(*link->playout - moment_ - advance) / ticks_per_second};
    const bool jumps = link->interrupted || std::chrono::abs(error) > largest_slewed_error;
    show(jumps ? *link->playout
               : moment_ + advance * (1 + std::clamp(error / settling_time, -most_slew, most_slew)));
}

bool Playhead::rewind(double moment) {
    if (!tick() || !(moment >= 0 && moment <= limits::last_tick)) {
        return false;
    }
    const auto target = static_cast<Tick>(std::ceil(moment));
    if (!live_) {
        if (recorder_ || target > tick()) {
            return false;
        }
        const double before = moment_;
        show(moment);
        const bool is_there = tick() == target; // a log need not begin at tick 0, and may have gaps
        if (!is_there) {
            show(before);
        }
        return is_there;
    }
    if (!kept_ || !kept_->has(target)) {
        return false;
    }
    is_returning_ = false;
    kept_->retain(target);
    within_cost_limits([&] {
        if (!past_) {
            const Viewpoint here = viewpoint();
            shown().clear();
            past_ = timeline_from(*source_, settings_);
            shown().look(here);
        }
        jump(target, false);
    });
    show(moment);
    return true;
}

void Playhead::return_to_present() {
    if (is_rewound()) {
        is_returning_ = true;
        look(Viewpoint(viewpoint()));
    }
}

bool Playhead::finish_returning() {
    if (!std::exchange(is_returning_, false)) {
        return false;
    }
    past_.reset();
    kept_->release();
    kept_->stop_reading();
    cost_limiter_->recount(present_.get(), nullptr);
    shown().start_over(*history().tick());
    return true;
}

void Playhead::keep_up_with_server() {
    const auto is_behind = [this] {
        const Link link = source_->link().value();
        return !link.connected || link.interrupted ||
               link.newest > *present().tick() + present_lag_seconds * opening_.tick_rate;
    };
    while (is_rewound() && is_behind() && take_new_frame(false)) {
    }
}

Tick Playhead::furthest_guess() const {
    const bool may_guess = live_ && !source_->ended();
    return *history().tick() + (may_guess ? static_cast<Tick>(longest_wait.count()) * opening_.tick_rate : 0);
}

void Playhead::travel(Tick target, bool waits) {
    target_ = target;
    const bool has_returned = finish_returning();
    if (!past_ && (!tick() || (!waits && live_ && source_->link()->interrupted))) {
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
        shown().start_over(*history().tick());
    }
    shown().refresh();
    // Stepping through one horizon costs what rebuilding does, but only rebuilding can be spread over frames.
    const Tick longest_step = std::max(waits ? history().longest_horizon() : 0, opening_.tick_rate);
    if (has_returned || target < *tick() || target - *tick() > longest_step) {
        jump(target, waits);
    }
    while (*history().tick() < target && take_frame(waits)) {
        shown().follow();
    }
    if (*tick() > furthest_guess() || (waits && tick() != history().tick())) {
        shown().start_over(*history().tick());
    }
    while (!waits && *tick() < std::min(target, furthest_guess()) && !must_yield(waits)) {
        shown().guess();
    }
    if (waits) {
        shown().rebuild_all();
    } else {
        shown().rebuild_some(cost_limiter_ ? cost_limiter_->allowance() : *unlimited_,
                             settings_.rebuild_steps);
    }
    keep_up_with_server();
}

void Playhead::jump(Tick target, bool waits) {
    skipping_ = !past_ && !recorder_ && source_->skip_to(target);
    bool moved = (past_ ? kept_->skip_to(target) : skipping_) && take_frame(waits);
    while (*history().tick() < target && take_frame(waits)) {
        moved = true;
    }
    const Tick reached = waits ? *history().tick() : std::clamp(target, *history().tick(), furthest_guess());
    if (moved || reached < *tick()) {
        shown().start_over(reached);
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
    if (!past_) {
        return take_new_frame(waits);
    }
    if (tick() && must_yield(waits)) {
        return false;
    }
    std::optional<Frame> frame = kept_->next();
    while (!frame && take_new_frame(waits)) {
        frame = kept_->next();
    }
    if (frame) {
        record(*frame, *past_, present_.get());
    }
    return frame.has_value();
}

bool Playhead::take_new_frame(bool waits) {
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
    std::optional<Frame> as_it_came = kept_ ? frame : std::nullopt;
    counters_.withheld += frame->withheld;
    record(*frame, *present_, past_.get());
    if (const auto& cleared = present().cleared();
        settings_.on_cleared && !cleared.empty() &&
        cleared.contains(present_->viewer_simulation.interest().location().value_or(WorldLocation()).world)) {
        settings_.on_cleared();
    }
    if (as_it_came) {
        kept_->write(std::move(*as_it_came), source_->served(), *present_, opening_.tick_rate);
    }
    if (recorder_) {
        Opening opening = opening_;
        opening.scope = live_ ? "viewer " + viewpoint().viewer : opening.scope;
        recorder_->write(*frame, present(), opening, source_->assets());
    }
    return true;
}

void Playhead::record(Frame& frame, ViewerTimeline& taker, const ViewerTimeline* other) {
    if (live_) {
        cost_limiter_->count_frame(frame, taker, other);
        taker.pending_emitters.pass(frame, [this](const Define& define) { return source_->has(define); });
    }
    taker.viewer_simulation.record(frame);
    notice_predictions(frame, taker.history());
}

void Playhead::notice_predictions(const Frame& frame, const History& taker) const {
    if (!settings_.on_predicted) {
        return;
    }
    for (const Entry& entry : frame.entries) {
        const auto* emitter_history = std::get_if<EmitterHistory>(&entry);
        const Start* start =
            emitter_history != nullptr ? &emitter_history->start : std::get_if<Start>(&entry);
        if (start != nullptr && start->prediction && start->prediction->is_for(viewpoint().viewer)) {
            if (const TrackedEmitter* tracked = taker.find(start->id)) {
                settings_.on_predicted(*tracked);
            }
        }
    }
}

void Playhead::notice_gap(const Frame& frame) {
    const std::uint64_t timeline = std::exchange(opening_, source_->opening()).timeline;
    if (std::exchange(skipping_, false) || !present().tick()) {
        return;
    }
    if (timeline != opening_.timeline) {
        ++counters_.gaps;
        settings_.warn(
            fmt::format("the server was restarted: its new timeline is known from tick {}", frame.tick));
        if (recorder_) {
            settings_.warn("a log holds one timeline, so the recording ends here");
            finish_recording();
        }
        return_to_present();
        if (kept_) {
            kept_->clear();
        }
    } else if (frame.tick > *present().tick() + 1) {
        ++counters_.gaps;
        settings_.warn(fmt::format("there is a gap: ticks {} to {} cannot be known", *present().tick() + 1,
                                   frame.tick - 1));
    }
}

void Playhead::finish_recording() {
    if (const std::unique_ptr<FrameRecorder> recorder = std::move(recorder_)) {
        recorder->finish();
    }
}

} // namespace sparkwire
