// The bytes under a WebSocket: TCP, with or without TLS, with limits on how fast a client sends and how
// slowly it reads. Beast sees one type of stream, and Asio one type of handler, so each is compiled only
// once.
#pragma once

#include "server/websocket/beast/metered_socket.hpp"
#include "shared/protocol/wire/datagram.hpp"

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/role.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace sparkwire {

namespace beast = boost::beast;

/// Only the socket's thread calls it. Each handler must keep it alive.
class WebSocketTransport {
public:
    using executor_type = BoostExecutor;

    /// `tls` may be null.
    WebSocketTransport(BoostSocket socket, net::ssl::context* tls) : socket_(std::move(socket)) {
        BoostError gone;
        socket_.lowest_layer().set_option(net::ip::tcp::no_delay(true), gone);
        // Or else the system would hold megabytes more for a slow reader.
        socket_.lowest_layer().set_option(BoostSocket::send_buffer_size(limits::websocket_backlog_bytes),
                                          gone);
        if (tls != nullptr) {
            tls_.emplace(socket_, *tls);
        }
    }

    /// Does the work of any TLS handshake on `worker`, and then calls `done` on the socket's thread.
    void secure(const BoostExecutor& worker, const std::function<void(BoostError)>& done) {
        if (!tls_) {
            done({});
            return;
        }
        worker_ = worker;
        const auto hand_back = [this, done, home = net::make_work_guard(get_executor())](BoostError error) {
            is_handed_back_ = true;
            net::post(home.get_executor(), [this, done, error] {
                worker_.reset();
                done(error);
            });
        };
        net::post(worker, [this, worker, hand_back] {
            tls_->async_handshake(net::ssl::stream_base::server, net::bind_executor(worker, hand_back));
        });
    }

    /// Makes whatever is under way fail. If that is `secure`, it may still succeed, and then this must be
    /// called again. `owner` keeps this alive.
    void abort(const std::shared_ptr<void>& owner) {
        if (worker_) {
            net::post(*worker_, [this, owner] {
                if (!is_handed_back_) {
                    socket_.close();
                }
            });
            return;
        }
        socket_.close();
    }

    /// Counts a message or a control frame against what the client may send.
    void charge() { socket_.charge(limits::websocket_frame_cost); }

    /// The client is being sent a datagram, and may answer it.
    void allow_reply() { socket_.allow(limits::datagram_bytes); }

    /// Call it several times a second.
    void poll() {
        if (!worker_) {
            socket_.resume();
        }
    }

    /// Not while `secure` is under way.
    [[nodiscard]] bool has_received() const { return socket_.has_received(); }

    /// A write has waited for too long for the client to read.
    [[nodiscard]] bool is_stalled(Instant now) const {
        return now - write_began_.value_or(now) > longest_wait;
    }

    /// Called when Beast has sent its last byte.
    std::function<void()> on_teardown;

    // The rest is what Beast needs of a stream.

    executor_type get_executor() { return socket_.get_executor(); }

    template <class Buffers, class Handler>
    void async_read_some(const Buffers& buffers, Handler handler) {
        read(beast::buffers_front(buffers), copyable_handler(std::move(handler)));
    }

    template <class Buffers, class Handler>
    void async_write_some(const Buffers& buffers, Handler handler) {
        writing_ = beast::buffers_to_string(buffers);
        write(copyable_handler(std::move(handler)));
    }

    template <class Handler>
    friend void async_teardown(beast::role_type /*role*/, WebSocketTransport& transport, Handler&& handler) {
        transport.finish([done = copyable_handler(std::forward<Handler>(handler))] { done(BoostError()); });
    }

    friend void beast_close_socket(WebSocketTransport& transport) { transport.socket_.close(); }

    /// Ends the stream, and discards what the client sends until it ends its own. To close with bytes unread
    /// would reset the connection, and the client could lose the reason.
    void finish(const std::function<void()>& done) {
        on_teardown();
        const Transfer shut = [this, done](BoostError error, std::size_t /*bytes*/) {
            socket_.lowest_layer().shutdown(BoostSocket::shutdown_send, error);
            is_finished_ = true;
            discard(done);
        };
        if (tls_) {
            tls_->async_shutdown([shut](BoostError error) { shut(error, 0); });
        } else {
            shut({}, 0);
        }
    }

private:
    using Clock = std::chrono::steady_clock;
    using Transfer = MeteredSocket::Transfer;

    void read(net::mutable_buffer buffer, Transfer done) {
        if (tls_ && !is_finished_) {
            tls_->async_read_some(buffer, std::move(done));
        } else {
            socket_.async_read_some(buffer, std::move(done));
        }
    }

    void write(Transfer done) {
        write_began_ = Clock::now();
        Transfer timed = [this, done = std::move(done)](BoostError error, std::size_t bytes) {
            write_began_.reset();
            done(error, bytes);
        };
        const net::const_buffer buffer = net::buffer(writing_);
        if (tls_) {
            tls_->async_write_some(buffer, std::move(timed));
        } else {
            socket_.async_write_some(buffer, std::move(timed));
        }
    }

    void discard(const std::function<void()>& done) {
        read(net::buffer(discarded_),
             [this, done](BoostError error, std::size_t /*bytes*/) { error ? done() : discard(done); });
    }

    MeteredSocket socket_;
    std::optional<net::ssl::stream<MeteredSocket&>> tls_;
    std::optional<BoostExecutor> worker_; ///< while it has the socket
    bool is_handed_back_ = false;         ///< for the worker alone
    bool is_finished_ = false;            ///< nothing more is written, or decrypted

    std::array<char, 512> discarded_{};

    std::string writing_;
    std::optional<Instant> write_began_;
};

} // namespace sparkwire
