#include "server/websocket/upgrade_policy.hpp"

#include "server/logging/logging.hpp"
#include "server/viewers/listening.hpp"
#include "shared/simulation/text/wording.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// The last address of an X-Forwarded-For header. Our proxy wrote that one, and a client may have written the
/// rest.
std::optional<asio::ip::address> forwarded_address(std::string_view header) {
    std::string_view last = header.substr(header.find_last_of(", \t") + 1);
    // Some proxies add the port.
    if (last.starts_with('[')) {
        last = last.substr(1, last.find(']') - 1);
    } else if (std::ranges::count(last, ':') == 1) {
        last = last.substr(0, last.find(':'));
    }
    std::error_code error;
    const asio::ip::address address = asio::ip::make_address(std::string(last), error);
    return error ? std::nullopt : std::optional(unmapped(address));
}

/// It must be 16 bytes in base64.
bool is_websocket_key(std::string_view key) {
    return key.size() == 24 && key.ends_with("==") &&
           key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") == 22;
}

} // namespace

UpgradePolicy::UpgradePolicy(const WebSocketSettings& settings, std::uint32_t per_address)
    : scheme_(websocket_scheme(settings)), is_behind_proxy_(settings.behind_proxy),
      origins_(settings.origins), allowance_(per_address) {}

bool UpgradePolicy::count_handshake(const WebSocketClient& client, Bucket::Time now) {
    const bool fits = allowance_.take(client.network, now);
    everyone_.charge(fits ? 1 : 0, now);
    return fits;
}

std::optional<WebSocketClient> UpgradePolicy::accept(const Address& remote, Bucket::Time now) {
    std::error_code never;
    const asio::ip::address host = unmapped(asio::ip::make_address(remote.host, never));
    WebSocketClient client{Address{host.to_string(), remote.port}.url(scheme_), network_of(host)};
    return is_behind_proxy_ || count_handshake(client, now) ? std::optional(client) : std::nullopt;
}

// No reason repeats the target, in case somebody has put a token there.
std::optional<UpgradeRefusal> UpgradePolicy::review(const UpgradeRequest& request, WebSocketClient& client,
                                                    Bucket::Time now) {
    if (is_behind_proxy_) {
        if (const std::optional<asio::ip::address> host = forwarded_address(request.forwarded_for)) {
            client = {host->to_string(), network_of(*host)};
        } else if (request.is_upgrade) {
            // The proxy's own address may be loopback, which would be exempt.
            client.network = "unknown";
            log_event(spdlog::level::warn, "websocket_unknown_address",
                      "the request from " + client.name +
                          " has no address in X-Forwarded-For, so all such clients share one --per-address "
                          "allowance; make the proxy set that header",
                      {{"address", client.name}});
        }
        if (!count_handshake(client, now)) {
            return UpgradeRefusal{429, "too many connections have come from this address; try again later"};
        }
    }
    if (request.target.starts_with("/?")) {
        return UpgradeRefusal{400, "the URL cannot have a query; a token goes in the viewer's settings"};
    }
    if (request.target != "/") {
        return UpgradeRefusal{404, "the WebSocket's path is /"};
    }
    if (!request.is_upgrade) {
        return UpgradeRefusal{426, "this is a Sparkwire server's WebSocket port, and it serves no pages"};
    }
    if (request.has_more) {
        return UpgradeRefusal{400, "nothing may follow the request's header until it has been answered"};
    }
    if (!is_websocket_key(request.key)) {
        return UpgradeRefusal{400, "Sec-WebSocket-Key must be 16 bytes in base64"};
    }
    // A program that is not a browser sends none, and could send any.
    for (const std::string& origin : request.origins) {
        if (!origins_.contains(origin)) {
            return UpgradeRefusal{403,
                                  "pages from " + quote(origin) +
                                      " are not allowed; the server allows a site with --websocket-origin"};
        }
    }
    return std::nullopt;
}

} // namespace sparkwire
