#include "shared/protocol/wire/stream.hpp"

#include "shared/platform/compiler/prefetch.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

/// Taking an acknowledgement costs as much as sending a segment. So on a clean link one is asked for only so
/// often, or after so many segments. It is given that long again to come, since a late one most likely
/// means that one end is busy. A loss still shows at the next segment, as a hole.
constexpr std::chrono::milliseconds relaxed_interval{180};
constexpr std::size_t relaxed_segments = 8;

/// With so many segments in flight and more to come, one acknowledgement serves for several.
constexpr std::size_t bulk_flights = 16;
constexpr std::size_t bulk_segments = 4;

/// A second copy helps only where two datagrams in a row are lost, so it is sent only if both are this small.
constexpr std::size_t small_copies_bytes = 256;

} // namespace

void StreamSender::write(SharedBytes bytes, Instant now) {
    written_ += writes_.emplace_back(Write{{}, std::move(bytes), written_, now}).bytes().size();
}

void StreamSender::write(Bytes bytes, Instant now) {
    written_ += writes_.emplace_back(Write{std::move(bytes), nullptr, written_, now}).bytes().size();
}

std::uint64_t StreamSender::unwrapped(std::uint32_t offset) const {
    const std::uint64_t oldest = flights_.empty() ? sent_ : flights_.front().offset;
    return oldest + static_cast<std::uint32_t>(offset - oldest);
}

std::deque<StreamSender::Write>::const_iterator StreamSender::write_at(std::uint64_t offset) const {
    if (offset >= writes_.back().offset) { // as it mostly is
        return writes_.end() - 1;
    }
    return std::ranges::upper_bound(writes_, offset, {}, &Write::offset) - 1;
}

bool StreamSender::acknowledge(const Receipt& receipt, Instant now, const NoteFate& arrived) {
    const std::uint64_t next = unwrapped(receipt.next);
    if (next > sent_) {
        return false;
    }
    ++receipts_;
    unanswered_ = 0;
    const auto take_range = [&](std::uint64_t begin, std::uint64_t end) {
        for (auto flight = std::ranges::lower_bound(flights_, begin, {}, &Flight::offset);
             flight != flights_.end() && flight->end() <= end; ++flight) {
            if (!std::exchange(flight->arrived, true)) {
                std::exchange(flight->is_lost, false) ? --lost_ : in_flight_ -= flight->bytes;
                highest_arrived_ = std::max(highest_arrived_, flight->end());
                progressed_ = now;
                arrived({flight->bytes, flight->first_sent, flight->repeat, flight->copied});
            }
        }
    };
    take_range(0, next);
    for (const ByteRange& range : receipt.ranges) {
        take_range(unwrapped(range.begin), unwrapped(range.end));
    }
    flights_.erase(flights_.begin(), std::ranges::find(flights_, false, &Flight::arrived));
    const std::uint64_t oldest = flights_.empty() ? sent_ : flights_.front().offset;
    while (!writes_.empty() && writes_.front().offset + writes_.front().bytes().size() <= oldest) {
        writes_.pop_front();
    }
    if (flights_.capacity() > 4 * std::max(flights_.size(), bulk_flights)) {
        flights_.shrink_to_fit();
    }
    return true;
}

Instant StreamSender::overdue(const Flight& flight, const RoundTrip& round_trip, bool eager) const {
    const bool is_oldest = &flight == &flights_.front();
    const bool is_answered = flight.receipts != receipts_;
    if (flight.arrived || flight.is_lost || (!is_answered && !is_oldest)) {
        return Instant::max();
    }
    if (!flight.repeat) {
        // Unless it has been overtaken, it may be in a queue behind the segments that are still arriving.
        return (flight.offset < highest_arrived_ ? flight.first_sent
                                                 : std::max(flight.awaited, progressed_)) +
               round_trip.timeout();
    }
    // Everything behind a lost entry waits for it, so one that is known to be unlucky may be tried more
    // often. An asset can wait, and so backs off in case it is itself what fills the link.
    const int quarters = stream_ != Stream::timeline ? 8
                         : !is_answered              ? 2 << std::min(unanswered_, 2)
                         : eager && is_oldest        ? 1
                                                     : 4;
    return flight.awaited + round_trip.timeout() * quarters / 4;
}

void StreamSender::lose(Flight& flight, const NoteFate& lost) {
    if (!std::exchange(flight.is_lost, true)) {
        ++lost_;
        in_flight_ -= flight.bytes;
        lost(
            {flight.bytes, flight.repeat ? flight.awaited : flight.first_sent, flight.repeat, flight.copied});
    }
}

void StreamSender::find_losses(Instant now, const RoundTrip& round_trip, bool eager, const NoteFate& lost) {
    for (Flight& flight : flights_) {
        if (now >= overdue(flight, round_trip, eager)) {
            lose(flight, lost);
        } else if (!flight.repeat && !flight.arrived && !flight.is_lost) {
            break; // the rest were sent later
        }
    }
}

bool StreamSender::send_next(Instant now, std::size_t most_bytes, const SendSegment& send,
                             const SendingStyle& style) {
    if (lost_ != 0) {
        send_lost(now, most_bytes, send);
    } else if (backlog() != 0 && flights_.size() < stream_window) {
        send_new(now, most_bytes, send, style);
    } else {
        return false;
    }
    return true;
}

void StreamSender::send_lost(Instant now, std::size_t most_bytes, const SendSegment& send) {
    auto flight = std::ranges::find(flights_, true, &Flight::is_lost);
    flight->copied = 0;
    if (flight->bytes > most_bytes) {
        Flight rest = *flight;
        rest.offset += most_bytes;
        rest.bytes -= most_bytes;
        flight->bytes = most_bytes;
        flight = flights_.insert(flight + 1, rest) - 1;
    } else {
        --lost_;
    }
    flight->is_lost = false;
    flight->repeat = true;
    flight->awaited = now;
    flight->receipts = receipts_;
    ++unanswered_;
    send_flight(*flight, true, send);
}

void StreamSender::send_new(Instant now, std::size_t most_bytes, const SendSegment& send,
                            const SendingStyle& style) {
    // A viewer that is not prompted still speaks once a keepalive.
    flights_.push_back({sent_, std::min(backlog(), most_bytes), now, now + keepalive, receipts_});
    sent_ = flights_.back().end();
    const bool is_bulk = backlog() != 0 && in_flight_ >= bulk_flights * most_bytes;
    const std::size_t segments_each = style.relaxed ? relaxed_segments : is_bulk ? bulk_segments : 1;
    const bool prompts = ++unprompted_ >= segments_each || now - prompted_ >= relaxed_interval;
    if (prompts) {
        prompted_ = now;
        unprompted_ = 0;
        const Instant awaited = style.relaxed ? now + relaxed_interval : now;
        for (auto flight = flights_.rbegin(); flight != flights_.rend() && flight->awaited > awaited;
             ++flight) {
            flight->awaited = awaited;
        }
    }
    const std::size_t room = std::min(style.copy_bytes, most_bytes - flights_.back().bytes);
    send_flight(flights_.back(), prompts, send, copy_earlier(room));
}

std::vector<Bytes> StreamSender::copy_earlier(std::size_t room) {
    std::vector<Bytes> copies;
    std::uint16_t& copied = flights_.back().copied;
    for (auto flight = flights_.rbegin() + 1;
         flight != flights_.rend() && copies.size() < copies_per_segment &&
         copied + copy_header_bytes + flight->bytes <= room && !flight->arrived;
         ++flight) {
        copies.push_back(bytes_of(*flight));
        copied += copy_header_bytes + flight->bytes;
        room = std::min(room, small_copies_bytes);
    }
    return copies;
}

void StreamSender::send_flight(const Flight& flight, bool prompts, const SendSegment& send,
                               std::vector<Bytes> copies) {
    in_flight_ += flight.bytes;
    Segment segment{.stream = stream_,
                    .offset = static_cast<std::uint32_t>(flight.offset),
                    .bytes = bytes_of(flight),
                    .repeat = flight.repeat,
                    .prompts = prompts,
                    .copies = std::move(copies)};
    send(segment);
}

Bytes StreamSender::bytes_of(const Flight& flight) const {
    Bytes bytes;
    bytes.reserve(flight.bytes);
    for (auto write = write_at(flight.offset); bytes.size() < flight.bytes; ++write) {
        const ByteSpan rest = write->bytes().subspan(flight.offset + bytes.size() - write->offset);
        const ByteSpan piece = rest.first(std::min(rest.size(), flight.bytes - bytes.size()));
        bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
    return bytes;
}

std::optional<Instant> StreamSender::first_sent(std::uint32_t offset) const {
    const auto flight = std::ranges::lower_bound(flights_, unwrapped(offset), {}, &Flight::offset);
    return flight != flights_.end() && flight->offset == unwrapped(offset) && !flight->arrived
               ? std::optional(flight->first_sent)
               : std::nullopt;
}

Instant StreamSender::first_overdue(const RoundTrip& round_trip) const {
    Instant first = Instant::max();
    for (const Flight& flight : flights_) {
        first = std::min(first, overdue(flight, round_trip, true));
    }
    return first;
}

void StreamSender::prefetch() const {
    for (const Flight& flight : std::span(flights_).last(std::min(flights_.size(), relaxed_segments))) {
        prefetch_to_read(&flight);
    }
    if (!writes_.empty()) {
        prefetch_to_read(&writes_.back());
    }
}

bool StreamReceiver::has(const Segment& segment) const {
    const std::uint64_t begin = segment.offset - next_;
    const std::uint64_t end = begin + segment.bytes.size();
    return begin == end || end > stream_window_bytes ||
           std::ranges::any_of(ranges_, [&](const ByteRange& range) {
               return range.begin - next_ <= begin && end <= range.end - next_;
           });
}

Bytes StreamReceiver::receive(Segment segment) {
    // A sender only ever cuts a segment up, so one that begins before `next_` has come in part, and the other
    // parts are on their way.
    std::uint32_t begin = segment.offset - next_;
    auto end = static_cast<std::uint32_t>(begin + segment.bytes.size());
    if (std::uint64_t{begin} + segment.bytes.size() > stream_window_bytes || begin == end ||
        (begin != 0 && ranges_.size() == 2 * stream_window)) {
        return {};
    }
    if (begin == 0 && ranges_.empty()) {
        next_ += end;
        return std::move(segment.bytes);
    }
    early_.resize(std::max<std::size_t>(early_.size(), end));
    std::ranges::copy(segment.bytes, early_.begin() + begin);
    std::erase_if(ranges_, [&](const ByteRange& range) {
        const bool touches = range.begin - next_ <= end && begin <= range.end - next_;
        begin = touches ? std::min(begin, range.begin - next_) : begin;
        end = touches ? std::max(end, range.end - next_) : end;
        return touches;
    });
    if (begin != 0) {
        ranges_.push_back({next_ + begin, next_ + end});
        return {};
    }
    next_ += end;
    Bytes in_order = std::exchange(early_, Bytes(early_.begin() + end, early_.end()));
    in_order.resize(end);
    return in_order;
}

Receipt StreamReceiver::receipt() const {
    const auto count = static_cast<std::ptrdiff_t>(std::min(ranges_.size(), ranges_per_receipt));
    return {next_, {ranges_.rbegin(), ranges_.rbegin() + count}};
}

} // namespace sparkwire
