#include "shared/protocol/wire/server_end.hpp"

#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "shared/simulation/timeline/stored_size.hpp"

#include <fmt/core.h>

#include <utility>

namespace sparkwire {
namespace {

/// The timeline waits in the same queues as assets, so they keep those short. Its own bytes must wait
/// somewhere, and the link will do.
constexpr CongestionSettings timeline_congestion{8 * segment_bytes, 32 * segment_bytes,
                                                 std::chrono::milliseconds(400)};
constexpr CongestionSettings asset_congestion{2 * segment_bytes, 2 * segment_bytes,
                                              std::chrono::milliseconds(60)};

/// What a transfer has shown of the link is trusted for this long after it.
constexpr std::chrono::seconds congestion_memory{1};

/// A link counts as clean so long after joining, and after a loss.
constexpr std::chrono::seconds settling_in{1};
constexpr std::chrono::seconds probation{10};

/// The copies in one datagram take at most this part of a second's byte rate, which leaves every event its
/// own.
constexpr double copy_share = 0.04;

/// So many bytes of blocks in one frame are given the time that they take, as a joining viewer's are.
constexpr std::size_t large_edit_bytes = 16 * segment_bytes;

/// Under a byte rate, assets get whatever events leave, and this much of it in any case.
constexpr double asset_share = 0.25;

constexpr std::array every_stream{Stream::timeline, Stream::effects, Stream::textures};

bool has_large_edit(const Frame& frame) {
    std::size_t bytes = 0;
    for (const Entry& entry : frame.entries) {
        const bool is_blocks =
            std::holds_alternative<Edit>(entry) || std::holds_alternative<ChunkHistory>(entry);
        bytes += is_blocks ? stored_size(entry) : 0;
    }
    return bytes >= large_edit_bytes;
}

} // namespace

ServerEnd::ServerEnd(ConnectionId connection, AssetRecords& assets, Instant now, std::size_t datagram_bytes)
    : connection_(connection),
      records_(assets), streams_{StreamSender(Stream::timeline), StreamSender(Stream::effects),
                                 StreamSender(Stream::textures)},
      mtu_(std::min(datagram_bytes, segment_header_bytes + segment_bytes)), copy_policy_(now),
      timeline_window_(timeline_congestion), asset_window_(asset_congestion), heard_(now), busy_(now),
      relaxes_(now + settling_in), spoke_(now), wrote_(now), refilled_(now), joining_(now) {}

void ServerEnd::refill(Instant now) {
    const double seconds = std::chrono::duration<double>(now - std::exchange(refilled_, now)).count();
    byte_budget_.refill(seconds);
    timeline_window_.refill(seconds, round_trip_);
    asset_window_.refill(seconds, round_trip_);
    asset_credit_ =
        std::min<double>(asset_credit_ + seconds * byte_budget_.rate() * asset_share, limits::datagram_bytes);
}

ByteBudget& ServerEnd::byte_budget(Instant now) {
    refill(now);
    byte_budget_.open_frame(timeline().backlog());
    return byte_budget_;
}

void ServerEnd::write_record(Bytes record, Instant now) {
    wrote_ = now;
    timeline().write(std::move(record), now);
}

void ServerEnd::write(const Opening& opening, Instant now) {
    write_record(encode(opening), now);
}

void ServerEnd::write(SplicedFrame& spliced, Instant now) {
    Frame& frame = spliced.frame;
    if (unsent_ && frame.fresh) {
        write_record(encode(*unsent_), now);
    } else if (unsent_) {
        frame.withheld += unsent_->withheld;
    }
    unsent_.reset();
    // A frame settles the ticks before it too, so empty ones can be left out to save a tight byte budget.
    if (spliced.events.empty() && frame == Frame{.tick = frame.tick, .withheld = frame.withheld} &&
        !byte_budget_.has_surplus() && now - wrote_ < keepalive) {
        unsent_ = frame;
        return;
    }
    for (const Entry& entry : frame.entries) {
        offer_assets(entry, now);
    }
    write_record(encode(spliced), now);
    copy_policy_.note_frame(!spliced.events.empty() || !frame.entries.empty());
    if (frame.fresh || (backlog() <= limits::record_bytes && has_large_edit(frame))) {
        joining_bytes_ = timeline().backlog();
    }
}

void ServerEnd::offer_assets(const Entry& entry, Instant now) {
    const auto* define = std::get_if<Define>(&entry);
    for (const ContentHash& hash : assets_named(entry)) {
        const Stream which = define != nullptr && hash == define->effect ? Stream::effects : Stream::textures;
        Offer& offer =
            offers_.try_emplace(hash, Offer{which, std::holds_alternative<MeshPiece>(entry)}).first->second;
        offer.named = now;
        if (define != nullptr && define->culling.essential) {
            has_essential_effects_ = true;
            if (!std::exchange(offer.is_essential, true) && offer.sent) {
                hasten(offer.stream);
            }
        }
        if (offer.sent && stream(offer.stream).has_delivered(*offer.sent)) {
            offer.sent.reset(); // the viewer may have evicted it since
        }
    }
}

void ServerEnd::send_assets(std::span<const ContentHash> wanted, Instant now) {
    for (const ContentHash& hash : wanted) {
        if (const auto offer = offers_.find(hash); offer != offers_.end() && !offer->second.sent) {
            offer->second.sent = now;
            if (SharedBytes record = records_.find(hash); !record) {
                wants_forgotten_asset_ = true;
            } else if (offer->second.is_piece) {
                pieces_.push_back(std::move(record));
            } else {
                stream(offer->second.stream).write(std::move(record), now);
                if (offer->second.is_essential) {
                    hasten(offer->second.stream);
                }
            }
        }
    }
    write_next_piece(now);
}

void ServerEnd::write_next_piece(Instant now) {
    is_sending_piece_ = is_sending_piece_ && stream(Stream::textures).backlog() != 0;
    if (!pieces_.empty() && stream(Stream::textures).backlog() == 0) {
        is_sending_piece_ = true;
        stream(Stream::textures).write(std::move(pieces_.front()), now);
        pieces_.pop_front();
    }
    // An essential effect that collides is hidden until the level has come.
    if (has_essential_effects_ && is_sending_piece_) {
        hasten(Stream::textures);
    }
}

void ServerEnd::hasten(Stream which) {
    essential_backlogs_[static_cast<std::size_t>(which)] = stream(which).backlog();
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
            ack.prompt ? stream(ack.prompt->stream).first_sent(ack.prompt->offset) : std::nullopt) {
        round_trip_.observe(now - *sent);
        if (streams_[1].idle() && streams_[2].idle()) { // or it is assets that queue, and they make way
            copy_policy_.note_round_trip(round_trip_, now);
        }
    }
    const auto recovered = std::max(static_cast<std::int32_t>(ack.recovered - recovered_), 0);
    if (recovered != 0 || !ack.receipts[0].ranges.empty()) {
        relaxes_ = now + probation;
        copy_policy_.note_loss(now);
        recovered_ += recovered;
        timeline_window_.lost(std::min<std::size_t>(recovered, segment_bytes));
    }
    mtu_.probe_arrived(ack.probe);
    for (const Stream which : every_stream) {
        const std::size_t in_flight = in_flight_with(which);
        const auto note_arrival = [&](const SegmentFate& segment) {
            mtu_.arrived(segment_header_bytes + segment.bytes + segment.copied, segment.sent);
            window_of(which).arrived(segment.bytes, in_flight, round_trip_);
        };
        const Receipt& receipt = ack.receipts[static_cast<std::size_t>(which)];
        // An overtaken acknowledgement may predate the entry that needs an asset.
        if (stream(which).acknowledge(receipt, now, std::cref(note_arrival)) && which == Stream::timeline) {
            wants_assets_ = !ack.wanted.empty();
            if (!wants_assets_) {
                std::erase_if(offers_, [this](const auto& offer) {
                    return timeline().has_delivered(offer.second.named);
                });
            }
        }
    }
    send_assets(ack.wanted, now);
}

std::size_t ServerEnd::in_flight_with(Stream which) const {
    return which == Stream::timeline ? timeline().in_flight()
                                     : streams_[1].in_flight() + streams_[2].in_flight();
}

bool ServerEnd::has_spare_bytes() const {
    return byte_budget_.has_surplus() || asset_credit_ >= limits::datagram_bytes;
}

bool ServerEnd::may_send(Stream which) {
    const bool has_bytes = has_spare_bytes() || essential_backlogs_[static_cast<std::size_t>(which)] != 0;
    const bool is_its_turn = which == Stream::timeline || (!timeline().has_unsent() && has_bytes);
    // Textures that fill the window do not hold up an effect.
    const std::size_t in_flight =
        which == Stream::textures ? in_flight_with(which) : stream(which).in_flight();
    return stream(which).is_oldest_lost() || (is_its_turn && window_of(which).has_room(in_flight));
}

void ServerEnd::restart_windows() {
    timeline_window_.restart();
    asset_window_.restart();
}

// Each byte in flight may have been sent with copies, so the window must have room for those too.
std::size_t ServerEnd::room_for_copies(Instant now) const {
    const std::size_t wanted = copy_policy_.bytes(now);
    if (wanted == 0 || !byte_budget_.has_surplus() ||
        !timeline_window_.has_room((1 + copies_per_segment) * timeline().in_flight())) {
        return 0;
    }
    return std::min(wanted, static_cast<std::size_t>(copy_share * byte_budget_.rate()));
}

// What was too long for the path says nothing of how much the path can carry.
void ServerEnd::note_loss(Stream which, const SegmentFate& segment) {
    const std::size_t bytes = segment_header_bytes + segment.bytes + segment.copied;
    if (mtu_.lost(bytes, segment.sent)) {
        restart_windows();
    } else if (bytes <= mtu_.bytes() && !segment.repeat) {
        window_of(which).lost(segment.bytes);
    }
}

void ServerEnd::transmit(ByteSpan datagram, Stream which, Instant now, const Send& send) {
    const std::size_t bytes = datagram.size() + sealing_bytes;
    spoke_ = now;
    // Essential assets go on top of the byte rate, or their debt would withhold events for long afterwards.
    byte_budget_.spend(essential_backlogs_[static_cast<std::size_t>(which)] != 0 ? 0 : bytes);
    traffic_.bytes += bytes;
    if (which != Stream::timeline) {
        traffic_.asset_bytes += bytes;
        asset_credit_ = std::max(asset_credit_ - static_cast<double>(bytes), 0.0);
    }
    send(datagram);
}

bool ServerEnd::send_segment(Stream which, Instant now, const Send& send) {
    const auto say = [&](Segment& segment) {
        segment.round_trip = std::chrono::ceil<RoundTripReport>(
            std::min<RoundTrip::Duration>(round_trip_.typical(), RoundTripReport::max()));
        traffic_.resent += segment.repeat ? 1 : 0;
        const Bytes datagram = encode(connection_, segment);
        window_of(which).sent(datagram.size() - segment_header_bytes);
        mtu_.sent(datagram.size());
        transmit(datagram, which, now, send);
        std::size_t& essential = essential_backlogs_[static_cast<std::size_t>(which)];
        essential -= segment.repeat ? 0 : std::min(essential, segment.bytes.size());
    };
    const std::size_t most_bytes = mtu_.bytes() - segment_header_bytes;
    SendingStyle style;
    if (which == Stream::timeline && timeline().backlog() < most_bytes) {
        style = {.relaxed = now >= relaxes_, .copy_bytes = room_for_copies(now)};
    }
    return stream(which).send_next(now, most_bytes, std::cref(say), style);
}

void ServerEnd::send_probe(Instant now, const Send& send) {
    if (const auto bytes = has_spare_bytes() ? mtu_.take_probe(now, round_trip_) : std::nullopt) {
        Bytes probe = encode(Datagram{connection_, Ping{}});
        probe.resize(*bytes);
        asset_credit_ = 0;
        transmit(probe, Stream::timeline, now, send);
    }
}

void ServerEnd::poll(Instant now, const Send& send) {
    refill(now);
    // Whatever is sent into an outage is wasted, so once nothing gets through, only the oldest segment tries.
    const Instant stuck_since =
        std::max(timeline().progressed(), timeline().oldest_in_flight().value_or(now));
    if (now - stuck_since > std::max<Instant::duration>(3 * round_trip_.timeout(), 2 * keepalive)) {
        if (now - spoke_ >= keepalive) {
            timeline().lose_oldest(
                [this](const SegmentFate& segment) { note_loss(Stream::timeline, segment); });
            send_segment(Stream::timeline, now, send);
        }
        return;
    }
    if (now - busy_ > congestion_memory) {
        restart_windows();
        round_trip_.forget_best();
    }
    send_probe(now, send);
    const std::size_t backlog = timeline().backlog();
    for (const Stream which : every_stream) {
        if (StreamSender& sender = stream(which); !sender.idle()) {
            sender.find_losses(now, round_trip_, byte_budget_.has_surplus(),
                               [this, which](const SegmentFate& segment) { note_loss(which, segment); });
            while (sender.has_unsent() && may_send(which) && send_segment(which, now, send)) {
                write_next_piece(now);
            }
            const bool is_transfer =
                which != Stream::timeline || sender.has_unsent() ||
                static_cast<double>(sender.in_flight()) > timeline_congestion.least_bytes;
            busy_ = is_transfer ? now : busy_;
        }
    }
    if (joining_bytes_ != 0) {
        joining_bytes_ -= std::min(joining_bytes_, backlog - timeline().backlog());
        joining_ = now;
    }
    if (now - spoke_ >= keepalive) {
        transmit(encode(Datagram{connection_, Ping{}}), Stream::timeline, now, send);
    }
}

Instant ServerEnd::due() const {
    if (wants_forgotten_asset_ || timeline().has_unsent() || !streams_[1].idle() || !streams_[2].idle()) {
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
    if (wants_forgotten_asset_ || offers_.size() + pieces_.size() > 2 * limits::effects ||
        streams_[1].backlog() + streams_[2].backlog() > limits::held_asset_bytes) {
        return "it fetches effects and textures more slowly than they are replaced";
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
