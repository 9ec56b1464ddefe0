// A viewer's end of its connection: datagrams in, frames out.
#pragma once

#include "shared/timeline/record.hpp"
#include "shared/transport/stream.hpp"

#include <set>

namespace sparkwire {

/// Somewhere that assets last from one connection to the next.
class AssetCache {
public:
    virtual ~AssetCache() = default;
    [[nodiscard]] virtual std::optional<Asset> find(const ContentHash& hash) const = 0;
    virtual void store(const Asset& asset) = 0;
};

/// The state of a connection to a server.
struct Link {
    std::uint64_t bytes_received = 0; ///< UDP payload, assets included
    std::uint64_t asset_bytes = 0;    ///< the part of that which carried effects and textures
    std::optional<Tick> newest_tick;  ///< the last that has arrived
};

class ViewerEnd {
public:
    /// Assets that arrive go into `assets`. It and `cache`, which may be null, must outlive this.
    ViewerEnd(ConnectionId connection, Assets& assets, AssetCache* cache, Instant now);

    /// Takes anything that arrives. What is malformed or for another connection is ignored.
    void receive(ByteSpan datagram, Instant now);

    /// Sends whatever is due.
    void poll(Instant now, const Send& send);

    /// Tells the server that this viewer has gone.
    void leave(const Send& send);

    [[nodiscard]] const std::optional<Opening>& opening() const { return opening_; }

    /// The next frame, once it and every asset that it names have arrived.
    std::optional<Frame> take_frame();

    /// The server closed the timeline, and all of it has arrived.
    [[nodiscard]] bool complete() const { return closed_ && wanted_.empty(); }

    [[nodiscard]] bool has_frames() const { return !frames_.empty(); }

    /// Why nothing more will arrive, unless the timeline is complete.
    [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

    [[nodiscard]] const Link& link() const { return link_; }

private:
    struct Inlet {
        StreamReceiver stream;
        RecordReader records;
    };
    struct Waiting {
        Frame frame;
        std::size_t bytes;
    };

    void receive(Segment segment);
    void accept(Opening opening);
    void accept(Frame frame, std::size_t bytes);
    void accept(AssetContent content);
    [[nodiscard]] Inlet& inlet(Stream stream) { return inlets_[static_cast<std::size_t>(stream)]; }

    ConnectionId connection_;
    Assets& assets_;
    AssetCache* cache_;
    std::array<Inlet, 2> inlets_;
    std::optional<Opening> opening_;
    std::deque<Waiting> frames_;
    std::size_t waiting_bytes_ = 0;
    std::set<ContentHash> wanted_;
    Link link_;
    Instant heard_;
    std::optional<Instant> spoke_;
    bool answered_ = false;
    bool owes_ack_ = false;
    bool closed_ = false;
    bool left_ = false;
    std::optional<std::string> fault_;
};

} // namespace sparkwire
