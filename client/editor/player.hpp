// Plays a viewer as one plays a film: paused, slowly, a tick at a time, or round a loop.
#pragma once

#include "client/view/playhead.hpp"

namespace sparkwire {

/// Both are included.
struct TickRange {
    Tick first = 0;
    Tick last = 0;
    bool operator==(const TickRange&) const = default;
};

class Player {
public:
    static constexpr std::array speeds{0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0};

    /// A viewer that has a server, or `records`, can only play on.
    Player(std::unique_ptr<Playhead> viewer, bool records);

    /// It is of no use until `load`.
    explicit Player(Viewpoint viewpoint) : viewpoint_(std::move(viewpoint)) {}

    /// Shows another source at `tick`, from the same viewpoint and at the same speed.
    void load(std::unique_ptr<Source> source, Tick tick);

    /// Call once a frame, even while paused.
    void play(std::chrono::duration<double> elapsed);

    /// At the end of a log, playing begins again.
    void set_paused(bool paused);

    /// Pauses, and goes this many ticks on or back.
    void step(std::int64_t ticks);

    /// Goes as near to `tick` as the timeline allows.
    void seek(Tick tick);
    void pause_at(Tick tick);

    /// With a server: goes back by so long, or as far as it can.
    void rewind(std::chrono::duration<double> time);

    /// Within the first and the last of `speeds`.
    void set_speed(double speed);

    /// To the next of `speeds` above or below.
    void speed_up();
    void slow_down();

    /// Each makes this tick one end of the loop. The other stays, unless it is on the wrong side.
    void loop_from_here();
    void loop_to_here();
    void clear_loop() { loop_.reset(); }

    /// The timeline is known to last until `tick`.
    void extend_to(Tick tick) { known_.last = std::max(known_.last, tick); }

    /// It can pause and go back.
    [[nodiscard]] bool winds() const { return winds_; }
    [[nodiscard]] bool paused() const { return paused_; }
    [[nodiscard]] double speed() const { return speed_; }
    [[nodiscard]] const std::optional<TickRange>& loop() const { return loop_; }
    [[nodiscard]] const TickRange& known() const { return known_; }
    [[nodiscard]] Tick tick() const { return viewer_->tick().value_or(0); }
    [[nodiscard]] double seconds_at(Tick tick) const;
    [[nodiscard]] Playhead& viewer() { return *viewer_; }
    [[nodiscard]] const Playhead& viewer() const { return *viewer_; }

private:
    [[nodiscard]] bool at_end() const;

    Viewpoint viewpoint_; ///< for the next viewer
    std::unique_ptr<Playhead> viewer_;
    bool winds_ = true;
    bool paused_ = false;
    double speed_ = 1;
    TickRange known_;
    std::optional<TickRange> loop_;
};

} // namespace sparkwire
