// A reliable, ordered stream of bytes over datagrams: numbered segments, each sent again until acknowledged.
// Numbers wrap round, so only their differences are compared.
#pragma once

#include "shared/transport/round_trip.hpp"

#include <deque>
#include <optional>

namespace sparkwire {

/// The most segments in flight. One `Receipt` can describe them all.
inline constexpr std::uint32_t stream_window = 64;

class StreamSender {
public:
    explicit StreamSender(Stream stream, std::uint32_t first_number = 0,
                          std::size_t most_bytes = segment_bytes)
        : stream_(stream), segment_bytes_(most_bytes), oldest_(first_number) {}

    using SendSegment = std::function<void(Segment&)>;

    /// `bytes` may be shared with other viewers' streams, and are copied only as they go into flight.
    void write(SharedBytes bytes, Instant now);
    void write(Bytes bytes, Instant now);

    /// False if the receipt has been overtaken by a later one, or is for segments that were never sent.
    bool acknowledge(const Receipt& receipt);

    /// Sends again what is overdue, and returns how many segments that was. `eager` spends bytes to save
    /// time. Of those that have had no receipt at all since they were sent, only the oldest goes, and ever
    /// more seldom: the viewer may only be slow, and thousands may be at once.
    std::size_t resend(Instant now, const RoundTrip& round_trip, bool eager, const SendSegment& send);

    /// There must be one in flight.
    void resend_oldest(Instant now, const SendSegment& send) { flights_.front().repeat(now, send); }

    /// Sends one new segment. False if there is none, or no room in the window. If it is `relaxed`, most
    /// segments leave their acknowledgement to a later one.
    bool send_new(Instant now, const SendSegment& send, bool relaxed = false);

    /// Nothing unless that segment is in flight.
    [[nodiscard]] std::optional<Instant> first_sent(std::uint32_t number) const;

    /// Segments sent and not known to have arrived.
    [[nodiscard]] std::size_t in_flight() const;

    /// When the oldest of those was first sent.
    [[nodiscard]] std::optional<Instant> oldest_in_flight() const { return first_sent(oldest_); }

    /// Nothing will be overdue before this.
    [[nodiscard]] Instant first_overdue(const RoundTrip& round_trip) const;

    /// When the oldest of the backlog was written.
    [[nodiscard]] std::optional<Instant> oldest_queued() const {
        return queue_.empty() ? std::nullopt : std::optional(queue_.front().written);
    }

    /// Bytes that are waiting for room in the window.
    [[nodiscard]] std::size_t backlog() const { return backlog_; }

    /// The backlog would not fill a segment.
    [[nodiscard]] bool is_nearly_sent() const { return backlog_ < segment_bytes_; }

    /// Everything written has been acknowledged.
    [[nodiscard]] bool idle() const { return queue_.empty() && flights_.empty(); }

private:
    struct Queued {
        Bytes own;
        SharedBytes shared;
        Instant written;
    };
    struct Flight {
        Segment segment;
        Instant first_sent;
        Instant awaited; ///< from when its acknowledgement has been
        bool arrived = false;
        bool answered = false; ///< some receipt has come since it was last sent

        void repeat(Instant now, const SendSegment& send) {
            awaited = now;
            answered = false;
            segment.prompts = true;
            segment.repeat = true;
            send(segment);
        }
    };

    Bytes take_segment();
    /// When a flight is to be sent again, unless a receipt comes first.
    [[nodiscard]] Instant overdue(const Flight& flight, const RoundTrip& round_trip, bool eager) const;

    Stream stream_;
    std::size_t segment_bytes_;
    Instant prompted_;
    int unanswered_ = 0; ///< repeats since the last receipt
    std::deque<Queued> queue_;
    std::size_t taken_ = 0; ///< from the front of the queue
    std::size_t backlog_ = 0;
    std::uint32_t oldest_; ///< the number of the first flight
    std::vector<Flight> flights_;
};

class StreamReceiver {
public:
    StreamReceiver() = default;
    explicit StreamReceiver(std::uint32_t first_number) : next_(first_number) {}

    /// Returns the bytes that now follow on in order. Repeats, and numbers outside the window, give none.
    Bytes receive(Segment segment);

    [[nodiscard]] Receipt receipt() const { return {next_, waiting_ >> 1}; }

    /// A segment is missing from before one that has come.
    [[nodiscard]] bool has_hole() const { return waiting_ != 0; }

    /// That segment has come before.
    [[nodiscard]] bool has(std::uint32_t number) const {
        return number - next_ >= stream_window || (waiting_ >> (number - next_) & 1U) != 0;
    }

private:
    std::uint32_t next_ = 0;
    std::uint64_t waiting_ = 0;              ///< bit i is set if segment `next_ + i` has come
    std::array<Bytes, stream_window> early_; ///< by number, modulo the window
};

} // namespace sparkwire
