// The server's end of one viewer's connection: its three streams, and the pace of each.
#pragma once

#include "shared/history/ration.hpp"
#include "shared/text/limits.hpp"
#include "shared/transport/stream.hpp"
#include "sparkwire/server_stats.hpp"

namespace sparkwire {

/// An effect or a texture, encoded once for every viewer.
struct AssetRecord {
    Stream stream = Stream::effects;
    SharedBytes bytes;
};
using AssetRecords = std::map<ContentHash, AssetRecord>;

class ServerEnd {
public:
    /// `assets` must outlive this.
    ServerEnd(ConnectionId connection, const AssetRecords& assets, Instant now,
              std::size_t datagram_bytes = limits::datagram_bytes);

    [[nodiscard]] ConnectionId connection() const { return connection_; }

    /// Bytes of the timeline that have yet to be sent for the first time.
    [[nodiscard]] std::size_t backlog() const { return timeline().backlog(); }

    /// Fills with time, and is charged for everything that is sent.
    Ration& ration(Instant now);

    void write(const Opening& opening, Instant now);
    /// Adds to its count of those withheld, for any frames that it has left out.
    void write(Frame& frame, Instant now);
    void close(Instant now);

    void receive(const Ack& ack, Instant now);

    /// Sends whatever is due.
    void poll(Instant now, const Send& send);

    /// Unless something is written or received, neither `poll` nor `gap` has anything new before this.
    [[nodiscard]] Instant due() const;

    /// The viewer has answered, so it can hear us.
    [[nodiscard]] bool joined() const { return joined_; }

    /// The viewer has everything written so far, and the assets for it.
    [[nodiscard]] bool caught_up() const { return timeline().idle() && !wants_assets_; }

    /// Why the viewer should be let go to join afresh, if it should.
    [[nodiscard]] std::optional<std::string> gap(Instant now) const;

    [[nodiscard]] Traffic traffic() const;

private:
    StreamSender& stream(Stream which) { return streams_[static_cast<std::size_t>(which)]; }
    StreamSender& timeline() { return streams_.front(); }
    [[nodiscard]] const StreamSender& timeline() const { return streams_.front(); }
    void write_record(Bytes record, Instant now);
    void refill(Instant now);
    void transmit(ByteSpan datagram, bool is_asset, Instant now, const Send& send);
    [[nodiscard]] bool may_send_asset(Stream which) const;

    ConnectionId connection_;
    const AssetRecords& records_;
    std::array<StreamSender, stream_count> streams_;
    RoundTrip round_trip_;
    Ration ration_;
    double asset_credit_ = 0;                 ///< bytes
    double asset_window_ = 3;                 ///< segments
    std::map<ContentHash, bool> assets_sent_; ///< of those that have been named to this viewer
    std::optional<Frame> unsent_;             ///< the last frame, if it was empty and left out
    std::size_t joining_bytes_ = 0;           ///< of the backlog, up to the end of a fresh frame
    Instant heard_;
    Instant progressed_; ///< when a segment of the timeline was last acknowledged
    Instant relaxes_;    ///< when the link will have been clean for long enough to need few acknowledgements
    Instant spoke_;
    Instant wrote_;
    Instant refilled_;
    Instant joining_; ///< when a fresh frame was last still waiting to go out

    Traffic traffic_;
    bool joined_ = false;
    bool wants_assets_ = false;
};

} // namespace sparkwire
