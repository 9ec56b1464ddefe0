// One viewer that a distributor serves.
#pragma once

#include "server/viewers/admission.hpp"
#include "server/viewers/peer.hpp"
#include "server/viewers/served_timeline.hpp"
#include "shared/protocol/wire/server_end.hpp"
#include "shared/simulation/history/feed.hpp"

namespace sparkwire {

class ViewerSession {
public:
    /// `timeline` and `assets` must outlive this.
    ViewerSession(ConnectionId connection, const Rights& rights, bool returning, std::shared_ptr<Peer> peer,
                  const ServedTimeline& timeline, AssetRecords& assets, Instant now);

    [[nodiscard]] const std::string& name() const { return feed_.interest().viewpoint().viewer; }
    [[nodiscard]] ConnectionId connection() const { return end_.connection(); }
    [[nodiscard]] bool is_spectator() const { return kind_ == Rights::Kind::spectator; }
    [[nodiscard]] bool holds_token() const { return kind_ == Rights::Kind::token_holder; }
    [[nodiscard]] UnixTime token_issued() const { return issued_; }
    [[nodiscard]] Arrival arrival() const;
    [[nodiscard]] const std::string& network() const { return network_; }
    [[nodiscard]] const std::optional<WorldLocation>& location() const { return feed_.interest().location(); }
    [[nodiscard]] Peer& peer() const { return *peer_; }
    [[nodiscard]] const ServerEnd& end() const { return end_; }
    [[nodiscard]] ViewerReport report() const;

    /// Throws an Error if it asks for a world that it may not see.
    void set_request(const Request& wanted);

    void open(const Opening& opening, Instant now);
    void close(Instant now);

    /// Writes its first frame, or has that wait for its timeline's first. Until then it is sent none.
    void begin(Bucket& allowance, Instant now);

    /// Writes its frame, unless it has already. Call it after each that its timeline records. A jump waits
    /// for room in `allowance`, and is charged to that by the byte, as a beginning is.
    void keep_up(Bucket& allowance, Instant now);

    /// Unless this is so, `keep_up` leaves its allowance alone.
    [[nodiscard]] bool needs_allowance() const;

    /// Asks for the memory beyond this object that `keep_up` and `poll` will need.
    void prefetch() const;

    /// It may have come by another session than the last.
    void receive(const Ack& ack, const std::shared_ptr<Peer>& from, Instant now);

    /// Sends whatever is due, and returns the number of bytes.
    std::uint64_t poll(Instant now);

    /// There is nothing for `poll` to do before this.
    [[nodiscard]] Instant due() const { return due_; }

private:
    [[nodiscard]] bool is_behind() const { return begun_ && written_ != timeline_.frames(); }
    [[nodiscard]] bool asks_for_step() const;
    /// True if that is a jump.
    bool grant_request(const Bucket& allowance, Instant now);

    Instant due_;
    const ServedTimeline& timeline_;
    std::uint64_t written_ = 0;   ///< how many frames the timeline had when this last wrote one
    std::uint32_t requested_ = 0; ///< the sequence of the latest request
    std::uint32_t granted_ = 0;   ///< of the one in force
    Request request_;
    /// A jump costs as much as a join, so one that comes too soon has to wait.
    Bucket jumps_{limits::joins_per_session_per_second, limits::join_burst};
    std::uint64_t withheld_ = 0;
    std::shared_ptr<Peer> peer_;
    ServerEnd end_;
    Feed feed_;
    bool begun_ = false;
    bool returning_;
    Rights::Kind kind_;
    UnixTime issued_;
    NoticeTime admitted_ = notice_time_now();
    std::string network_; ///< that it was admitted from
};

} // namespace sparkwire
