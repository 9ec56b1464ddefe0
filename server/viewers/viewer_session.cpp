#include "server/viewers/viewer_session.hpp"

#include "shared/commands/authority/confinement.hpp"
#include "shared/platform/compiler/prefetch.hpp"
#include "sparkwire/error.hpp"

#include <utility>

namespace sparkwire {

static_assert(2 * interest_margin <= Grid::slack);

ViewerSession::ViewerSession(ConnectionId connection, const Rights& rights, bool returning,
                             std::shared_ptr<Peer> peer, const ServedTimeline& timeline, AssetRecords& assets,
                             Instant now)
    : timeline_(timeline), peer_(std::move(peer)), end_(connection, assets, now, peer_->datagram_bytes),
      feed_({.viewer = rights.viewer,
             .access = rights.kind == Rights::Kind::spectator ? Viewpoint::Access::public_only
                                                              : Viewpoint::Access::addressed},
            interest_margin,
            rights.kind == Rights::Kind::self_named ? std::nullopt : std::optional(rights.grant)),
      returning_(returning), kind_(rights.kind), issued_(rights.issued), network_(peer_->network) {}

ViewerReport ViewerSession::report() const {
    return {name(), peer_->name, is_spectator(), feed_.interest().size(), withheld_, end_.traffic()};
}

// A viewer counts up from a random number. The rest of that stays secret, since it proves who the viewer is.
Arrival ViewerSession::arrival() const {
    return {name(), feed_.interest().grant(), admitted_, static_cast<std::uint32_t>(connection() >> 40),
            returning_};
}

void ViewerSession::set_request(const Request& wanted) {
    if (wanted.sequence <= requested_) {
        return;
    }
    const std::string& world = wanted.location.world;
    if (kind_ != Rights::Kind::self_named && !feed_.interest().grant().allows(world) &&
        timeline_.history().pin_for(name()) == nullptr) {
        throw Error("this viewer may not see " + world_in_words(world) + "; choose another with --world");
    }
    requested_ = wanted.sequence;
    request_ = wanted;
}

bool ViewerSession::asks_for_step() const {
    const Viewpoint& viewpoint = feed_.interest().viewpoint();
    const WorldLocation from = viewpoint.location.value_or(WorldLocation());
    return from.world == request_.location.world && viewpoint.caps.off == request_.off &&
           from.place.is_within(interest_margin, request_.location.place);
}

bool ViewerSession::needs_allowance() const {
    return is_behind() && granted_ != requested_ && (granted_ == 0 || !asks_for_step());
}

bool ViewerSession::grant_request(const Bucket& allowance, Instant now) {
    const bool is_step = asks_for_step();
    if (!is_step && granted_ != 0 && !(allowance.has_room(now) && jumps_.take(now))) {
        return false;
    }
    granted_ = requested_;
    Viewpoint viewpoint = feed_.interest().viewpoint();
    viewpoint.location = request_.location;
    viewpoint.caps = {.byte_rate = request_.byte_rate, .off = request_.off};
    feed_.set_viewpoint(viewpoint);
    return !is_step;
}

void ViewerSession::open(const Opening& opening, Instant now) {
    end_.write(opening, now);
    due_ = {};
}

void ViewerSession::close(Instant now) {
    end_.close(now);
    due_ = {};
}

void ViewerSession::begin(Bucket& allowance, Instant now) {
    begun_ = true;
    keep_up(allowance, now);
}

void ViewerSession::keep_up(Bucket& allowance, Instant now) {
    if (!is_behind()) {
        return;
    }
    written_ = timeline_.frames();
    const std::uint32_t answered = granted_;
    const bool is_costly = granted_ != requested_ && (grant_request(allowance, now) || answered == 0);
    const std::size_t backlog = end_.backlog();
    thread_local SplicedFrame spliced; // only for its memory
    feed_.next(timeline_.history(), &end_.byte_budget(now), timeline_.events(), spliced);
    spliced.frame.request = granted_ != answered ? granted_ : 0;
    withheld_ += spliced.frame.withheld;
    end_.write(spliced, now);
    spliced.frame.entries.clear(); // which may hold assets
    if (is_costly) {
        allowance.charge(static_cast<double>(end_.backlog() - backlog), now);
    }
    due_ = {};
}

void ViewerSession::prefetch() const {
    feed_.prefetch();
    end_.prefetch();
    prefetch_to_read(&peer_->send);
    prefetch_to_read(&peer_->datagrams);
}

void ViewerSession::receive(const Ack& ack, const std::shared_ptr<Peer>& from, Instant now) {
    if (peer_ != from) {
        peer_ = from;
    }
    set_request(ack.request);
    end_.receive(ack, now);
    due_ = end_.due();
}

std::uint64_t ViewerSession::poll(Instant now) {
    std::uint64_t bytes = 0;
    end_.poll(now, [this, &bytes](ByteSpan datagram) {
        bytes += datagram.size() + sealing_bytes;
        peer_->datagrams.give();
        peer_->send(datagram);
    });
    due_ = end_.due();
    return bytes;
}

} // namespace sparkwire
