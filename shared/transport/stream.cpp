#include "shared/transport/stream.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {

using namespace std::chrono_literals;

void StreamSender::write(SharedBytes bytes) {
    backlog_ += bytes->size();
    queue_.push_back(std::move(bytes));
}

bool StreamSender::acknowledge(const Receipt& receipt, Instant now) {
    const std::uint32_t in_order = receipt.next - oldest_;
    if (in_order > flights_.size()) {
        return false;
    }
    for (std::size_t i = 0; i < flights_.size(); ++i) {
        Flight& flight = flights_[i];
        const bool arrived = i < in_order || (i > in_order && (receipt.mask >> (i - in_order - 1) & 1U) != 0);
        // There is no telling which sending of a repeated segment is being answered.
        if (arrived && !std::exchange(flight.arrived, true) && flight.sendings == 1) {
            observe_round_trip(now - flight.sent);
        }
    }
    flights_.erase(flights_.begin(), flights_.begin() + in_order);
    oldest_ = receipt.next;
    return true;
}

// The estimator of RFC 6298.
void StreamSender::observe_round_trip(Duration sample) {
    variation_ = round_trip_ ? (3 * variation_ + std::chrono::abs(*round_trip_ - sample)) / 4 : sample / 2;
    round_trip_ = (7 * round_trip_.value_or(sample) + sample) / 8;
}

// Loss on a game's link is mostly not congestion, and late events are stale, so the wait grows gently.
StreamSender::Duration StreamSender::patience(const Flight& flight) const {
    const Duration first = round_trip_ ? *round_trip_ + std::max<Duration>(4 * variation_, 30ms) : 250ms;
    return std::min<Duration>(first * (flight.sendings + 3) / 4, 1s);
}

void StreamSender::poll(Instant now, const std::function<void(const Segment&)>& send) {
    for (Flight& flight : flights_) {
        if (!flight.arrived && now - flight.sent >= patience(flight)) {
            flight.sent = now;
            ++flight.sendings;
            send(flight.segment);
        }
    }
    while (!queue_.empty() && flights_.size() < stream_window) {
        const auto number = static_cast<std::uint32_t>(oldest_ + flights_.size());
        flights_.push_back({{stream_, number, take_segment()}, now});
        send(flights_.back().segment);
    }
}

Bytes StreamSender::take_segment() {
    Bytes bytes;
    while (!queue_.empty() && bytes.size() < segment_bytes) {
        const ByteSpan rest = ByteSpan(*queue_.front()).subspan(taken_);
        const ByteSpan piece = rest.first(std::min(rest.size(), segment_bytes - bytes.size()));
        bytes.insert(bytes.end(), piece.begin(), piece.end());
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
    if (segment.number - next_ < stream_window) {
        early_[segment.number % stream_window] = std::move(segment.bytes);
    }
    Bytes in_order;
    while (const std::optional<Bytes> bytes = std::exchange(early_[next_ % stream_window], std::nullopt)) {
        in_order.insert(in_order.end(), bytes->begin(), bytes->end());
        ++next_;
    }
    return in_order;
}

Receipt StreamReceiver::receipt() const {
    Receipt receipt{next_};
    for (std::uint32_t i = 0; i + 1 < stream_window; ++i) {
        receipt.mask |= early_[(next_ + 1 + i) % stream_window] ? std::uint64_t{1} << i : 0;
    }
    return receipt;
}

} // namespace sparkwire
