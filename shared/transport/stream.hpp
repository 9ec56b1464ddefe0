// A reliable, ordered stream of bytes over datagrams: numbered segments, each sent again until acknowledged.
// Numbers wrap round, so only their differences are compared.
#pragma once

#include "shared/transport/datagram.hpp"

#include <deque>
#include <optional>

namespace sparkwire {

/// The most segments in flight. One `Receipt` can describe them all.
inline constexpr std::uint32_t stream_window = 64;

class StreamSender {
public:
    explicit StreamSender(Stream stream, std::uint32_t first_number = 0)
        : stream_(stream), oldest_(first_number) {}

    /// `bytes` are shared with other viewers' streams, and copied only as they go into flight.
    void write(SharedBytes bytes);

    /// False if the receipt has been overtaken by a later one, or is for segments that were never sent.
    bool acknowledge(const Receipt& receipt, Instant now);

    /// Sends what is overdue, and as much that is new as the window allows.
    void poll(Instant now, const std::function<void(const Segment&)>& send);

    /// Bytes that are waiting for room in the window.
    [[nodiscard]] std::size_t backlog() const { return backlog_; }

    /// Everything written has been acknowledged.
    [[nodiscard]] bool idle() const { return queue_.empty() && flights_.empty(); }

private:
    using Duration = Instant::duration;
    struct Flight {
        Segment segment;
        Instant sent;
        int sendings = 1;
        bool arrived = false;
    };

    Bytes take_segment();
    void observe_round_trip(Duration sample);
    [[nodiscard]] Duration patience(const Flight& flight) const;

    Stream stream_;
    std::deque<SharedBytes> queue_;
    std::size_t taken_ = 0; ///< from the front of the queue
    std::size_t backlog_ = 0;
    std::uint32_t oldest_; ///< the number of the first flight
    std::deque<Flight> flights_;
    std::optional<Duration> round_trip_;
    Duration variation_{};
};

class StreamReceiver {
public:
    explicit StreamReceiver(std::uint32_t first_number = 0) : next_(first_number) {}

    /// Returns the bytes that now follow on in order. Repeats, and numbers outside the window, give none.
    Bytes receive(Segment segment);

    [[nodiscard]] Receipt receipt() const;

private:
    std::uint32_t next_;
    std::array<std::optional<Bytes>, stream_window> early_; ///< by number, modulo the window
};

} // namespace sparkwire
