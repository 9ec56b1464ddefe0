// WebSockets in front of a distributor. Each is a `Peer`, as a DTLS session is, and each message is one
// datagram.
#pragma once

#include "server/viewers/distributor.hpp"
#include "server/websocket/listener.hpp"

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_set>
#include <vector>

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
    void take(const std::shared_ptr<Session>& session, ByteSpan message);
    void hand_over(std::function<void()> event);

    void run_events();
    void adopt(const std::shared_ptr<Session>& session);
    void sweep();

    asio::io_context& io_;
    Distributor& distributor_;
    const ConnectionRoom room_;
    std::unordered_set<std::shared_ptr<Session>> sessions_;
    std::deque<std::weak_ptr<Session>> newest_; ///< the oldest first
    asio::steady_timer sweep_timer_{io_};

    std::mutex mutex_;                          ///< for the events
    std::vector<std::function<void()>> events_; ///< while there are any, `run_events` will be called
    std::atomic<std::size_t> waiting_messages_ = 0;
    std::atomic<std::uint64_t> dropped_messages_ = 0;

    std::unique_ptr<WebSocketListener> listener_; ///< last, since its thread uses the rest
};

} // namespace sparkwire
