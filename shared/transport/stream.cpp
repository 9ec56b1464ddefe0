#include "shared/transport/stream.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

/// Taking an acknowledgement costs as much as sending a segment. So on a clean link one is asked for only so
/// often, or after so many segments. It is given that long again to come, since a late one most likely
/// means that one end is busy. A loss still shows at the next segment, as a hole.
constexpr std::chrono::milliseconds relaxed_interval{180};
constexpr std::size_t relaxed_segments = 8;

} // namespace

void StreamSender::write(SharedBytes bytes, Instant now) {
    backlog_ += bytes->size();
    queue_.push_back({{}, std::move(bytes), now});
}

void StreamSender::write(Bytes bytes, Instant now) {
    backlog_ += bytes.size();
    queue_.push_back({std::move(bytes), nullptr, now});
}

bool StreamSender::acknowledge(const Receipt& receipt) {
    const std::uint32_t in_order = receipt.next - oldest_;
    if (in_order > flights_.size()) {
        return false;
    }
    for (std::size_t i = 0; i < flights_.size(); ++i) {
        Flight& flight = flights_[i];
        flight.arrived |= i > in_order && (receipt.mask >> (i - in_order - 1) & 1U) != 0;
        flight.answered = true;
        if (receipt.mask != 0 && !flight.segment.repeat) {
            flight.awaited = flight.first_sent;
        }
    }
    flights_.erase(flights_.begin(), flights_.begin() + in_order);
    oldest_ = receipt.next;
    unanswered_ = 0;
    return true;
}

Instant StreamSender::overdue(const Flight& flight, const RoundTrip& round_trip, bool eager) const {
    const bool is_oldest = &flight == &flights_.front();
    if (flight.arrived || (!flight.answered && !is_oldest)) {
        return Instant::max();
    }
    // Everything behind a lost entry waits for it, so one that is known to be unlucky may be tried more
    // often. An asset can wait, and so backs off in case it is itself what fills the link.
    const int quarters = !flight.segment.repeat        ? 4
                         : stream_ != Stream::timeline ? 8
                         : !flight.answered            ? 2 << std::min(unanswered_, 2)
                         : eager && is_oldest          ? 1
                                                       : 4;
    return flight.awaited + round_trip.timeout() * quarters / 4;
}

std::size_t StreamSender::resend(Instant now, const RoundTrip& round_trip, bool eager,
                                 const SendSegment& send) {
    std::size_t count = 0;
    for (Flight& flight : flights_) {
        if (now >= overdue(flight, round_trip, eager)) {
            flight.repeat(now, send);
            ++unanswered_;
            ++count;
        }
    }
    return count;
}

bool StreamSender::send_new(Instant now, const SendSegment& send, bool relaxed) {
    if (queue_.empty() || flights_.size() == stream_window) {
        return false;
    }
    const auto number = static_cast<std::uint32_t>(oldest_ + flights_.size());
    // A viewer that is not prompted still speaks once a keepalive.
    Segment& segment =
        flights_.emplace_back(Flight{{stream_, number, take_segment()}, now, now + keepalive}).segment;
    segment.prompts = !relaxed || now - prompted_ >= relaxed_interval ||
                      (number % relaxed_segments == 0 && flights_.size() >= relaxed_segments);
    if (segment.prompts) {
        prompted_ = now;
        for (Flight& flight : flights_) {
            flight.awaited = std::min(flight.awaited, relaxed ? now + relaxed_interval : now);
        }
    }
    send(segment);
    return true;
}

std::optional<Instant> StreamSender::first_sent(std::uint32_t number) const {
    const std::uint32_t index = number - oldest_;
    return index < flights_.size() && !flights_[index].arrived ? std::optional(flights_[index].first_sent)
                                                               : std::nullopt;
}

Instant StreamSender::first_overdue(const RoundTrip& round_trip) const {
    Instant first = Instant::max();
    for (const Flight& flight : flights_) {
        first = std::min(first, overdue(flight, round_trip, true));
    }
    return first;
}

std::size_t StreamSender::in_flight() const {
    return static_cast<std::size_t>(std::ranges::count(flights_, false, &Flight::arrived));
}

Bytes StreamSender::take_segment() {
    Bytes bytes;
    while (!queue_.empty() && bytes.size() < segment_bytes_) {
        Queued& front = queue_.front();
        const ByteSpan rest = ByteSpan(front.shared ? *front.shared : front.own).subspan(taken_);
        const ByteSpan piece = rest.first(std::min(rest.size(), segment_bytes_ - bytes.size()));
        if (bytes.empty() && piece.size() == front.own.size()) {
            bytes.swap(front.own);
        } else {
            bytes.insert(bytes.end(), piece.begin(), piece.end());
        }
        taken_ += piece.size();
        if (piece.size() == rest.size()) {
            queue_.pop_front();
            taken_ = 0;
        }
    }
    backlog_ -= bytes.size();
    return bytes;
}

Bytes StreamReceiver::receive(Segment segment) {
    if (has(segment.number)) {
        return {};
    }
    if (segment.number != next_) {
        waiting_ |= std::uint64_t{1} << (segment.number - next_);
        early_[segment.number % stream_window] = std::move(segment.bytes);
        return {};
    }
    Bytes in_order = std::move(segment.bytes);
    for (++next_, waiting_ >>= 1; (waiting_ & 1U) != 0; ++next_, waiting_ >>= 1) {
        const Bytes bytes = std::exchange(early_[next_ % stream_window], {});
        in_order.insert(in_order.end(), bytes.begin(), bytes.end());
    }
    return in_order;
}

} // namespace sparkwire
