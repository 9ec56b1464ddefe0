// WebSockets in front of a distributor. Each is a `Peer`, as a DTLS session is, and each message is one
// datagram.
#pragma once

#include "server/viewers/distributor.hpp"
#include "server/websocket/listener.hpp"

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include <deque>
#include <mutex>
#include <unordered_set>

namespace sparkwire {

class WebSocketPort {
public:
    /// `distributor` must outlive this, and is called only by the thread that runs `io`. Throws an Error if
    /// the port cannot be opened, or would be open to other machines with no encryption or no admission.
    WebSocketPort(asio::io_context& io, const WebSocketSettings& settings, Distributor& distributor);

    [[nodiscard]] std::string url() const { return listener_->url(); }
    [[nodiscard]] WebSocketCounters counters() const;

    /// Tells every client that the server is stopping.
    void close() { listener_->close(); }

private:
    struct Session;

    // On the listener's thread.
    WebSocketHandlers open(const std::weak_ptr<WebSocket>& socket, const WebSocketClient& client);
    void hand_over(std::function<void()> event);

    void run_events();
    void adopt(const std::shared_ptr<Session>& session);
    void sweep();

    asio::io_context& io_;
    Distributor& distributor_;
    std::unordered_set<std::shared_ptr<Session>> sessions_;
    std::deque<std::weak_ptr<Session>> newest_; ///< the oldest first
    asio::steady_timer sweep_timer_{io_};

    std::mutex mutex_; ///< for the next two
    std::deque<std::function<void()>> events_;
    bool is_awake_ = false; ///< `run_events` will be called

    std::unique_ptr<WebSocketListener> listener_; ///< last, since its thread uses the rest
};

} // namespace sparkwire
