// Who may open a WebSocket. Who may then view is for `Admission`, as on the UDP port.
#pragma once

#include "server/viewers/handshake_allowance.hpp"
#include "server/websocket/origins.hpp"
#include "shared/platform/address.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/server_settings.hpp"

namespace sparkwire {

inline std::string_view websocket_scheme(const WebSocketSettings& settings) {
    return settings.certificate ? "wss://" : "ws://";
}

/// The other end of a connection. Both fields are as in `Peer`.
struct WebSocketClient {
    std::string name;
    std::string network;
};

/// What matters of an HTTP request.
struct UpgradeRequest {
    std::string target;
    bool is_upgrade = false;
    bool has_more = false; ///< a body, or anything else, follows its header
    std::string key;
    Names origins;             ///< one for each such header
    std::string forwarded_for; ///< the last such header
};

struct UpgradeRefusal {
    unsigned status = 0; ///< HTTP's
    std::string reason;
};

class UpgradePolicy {
public:
    /// Throws an Error if an origin is not one.
    UpgradePolicy(const WebSocketSettings& settings, std::uint32_t per_address);

    [[nodiscard]] std::string_view scheme() const { return scheme_; }

    /// False while all clients together have begun too many handshakes of late. Call `accept` only if true.
    [[nodiscard]] bool has_room(Bucket::Time now) const { return everyone_.has_room(now); }

    /// Nothing if its network has opened too many connections of late. `remote` is numeric.
    std::optional<WebSocketClient> accept(const Address& remote, Bucket::Time now);

    /// Nothing if the request is good. Behind a proxy, `client` becomes the one that the proxy names.
    std::optional<UpgradeRefusal> review(const UpgradeRequest& request, WebSocketClient& client,
                                         Bucket::Time now);

    /// Call it now and then.
    void poll(Bucket::Time now) { allowance_.poll(now); }

private:
    /// What one network is refused does not count against the others.
    bool count_handshake(const WebSocketClient& client, Bucket::Time now);

    std::string_view scheme_;
    bool is_behind_proxy_;
    AllowedOrigins origins_;
    HandshakeAllowance allowance_;
    Bucket everyone_{limits::handshakes_per_second, limits::handshakes_per_second / 4.0};
};

} // namespace sparkwire
