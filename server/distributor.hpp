// Serves a timeline to viewers. It does not know where the timeline comes from, and has no socket or clock.
#pragma once

#include "shared/simulation/history.hpp"
#include "shared/transport/server_end.hpp"

namespace sparkwire {

/// Where a datagram came from, and the way back.
struct Peer {
    std::string name;
    Send send;
};

class Distributor {
public:
    /// `assets` must outlive this, and hold each asset by the time that a frame names it.
    Distributor(const Assets& assets, std::uint32_t tick_rate);

    /// Sends the frame of the next tick to every viewer; no tick may be left out.
    void publish(const Frame& frame, Instant now);

    /// Ends the timeline. Each viewer is let go once it has all of it.
    void close(Instant now);

    /// Takes anything that arrives.
    void receive(ByteSpan datagram, const Peer& from, Instant now);

    /// Sends again what is overdue and drops silent viewers. Call it every few milliseconds.
    void poll(Instant now);

    /// Viewers that have shown that they can hear us.
    [[nodiscard]] std::size_t joined() const;

    [[nodiscard]] bool finished() const { return closed_ && viewers_.empty(); }

private:
    struct Viewer {
        ServerEnd end;
        Peer peer;
    };

    void admit(ConnectionId connection, const Hello& hello, const Peer& from, Instant now);
    void broadcast(Bytes records, Instant now);
    void report_bad_datagram(const Peer& from, std::string_view cause, Instant now);

    const Assets& assets_;
    std::uint32_t tick_rate_;
    History history_;
    SharedBytes welcome_; ///< what a viewer that joins before the next tick is sent; null until one does
    AssetRecords asset_records_;
    std::map<ConnectionId, Viewer> viewers_;
    bool closed_ = false;
    std::optional<Instant> reported_;
    std::size_t unreported_ = 0;
};

} // namespace sparkwire
