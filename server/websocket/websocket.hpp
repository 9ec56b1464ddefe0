// An open WebSocket, as the rest of the server sees it.
#pragma once

#include "sparkwire/basics.hpp"

#include <functional>
#include <string>

namespace sparkwire {

/// RFC 6455 numbers them.
enum class CloseCode : std::uint16_t {
    going_away = 1001,
    not_binary = 1003,
    refused = 1008,
    try_again_later = 1013
};

/// Safe from any thread, and never waits for the network.
class WebSocket {
public:
    virtual ~WebSocket() = default;

    /// As one binary message. It is dropped if too many are still waiting for the reader. If it
    /// `earns_reply`, the client may send one datagram more.
    virtual void send(ByteSpan datagram, bool earns_reply) = 0;

    /// After the messages so far.
    virtual void close(CloseCode code, const std::string& reason) = 0;
};

/// They are called on the listener's thread.
struct WebSocketHandlers {
    std::function<void(ByteSpan message)> on_message;
    std::function<void(const std::string& reason)> on_close; ///< once, and last
};

} // namespace sparkwire
