// Accepts WebSockets, and reads and writes them on a thread of its own. TLS handshakes have another, so a
// rush of them delays nobody who has joined.
#pragma once

#include "server/websocket/room.hpp"
#include "server/websocket/upgrade_policy.hpp"
#include "server/websocket/websocket.hpp"
#include "sparkwire/server_stats.hpp"

#include <memory>

namespace sparkwire {

class WebSocketListener {
public:
    /// Called on the listener's thread.
    using OnOpen = std::function<WebSocketHandlers(const std::weak_ptr<WebSocket>&, const WebSocketClient&)>;

    /// `local` is numeric. Throws a std::system_error if the port cannot be opened, and an Error if the
    /// settings cannot be used.
    WebSocketListener(const Address& local, const WebSocketSettings& settings, std::uint32_t per_address,
                      ConnectionRoom room, OnOpen on_open);
    ~WebSocketListener(); // NOLINT(bugprone-exception-escape): only if memory runs out

    /// With the port that was picked, if it was 0.
    [[nodiscard]] std::string url() const;

    [[nodiscard]] WebSocketCounters counters() const;

    /// Closes the port and every connection. It waits for clients to answer, for a second at most.
    void close();

private:
    class Acceptor;
    std::unique_ptr<Acceptor> acceptor_;
};

} // namespace sparkwire
