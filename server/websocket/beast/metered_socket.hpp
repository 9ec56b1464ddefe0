// A TCP socket that is read no faster than a client may send. It lies under any TLS, so that padding and
// TLS's own messages count too.
#pragma once

#include "shared/protocol/wire/bucket.hpp"
#include "shared/simulation/text/limits.hpp"

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include <functional>
#include <memory>
#include <utility>

namespace sparkwire {

namespace net = boost::asio;

using BoostError = boost::system::error_code;
using BoostExecutor = net::io_context::executor_type;
using BoostSocket = net::basic_stream_socket<net::ip::tcp, BoostExecutor>;

template <class Handler>
auto copyable_handler(Handler handler) {
    return
        [shared = std::make_shared<Handler>(std::move(handler))](auto... results) { (*shared)(results...); };
}

/// One thread at a time calls it.
class MeteredSocket {
public:
    using executor_type = BoostExecutor;
    using lowest_layer_type = BoostSocket;
    using Transfer = std::function<void(BoostError, std::size_t bytes)>;

    explicit MeteredSocket(BoostSocket socket) : socket_(std::move(socket)) {}

    /// Counts bytes against what the client may send. Reading pauses while that is used up.
    void charge(std::size_t bytes) { intake_.charge(static_cast<double>(bytes), Clock::now()); }
    void allow(std::size_t bytes) { intake_.charge(-static_cast<double>(bytes), Clock::now()); }

    /// Goes on with a read that has paused, if it may. Call it several times a second.
    void resume() {
        if (paused_read_) {
            std::exchange(paused_read_, nullptr)();
        }
    }

    /// Makes whatever is under way fail.
    void close() {
        BoostError gone;
        socket_.close(gone);
        resume();
    }

    [[nodiscard]] bool has_received() const { return has_received_; }

    // The rest is what Asio needs of a stream.

    executor_type get_executor() { return socket_.get_executor(); }
    lowest_layer_type& lowest_layer() { return socket_; }

    template <class Handler>
    void async_read_some(net::mutable_buffer buffer, Handler handler) {
        const BoostExecutor caller = net::get_associated_executor(handler, get_executor());
        read(buffer, caller, copyable_handler(std::move(handler)));
    }

    template <class Buffers, class Handler>
    void async_write_some(const Buffers& buffers, Handler handler) {
        socket_.async_write_some(buffers, std::move(handler));
    }

private:
    using Clock = std::chrono::steady_clock;

    // TLS makes empty reads to put off its handlers, even beside a real read. So those are free.
    void read(net::mutable_buffer buffer, const BoostExecutor& caller, const Transfer& done) {
        if (buffer.size() != 0 && socket_.is_open() && !intake_.has_room(Clock::now())) {
            paused_read_ = [this, buffer, caller, done] { read(buffer, caller, done); };
            return;
        }
        const auto counted = [this, done](BoostError error, std::size_t bytes) {
            if (bytes != 0) {
                has_received_ = true;
                charge(bytes + limits::websocket_frame_cost);
            }
            done(error, bytes);
        };
        socket_.async_read_some(buffer, net::bind_executor(caller, counted));
    }

    BoostSocket socket_;
    Bucket intake_{limits::websocket_intake_rate, limits::websocket_intake_burst};
    std::function<void()> paused_read_;
    bool has_received_ = false;
};

} // namespace sparkwire
