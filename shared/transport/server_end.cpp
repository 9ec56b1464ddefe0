#include "shared/transport/server_end.hpp"

#include "shared/text/limits.hpp"
#include "shared/timeline/record.hpp"

#include <fmt/core.h>

#include <utility>

namespace sparkwire {
namespace {

/// Assets slow down when they make datagrams wait this long in the link's queues.
constexpr std::chrono::milliseconds tolerable_queueing{60};
constexpr double least_asset_window = 2;

/// A link counts as clean so long after joining, and after a loss.
constexpr std::chrono::seconds settling_in{1};
constexpr std::chrono::seconds probation{10};

/// Under a byte rate, assets get whatever events leave, and this much of it in any case.
constexpr double asset_share = 0.25;

std::array<StreamSender, stream_count> streams_within(std::size_t datagram_bytes) {
    const auto sender = [=](Stream stream) {
        return StreamSender(stream, 0, segment_bytes_within(datagram_bytes));
    };
    return {sender(Stream::timeline), sender(Stream::effects), sender(Stream::textures)};
}

} // namespace

ServerEnd::ServerEnd(ConnectionId connection, const AssetRecords& assets, Instant now,
                     std::size_t datagram_bytes)
    : connection_(connection), records_(assets), streams_(streams_within(datagram_bytes)), heard_(now),
      relaxes_(now + settling_in), spoke_(now), wrote_(now), refilled_(now), joining_(now) {}

void ServerEnd::refill(Instant now) {
    const double seconds = std::chrono::duration<double>(now - std::exchange(refilled_, now)).count();
    ration_.refill(seconds);
    asset_credit_ =
        std::min<double>(asset_credit_ + seconds * ration_.rate() * asset_share, limits::datagram_bytes);
}

Ration& ServerEnd::ration(Instant now) {
    refill(now);
    ration_.open_frame(timeline().backlog());
    return ration_;
}

void ServerEnd::write_record(Bytes record, Instant now) {
    wrote_ = now;
    timeline().write(std::move(record), now);
}

void ServerEnd::write(const Opening& opening, Instant now) {
    write_record(encode(opening), now);
}

void ServerEnd::write(Frame& frame, Instant now) {
    if (unsent_ && frame.fresh) {
        write_record(encode(*unsent_), now);
    } else if (unsent_) {
        frame.withheld += unsent_->withheld;
    }
    unsent_.reset();
    // A frame settles the ticks before it too, so empty ones can be left out to save a tight ration.
    if (frame == Frame{.tick = frame.tick, .withheld = frame.withheld} && !ration_.has_surplus() &&
        now - wrote_ < keepalive) {
        unsent_ = frame;
        return;
    }
    for (const Entry& entry : frame.entries) {
        for (const ContentHash& hash : assets_named(entry)) {
            assets_sent_.emplace(hash, false);
        }
    }
    write_record(encode(frame), now);
    if (frame.fresh) {
        joining_bytes_ = timeline().backlog();
    }
}

void ServerEnd::close(Instant now) {
    if (unsent_) {
        write_record(encode(*unsent_), now);
    }
    write_record(encode(Closing{}), now);
}

void ServerEnd::receive(const Ack& ack, Instant now) {
    heard_ = now;
    joined_ = true;
    if (const auto sent =
            ack.prompt ? stream(ack.prompt->stream).first_sent(ack.prompt->number) : std::nullopt) {
        round_trip_.observe(now - *sent);
    }
    const std::size_t unacknowledged = timeline().in_flight();
    relaxes_ = ack.receipts[0].mask != 0 ? now + probation : relaxes_;
    // An overtaken acknowledgement may predate the entry that needs an asset.

    if (timeline().acknowledge(ack.receipts[0])) {
        wants_assets_ = !ack.wanted.empty();
    }
    progressed_ = timeline().in_flight() != unacknowledged ? now : progressed_;
    for (std::size_t i = 1; i < stream_count; ++i) {
        const std::size_t before = streams_[i].in_flight();
        streams_[i].acknowledge(ack.receipts[i]);
        for (std::size_t arrived = before - streams_[i].in_flight(); arrived != 0; --arrived) {
            asset_window_ =
                round_trip_.queueing() > tolerable_queueing ? asset_window_ * 0.8 : asset_window_ + 0.25;
            asset_window_ = std::clamp<double>(asset_window_, least_asset_window, stream_window);
        }
    }
    // Only what has been named to this viewer can be had by asking.
    for (const ContentHash& hash : ack.wanted) {
        if (const auto named = assets_sent_.find(hash);
            named != assets_sent_.end() && !std::exchange(named->second, true)) {
            const AssetRecord& record = records_.at(hash);
            stream(record.stream).write(record.bytes, now);
        }
    }
}

bool ServerEnd::may_send_asset(Stream which) const {
    const std::size_t in_flight =
        streams_[1].in_flight() + (which == Stream::textures ? streams_[2].in_flight() : 0);
    return timeline().backlog() == 0 && static_cast<double>(in_flight) < asset_window_ &&
           (ration_.has_surplus() || asset_credit_ >= limits::datagram_bytes);
}

void ServerEnd::transmit(ByteSpan datagram, bool is_asset, Instant now, const Send& send) {
    const std::size_t bytes = datagram.size() + sealing_bytes;
    spoke_ = now;
    ration_.spend(bytes);
    traffic_.bytes += bytes;
    if (is_asset) {
        traffic_.asset_bytes += bytes;
        asset_credit_ = std::max(asset_credit_ - static_cast<double>(bytes), 0.0);
    }
    send(datagram);
}

void ServerEnd::poll(Instant now, const Send& send) {
    refill(now);
    const StreamSender::SendSegment say = [this, &now, &send](Segment& segment) {
        segment.round_trip = std::chrono::ceil<RoundTripReport>(
            std::min<RoundTrip::Duration>(round_trip_.typical(), RoundTripReport::max()));
        transmit(encode(connection_, segment), segment.stream != Stream::timeline, now, send);
    };
    // Whatever is sent into an outage is wasted, so once nothing gets through, only the oldest segment tries.
    const Instant stuck_since = std::max(progressed_, timeline().oldest_in_flight().value_or(now));
    if (now - stuck_since > std::max<Instant::duration>(3 * round_trip_.timeout(), 2 * keepalive)) {
        if (now - spoke_ >= keepalive) {
            timeline().resend_oldest(now, say);
            ++traffic_.resent;
        }
        return;
    }
    for (StreamSender& sender : streams_) {
        traffic_.resent += sender.resend(now, round_trip_, ration_.has_surplus(), say);
    }
    const std::size_t backlog = timeline().backlog();
    while (timeline().send_new(now, say, now >= relaxes_ && timeline().is_nearly_sent())) {
    }
    if (joining_bytes_ != 0) {
        joining_bytes_ -= std::min(joining_bytes_, backlog - timeline().backlog());
        joining_ = now;
    }
    for (const Stream which : {Stream::effects, Stream::textures}) {
        while (may_send_asset(which) && stream(which).send_new(now, say)) {
        }
    }
    if (now - spoke_ >= keepalive) {
        transmit(encode(Datagram{connection_, Ping{}}), false, now, send);
    }
}

Instant ServerEnd::due() const {
    if (timeline().backlog() != 0 || !streams_[1].idle() || !streams_[2].idle()) {
        return {};
    }
    return std::min({spoke_ + keepalive, heard_ + longest_wait, timeline().first_overdue(round_trip_)});
}

std::optional<std::string> ServerEnd::gap(Instant now) const {
    if (now - heard_ > longest_wait) {
        return fmt::format("nothing was heard from it for {} seconds", longest_wait.count());
    }
    // A large scene may take a while to join, and what waits behind it is not late on that account.
    if (now - timeline().oldest_in_flight().value_or(now) > longest_wait ||
        now - std::max(timeline().oldest_queued().value_or(now), joining_) > longest_wait) {
        return fmt::format("entries did not reach it in {} seconds", longest_wait.count());
    }
    if (timeline().backlog() - joining_bytes_ > limits::server_backlog_bytes) {
        return fmt::format("it fell {} MiB behind", limits::server_backlog_bytes / limits::mebibyte);
    }
    return std::nullopt;
}

Traffic ServerEnd::traffic() const {
    Traffic traffic = traffic_;
    for (const StreamSender& sender : streams_) {
        traffic.queued += sender.backlog();
    }
    traffic.round_trip = round_trip_.typical();
    return traffic;
}

} // namespace sparkwire
