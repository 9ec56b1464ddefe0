#include "server/distributor.hpp"

#include "shared/text/error.hpp"
#include "shared/timeline/record.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

constexpr std::chrono::seconds report_interval{1};

void say_bye(ConnectionId connection, std::string reason, const Peer& to, int copies) {
    const Bytes datagram = encode(Datagram{connection, Bye{std::move(reason)}});
    for (int copy = 0; copy < copies; ++copy) {
        to.send(datagram);
    }
}

} // namespace

Distributor::Distributor(const Assets& assets, std::uint32_t tick_rate)
    : assets_(assets), tick_rate_(tick_rate), history_(assets) {}

void Distributor::publish(const Frame& frame, Instant now) {
    history_.record(frame);
    welcome_.reset();
    for (const ContentHash& hash : assets_of(frame)) {
        if (SharedBytes& record = asset_records_[hash]; !record) {
            record = std::make_shared<const Bytes>(encode(AssetContent{*assets_.find(hash)}));
        }
    }
    broadcast(encode(frame), now);
}

void Distributor::close(Instant now) {
    closed_ = true;
    broadcast(encode(Closing{}), now);
}

void Distributor::broadcast(Bytes records, Instant now) {
    const auto shared = std::make_shared<const Bytes>(std::move(records));
    for (auto& [connection, viewer] : viewers_) {
        viewer.end.write(shared);
    }
    poll(now);
}

void Distributor::receive(ByteSpan bytes, const Peer& from, Instant now) {
    Datagram datagram;
    try {
        datagram = decode_datagram(bytes);
    } catch (const Error& error) {
        report_bad_datagram(from, error.what(), now);
        return;
    }
    const auto found = viewers_.find(datagram.connection);
    const bool known = found != viewers_.end();
    if (const auto* hello = std::get_if<Hello>(&datagram.message)) {
        if (!known) {
            admit(datagram.connection, *hello, from, now);
        }
    } else if (const auto* ack = std::get_if<Ack>(&datagram.message)) {
        if (!known) {
            say_bye(datagram.connection, "it was restarted, or it dropped this viewer", from, 1);
            return;
        }
        Viewer& viewer = found->second;
        if (!viewer.end.joined()) {
            spdlog::info("viewer {} joined", from.name);
        }
        viewer.peer = from; // a relay may have moved it to another port
        viewer.end.receive(*ack, now);
        viewer.end.poll(now, viewer.peer.send);
    } else if (!std::holds_alternative<Bye>(datagram.message)) {
        report_bad_datagram(from, "only a server sends its kind of message", now);
    } else if (known) {
        spdlog::info("viewer {} left", from.name);
        viewers_.erase(found);
    }
}

void Distributor::admit(ConnectionId connection, const Hello& hello, const Peer& from, Instant now) {
    const std::string refusal =
        hello.version != protocol_version
            ? fmt::format("it speaks protocol version {}, not {}", protocol_version, hello.version)
        : closed_                            ? "its timeline has ended"
        : viewers_.size() == limits::viewers ? fmt::format("it is full, with {} viewers", limits::viewers)
                                             : "";
    if (!refusal.empty()) {
        say_bye(connection, refusal, from, 1);
        return;
    }
    if (!welcome_) {
        Bytes records = encode(Opening{tick_rate_, history_.next_tick()});
        for (const Frame& frame : history_.catch_up()) {
            std::ranges::copy(encode(frame), std::back_inserter(records));
        }
        welcome_ = std::make_shared<const Bytes>(std::move(records));
    }
    Viewer& viewer =
        viewers_.emplace(connection, Viewer{{connection, asset_records_, now}, from}).first->second;
    viewer.end.write(welcome_);
    viewer.end.poll(now, from.send);
}

void Distributor::poll(Instant now) {
    for (auto entry = viewers_.begin(); entry != viewers_.end();) {
        Viewer& viewer = entry->second;
        const std::optional<std::string> fault = viewer.end.fault(now);
        if (fault) {
            spdlog::warn("viewer {} dropped: {}", viewer.peer.name, *fault);
            say_bye(entry->first, "it dropped this viewer, as " + *fault, viewer.peer, bye_copies);
        }
        if (fault || (closed_ && viewer.end.caught_up())) {
            entry = viewers_.erase(entry);
        } else {
            viewer.end.poll(now, viewer.peer.send);
            ++entry;
        }
    }
}

std::size_t Distributor::joined() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(viewers_, [](const auto& entry) { return entry.second.end.joined(); }));
}

void Distributor::report_bad_datagram(const Peer& from, std::string_view cause, Instant now) {
    if (reported_ && now - *reported_ < report_interval) {
        ++unreported_;
        return;
    }
    reported_ = now;
    const std::size_t others = std::exchange(unreported_, 0);
    spdlog::warn("ignored a datagram from {}: {}{}", from.name, cause,
                 others == 0 ? "" : fmt::format(" (and {} bad ones before it)", others));
}

} // namespace sparkwire
