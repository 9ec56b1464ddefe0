// A reliable, ordered stream of bytes over datagrams. A segment is named by its offset in the stream, so
// what was lost can be sent again in smaller pieces. Offsets on the wire wrap round at 32 bits.
#pragma once

#include "shared/protocol/wire/round_trip.hpp"

#include <deque>
#include <optional>

namespace sparkwire {

/// The most new segments that a sender lets follow one that has not arrived, and the bytes that those hold.
inline constexpr std::size_t stream_window = 1024;
inline constexpr std::size_t stream_window_bytes = stream_window * segment_bytes;

/// A segment that has been found to have arrived, or to be lost.
struct SegmentFate {
    std::size_t bytes = 0;
    Instant sent;
    bool repeat = false;
    std::size_t copied = 0; ///< bytes that copies of other segments added to its datagram
};

/// How a new segment is sent.
struct SendingStyle {
    /// Most leave their acknowledgement to a later one.
    bool relaxed = false;
    /// Bytes that it may add, where it has room, as copies of the last segments that have yet to arrive.
    std::size_t copy_bytes = 0;
};

class StreamSender {
public:
    using SendSegment = std::function<void(Segment&)>;
    using NoteFate = std::function<void(const SegmentFate&)>;

    explicit StreamSender(Stream stream, std::uint64_t first_offset = 0)
        : stream_(stream), written_(first_offset), sent_(first_offset), highest_arrived_(first_offset) {}

    /// `bytes` may be shared with other viewers' streams, so no copy of them is kept.
    void write(SharedBytes bytes, Instant now);
    void write(Bytes bytes, Instant now);

    /// False if the receipt has been overtaken by a later one, or is for bytes that were never sent.
    bool acknowledge(const Receipt& receipt, Instant now, const NoteFate& arrived);

    /// Takes what is overdue for lost. `eager` spends bytes to save time. Of the segments that have had no
    /// receipt at all since they were sent, only the oldest is lost, and ever more seldom: the viewer may
    /// only be slow, and thousands may be at once.
    void find_losses(Instant now, const RoundTrip& round_trip, bool eager, const NoteFate& lost);

    /// Takes the oldest segment for lost, overdue or not. There must be one that has not arrived.
    void lose_oldest(const NoteFate& lost) { lose(flights_.front(), lost); }

    /// Sends one segment of at most `most_bytes`: the oldest that is lost, or else a new one. False if there
    /// is neither, or no room in the window.
    bool send_next(Instant now, std::size_t most_bytes, const SendSegment& send,
                   const SendingStyle& style = {});

    /// Everything that has arrived since is waiting for a segment that is lost.
    [[nodiscard]] bool is_oldest_lost() const { return !flights_.empty() && flights_.front().is_lost; }

    /// Nothing unless a segment begins there and has not arrived.
    [[nodiscard]] std::optional<Instant> first_sent(std::uint32_t offset) const;

    /// Bytes that have been sent, and are known neither to have arrived nor to be lost.
    [[nodiscard]] std::size_t in_flight() const { return in_flight_; }

    /// When the oldest segment that has not arrived was first sent.
    [[nodiscard]] std::optional<Instant> oldest_in_flight() const {
        return flights_.empty() ? std::nullopt : std::optional(flights_.front().first_sent);
    }

    /// When a segment was last found to have arrived.
    [[nodiscard]] Instant progressed() const { return progressed_; }

    /// Nothing will be overdue before this.
    [[nodiscard]] Instant first_overdue(const RoundTrip& round_trip) const;

    /// When the oldest of the backlog was written.
    [[nodiscard]] std::optional<Instant> oldest_queued() const {
        return backlog() == 0 ? std::nullopt : std::optional(write_at(sent_)->time);
    }

    /// Everything that was written up to that time has arrived.
    [[nodiscard]] bool has_delivered(Instant written) const {
        return writes_.empty() || written < writes_.front().time;
    }

    /// Bytes that have yet to be sent for the first time.
    [[nodiscard]] std::size_t backlog() const { return written_ - sent_; }

    /// There is a backlog, or something is lost.
    [[nodiscard]] bool has_unsent() const { return backlog() != 0 || lost_ != 0; }

    /// Everything written has been acknowledged.
    [[nodiscard]] bool idle() const { return backlog() == 0 && flights_.empty(); }

    /// Asks for the memory that the next write, and sending it, will need.
    void prefetch() const;

private:
    /// It is kept until all of it has arrived.
    struct Write {
        Bytes own;
        SharedBytes shared;
        std::uint64_t offset;
        Instant time;

        [[nodiscard]] ByteSpan bytes() const { return shared ? *shared : own; }
    };
    struct Flight {
        std::uint64_t offset;
        std::size_t bytes;
        Instant first_sent;
        Instant awaited;          ///< from when its acknowledgement has been
        std::uint32_t receipts;   ///< that had come when it was last sent
        std::uint16_t copied = 0; ///< as in `SegmentFate`
        bool repeat = false;
        bool is_lost = false;
        bool arrived = false;

        [[nodiscard]] std::uint64_t end() const { return offset + bytes; }
    };

    void send_lost(Instant now, std::size_t most_bytes, const SendSegment& send);
    void send_new(Instant now, std::size_t most_bytes, const SendSegment& send, const SendingStyle& style);
    void send_flight(const Flight& flight, bool prompts, const SendSegment& send,
                     std::vector<Bytes> copies = {});
    /// For the newest flight, whose `copied` it sets to `room` at most.
    std::vector<Bytes> copy_earlier(std::size_t room);
    [[nodiscard]] Bytes bytes_of(const Flight& flight) const;
    void lose(Flight& flight, const NoteFate& lost);
    /// When a flight is lost, unless a receipt comes first.
    [[nodiscard]] Instant overdue(const Flight& flight, const RoundTrip& round_trip, bool eager) const;
    /// The offset with those low 32 bits, from that of the oldest flight on.
    [[nodiscard]] std::uint64_t unwrapped(std::uint32_t offset) const;
    [[nodiscard]] std::deque<Write>::const_iterator write_at(std::uint64_t offset) const;

    Stream stream_;
    std::deque<Write> writes_;
    std::vector<Flight> flights_;   ///< in order and without gaps, from the oldest that has not arrived
    std::uint64_t written_;         ///< the offset that follows all of `writes_`
    std::uint64_t sent_;            ///< the same for `flights_`
    std::uint64_t highest_arrived_; ///< the same for the flights that have arrived
    std::size_t in_flight_ = 0;
    std::size_t lost_ = 0; ///< flights
    Instant progressed_;
    Instant prompted_;
    std::size_t unprompted_ = 0; ///< new segments since then
    std::uint32_t receipts_ = 0;
    int unanswered_ = 0; ///< repeats since the last receipt
};

class StreamReceiver {
public:
    StreamReceiver() = default;
    explicit StreamReceiver(std::uint32_t first_offset) : next_(first_offset) {}

    /// Returns the bytes that now follow on in order. Repeats, and offsets outside the window, give none.
    Bytes receive(Segment segment);

    /// It has the ranges that have changed most lately, and the latest first.
    [[nodiscard]] Receipt receipt() const;

    /// Bytes are missing from before some that have come.
    [[nodiscard]] bool has_hole() const { return !ranges_.empty(); }

    /// All of it has come before, or it is outside the window.
    [[nodiscard]] bool has(const Segment& segment) const;

private:
    std::uint32_t next_ = 0;
    Bytes early_;                   ///< from `next_` on, with holes
    std::vector<ByteRange> ranges_; ///< what has come of `early_`; none touches another; the latest is last
};

} // namespace sparkwire
