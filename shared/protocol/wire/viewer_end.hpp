// A viewer's end of its connection: datagrams in, frames out. It joins again by itself after a gap.
#pragma once

#include "shared/protocol/wire/bucket.hpp"
#include "shared/protocol/wire/playout.hpp"
#include "shared/protocol/wire/stream.hpp"
#include "shared/simulation/history/interest.hpp"
#include "shared/simulation/timeline/record.hpp"

#include <filesystem>

namespace sparkwire {

/// Assets that a viewer need not fetch.
class AssetCache {
public:
    virtual ~AssetCache() = default;
    /// Called before the assets of an effect are looked for, in case its name helps to find them.
    virtual void expect(const Define& /*define*/, std::uint32_t /*tick_rate*/) {}

    /// It is still making assets that it was told to expect, so `find` is not to be asked yet.
    [[nodiscard]] virtual bool is_busy() const { return false; }

    /// The same two for a piece of a mesh. Nothing else waits while it is being searched for.
    virtual void expect_piece(const ContentHash& /*hash*/) {}
    [[nodiscard]] virtual bool is_searching_for(const ContentHash& /*hash*/) const { return false; }

    [[nodiscard]] virtual std::optional<Asset> find(const ContentHash& hash) const = 0;
    virtual void store(const Asset& asset) = 0;
};

/// The state of a connection to a server.
struct Link {
    bool connected = false;
    bool interrupted = false;         ///< a fresh frame is waiting, which outdates those before it
    std::optional<double> playout;    ///< the fractional tick that it is time to show
    Tick newest = 0;                  ///< of the last frame that has come, taken or not
    double delay = 0;                 ///< seconds that `playout` allows for jitter and loss
    std::uint64_t bytes_received = 0; ///< UDP payload, assets included
    std::uint64_t asset_bytes = 0;    ///< the part of that which carried effects and textures
    double round_trip = 0;            ///< seconds, as the server last reported; 0 until it has
    std::uint64_t segments = 0;       ///< counting each once
    std::uint64_t lost = 0;    ///< of those, the ones that came only when they were sent again or copied
    std::uint64_t repeats = 0; ///< segments that came more than once
    std::uint64_t rejoins = 0;
};

struct JoinSettings {
    Viewpoint viewpoint;
    /// An effect has not arrived until its textures have. Without this they are still fetched, but not waited
    /// for.
    bool needs_textures = true;
    /// Never give up on a server that has answered once, and wait for another after it ends its timeline.
    bool persistent = false;
    /// The share of datagrams, from 0 to 1, that the socket throws away in each direction to try a bad link.
    double simulated_loss = 0;
    /// Gives the token. It is asked at each joining, so that it can give a newer one, and may throw an Error.
    std::function<std::string()> token;
    /// PEM certificates of the authorities that may vouch for a server; none is the system's.
    std::optional<std::filesystem::path> authorities;
    /// The size of its datagrams, if a game carries them. The game then says who the viewer is, and how long
    /// to wait for a server.
    std::optional<std::size_t> line_bytes;
    /// Told of each effect that the server names ahead of need. No frame has those.
    std::function<void(const Define&)> on_preload;
};

/// What a server sends for `request` has everything that can be seen from `viewpoint`.
bool covers(const Request& request, const Viewpoint& viewpoint);

class ViewerEnd {
public:
    /// Assets that arrive go into `assets`. It and `cache`, which may be null, must outlive this.
    ViewerEnd(JoinSettings settings, ConnectionId connection, Assets& assets, AssetCache* cache,
              MakeAsset make_asset, Instant now);

    /// Takes anything that arrives. What is malformed or for another connection is ignored.
    void receive(ByteSpan bytes, Instant now);

    /// Sends whatever is due.
    void poll(Instant now, const Send& send);

    /// Tells the server that this viewer has gone.
    void leave(const Send& send) const;

    /// A server is there, though it cannot be spoken to yet.
    void hear_handshake(Instant now) { heard_ = opening_ ? heard_ : now; }

    /// There is a new way to the server, so the next `poll` has something to say.
    void speak_at_once() { joining_.spoke.reset(); }

    /// Gives the connection up for good.
    void fail(std::string cause) { fault_ = fault_.value_or(std::move(cause)); }

    /// It will say nothing more.
    [[nodiscard]] bool has_left() const { return left_; }

    /// The viewer has moved, or wants more or less. Throws an Error if a line has no room to say so.
    void look(const Viewpoint& viewpoint);

    /// The request that the last frame taken answers, if that is known.
    [[nodiscard]] std::optional<Request> served() const;

    /// The frames taken so far hold everything that the viewer can see from where it is now.
    [[nodiscard]] bool covers_viewpoint() const;

    /// Of the timeline that the last frame taken belongs to, or before any, of the first.
    [[nodiscard]] const std::optional<Opening>& opening() const { return opening_; }

    /// The frame of the next tick, or a fresh one. If it must be `whole`, not before its effects have
    /// arrived.
    std::optional<Frame> take_frame(bool whole);

    [[nodiscard]] bool has(const Define& define) const;

    /// The server closed the timeline, and every frame of it has been taken.
    [[nodiscard]] bool ended() const { return (finished_ || joining_.closed) && waiting_.empty(); }

    /// Why nothing more will arrive, unless the timeline was closed.
    [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

    [[nodiscard]] Link link(Instant now) const;

private:
    struct Inlet {
        StreamReceiver stream;
        RecordReader records;
    };
    /// What belongs to one connection.
    struct Joining {
        std::array<Inlet, stream_count> inlets;
        std::optional<Opening> opening;
        std::optional<Tick> last_tick;
        std::set<ContentHash> wanted;      ///< by the frames that have come
        std::set<ContentHash> preloading;  ///< asked for ahead of need
        std::deque<Define> preloads;       ///< that wait until nothing else is being fetched
        std::vector<ContentHash> unsought; ///< wanted or preloading, and not yet looked for in the cache
        std::vector<ContentHash> searched; ///< pieces that the cache is searching for
        std::size_t fetched_bytes = 0;
        /// The order in which assets are asked for, round and round. Those that have come are dropped on the
        /// way.
        std::deque<ContentHash> asking;
        std::size_t unasked = 0; ///< at the front of `asking`
        Instant asked;           ///< when an `Ack` last asked for as many as it could
        Instant fetched;         ///< when some of an asset last came, or none was wanted
        std::optional<Instant> spoke;
        std::optional<Prompt> prompt; ///< of the acknowledgement that is owed
        std::uint16_t probe = 0;      ///< the same
        std::uint32_t recovered = 0;  ///< as in an `Ack`
        /// The offsets of the last few segments that came as copies first. Each may only have been overtaken.
        std::vector<std::uint32_t> copied;
        bool answered = false;
        bool owes_ack = false;
        bool closed = false; ///< the timeline's `Closing` has come
        bool broken = false; ///< it is time for another
    };
    struct Waiting {
        Frame frame;
        std::optional<Opening> opening; ///< with a fresh frame
        std::size_t bytes;
    };

    void receive(Segment segment, Instant now);
    void receive_copies(Segment& carrier);
    void accept(Frame frame, std::size_t bytes, Instant now);
    void accept(AssetContent content);
    void want(const Entry& entry, std::set<ContentHash>& wanted);
    void search_cache();
    void resume_search();
    void preload();
    [[nodiscard]] bool is_fetching(const ContentHash& hash) const {
        return joining_.wanted.contains(hash) || joining_.preloading.contains(hash);
    }
    [[nodiscard]] std::size_t wanted() const { return joining_.wanted.size(); }
    void rejoin(Instant now, const Send& send);
    [[nodiscard]] bool is_whole(const Frame& frame) const;
    void notice_trouble(Instant now);
    [[nodiscard]] Hello hello() const;
    void send_hello(const Send& send);
    void send_ack(Instant now, const Send& send);
    [[nodiscard]] std::size_t most_bytes() const;

    JoinSettings settings_;
    ConnectionId connection_;
    Assets& assets_;
    AssetCache* cache_;
    MakeAsset make_asset_;
    Joining joining_;
    std::deque<Request> requests_; ///< from the one that the frames taken answer, to the latest
    std::optional<Opening> opening_;
    std::deque<Waiting> waiting_;
    std::size_t waiting_bytes_ = 0;
    std::size_t waiting_fresh_ = 0;
    Tick next_tick_ = 0;
    Playout playout_;
    Link link_;
    /// For the `Ack`s that only ask for assets, which a server counts against the viewer.
    Bucket extra_acks_{limits::unprompted_datagrams_per_second / 4.0, 16};
    Instant began_;
    Instant heard_;
    std::optional<Instant> rejoining_since_;
    std::uint32_t answered_request_ = 0;
    bool finished_ = false; ///< all of a closed timeline has come, and no other has opened since
    bool left_ = false;
    std::optional<std::string> fault_;
};

} // namespace sparkwire
