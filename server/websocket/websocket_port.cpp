#include "server/websocket/websocket_port.hpp"

#include "server/viewers/listening.hpp"
#include "shared/platform/this_process.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <asio/post.hpp>
#include <fmt/core.h>

#include <utility>

namespace sparkwire {
namespace {

Address websocket_address(const WebSocketSettings& settings) {
    const std::string& listen = settings.listen.value();
    if (listen.starts_with(settings.certificate ? "ws://" : "wss://")) {
        throw Error("cannot listen on " + printable(listen) +
                    ": the port is wss:// with --websocket-certificate, and ws:// without it");
    }
    return Address::parse(listen, websocket_scheme(settings));
}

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
    void end(CloseCode code, const std::string& reason) const {
        if (const std::shared_ptr<WebSocket> live = socket.lock()) {
            live->close(code, reason);
        }
    }

    std::weak_ptr<WebSocket> socket;
    Instant needed;                       ///< when a viewer last had it
    std::atomic<bool> has_viewer = false; ///< as of its last message
    std::atomic<std::size_t> waiting_messages = 0;
};

WebSocketPort::WebSocketPort(asio::io_context& io, const WebSocketSettings& settings,
                             Distributor& distributor)
    : io_(io), distributor_(distributor), room_(descriptor_limit()) {
    const std::string_view scheme = websocket_scheme(settings);
    const Address address = websocket_address(settings);
    const AdmissionSettings& admission = distributor.admission().settings();
    const asio::ip::address host = listening_address(io, address, scheme);
    require_safe_websocket(host.is_loopback(), settings, admission, address.url(scheme));
    try {
        listener_ = std::make_unique<WebSocketListener>(Address{host.to_string(), address.port}, settings,
                                                        admission.per_address, room_,
                                                        std::bind_front(&WebSocketPort::open, this));
    } catch (const std::system_error& error) {
        throw_listen_error(address, scheme, {error.code().value(), asio::system_category()});
    }
    sweep();
}

WebSocketCounters WebSocketPort::counters() const {
    WebSocketCounters counters = listener_->counters();
    counters.dropped += dropped_messages_;
    counters.sessions = sessions_.size();
    return counters;
}

WebSocketHandlers WebSocketPort::open(const std::weak_ptr<WebSocket>& socket, const WebSocketClient& client) {
    const auto session = std::make_shared<Session>();
    session->name = client.name;
    session->network = client.network;
    session->socket = socket;
    session->send = [&own = *session](ByteSpan datagram) {
        if (const std::shared_ptr<WebSocket> live = own.socket.lock()) {
            live->send(datagram, own.has_viewer);
        }
    };
    session->close = [&own = *session](const std::string& reason) { own.end(CloseCode::refused, reason); };
    hand_over([this, session] { adopt(session); });

    const auto on_message = [this, session](ByteSpan message) { take(session, message); };
    const auto on_close = [this, session](const std::string& reason) {
        hand_over([this, session, reason] {
            distributor_.hang_up(*session, reason);
            sessions_.erase(session);
        });
    };
    return {on_message, on_close};
}

void WebSocketPort::take(const std::shared_ptr<Session>& session, ByteSpan message) {
    if (!MessageRoom::has_place(session->has_viewer, session->waiting_messages, waiting_messages_)) {
        ++dropped_messages_;
        return;
    }
    ++session->waiting_messages;
    ++waiting_messages_;
    hand_over([this, session, datagram = Bytes(message.begin(), message.end())] {
        --session->waiting_messages;
        --waiting_messages_;
        distributor_.receive(datagram, session, std::chrono::steady_clock::now());
        session->has_viewer = distributor_.serves(*session);
    });
}

void WebSocketPort::hand_over(std::function<void()> event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(std::move(event));
    if (events_.size() == 1) {
        asio::post(io_, [this] { run_events(); });
    }
}

// All that are waiting, since late ticks may leave only one turn for every viewer's `Ack`.
void WebSocketPort::run_events() {
    std::unique_lock lock(mutex_);
    const std::vector<std::function<void()>> waiting = std::exchange(events_, {});
    lock.unlock();
    for (const std::function<void()>& event : waiting) {
        event();
    }
}

// A viewer says hello at once, so a flood of silent connections pushes out only its own.
void WebSocketPort::adopt(const std::shared_ptr<Session>& session) {
    session->needed = std::chrono::steady_clock::now();
    sessions_.insert(session);
    newest_.push_back(session);
    if (newest_.size() > room_.idle) {
        if (const std::shared_ptr<Session> oldest = newest_.front().lock();
            oldest && !distributor_.serves(*oldest)) {
            oldest->end(CloseCode::try_again_later,
                        "no viewer has joined, and newer connections need the room");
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
            session->end(
                CloseCode::try_again_later,
                fmt::format("no viewer has used this connection for {} seconds", longest_wait.count()));
        }
    }
    sweep_timer_.expires_after(std::chrono::seconds(1));
    sweep_timer_.async_wait([this](std::error_code /*never_cancelled*/) { sweep(); });
}

} // namespace sparkwire
