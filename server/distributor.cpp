#include "server/distributor.hpp"

#include "shared/text/error.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"
#include "shared/timeline/record.hpp"

#include <spdlog/spdlog.h>

#include <utility>

namespace sparkwire {
namespace {

static_assert(2 * interest_margin <= Grid::slack);

constexpr std::chrono::seconds report_interval{1};

void say_bye(ConnectionId connection, const Bye& bye, const Peer& to, int copies) {
    const Bytes datagram = encode(Datagram{connection, bye});
    for (int copy = 0; copy < copies; ++copy) {
        to.send(datagram);
    }
}

std::string called(const Feed& feed, const Peer& peer) {
    const std::string& name = feed.interest().viewpoint().viewer;
    return "viewer " + (name.empty() ? "" : quote(name) + " at ") + peer.name;
}

} // namespace

void Distributor::Served::heed(const Request& wanted) {
    if (wanted.sequence > request) {
        request = wanted.sequence;
        feed.set_viewpoint({.vantage = wanted.vantage,
                            .viewer = feed.interest().viewpoint().viewer,
                            .caps = {.byte_rate = wanted.byte_rate, .off = wanted.off}});
    }
}

void Distributor::Served::send_frame(const History& history, Instant now) {
    Frame frame = feed.next(history, &end.ration(now));
    frame.request = std::exchange(answered, request) != request ? request : 0;
    withheld += frame.withheld;
    end.write(std::move(frame), now);
}

Distributor::Distributor(const Assets& assets, Opening opening)
    : assets_(assets), opening_(std::move(opening)), history_(assets) {
    opening_.labels.clear(); // they are the game's own business
}

void Distributor::set_started(std::int64_t started, Instant now) {
    opening_.started = started;
    for (auto& [connection, viewer] : viewers_) {
        viewer.end.write(opening_, now);
    }
}

void Distributor::publish(const Frame& frame, Instant now) {
    history_.record(frame);
    for (const Entry& entry : frame.entries) {
        const auto* define = std::get_if<Define>(&entry);
        for (const ContentHash& hash : assets_named(entry)) {
            if (AssetRecord& record = asset_records_[hash]; !record.bytes) {
                record = {define != nullptr && hash == define->effect ? Stream::effects : Stream::textures,
                          std::make_shared<const Bytes>(encode(AssetContent{*assets_.find(hash)}))};
            }
        }
    }
    for (auto& [connection, viewer] : viewers_) {
        viewer.send_frame(history_, now);
    }
    poll(now);
}

void Distributor::close(Instant now) {
    closed_ = true;
    for (auto& [connection, viewer] : viewers_) {
        viewer.end.close(now);
    }
    poll(now);
}

void Distributor::receive(ByteSpan datagram, const Peer& from, Instant now) {
    Datagram decoded;
    try {
        decoded = decode_datagram(datagram);
    } catch (const Error& error) {
        report_bad_datagram(from, error.what(), now);
        return;
    }
    const auto found = viewers_.find(decoded.connection);
    const bool known = found != viewers_.end();
    const auto on_hello = [&](const Hello& hello) {
        if (!known) {
            admit(decoded.connection, hello, from, now);
        }
    };
    const auto on_ack = [&](const Ack& ack) {
        if (!known) {
            say_bye(decoded.connection, {"it does not know this connection", true}, from, 1);
            return;
        }
        Served& viewer = found->second;
        if (!viewer.end.joined()) {
            spdlog::info("{} joined", called(viewer.feed, from));
        }
        viewer.peer = from; // a relay may have moved it to another port
        viewer.heed(ack.request);
        viewer.end.receive(ack, now);
        viewer.end.poll(now, from.send);
    };
    const auto on_bye = [&](const Bye& /*bye*/) {
        if (known) {
            spdlog::info("{} left", called(found->second.feed, from));
            viewers_.erase(found);
        }
    };
    const auto on_other = [&](const auto& /*message*/) {
        report_bad_datagram(from, "only a server sends its kind of message", now);
    };
    std::visit(Cases{on_hello, on_ack, on_bye, on_other}, std::as_const(decoded.message));
}

void Distributor::admit(ConnectionId connection, const Hello& hello, const Peer& from, Instant now) {
    const std::string refusal =
        hello.version != protocol_version
            ? fmt::format("it speaks protocol version {}, not {}", protocol_version, hello.version)
        : closed_                            ? "its timeline has ended"
        : viewers_.size() == limits::viewers ? fmt::format("it is full, with {} viewers", limits::viewers)
                                             : "";
    if (!refusal.empty()) {
        say_bye(connection, {refusal}, from, 1);
        return;
    }
    Served& viewer = viewers_
                         .emplace(connection, Served{{connection, asset_records_, now},
                                                     from,
                                                     {{.viewer = hello.viewer}, interest_margin}})
                         .first->second;
    viewer.heed(hello.request);
    viewer.end.write(opening_, now);
    if (history_.tick()) {
        viewer.send_frame(history_, now);
    }
    viewer.end.poll(now, from.send);
}

void Distributor::poll(Instant now) {
    for (auto entry = viewers_.begin(); entry != viewers_.end();) {
        Served& viewer = entry->second;
        const std::optional<std::string> gap = viewer.end.gap(now);
        if (gap && viewer.end.joined()) {
            ++gaps_;
            spdlog::warn("{} has a gap and must rejoin: {}", called(viewer.feed, viewer.peer), *gap);
            say_bye(entry->first, {*gap, true}, viewer.peer, bye_copies);
        }
        if (gap || (closed_ && viewer.end.caught_up())) {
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

std::vector<ViewerReport> Distributor::viewers() const {
    std::vector<ViewerReport> reports;
    for (const auto& [connection, viewer] : viewers_) {
        const Interest& interest = viewer.feed.interest();
        reports.push_back({interest.viewpoint().viewer, viewer.peer.name, interest.size(), viewer.withheld,
                           viewer.end.traffic()});
    }
    return reports;
}

void Distributor::report_bad_datagram(const Peer& from, std::string_view cause, Instant now) {
    ++bad_datagrams_;
    if (!reported_ || now - *reported_ >= report_interval) {
        reported_ = now;
        spdlog::warn("ignored a datagram from {}: {} ({} so far)", from.name, cause, bad_datagrams_);
    }
}

} // namespace sparkwire
