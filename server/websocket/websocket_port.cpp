#include "server/websocket/websocket_port.hpp"

#include "server/viewers/listening.hpp"
#include "sparkwire/error.hpp"

#include <asio/post.hpp>
#include <fmt/core.h>

#include <atomic>
#include <utility>

namespace sparkwire {
namespace {

/// The most events that are run before anything else has its turn.
constexpr std::size_t event_slice = 256;

/// Of one client's messages, for the distributor. More are as good as lost.
constexpr std::size_t most_waiting_messages = 256;

void require_safe_websocket(bool is_loopback, const WebSocketSettings& settings,
                            const AdmissionSettings& admission, const std::string& url) {
    if (!is_loopback && !settings.certificate && !settings.behind_proxy) {
        throw Error(
            "cannot listen on " + url +
            ": beyond loopback it needs TLS; give --websocket-certificate and --websocket-private-key, "
            "or --websocket-proxy if it is behind a proxy that has TLS");
    }
    if (!is_loopback || settings.behind_proxy) {
        require_admission(admission, url);
    }
}

} // namespace

struct WebSocketPort::Session : Peer {
    Instant needed; ///< when a viewer last had it
    std::atomic<std::size_t> waiting_messages = 0;
};

WebSocketPort::WebSocketPort(asio::io_context& io, const WebSocketSettings& settings,
                             Distributor& distributor)
    : io_(io), distributor_(distributor) {
    const std::string_view scheme = websocket_scheme(settings);
    const Address address = Address::parse(settings.listen.value(), scheme);
    const AdmissionSettings& admission = distributor.admission().settings();
    const asio::ip::address host = listening_address(io, address, scheme);
    require_safe_websocket(host.is_loopback(), settings, admission, address.url(scheme));
    try {
        listener_ = std::make_unique<WebSocketListener>(Address{host.to_string(), address.port}, settings,
                                                        admission.per_address,
                                                        std::bind_front(&WebSocketPort::open, this));
    } catch (const std::system_error& error) {
        throw_listen_error(address, scheme, {error.code().value(), asio::system_category()});
    }
    sweep();
}

WebSocketCounters WebSocketPort::counters() const {
    WebSocketCounters counters = listener_->counters();
    counters.sessions = sessions_.size();
    return counters;
}

WebSocketHandlers WebSocketPort::open(const std::weak_ptr<WebSocket>& socket, const WebSocketClient& client) {
    const auto session = std::make_shared<Session>();
    session->name = client.name;
    session->network = client.network;
    session->send = [socket](ByteSpan datagram) {
        if (const std::shared_ptr<WebSocket> live = socket.lock()) {
            live->send(datagram);
        }
    };
    session->close = [socket](const std::string& reason) {
        if (const std::shared_ptr<WebSocket> live = socket.lock()) {
            live->close(CloseCode::refused, reason);
        }
    };
    hand_over([this, session] { adopt(session); });

    const auto on_message = [this, session](ByteSpan message) {
        if (session->waiting_messages < most_waiting_messages) {
            ++session->waiting_messages;
            hand_over([this, session, datagram = Bytes(message.begin(), message.end())] {
                --session->waiting_messages;
                distributor_.receive(datagram, session, std::chrono::steady_clock::now());
            });
        }
    };
    const auto on_close = [this, session](const std::string& reason) {
        hand_over([this, session, reason] {
            distributor_.hang_up(*session, reason);
            sessions_.erase(session);
        });
    };
    return {on_message, on_close};
}

void WebSocketPort::hand_over(std::function<void()> event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(std::move(event));
    if (!std::exchange(is_awake_, true)) {
        asio::post(io_, [this] { run_events(); });
    }
}

void WebSocketPort::run_events() {
    for (std::size_t count = 0; count < event_slice; ++count) {
        std::unique_lock lock(mutex_);
        if (events_.empty()) {
            is_awake_ = false;
            return;
        }
        const std::function<void()> event = std::move(events_.front());
        events_.pop_front();
        lock.unlock();
        event();
    }
    asio::post(io_, [this] { run_events(); });
}

// A viewer says hello at once, so a flood of silent connections pushes out only its own.
void WebSocketPort::adopt(const std::shared_ptr<Session>& session) {
    session->needed = std::chrono::steady_clock::now();
    sessions_.insert(session);
    newest_.push_back(session);
    if (newest_.size() > limits::open_handshakes) {
        if (const std::shared_ptr<Session> oldest = newest_.front().lock();
            oldest && !distributor_.serves(*oldest)) {
            oldest->close("no viewer has joined, and newer connections need the room");
        }
        newest_.pop_front();
    }
}

/// Closes the connections that no viewer has had for a while.
void WebSocketPort::sweep() {
    const Instant now = std::chrono::steady_clock::now();
    for (const std::shared_ptr<Session>& session : sessions_) {
        if (distributor_.serves(*session)) {
            session->needed = now;
        } else if (now - session->needed > longest_wait) {
            session->close(
                fmt::format("no viewer has used this connection for {} seconds", longest_wait.count()));
        }
    }
    sweep_timer_.expires_after(std::chrono::seconds(1));
    sweep_timer_.async_wait([this](std::error_code /*never_cancelled*/) { sweep(); });
}

} // namespace sparkwire
