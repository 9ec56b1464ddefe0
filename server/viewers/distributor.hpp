// Serves a timeline to viewers, each its own part. It does not know where the timeline comes from, and has no
// socket and no timer.
//
// One thread calls it. In a round of the viewers, that thread shares them out among its workers. A
// worker changes only the sessions that it is given, and leaves whatever else they need to the caller.
#pragma once

#include "server/viewers/delay.hpp"
#include "server/viewers/session_list.hpp"
#include "sparkwire/workers.hpp"

#include <list>

namespace sparkwire {

class Distributor {
public:
    /// `assets` must outlive this, and hold each asset by the time that a frame names it. Throws an Error if
    /// `admission` or `threads` cannot be used.
    Distributor(const Assets& assets, Opening opening, const AdmissionSettings& admission = {},
                std::size_t threads = 1);

    /// It must not call the distributor.
    std::function<void(const Presence&)> on_presence;

    /// Told what the timeline, and any other server of it, must learn. It must not call the distributor.
    std::function<void(const ViewerNotice&)> on_notice;

    /// Called once `history` has each frame, before any viewer is told of it.
    std::function<void()> on_record;

    /// Called now and then on a round of the viewers, so that their answers do not overflow a buffer. It may
    /// call `receive`, and returns the time.
    std::function<Instant()> on_pause;

    /// Given each stretch of a round to run, on any of the threads. It may hold datagrams back until that
    /// ends.
    std::function<void(const std::function<void()>& sending)> batch_sends;

    /// If its timeline has just one world, a viewer that asks for another is told so.
    std::optional<std::string> only_world;

    /// The time of tick 0 has become known, in milliseconds since 1970 UTC.
    void set_started(std::int64_t started, Instant now);

    /// Takes the frame of the next tick, or a fresh one, and sends each viewer its part.
    void publish(const Frame& frame, Instant now);

    /// The same, but leaves the sending to the next `poll`.
    void write(const Frame& frame, Instant now);

    /// Ends the timeline. Each viewer is let go once it has all of it.
    void close(Instant now);

    /// While this is set, viewers are sent off to join again elsewhere, and nothing is answered.
    void turn_away(bool does);

    /// The same for good, since the timeline goes on without this server.
    void turn_away_for_good() {
        closed_ = true;
        turn_away(true);
    }

    /// Takes anything that a peer has sealed.
    void receive(ByteSpan datagram, const std::shared_ptr<Peer>& from, Instant now);

    /// Whether a viewer is being served through this peer.
    [[nodiscard]] bool serves(const Peer& peer) const { return session_of(peer) != nullptr; }

    /// Lets go of a peer's viewer, which can no longer be reached.
    void hang_up(const Peer& peer, const std::string& reason);

    /// Sends again what is overdue, and lets go of viewers that have a gap. Call it every few milliseconds.
    void poll(Instant now);

    /// Ends a viewer's connections, refuses its present tokens from now on, and returns how many it had.
    std::size_t kick(const std::string& viewer, const std::string& reason);

    /// Takes a notice from another server, or from an earlier run. It may be an old one, or its own.
    void hear(const ViewerNotice& notice);

    /// Viewers that have shown that they can hear us.
    [[nodiscard]] std::size_t joined() const { return joined_; }

    [[nodiscard]] bool finished() const { return closed_ && sessions_.size() == 0; }
    [[nodiscard]] const Admission& admission() const { return admission_; }
    [[nodiscard]] const History& history() const { return timeline_.history(); }
    [[nodiscard]] std::vector<ViewerReport> viewers() const;
    [[nodiscard]] const DistributorCounters& counters() const { return counters_; }

private:
    /// What a thread leaves to the caller, of the sessions that it was given.
    struct SliceOutcome {
        std::vector<ViewerSession*> unfinished;
        std::uint64_t bytes_sent = 0;
        Instant due = Instant::max();
    };

    /// Null if there is none.
    [[nodiscard]] const ViewerSession* session_of(const Peer& peer) const;
    void record(const Frame& frame);
    /// Writes the frame that each viewer lacks and, if it `sends`, sends what is due.
    void run_round(bool sends, Instant now);
    /// Safe from any thread.
    SliceOutcome run_slice(std::span<ViewerSession* const> slice, bool sends, Instant now);
    void finish(ViewerSession& session, bool sends, Instant now);
    void receive_hello(ConnectionId connection, const Hello& hello, const std::shared_ptr<Peer>& from,
                       Instant now);
    void admit(ConnectionId connection, const Hello& hello, const std::shared_ptr<Peer>& from, Instant now);
    void acknowledge(ConnectionId connection, const Ack& ack, const std::shared_ptr<Peer>& from, Instant now);
    void serve(ViewerSession& session, Instant now);
    void begin_those_waiting(Instant now);
    /// Makes it the peer's only connection. False if the peer has since gone on to a later one.
    bool bind(Peer& peer, ConnectionId connection);
    /// Why there is no room for such a viewer, if there is none.
    std::optional<std::string> make_room(const Rights& rights, const Peer& from);
    /// Returns how many connections it has ended. It makes the kick last until their tokens were issued, in
    /// case a backend's clock is ahead.
    std::size_t enforce(Kick& kick);
    void share(const ViewerNotice& notice) const;
    /// Tells it so, unless it is the one that has said goodbye.
    void disconnect(const ViewerSession& session, const Bye& bye, bool tell = true);
    void announce(const ViewerSession& session, bool joined, const std::string& reason) const;
    void refuse(ConnectionId connection, const Peer& from, const Bye& bye);
    void ignore(const Peer& from, std::string_view cause);

    Opening opening_;
    Admission admission_;
    ServedTimeline timeline_;
    std::optional<Delay> delay_;
    AssetRecords asset_records_;
    SessionList sessions_;
    /// Telling a viewer of all that is around it costs far more than keeping it up. So that no rush can hold
    /// up a tick, those who join or jump take turns, at so many bytes a second; spectators apart from the
    /// rest.
    struct Lane {
        Bucket joins;
        Bucket jumps;
        std::list<ConnectionId> waiting; ///< for their first frames
    };
    std::array<Lane, 2> lanes_{
        {{{limits::join_byte_rate, 125e3}, {limits::jump_byte_rate, 100e3}},
         {{limits::spectator_join_byte_rate, 75e3}, {limits::spectator_jump_byte_rate, 25e3}}}};
    Lane& lane_of(const ViewerSession& session) { return lanes_[session.is_spectator() ? 1 : 0]; }

    std::vector<ViewerSession*> round_; ///< in a round, those that have yet to be shared out
    Workers workers_;
    Jobs jobs_ = workers_.jobs();
    std::size_t joined_ = 0;
    Instant due_; ///< no session is due before this
    bool closed_ = false;
    bool turns_away_ = false;
    DistributorCounters counters_;
};

} // namespace sparkwire
