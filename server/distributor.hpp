// Serves a timeline to viewers, each its own part. It does not know where the timeline comes from, and has no
// socket or clock.
#pragma once

#include "shared/history/feed.hpp"
#include "shared/transport/server_end.hpp"

namespace sparkwire {

/// Where a datagram came from, and the way back.
struct Peer {
    std::string name;
    Send send;
};

struct ViewerReport {
    std::string name;
    std::string address;
    std::size_t emitters = 0;
    std::uint64_t withheld = 0; ///< emitters that its byte rate has kept from it
    Traffic traffic;
};

class Distributor {
public:
    /// `assets` must outlive this, and hold each asset by the time that a frame names it.
    Distributor(const Assets& assets, Opening opening);

    /// The time of tick 0 has become known, in milliseconds since 1970 UTC.
    void set_started(std::int64_t started, Instant now);

    /// Takes the frame of the next tick, or a fresh one, and sends each viewer its part.
    void publish(const Frame& frame, Instant now);

    /// Ends the timeline. Each viewer is let go once it has all of it.
    void close(Instant now);

    /// Takes anything that arrives.
    void receive(ByteSpan datagram, const Peer& from, Instant now);

    /// Sends again what is overdue, and lets go of viewers that have a gap. Call it every few milliseconds.
    void poll(Instant now);

    /// Viewers that have shown that they can hear us.
    [[nodiscard]] std::size_t joined() const;

    [[nodiscard]] bool finished() const { return closed_ && viewers_.empty(); }
    [[nodiscard]] const History& history() const { return history_; }
    [[nodiscard]] std::vector<ViewerReport> viewers() const;
    [[nodiscard]] std::uint64_t gaps() const { return gaps_; }
    [[nodiscard]] std::uint64_t bad_datagrams() const { return bad_datagrams_; }

private:
    struct Served {
        ServerEnd end;
        Peer peer;
        Feed feed;
        std::uint32_t request = 0;  ///< the sequence of the latest
        std::uint32_t answered = 0; ///< the sequence that the viewer knows to be in force
        std::uint64_t withheld = 0;

        void heed(const Request& wanted);
        void send_frame(const History& history, Instant now);
    };

    void admit(ConnectionId connection, const Hello& hello, const Peer& from, Instant now);
    void report_bad_datagram(const Peer& from, std::string_view cause, Instant now);

    const Assets& assets_;
    Opening opening_;
    History history_;
    AssetRecords asset_records_;
    std::map<ConnectionId, Served> viewers_;
    bool closed_ = false;
    std::uint64_t gaps_ = 0;
    std::uint64_t bad_datagrams_ = 0;
    std::optional<Instant> reported_;
};

} // namespace sparkwire
