#include "shared/transport/server_end.hpp"

#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {

ServerEnd::ServerEnd(ConnectionId connection, const AssetRecords& assets, Instant now)
    : connection_(connection), records_(assets), heard_(now), spoke_(now) {}

void ServerEnd::receive(const Ack& ack, Instant now) {
    heard_ = now;
    joined_ = true;
    // An overtaken acknowledgement may predate the entry that needs an asset.
    if (timeline_.acknowledge(ack.timeline, now)) {
        wants_assets_ = !ack.wanted.empty();
    }
    assets_.acknowledge(ack.assets, now);
    for (const ContentHash& hash : ack.wanted) {
        if (const auto found = records_.find(hash);
            found != records_.end() && sent_assets_.insert(hash).second) {
            assets_.write(found->second);
        }
    }
}

void ServerEnd::poll(Instant now, const Send& send) {
    const auto say = [&](Message message) {
        spoke_ = now;
        send(encode(Datagram{connection_, std::move(message)}));
    };
    timeline_.poll(now, say);
    assets_.poll(now, say);
    if (now - spoke_ >= keepalive) {
        say(Ping{});
    }
}

std::optional<std::string> ServerEnd::fault(Instant now) const {
    if (now - heard_ > longest_silence) {
        return fmt::format("nothing was heard from it for {} seconds", longest_silence.count());
    }
    if (timeline_.backlog() > limits::backlog_bytes) {
        return fmt::format("it fell {} MiB behind", limits::backlog_bytes / limits::mebibyte);
    }
    return std::nullopt;
}

} // namespace sparkwire
