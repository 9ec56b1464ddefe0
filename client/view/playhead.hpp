// What one viewer sees of a source, tick by tick or against a clock.
//
// A server's timeline only goes forwards. To wind it back, a second `ViewerTimeline` reads a `RewindBuffer`
// as it would a log. The first goes on taking the server's frames meanwhile, and has no particles.
#pragma once

#include "client/view/cost_limiter.hpp"
#include "client/view/rewind_buffer.hpp"
#include "client/view/source.hpp"
#include "client/view/warning_handler.hpp"

namespace sparkwire {

/// Keeps what a playhead takes from its source. Only `finish` throws.
class FrameRecorder {
public:
    virtual ~FrameRecorder() = default;

    /// `history` has just recorded `frame`.
    virtual void write(const Frame& frame, const History& history, const Opening& opening,
                       const Assets& assets) = 0;

    /// No frame has come.
    virtual void poll() = 0;

    /// Throws an Error if any of the recording failed.
    virtual void finish() = 0;
};

/// About two milliseconds.
inline constexpr std::uint64_t default_rebuild_steps = 40'000'000;

struct PlayheadSettings {
    Viewpoint viewpoint;
    /// Keep what `Pool::previous` needs, for drawing between ticks.
    bool interpolate = false;
    /// Begins a recording of what the source sends.
    std::function<std::unique_ptr<FrameRecorder>(const Opening&)> record;
    /// Null for `default_kernels()`. Every choice gives the same particles.
    const Kernels* kernels = nullptr;
    /// Called once for each sound, as its tick is reached or up to half a second late. A seek skips sounds.
    Listener::Callback on_sound;
    /// What a server's timeline may cost. Files and built-in effects are the user's own, and have no such
    /// limit.
    CostLimits cost_limits;
    /// Threads for large pools: the host's own, or those of a `Workers`.
    Jobs jobs;
    /// Told of each emitter that comes with a prediction of this viewer's, before it is shown or heard. It
    /// may be told of one again.
    std::function<void(const TrackedEmitter&)> on_predicted;
    /// Told when the viewer's world is cleared, after the predictions of the same tick.
    std::function<void()> on_cleared;
    WarningHandler warn = ignore_warning;
    /// Of work that one `show` or `play` may spend on rebuilding emitters.
    std::uint64_t rebuild_steps = default_rebuild_steps;
    /// As `SimulationSettings::clock`.
    std::uint64_t (*clock)() = nullptr;
    /// Of a server's timeline, to keep for `rewind`.
    double rewind_seconds = 0;
};

/// Emitters, since viewing began; `Simulation::counters` has the particles.
struct ViewerCounters {
    std::size_t queued = 0; ///< waiting now, for their effect, for a mesh or to be rebuilt
    std::uint64_t late = 0; ///< changes to them that came after their tick was shown
    std::uint64_t rebuilt = 0;
    std::uint64_t withheld = 0; ///< kept back by the server for the byte rate
    std::uint64_t gaps = 0;     ///< times that ticks were lost, or a new timeline began
};

/// Every function that moves it on throws an Error if the source fails. Once a server has failed, or passed
/// `PlayheadSettings::cost_limits`, there are no particles and every such call throws that Error again.
class Playhead {
public:
    Playhead(std::unique_ptr<Source> source, const PlayheadSettings& settings);
    Playhead(const Playhead&) = delete;
    Playhead& operator=(const Playhead&) = delete;

    /// Goes to the next tick that can be known, waiting for a server if need be. False if the timeline has
    /// ended.
    bool step();

    /// Goes to `target`, or to the first after it that can be known, at a cost that does not grow with the
    /// distance in a log. False if the timeline ends first. Of a server's, only `rewind` goes back.
    bool seek(Tick target);

    /// Shows the fractional tick that a host game names, without ever waiting. Where a server's frames have
    /// yet to come, it goes on without them. With any `patience`, it waits so long for each frame, and takes
    /// none before its effects have come. It rebuilds only a frame's worth of emitters, so see `complete`.
    void show(double moment, std::chrono::milliseconds patience = {});

    /// Shows the moment `elapsed` later. Unless it is rewound, it steers gently towards the one that the link
    /// allows.
    void play(std::chrono::duration<double> elapsed);

    /// Shows an earlier moment, as `show` does. False, with nothing changed, if that cannot be shown. For a
    /// server, the calls above then move within what is kept, until `return_to_present`.
    bool rewind(double moment);

    /// It shows at the next call that moves it.
    void return_to_present();

    /// A new timeline also returns it to the present.
    [[nodiscard]] bool is_rewound() const { return past_ && !is_returning_; }

    /// The first tick of a server's that `rewind` can show.
    [[nodiscard]] std::optional<Tick> earliest() const { return kept_ ? kept_->earliest() : std::nullopt; }

    /// Moves the viewer, or changes its caps. It shows at the next call that moves it. While it is rewound, a
    /// server goes on serving the place that it was at before.
    void look(const Viewpoint& viewpoint);

    /// Does more work on what its source has sent, within the same cost limits.
    void run_within_cost_limits(const std::function<void()>& work);

    /// The last tick simulated; nothing before the first.
    [[nodiscard]] std::optional<Tick> tick() const { return shown().tick(); }

    /// The particles are exactly those of `tick()`, or with a budget some of them: nothing is guessed or
    /// awaited.
    [[nodiscard]] bool settled() const;

    /// It has reached the moment that it was last asked for, and no emitter that it knows of is missing or
    /// outdated. Unlike `settled`, that may be so while it goes on without a server's frames.
    [[nodiscard]] bool complete() const;

    /// The timeline has ended, and all of it has been shown.
    [[nodiscard]] bool ended() const { return source_->ended() && tick() >= present().tick(); }

    /// The fractional tick that it shows.
    [[nodiscard]] double moment() const { return moment_; }

    /// How far the picture is from `Pool::previous` (0) to `Pool::particle` (1).
    [[nodiscard]] float fraction() const { return static_cast<float>(moment_ + 1 - tick().value_or(0)); }

    /// Its own caps, lowered by the timeline's terms once it has reached a tick.
    [[nodiscard]] const Caps& caps() const { return tick() ? interest().caps() : viewpoint().caps; }

    /// Its own `off` leaves essential effects on.
    [[nodiscard]] bool is_off_for(const CullingSettings& culling) const {
        return culling.essential ? interest().is_off_for(culling) : caps().off;
    }

    [[nodiscard]] ViewerCounters counters() const;
    [[nodiscard]] const Simulation& simulation() const { return shown().simulation(); }
    [[nodiscard]] const Viewpoint& viewpoint() const { return interest().viewpoint(); }

    /// Where it counts as being, which is not where it asked to be if the game has pinned it.
    [[nodiscard]] const std::optional<WorldLocation>& location() const { return interest().location(); }
    [[nodiscard]] const Interest& interest() const { return shown().interest(); }
    [[nodiscard]] std::string world() const { return location().value_or(WorldLocation()).world; }
    [[nodiscard]] const History& history() const { return shown().history(); }
    /// The same as `history`, unless that is of the past. It lasts as long as the playhead.
    [[nodiscard]] const History& present() const { return present_->history(); }
    [[nodiscard]] std::uint32_t tick_rate() const { return opening_.tick_rate; }
    [[nodiscard]] const Source& source() const { return *source_; }

    [[nodiscard]] WarningHandler warning_handler() const { return settings_.warn; }

    /// As `Source::simulate_loss`.
    void simulate_loss(double share) { source_->simulate_loss(share); }

    /// Finishes the recording, if there is one. Throws an Error if any of it failed.
    void finish_recording();

private:
    template <class Action>
    void within_cost_limits(Action action);
    [[nodiscard]] bool must_yield(bool waits) const {
        return !waits && cost_limiter_ && cost_limiter_->must_yield();
    }
    [[nodiscard]] ViewerSimulation& shown() const { return (past_ ? past_ : present_)->viewer_simulation; }
    [[nodiscard]] bool covers_viewpoint() const;
    void travel(Tick target, bool waits);
    void jump(Tick target, bool waits);
    bool finish_returning();
    void keep_up_with_server();
    /// For the timeline that is shown.
    bool take_frame(bool waits);
    bool take_new_frame(bool waits);
    void record(Frame& frame, ViewerTimeline& taker, const ViewerTimeline* other);
    std::optional<Frame> next_frame(bool waits);
    void notice_gap(const Frame& frame);
    void notice_predictions(const Frame& frame, const History& taker) const;
    [[nodiscard]] Tick furthest_guess() const;

    std::unique_ptr<Source> source_;
    bool live_;
    std::optional<CostLimiter> cost_limiter_; ///< for a server
    /// For any other source: it only measures the work of rebuilding.
    std::shared_ptr<Allowance> unlimited_ = std::make_shared<Allowance>(CostLimits{UINT64_MAX, SIZE_MAX});
    std::optional<std::string> fault_;
    PlayheadSettings settings_;
    std::unique_ptr<ViewerTimeline> present_;
    std::unique_ptr<ViewerTimeline> past_; ///< null unless it is what is shown
    std::optional<RewindBuffer> kept_;
    bool is_returning_ = false; ///< `past_` is shown only until the next move
    Opening opening_;
    double moment_ = 0;                    ///< the fractional tick being shown
    Tick target_ = 0;                      ///< of the last `seek` or `show`
    bool skipping_ = false;                ///< the next fresh frame was asked for
    std::chrono::milliseconds patience_{}; ///< of the last `show`
    ViewerCounters counters_;
    std::unique_ptr<FrameRecorder> recorder_;
};

} // namespace sparkwire
