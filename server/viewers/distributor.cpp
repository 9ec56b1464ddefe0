#include "server/viewers/distributor.hpp"

#include "server/logging/logging.hpp"
#include "shared/commands/authority/confinement.hpp"
#include "shared/platform/compiler/prefetch.hpp"
#include "shared/simulation/engine/share_out.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

/// Viewers that a thread takes at a time, and how many such slices there are for each between two pauses.
constexpr std::size_t slice_viewers = 32;
constexpr std::size_t slices_between_pauses = 4;

/// Viewers move slowly, and an order that is out of date costs only time.
constexpr std::uint64_t frames_between_sorts = 32;

/// At least what a `Bye` takes besides its reason.
constexpr std::size_t bye_overhead = 88;

constexpr const char* replaced = "this viewer has joined from somewhere else";

std::size_t checked_threads(std::size_t threads) {
    if (threads < 1 || threads > limits::server_threads) {
        throw Error(
            fmt::format("a server can have from 1 to {} threads, not {}", limits::server_threads, threads));
    }
    return threads;
}

/// A viewer adds 1 to its connection's number each time that it joins again.
bool follows_on(ConnectionId later, ConnectionId earlier) {
    return later - earlier < ConnectionId{1} << 32;
}

void say_bye(ConnectionId connection, Bye bye, const Peer& to, int copies) {
    bye.reason.resize(std::min(bye.reason.size(), to.datagram_bytes - bye_overhead));
    const Bytes datagram = encode(Datagram{connection, bye});
    for (int copy = 0; copy < copies; ++copy) {
        to.send(datagram);
    }
    if (bye.welcome == Welcome::never && to.close) {
        to.close(bye.reason);
    }
}

/// Thousands of sessions do not fit in the cache. So while one is served, the one after the next is fetched,
/// and so is what the next points to.
void prefetch_ahead(std::span<ViewerSession* const> later) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = 0; later.size() > 1 && at < sizeof(ViewerSession); at += cache_line) {
        prefetch_to_read(reinterpret_cast<const char*>(later[1]) + at);
    }
    if (!later.empty()) {
        later[0]->prefetch();
    }
}

} // namespace

Distributor::Distributor(const Assets& assets, Opening opening, const AdmissionSettings& admission,
                         std::size_t threads)
    : opening_(std::move(opening)), admission_(admission), timeline_(assets), asset_records_(assets),
      workers_(checked_threads(threads)) {
    opening_.labels.clear(); // they are the game's own business
    if (admission.spectator_delay > 0) {
        delay_.emplace(assets, std::ceil(admission.spectator_delay * opening_.tick_rate));
    }
}

void Distributor::set_started(std::int64_t started, Instant now) {
    opening_.started = started;
    for (std::size_t place = 0; place < sessions_.size(); ++place) {
        sessions_[place].open(opening_, now);
    }
    due_ = {};
}

void Distributor::publish(const Frame& frame, Instant now) {
    record(frame);
    now = on_pause ? on_pause() : now;
    begin_those_waiting(now);
    run_round(true, now);
}

void Distributor::write(const Frame& frame, Instant now) {
    record(frame);
    run_round(false, now);
}

void Distributor::record(const Frame& frame) {
    timeline_.record(frame);
    if (on_record) {
        on_record();
    }
    if (delay_) {
        delay_->push(frame);
    }
    if (timeline_.frames() % frames_between_sorts == 0) {
        sessions_.sort_by_place();
    }
    round_ = sessions_.by_place();
    due_ = Instant::max(); // the round finds it anew
}

void Distributor::close(Instant now) {
    closed_ = true;
    for (std::size_t place = 0; place < sessions_.size(); ++place) {
        sessions_[place].close(now);
    }
    poll(now);
}

void Distributor::turn_away(bool does) {
    turns_away_ = does;
    while (does && sessions_.size() != 0) {
        disconnect(sessions_[sessions_.size() - 1], {"this server no longer has the timeline", Welcome::now});
    }
}

void Distributor::begin_those_waiting(Instant now) {
    for (Lane& lane : lanes_) {
        for (; !closed_ && !lane.waiting.empty() && lane.joins.has_room(now); lane.waiting.pop_front()) {
            ViewerSession& session = *sessions_.find(lane.waiting.front());
            session.begin(lane.joins, now);
            serve(session, now);
        }
    }
}

void Distributor::poll(Instant now) {
    begin_those_waiting(now);
    if (now < due_ && !closed_) {
        return;
    }
    due_ = Instant::max();
    for (ViewerSession* session : sessions_.by_place()) {
        if (closed_ || now >= session->due()) {
            round_.push_back(session);
        } else {
            due_ = std::min(due_, session->due());
        }
    }
    run_round(true, now);
}

void Distributor::run_round(bool sends, Instant now) {
    std::vector<SliceOutcome> outcomes;
    while (!round_.empty()) {
        const std::size_t count =
            std::min(round_.size(), jobs_.threads * slices_between_pauses * slice_viewers);
        outcomes.resize((count + slice_viewers - 1) / slice_viewers);
        share_out(jobs_, jobs_.threads, outcomes.size(), [&](std::size_t /*thread*/, std::size_t index) {
            const std::span rest = std::span(round_).first(count).subspan(index * slice_viewers);
            const auto run = [&] {
                outcomes[index] = run_slice(rest.first(std::min(rest.size(), slice_viewers)), sends, now);
            };
            batch_sends ? batch_sends(std::cref(run)) : run();
        });
        round_.erase(round_.begin(), round_.begin() + static_cast<std::ptrdiff_t>(count));
        for (const SliceOutcome& outcome : outcomes) {
            counters_.bytes_sent += outcome.bytes_sent;
            due_ = std::min(due_, outcome.due);
            for (ViewerSession* session : outcome.unfinished) {
                finish(*session, sends, now);
            }
        }
        if (on_pause && !round_.empty()) {
            now = on_pause();
        }
    }
}

Distributor::SliceOutcome Distributor::run_slice(std::span<ViewerSession* const> slice, bool sends,
                                                 Instant now) {
    SliceOutcome outcome;
    for (std::size_t index = 0; index < slice.size(); ++index) {
        prefetch_ahead(slice.subspan(index + 1));
        ViewerSession& session = *slice[index];
        if (session.needs_allowance()) {
            outcome.unfinished.push_back(&session);
            continue;
        }
        session.keep_up(lane_of(session).jumps, now);
        if (sends && (closed_ || session.end().gap(now))) {
            outcome.unfinished.push_back(&session);
            continue;
        }
        outcome.bytes_sent += sends && now >= session.due() ? session.poll(now) : 0;
        outcome.due = std::min(outcome.due, session.due());
    }
    return outcome;
}

void Distributor::finish(ViewerSession& session, bool sends, Instant now) {
    session.keep_up(lane_of(session).jumps, now);
    if (!sends) {
        due_ = {};
    } else if (closed_ && session.end().caught_up()) {
        disconnect(session, {"the timeline ended"}, false);
    } else if (const std::optional<std::string> gap = session.end().gap(now)) {
        counters_.gaps += session.end().joined() ? 1 : 0;
        disconnect(session, {*gap, Welcome::now});
    } else {
        serve(session, now);
    }
}

void Distributor::receive(ByteSpan datagram, const std::shared_ptr<Peer>& from, Instant now) {
    if (turns_away_) {
        return;
    }
    if (!from->datagrams.take(now)) {
        ignore(*from, "it sends too many");
        return;
    }
    Datagram decoded;
    try {
        decoded = decode_datagram(datagram);
        if (const auto* part = std::get_if<HelloPart>(&decoded.message)) {
            std::optional<Hello> whole = from->hello.add(*part);
            if (!whole) {
                return;
            }
            decoded.message = std::move(*whole);
        }
    } catch (const Error& error) {
        ignore(*from, error.what());
        return;
    }
    const ConnectionId connection = decoded.connection;
    const auto on_bye = [&](const Bye& /*bye*/) {
        if (const ViewerSession* session = sessions_.find(connection)) {
            disconnect(*session, {"it said goodbye"}, false);
        }
    };
    std::visit(
        Cases{[&](const Hello& hello) { receive_hello(connection, hello, from, now); },
              [&](const Ack& ack) { acknowledge(connection, ack, from, now); }, on_bye,
              [&](const auto& /*other*/) { ignore(*from, "only a server sends its kind of message"); }},
        std::as_const(decoded.message));
}

const ViewerSession* Distributor::session_of(const Peer& peer) const {
    const ViewerSession* session = peer.connection ? sessions_.find(*peer.connection) : nullptr;
    return session != nullptr && &session->peer() == &peer ? session : nullptr;
}

void Distributor::hang_up(const Peer& peer, const std::string& reason) {
    if (const ViewerSession* session = session_of(peer)) {
        disconnect(*session, {reason}, false);
    }
}

bool Distributor::bind(Peer& peer, ConnectionId connection) {
    if (peer.connection && peer.connection != connection) {
        if (follows_on(*peer.connection, connection)) {
            return false;
        }
        hang_up(peer, "it is joining again");
    }
    peer.connection = connection;
    return true;
}

void Distributor::receive_hello(ConnectionId connection, const Hello& hello,
                                const std::shared_ptr<Peer>& from, Instant now) {
    if (sessions_.find(connection) != nullptr || !from->joins.take(now) || !bind(*from, connection)) {
        return;
    }
    try {
        admit(connection, hello, from, now);
    } catch (const Error& error) {
        refuse(connection, *from, {error.what()});
    }
}

void Distributor::admit(ConnectionId connection, const Hello& hello, const std::shared_ptr<Peer>& from,
                        Instant now) {
    if (hello.version != protocol_version) {
        throw Error(version_mismatch(protocol_version, hello.version));
    }
    const Rights rights =
        from->rights ? admission_.admit(*from->rights) : admission_.admit(hello, unix_time_now());
    if (only_world && hello.request.location.world != *only_world &&
        history().pin_for(rights.viewer) == nullptr) {
        throw Error(fmt::format("it has only {}; choose that with --world", world_in_words(*only_world)));
    }
    const bool is_spectator = rights.kind == Rights::Kind::spectator;
    // Or else a laptop that wakes would take the place of the viewer that its owner has started since.
    if (hello.returning && rights.kind == Rights::Kind::token_holder &&
        !std::ranges::all_of(sessions_.named(rights.viewer), [&](const ViewerSession* other) {
            return follows_on(connection, other->connection());
        })) {
        throw Error(replaced);
    }
    auto admitted = std::make_unique<ViewerSession>(connection, rights, hello.returning, from,
                                                    is_spectator && delay_ ? delay_->timeline() : timeline_,
                                                    asset_records_, now);
    admitted->set_request(hello.request);
    if (const std::optional<std::string> reason = make_room(rights, *from)) {
        refuse(connection, *from, {*reason, Welcome::later});
        return;
    }
    ViewerSession& session = sessions_.add(std::move(admitted));
    if (session.holds_token()) {
        share(session.arrival());
    }
    session.open(opening_, now);
    lane_of(session).waiting.push_back(connection);
    begin_those_waiting(now);
    serve(session, now);
}

std::optional<std::string> Distributor::make_room(const Rights& rights, const Peer& from) {
    if (closed_) {
        return "its timeline has ended";
    }
    if (rights.kind == Rights::Kind::token_holder) {
        for (const ViewerSession* older : sessions_.named(rights.viewer)) {
            disconnect(*older, {replaced});
        }
        if (const ViewerSession* spectator = sessions_.any_spectator();
            spectator != nullptr && sessions_.size() == limits::viewers) {
            disconnect(*spectator, {"a player needs the room", Welcome::later});
        }
    }
    if (rights.kind == Rights::Kind::spectator && !from.network.empty()) {
        if (const std::uint32_t most = admission_.settings().per_address;
            sessions_.spectators_from(from.network) >= most) {
            return fmt::format("it already has {} spectators from this address", most);
        }
    }
    if (sessions_.size() == limits::viewers) {
        return fmt::format("it is full, with {} viewers", limits::viewers);
    }
    return std::nullopt;
}

// Only the viewer knows its connection's number, so that is proof enough when it comes by a new session.
void Distributor::acknowledge(ConnectionId connection, const Ack& ack, const std::shared_ptr<Peer>& from,
                              Instant now) {
    ViewerSession* found = sessions_.find(connection);
    if (found == nullptr) {
        const bool was_told = from->last_bye && from->last_bye->first == connection;
        say_bye(connection,
                was_told ? from->last_bye->second : Bye{"it does not know this connection", Welcome::now},
                *from, 1);
        return;
    }
    if (!bind(*from, connection)) {
        return;
    }
    ViewerSession& session = *found;
    const bool had_joined = session.end().joined();
    try {
        session.receive(ack, from, now);
    } catch (const Error& error) {
        disconnect(session, {error.what()});
        return;
    }
    if (!had_joined) {
        ++joined_;
        ++counters_.joins;
        announce(session, true, "");
    }
    serve(session, now);
}

void Distributor::serve(ViewerSession& session, Instant now) {
    if (now >= session.due()) {
        counters_.bytes_sent += session.poll(now);
    }
    due_ = std::min(due_, session.due());
}

std::size_t Distributor::kick(const std::string& viewer, const std::string& reason) {
    Kick kick{viewer, std::max(unix_time_now(), admission_.earliest_issue(viewer)), notice_time_now() + 1,
              reason};
    const std::size_t ended = enforce(kick);
    share(kick);
    return ended;
}

std::size_t Distributor::enforce(Kick& kick) {
    std::size_t ended = 0;
    for (const ViewerSession* session : sessions_.named(kick.viewer)) {
        if (session->arrival().time < kick.time ||
            (session->holds_token() && session->token_issued() <= kick.until)) {
            kick.until = std::max(kick.until, session->token_issued());
            disconnect(*session,
                       {"this viewer was kicked" + (kick.reason.empty() ? "" : ": " + kick.reason)});
            ++ended;
        }
    }
    admission_.revoke(kick);
    return ended;
}

void Distributor::hear(const ViewerNotice& notice) {
    const auto on_kick = [this](const Kick& heard) {
        if (Kick kick = heard; enforce(kick) != 0 && kick != heard) {
            share(kick);
        }
    };
    const auto on_arrival = [this](const Arrival& heard) {
        for (const ViewerSession* session : sessions_.named(heard.viewer)) {
            if (const Arrival own = session->arrival(); heard.replaces(own)) {
                disconnect(*session, {replaced});
            } else if (session->holds_token() && own.replaces(heard)) {
                share(own); // the other's server may not have heard of it
            }
        }
    };
    std::visit(Cases{on_kick, on_arrival}, notice);
}

void Distributor::share(const ViewerNotice& notice) const {
    if (on_notice) {
        on_notice(notice);
    }
}

void Distributor::disconnect(const ViewerSession& session, const Bye& bye, bool tell) {
    if (tell) {
        say_bye(session.connection(), bye, session.peer(), bye_copies);
        session.peer().last_bye = {session.connection(), bye};
    }
    if (session.end().joined()) {
        --joined_;
        announce(session, false, bye.reason);
    }
    lane_of(session).waiting.remove(session.connection());
    std::erase(round_, &session);
    sessions_.remove(session);
}

void Distributor::announce(const ViewerSession& session, bool joined, const std::string& reason) const {
    const std::string& address = session.peer().name;
    log_event(spdlog::level::info, joined ? "viewer_joined" : "viewer_left",
              fmt::format("viewer {}{} {}", session.name().empty() ? "" : quote(session.name()) + " at ",
                          address, joined ? "joined" : "left: " + reason),
              {{"viewer", session.name()}, {"address", address}});
    if (on_presence) {
        on_presence({joined, session.name(), address, session.is_spectator(), reason});
    }
}

void Distributor::refuse(ConnectionId connection, const Peer& from, const Bye& bye) {
    ++counters_.refusals;
    log_event(closed_ ? spdlog::level::debug : spdlog::level::warn, "viewer_refused",
              fmt::format("refused {}: {}", from.name, bye.reason), {{"address", from.name}});
    say_bye(connection, bye, from, bye_copies);
}

void Distributor::ignore(const Peer& from, std::string_view cause) {
    ++counters_.bad_datagrams;
    log_event(spdlog::level::warn, "bad_datagram",
              fmt::format("ignored a datagram from {}: {}", from.name, cause), {{"address", from.name}});
}

std::vector<ViewerReport> Distributor::viewers() const {
    std::vector<ViewerReport> reports;
    for (std::size_t place = 0; place < sessions_.size(); ++place) {
        reports.push_back(sessions_[place].report());
    }
    return reports;
}

} // namespace sparkwire
