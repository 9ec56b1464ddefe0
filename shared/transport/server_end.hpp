// The server's end of one viewer's connection.
#pragma once

#include "shared/transport/stream.hpp"

#include <set>

namespace sparkwire {

/// The assets that a timeline has referred to so far, each encoded as a record.
using AssetRecords = std::map<ContentHash, SharedBytes>;

class ServerEnd {
public:
    /// `assets` must outlive this.
    ServerEnd(ConnectionId connection, const AssetRecords& assets, Instant now);

    void write(SharedBytes records) { timeline_.write(std::move(records)); }

    void receive(const Ack& ack, Instant now);

    /// Sends whatever is due.
    void poll(Instant now, const Send& send);

    /// The viewer has answered, so it can hear us.
    [[nodiscard]] bool joined() const { return joined_; }

    /// The viewer has everything written so far, and the assets for it.
    [[nodiscard]] bool caught_up() const { return timeline_.idle() && !wants_assets_; }

    /// Why the viewer should be dropped, if it should.
    [[nodiscard]] std::optional<std::string> fault(Instant now) const;

private:
    ConnectionId connection_;
    const AssetRecords& records_;
    StreamSender timeline_{Stream::timeline};
    StreamSender assets_{Stream::assets};
    std::set<ContentHash> sent_assets_;
    Instant heard_;
    Instant spoke_;
    bool joined_ = false;
    bool wants_assets_ = false;
};

} // namespace sparkwire
