#include "server/websocket/listener.hpp"

#include "server/websocket/beast/connection.hpp"
#include "shared/platform/dtls/certificate.hpp"
#include "shared/platform/socket_wait.hpp"

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/steady_timer.hpp>
#include <openssl/x509v3.h>

#include <thread>
#include <vector>

namespace sparkwire {
namespace {

using BoostAcceptor = net::basic_socket_acceptor<net::ip::tcp, BoostExecutor>;

constexpr std::chrono::milliseconds connection_poll_interval{100};

std::optional<net::ssl::context> tls_context_for(const WebSocketSettings& settings) {
    if (settings.certificate.has_value() != settings.private_key.has_value()) {
        throw Error("a WebSocket's certificate needs its private key, and the key its certificate");
    }
    if (!settings.certificate) {
        return std::nullopt;
    }
    net::ssl::context tls(net::ssl::context::tls_server);
    SSL_CTX* context = tls.native_handle();
    Certificate::load(*settings.certificate, *settings.private_key).install(*context);
    if (X509_get_ext_by_NID(SSL_CTX_get0_certificate(context), NID_subject_alt_name, -1) < 0) {
        throw Error(
            Location::of_file(settings.certificate->string()),
            "no browser accepts it, since it names no host (it has no subjectAltName); use one that a "
            "certificate authority has issued for the server's name");
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    return tls;
}

BoostAcceptor open_acceptor(net::io_context& io, const Address& local) try {
    const net::ip::tcp::endpoint endpoint(net::ip::make_address(local.host), local.port);
    BoostAcceptor acceptor(io.get_executor(), endpoint.protocol());
    if (endpoint.address().is_v6()) {
        acceptor.set_option(net::ip::v6_only(false));
    }
    acceptor.set_option(BoostAcceptor::reuse_address(listener_reuses_address));
    acceptor.bind(endpoint);
    acceptor.listen();
    return acceptor;
} catch (const boost::system::system_error& error) {
    throw std::system_error(error.code().value(), std::system_category());
}

} // namespace

class WebSocketListener::Acceptor {
public:
    Acceptor(const Address& local, const WebSocketSettings& settings, std::uint32_t per_address,
             ConnectionRoom room, OnOpen on_open)
        : room_(room), context_{{settings, per_address}, std::move(on_open), tls_context_for(settings)},
          acceptor_(open_acceptor(io_, local)),
          url(Address{local.host, acceptor_.local_endpoint().port()}.url(context_.policy.scheme())) {
        poll();
        thread_ = std::thread([this] { io_.run(); });
        if (context_.tls) {
            handshake_thread_ = std::thread([this] { context_.handshake_io.run(); });
        }
    }

    [[nodiscard]] WebSocketCounters counters() const {
        const std::lock_guard lock(context_.mutex);
        return context_.counters;
    }

    // Both threads run until they are out of work, so no handler is left to outlive what it refers to.
    void close() {
        if (!thread_.joinable()) {
            return;
        }
        net::post(io_, [this] {
            BoostError gone;
            acceptor_.close(gone);
            for (const std::shared_ptr<WebSocketConnection>& connection : connections_) {
                connection->close(CloseCode::going_away, "the server is stopping");
            }
            timer_.cancel();
        });
        thread_.join();
        handshake_work_.reset();
        if (handshake_thread_.joinable()) {
            handshake_thread_.join();
        }
    }

private:
    void await_connection() {
        // Until a later poll finds room, new connections wait in the system's queue.
        is_accepting_ = context_.policy.has_room(std::chrono::steady_clock::now());
        if (!is_accepting_) {
            return;
        }
        acceptor_.async_accept(io_.get_executor(), remote_, [this](BoostError error, BoostSocket socket) {
            if (!acceptor_.is_open()) {
                return;
            }
            if (error) { // running out of descriptors would fail again at once, so the next poll goes on
                is_accepting_ = false;
                log_event(spdlog::level::warn, "accept_failed",
                          "cannot accept a connection on " + url + ": " + error.message());
            } else if (accept(std::move(socket)) && context_.tls) {
                // The next waits its turn behind the handshakes' work, so that work cannot pile up.
                net::post(context_.handshake_io, [this] { net::post(io_, [this] { await_connection(); }); });
            } else {
                await_connection();
            }
        });
    }

    /// False if a limit has no room for it.
    bool accept(BoostSocket socket) {
        const Address remote{remote_.address().to_string(), remote_.port()};
        std::optional<WebSocketClient> client =
            context_.policy.accept(remote, std::chrono::steady_clock::now());
        if (!client || connections_.size() >= room_.total) {
            context_.count(&WebSocketCounters::put_off);
            const std::string name = remote.url(context_.policy.scheme());
            log_event(spdlog::level::warn, "websocket_refused",
                      fmt::format("refused {}: {}", name,
                                  client
                                      ? fmt::format("the port is full, with {} connections", room_.total)
                                      : "its address has opened more connections than --per-address allows"),
                      {{"address", name}});
            return false;
        }
        make_room_for_handshake();
        const auto connection =
            std::make_shared<WebSocketConnection>(std::move(socket), std::move(*client), context_);
        connections_.push_back(connection);
        opening_.push_back(connection);
        connection->start();
        return true;
    }

    void make_room_for_handshake() {
        if (opening_.size() == room_.idle) {
            forget_finished_handshakes();
        }
        if (opening_.size() == room_.idle) {
            context_.count(&WebSocketCounters::put_off);
            opening_.front()->abort("newer connections need the room");
            opening_.pop_front();
        }
    }

    void forget_finished_handshakes() {
        std::erase_if(opening_, [](const auto& connection) { return !connection->is_opening(); });
    }

    void poll() {
        const Instant now = std::chrono::steady_clock::now();
        for (const std::shared_ptr<WebSocketConnection>& connection : connections_) {
            connection->poll(now);
        }
        std::erase_if(connections_, [](const auto& connection) { return connection->has_ended(); });
        forget_finished_handshakes();
        context_.policy.poll(now);
        if (acceptor_.is_open() && !is_accepting_) {
            await_connection();
        }
        if (acceptor_.is_open() || !connections_.empty()) {
            timer_.expires_after(connection_poll_interval);
            timer_.async_wait([this](BoostError /*cancelled*/) { poll(); });
        }
    }

    const ConnectionRoom room_;
    net::io_context io_;
    WebSocketContext context_;
    net::executor_work_guard<BoostExecutor> handshake_work_{context_.handshake_io.get_executor()};
    BoostAcceptor acceptor_;
    net::ip::tcp::endpoint remote_; ///< of the connection that is being accepted
    bool is_accepting_ = false;
    net::steady_timer timer_{io_};
    std::vector<std::shared_ptr<WebSocketConnection>> connections_;
    std::deque<std::shared_ptr<WebSocketConnection>>
        opening_; ///< the oldest first; some may have opened since
    std::thread thread_;
    std::thread handshake_thread_;

public: // last, since it is known only once the port is open
    const std::string url;
};

WebSocketListener::WebSocketListener(const Address& local, const WebSocketSettings& settings,
                                     std::uint32_t per_address, ConnectionRoom room, OnOpen on_open)
    : acceptor_(std::make_unique<Acceptor>(local, settings, per_address, room, std::move(on_open))) {}

WebSocketListener::~WebSocketListener() { // NOLINT(bugprone-exception-escape)
    close();
}

std::string WebSocketListener::url() const {
    return acceptor_->url;
}

WebSocketCounters WebSocketListener::counters() const {
    return acceptor_->counters();
}

void WebSocketListener::close() {
    acceptor_->close();
}

} // namespace sparkwire
