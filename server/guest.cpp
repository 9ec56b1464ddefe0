#include "server/guest.hpp"

#include "shared/text/error.hpp"
#include "shared/text/wording.hpp"

#include <utility>

namespace sparkwire {

static_assert(2 * interest_margin <= Grid::slack);

Guest::Guest(ConnectionId connection, const Rights& rights, std::shared_ptr<Peer> peer,
             const History& history, const AssetRecords& assets, Instant now)
    : history_(history), peer_(std::move(peer)), end_(connection, assets, now),
      feed_({.viewer = rights.viewer,
             .access = rights.kind == Rights::Kind::spectator ? Viewpoint::Access::public_only
                                                              : Viewpoint::Access::addressed},
            interest_margin, rights.grant),
      kind_(rights.kind), network_(peer_->network) {}

ViewerReport Guest::report() const {
    return {name(),    peer_->name,   kind_ == Rights::Kind::spectator, feed_.interest().size(),
            withheld_, end_.traffic()};
}

void Guest::heed(const Request& wanted) {
    if (wanted.sequence <= request_) {
        return;
    }
    const std::string& world = wanted.vantage.world;
    if (!feed_.interest().grant().allows(world) && history_.pin_for(name()) == nullptr) {
        throw Error("this viewer may not see " +
                    (world.empty() ? "the default world" : "the world " + quote(world)) +
                    "; choose another with --world");
    }
    request_ = wanted.sequence;
    Viewpoint viewpoint = feed_.interest().viewpoint();
    viewpoint.vantage = wanted.vantage;
    viewpoint.caps = {.byte_rate = wanted.byte_rate, .off = wanted.off};
    feed_.set_viewpoint(viewpoint);
}

void Guest::open(const Opening& opening, Instant now) {
    end_.write(opening, now);
    due_ = {};
}

void Guest::close(Instant now) {
    end_.close(now);
    due_ = {};
}

void Guest::keep_up(Instant now) {
    if (!history_.tick()) {
        return;
    }
    Frame frame = feed_.next(history_, &end_.ration(now));
    frame.request = std::exchange(answered_, request_) != request_ ? request_ : 0;
    withheld_ += frame.withheld;
    end_.write(std::move(frame), now);
    due_ = {};
}

void Guest::receive(const Ack& ack, const std::shared_ptr<Peer>& from, Instant now) {
    if (peer_ != from) {
        peer_ = from;
    }
    heed(ack.request);
    end_.receive(ack, now);
    due_ = end_.due();
}

std::uint64_t Guest::poll(Instant now) {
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
