// One viewer that a distributor serves.
#pragma once

#include "server/admission.hpp"
#include "server/peer.hpp"
#include "shared/history/feed.hpp"
#include "shared/transport/server_end.hpp"

namespace sparkwire {

struct ViewerReport {
    std::string name;
    std::string address;
    bool spectator = false;
    std::size_t emitters = 0;
    std::uint64_t withheld = 0; ///< emitters that its byte rate has kept from it
    Traffic traffic;
};

class Guest {
public:
    /// `history` and `assets` must outlive this.
    Guest(ConnectionId connection, const Rights& rights, std::shared_ptr<Peer> peer, const History& history,
          const AssetRecords& assets, Instant now);

    [[nodiscard]] const std::string& name() const { return feed_.interest().viewpoint().viewer; }
    [[nodiscard]] Rights::Kind kind() const { return kind_; }
    [[nodiscard]] const std::string& network() const { return network_; }
    [[nodiscard]] Peer& peer() const { return *peer_; }
    [[nodiscard]] const ServerEnd& end() const { return end_; }
    [[nodiscard]] ViewerReport report() const;

    /// Throws an Error if it asks for a world that it may not see.
    void heed(const Request& wanted);

    void open(const Opening& opening, Instant now);
    void close(Instant now);

    /// Writes its frame, if its history has begun. Call it on admitting it, and after each that the history
    /// records.
    void keep_up(Instant now);

    /// It may have come by another session than the last.
    void receive(const Ack& ack, const std::shared_ptr<Peer>& from, Instant now);

    /// Sends whatever is due, and returns the number of bytes.
    std::uint64_t poll(Instant now);

    /// There is nothing for `poll` to do before this.
    [[nodiscard]] Instant due() const { return due_; }

private:
    Instant due_;
    const History& history_;
    std::uint32_t request_ = 0;  ///< the sequence of the latest
    std::uint32_t answered_ = 0; ///< the sequence that the viewer knows to be in force
    std::uint64_t withheld_ = 0;
    std::shared_ptr<Peer> peer_;
    ServerEnd end_;
    Feed feed_;
    Rights::Kind kind_;
    std::string network_; ///< that it was admitted from
};

} // namespace sparkwire
