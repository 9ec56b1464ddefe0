// The server's end of one viewer's connection: its three streams, and the pace of each.
#pragma once

#include "shared/protocol/wire/asset_records.hpp"
#include "shared/protocol/wire/congestion_window.hpp"
#include "shared/protocol/wire/copy_policy.hpp"
#include "shared/protocol/wire/path_mtu.hpp"
#include "shared/protocol/wire/stream.hpp"
#include "shared/simulation/history/byte_budget.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/packed.hpp"
#include "sparkwire/server_stats.hpp"

namespace sparkwire {

class ServerEnd {
public:
    /// `assets` must outlive this.
    ServerEnd(ConnectionId connection, AssetRecords& assets, Instant now,
              std::size_t datagram_bytes = limits::datagram_bytes);

    [[nodiscard]] ConnectionId connection() const { return connection_; }

    /// Bytes of the timeline that have yet to be sent for the first time.
    [[nodiscard]] std::size_t backlog() const { return timeline().backlog(); }

    /// Fills with time, and is charged for everything that is sent.
    ByteBudget& byte_budget(Instant now);

    void write(const Opening& opening, Instant now);
    /// Adds to its count of those withheld, for any frames that it has left out.
    void write(SplicedFrame& spliced, Instant now);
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

    /// Asks for the memory beyond this object that the next frame will need.
    void prefetch() const { timeline().prefetch(); }

private:
    /// An asset that has been named to this viewer, which may therefore ask for it.
    struct Offer {
        Stream stream = Stream::effects;
        bool is_piece = false; ///< of a mesh
        bool is_essential = false;
        Instant named;
        std::optional<Instant> sent;
    };

    StreamSender& stream(Stream which) { return streams_[static_cast<std::size_t>(which)]; }
    StreamSender& timeline() { return streams_.front(); }
    [[nodiscard]] const StreamSender& timeline() const { return streams_.front(); }
    void write_record(Bytes record, Instant now);
    void offer_assets(const Entry& entry, Instant now);
    void send_assets(std::span<const ContentHash> wanted, Instant now);
    void write_next_piece(Instant now);
    /// The byte rate no longer holds up what has been written to it.
    void hasten(Stream which);
    void refill(Instant now);
    void transmit(ByteSpan datagram, Stream which, Instant now, const Send& send);
    CongestionWindow& window_of(Stream which) {
        return which == Stream::timeline ? timeline_window_ : asset_window_;
    }
    /// Of the streams that share its window.
    [[nodiscard]] std::size_t in_flight_with(Stream which) const;
    /// The byte rate has room for an asset's segment, or a probe.
    [[nodiscard]] bool has_spare_bytes() const;
    [[nodiscard]] bool may_send(Stream which);
    void note_loss(Stream which, const SegmentFate& segment);
    void restart_windows();
    [[nodiscard]] std::size_t room_for_copies(Instant now) const;
    bool send_segment(Stream which, Instant now, const Send& send);
    void send_probe(Instant now, const Send& send);

    ConnectionId connection_;
    AssetRecords& records_;
    std::array<StreamSender, stream_count> streams_;
    RoundTrip round_trip_;
    PathMtu mtu_;
    CopyPolicy copy_policy_;
    CongestionWindow timeline_window_;
    CongestionWindow asset_window_;
    ByteBudget byte_budget_;
    double asset_credit_ = 0; ///< bytes
    /// By stream: its backlog up to the end of the last essential asset, which the byte rate does not hold
    /// up.
    std::array<std::size_t, 3> essential_backlogs_{};
    std::map<ContentHash, Offer> offers_;
    /// They share the stream of textures, and go one at a time so that a texture never waits behind a level.
    std::deque<SharedBytes> pieces_;
    std::optional<Frame> unsent_;   ///< the last frame, if it was empty and left out
    std::size_t joining_bytes_ = 0; ///< of the backlog, up to the end of a fresh frame or a large edit
    std::uint32_t recovered_ = 0;   ///< the most that an `Ack` has said
    Instant heard_;
    Instant busy_;    ///< when the link last had a transfer to carry
    Instant relaxes_; ///< when the link will have been clean for long enough to need few acknowledgements
    Instant spoke_;
    Instant wrote_;
    Instant refilled_;
    Instant joining_; ///< when some of `joining_bytes_` were last still waiting to go out

    Traffic traffic_;
    bool joined_ = false;
    bool has_essential_effects_ = false; ///< some have been named to it
    bool is_sending_piece_ = false;
    bool wants_assets_ = false;
    bool wants_forgotten_asset_ = false;
};

} // namespace sparkwire
