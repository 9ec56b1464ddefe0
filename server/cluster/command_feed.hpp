// The commands that games publish to a world's stream.
//
// The read position is saved in the failover state with the tick that applies the commands, so a successor
// takes up exactly where the last settled tick left off.
#pragma once

#include "server/cluster/bounded_queue.hpp"
#include "server/cluster/streams.hpp"
#include "shared/commands/authority/authority.hpp"

#include <future>
#include <thread>

namespace sparkwire {

class CommandFeed {
public:
    /// `failover_records` are a predecessor's. If they say nothing, the first `stale` messages are left
    /// unread. `on_failure` is called on its thread if it can read no more. `streams` must outlive this.
    CommandFeed(const Streams& streams, const FailoverRecords& failover_records, std::uint64_t stale,
                std::uint32_t tick_rate, std::function<void(const std::string&)> on_failure);

    /// Follows as many as have come and as the open tick has room for. The rest wait, so load loses none.
    void play(Authority& authority);

    /// As for a `Producer`.
    std::pair<std::size_t, Warnings> take_outcomes() { return std::exchange(outcomes_, {}); }

private:
    using Deadline = std::chrono::steady_clock::time_point;

    /// Reads the meshes that the next message names on another thread, and is true until that has finished.
    bool waits_for_meshes(const NatsMessage& message, const Authority& authority);

    /// Lines that it comes to after the deadline wait for the next tick.
    void follow(const NatsMessage& message, Authority& authority, Deadline deadline);

    std::string subject_;
    std::uint32_t tick_rate_;
    std::string identity_; ///< of the stream
    std::uint64_t followed_ = 0;
    std::uint64_t prepared_ = 0; ///< the latest message whose meshes were asked for
    std::future<void> reading_meshes_;
    std::pair<std::size_t, Warnings> outcomes_;
    BoundedQueue<NatsMessage> waiting_;
    std::jthread thread_;
};

} // namespace sparkwire
