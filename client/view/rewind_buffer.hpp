// The last few seconds of a server's timeline, in memory. Like a log, it has every frame and a checkpoint now
// and then, and it is read from the last checkpoint before the tick that is wanted.
//
// Frames are in order of tick, and a checkpoint follows the frame of its own tick. The first is always fresh,
// and so is the first after a gap. A frame holds the assets that it names, so an effect that the server has
// since forgotten still plays.
#pragma once

#include "client/view/viewer_timeline.hpp"
#include "shared/protocol/wire/datagram.hpp"

#include <deque>

namespace sparkwire {

class RewindBuffer {
public:
    /// It keeps `seconds` if they fit in `most_bytes`.
    RewindBuffer(double seconds, std::size_t most_bytes) : seconds_(seconds), most_bytes_(most_bytes) {}

    /// Keeps a frame as it came, now that `present` has taken it. `served` is the request that it answers, if
    /// that is known. Throws an Error if the allowance in force has no room.
    void write(Frame frame, const std::optional<Request>& served, const ViewerTimeline& present,
               std::uint32_t tick_rate);

    /// Forgets every frame, as for a new timeline.
    void clear();

    /// Keeps the ticks from this one on as they grow older, as far as the limits allow, until `release`.
    void retain(Tick tick) { retained_ = std::min(tick, retained_.value_or(tick)); }
    void release() { retained_.reset(); }

    /// Nothing if no tick is kept.
    [[nodiscard]] std::optional<Tick> earliest() const;
    [[nodiscard]] bool has(Tick tick) const;

    // As a `Source` has them.
    bool skip_to(Tick tick);
    std::optional<Frame> next();

    /// The request that the frame last read answered, if that is known.
    [[nodiscard]] const std::optional<Request>& served() const { return served_; }

    /// Reading must begin again with `skip_to`.
    void stop_reading() { next_tick_.reset(); }

private:
    struct Kept {
        Frame frame;
        std::optional<Request> served;
        std::size_t bytes = 0;

        [[nodiscard]] Tick tick() const { return frame.tick; }
    };

    void add(Frame frame, const std::optional<Request>& served, std::uint32_t tick_rate);
    void drop_from(Tick tick);
    void drop_old();

    double seconds_;
    std::size_t most_bytes_;
    std::deque<Kept> kept_;
    std::deque<Tick> checkpoints_; ///< of the fresh frames in `kept_`
    std::size_t bytes_ = 0;
    HeldMemory held_;
    Tick next_checkpoint_ = 0;
    Tick wanted_from_ = 0; ///< older ticks are kept only because their checkpoint is needed
    std::optional<Tick> retained_;

    std::optional<Tick> next_tick_; ///< to be read
    bool skipped_ = false;          ///< so that tick's checkpoint is read, in place of its frame
    std::optional<Request> served_;
};

} // namespace sparkwire
