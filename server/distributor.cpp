#include "server/distributor.hpp"

#include "server/journal.hpp"
#include "shared/text/error.hpp"
#include "shared/text/wording.hpp"
#include "shared/timeline/record.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

/// Viewers that are sent something between two pauses.
constexpr int round_slice = 64;

void say_bye(ConnectionId connection, const Bye& bye, const Peer& to, int copies) {
    const Bytes datagram = encode(Datagram{connection, bye});
    for (int copy = 0; copy < copies; ++copy) {
        to.send(datagram);
    }
}

/// Thousands of guests do not fit in the cache, and a round of them would wait for memory line by line.
template <class Iterator>
void prefetch(Iterator guest, Iterator end) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = 0; guest != end && at < sizeof(Guest); at += cache_line) {
        __builtin_prefetch(reinterpret_cast<const char*>(&guest->second) + at);
    }
}

auto range_of(const std::set<std::pair<std::string, ConnectionId>>& index, const std::string& key) {
    return std::pair(index.lower_bound({key, 0}), index.upper_bound({key, ~ConnectionId{0}}));
}

} // namespace

Distributor::Distributor(const Assets& assets, Opening opening, const AdmissionSettings& admission)
    : assets_(assets), opening_(std::move(opening)), admission_(admission), history_(assets) {
    opening_.labels.clear(); // they are the game's own business
    if (admission.spectator_delay > 0) {
        delay_.emplace(assets, std::ceil(admission.spectator_delay * opening_.tick_rate));
    }
}

void Distributor::set_started(std::int64_t started, Instant now) {
    opening_.started = started;
    for (auto& [connection, guest] : guests_) {
        guest.open(opening_, now);
    }
    due_ = {};
}

void Distributor::publish(const Frame& frame, Instant now) {
    history_.record(frame);
    if (delay_) {
        delay_->push(frame);
    }
    for (const Entry& entry : frame.entries) {
        const auto* define = std::get_if<Define>(&entry);
        for (const ContentHash& hash : assets_named(entry)) {
            if (AssetRecord& record = asset_records_[hash]; !record.bytes) {
                record = {define != nullptr && hash == define->effect ? Stream::effects : Stream::textures,
                          std::make_shared<const Bytes>(encode(AssetContent{*assets_.find(hash)}))};
            }
        }
    }
    // Sending would push the emitters out of the cache, so every frame is written first.
    for (auto next = guests_.begin(); next != guests_.end();) {
        Guest& guest = (next++)->second;
        prefetch(next, guests_.end());
        guest.keep_up(now);
    }
    due_ = {};
    poll(on_pause ? on_pause() : now);
}

void Distributor::close(Instant now) {
    closed_ = true;
    for (auto& [connection, guest] : guests_) {
        guest.close(now);
    }
    poll(now);
}

void Distributor::poll(Instant now) {
    if (now < due_ && !closed_) {
        return;
    }
    due_ = Instant::max();
    int served = 0;
    for (auto next = guests_.begin(); next != guests_.end();) {
        if (served == round_slice && on_pause) {
            const ConnectionId resumed = next->first; // any guest may come or go meanwhile
            now = on_pause();
            next = guests_.lower_bound(resumed);
            served = 0;
            continue;
        }
        const auto entry = next++;
        Guest& guest = entry->second;
        if (closed_ && guest.end().caught_up()) {
            dismiss(entry, {"the timeline ended"}, false);
        } else if (now < guest.due()) {
            due_ = std::min(due_, guest.due());
        } else if (const std::optional<std::string> gap = guest.end().gap(now)) {
            counters_.gaps += guest.end().joined() ? 1 : 0;
            dismiss(entry, {*gap, Welcome::now});
        } else {
            prefetch(next, guests_.end());
            serve(guest, now);
            ++served;
        }
    }
}

void Distributor::receive(ByteSpan datagram, const std::shared_ptr<Peer>& from, Instant now) {
    if (!from->datagrams.take(now)) {
        ignore(*from, "it sends too many");
        return;
    }
    Datagram decoded;
    try {
        decoded = decode_datagram(datagram);
    } catch (const Error& error) {
        ignore(*from, error.what());
        return;
    }
    const ConnectionId connection = decoded.connection;
    const auto on_bye = [&](const Bye& /*bye*/) {
        if (const auto found = guests_.find(connection); found != guests_.end()) {
            dismiss(found, {"it said goodbye"}, false);
        }
    };
    std::visit(
        Cases{[&](const Hello& hello) { greet(connection, hello, from, now); },
              [&](const Ack& ack) { acknowledge(connection, ack, from, now); }, on_bye,
              [&](const auto& /*other*/) { ignore(*from, "only a server sends its kind of message"); }},
        std::as_const(decoded.message));
}

bool Distributor::bind(Peer& peer, ConnectionId connection) {
    if (peer.connection && peer.connection != connection) {
        if (static_cast<std::int64_t>(connection - *peer.connection) < 0) {
            return false;
        }
        if (const auto old = guests_.find(*peer.connection);
            old != guests_.end() && &old->second.peer() == &peer) {
            dismiss(old, {"it is joining again"}, false);
        }
    }
    peer.connection = connection;
    return true;
}

void Distributor::greet(ConnectionId connection, const Hello& hello, const std::shared_ptr<Peer>& from,
                        Instant now) {
    if (guests_.contains(connection) || !from->joins.take(now) || !bind(*from, connection)) {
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
        throw Error(fmt::format("it speaks protocol version {}, not {}", protocol_version, hello.version));
    }
    const Rights rights = admission_.admit(hello, calendar_now());
    const bool is_spectator = rights.kind == Rights::Kind::spectator;
    Guest admitted(connection, rights, from, is_spectator && delay_ ? delay_->history() : history_,
                   asset_records_, now);
    admitted.heed(hello.request);
    if (const std::optional<std::string> reason = make_room(rights, *from)) {
        refuse(connection, *from, {*reason, Welcome::later});
        return;
    }
    Guest& guest = guests_.emplace(connection, std::move(admitted)).first->second;
    is_spectator ? spectators_.emplace(guest.network(), connection)
                 : named_.emplace(guest.name(), connection);
    guest.open(opening_, now);
    guest.keep_up(now);
    serve(guest, now);
}

std::optional<std::string> Distributor::make_room(const Rights& rights, const Peer& from) {
    if (closed_) {
        return "its timeline has ended";
    }
    if (rights.kind == Rights::Kind::token_holder) {
        dismiss_named(rights.viewer, {"this viewer has joined from somewhere else"});
        if (guests_.size() == limits::viewers && !spectators_.empty()) {
            dismiss(guests_.find(spectators_.begin()->second), {"a player needs the room", Welcome::later});
        }
    }
    if (rights.kind == Rights::Kind::spectator && !from.network.empty()) {
        const auto [first, last] = range_of(spectators_, from.network);
        if (const std::uint32_t most = admission_.settings().per_address;
            std::distance(first, last) >= most) {
            return fmt::format("it already has {} spectators from this address", most);
        }
    }
    if (guests_.size() == limits::viewers) {
        return fmt::format("it is full, with {} viewers", limits::viewers);
    }
    return std::nullopt;
}

// Only the viewer knows its connection's number, so that is proof enough when it comes by a new session.
void Distributor::acknowledge(ConnectionId connection, const Ack& ack, const std::shared_ptr<Peer>& from,
                              Instant now) {
    const auto found = guests_.find(connection);
    if (found == guests_.end()) {
        const bool was_told = from->farewell && from->farewell->first == connection;
        say_bye(connection,
                was_told ? from->farewell->second : Bye{"it does not know this connection", Welcome::now},
                *from, 1);
        return;
    }
    if (!bind(*from, connection)) {
        return;
    }
    Guest& guest = found->second;
    const bool had_joined = guest.end().joined();
    try {
        guest.receive(ack, from, now);
    } catch (const Error& error) {
        dismiss(found, {error.what()});
        return;
    }
    if (!had_joined) {
        ++joined_;
        ++counters_.joins;
        announce(guest, true, "");
    }
    serve(guest, now);
}

void Distributor::serve(Guest& guest, Instant now) {
    if (now >= guest.due()) {
        counters_.bytes_sent += guest.poll(now);
    }
    due_ = std::min(due_, guest.due());
}

std::size_t Distributor::kick(const std::string& viewer, const std::string& reason, Instant /*now*/) {
    admission_.revoke(viewer, calendar_now());
    return dismiss_named(viewer, {"this viewer was kicked" + (reason.empty() ? "" : ": " + reason)});
}

std::size_t Distributor::dismiss_named(const std::string& viewer, const Bye& bye) {
    const auto [first, last] = range_of(named_, viewer);
    const std::vector named(first, last);
    for (const auto& [name, connection] : named) {
        dismiss(guests_.find(connection), bye);
    }
    return named.size();
}

void Distributor::dismiss(Guests::iterator guest, const Bye& bye, bool tell) {
    const auto& [connection, leaving] = *guest;
    if (tell) {
        say_bye(connection, bye, leaving.peer(), bye_copies);
        leaving.peer().farewell = {connection, bye};
    }
    if (leaving.end().joined()) {
        --joined_;
        announce(leaving, false, bye.reason);
    }
    named_.erase({leaving.name(), connection});
    spectators_.erase({leaving.network(), connection});
    guests_.erase(guest);
}

void Distributor::announce(const Guest& guest, bool joined, const std::string& reason) const {
    const std::string& address = guest.peer().name;
    journal(spdlog::level::info, joined ? "viewer_joined" : "viewer_left",
            fmt::format("viewer {}{} {}", guest.name().empty() ? "" : quote(guest.name()) + " at ", address,
                        joined ? "joined" : "left: " + reason),
            {{"viewer", guest.name()}, {"address", address}});
    if (on_presence) {
        on_presence({joined, guest.name(), address, guest.kind() == Rights::Kind::spectator, reason});
    }
}

void Distributor::refuse(ConnectionId connection, const Peer& from, const Bye& bye) {
    ++counters_.refusals;
    journal(spdlog::level::warn, "viewer_refused", fmt::format("refused {}: {}", from.name, bye.reason),
            {{"address", from.name}});
    say_bye(connection, bye, from, bye_copies);
}

void Distributor::ignore(const Peer& from, std::string_view cause) {
    ++counters_.bad_datagrams;
    journal(spdlog::level::warn, "bad_datagram",
            fmt::format("ignored a datagram from {}: {}", from.name, cause), {{"address", from.name}});
}

std::vector<ViewerReport> Distributor::viewers() const {
    std::vector<ViewerReport> reports;
    for (const auto& [connection, guest] : guests_) {
        reports.push_back(guest.report());
    }
    return reports;
}

} // namespace sparkwire
