// The right to write one world's timeline.
//
// Waiting out a lease only keeps a newcomer from unseating an authority that is alive. What makes two writers
// impossible is the stream itself: each message names the sequence that it must follow, so once anyone else
// has written, nothing more from this pen can be stored, however long it was paused.
#pragma once

#include "server/cluster/streams.hpp"

namespace sparkwire {

class Pen {
public:
    /// Waits until nobody has written for a lease, and then writes. Throws an Error if another authority is
    /// writing. `streams` must outlive this.
    explicit Pen(const Streams& streams);

    /// The sequence of the last message that it has written.
    [[nodiscard]] std::uint64_t last() const { return last_; }

    /// What the stream holds at most, or 0 for no limit.
    [[nodiscard]] std::uint64_t room() const { return room_; }

    /// Stores one message exactly once. Throws an Error if another has written. After a `NatsTrouble` it may
    /// or may not be stored, and must be the next that is given again.
    void write(NatsMessage message);

private:
    /// Throws an Error if the stream is no longer the one that it began with.
    StreamState state() { return streams_.nats().state(streams_.timeline.name, identity_); }
    void await_silence();

    const Streams& streams_;
    std::string name_;
    std::string identity_; ///< of the stream
    /// When it last wrote, unless a try has failed since.
    std::optional<std::chrono::steady_clock::time_point> wrote_;
    std::uint64_t last_ = 0;
    std::uint64_t room_ = 0;
    bool has_written_ = false;
};

} // namespace sparkwire
