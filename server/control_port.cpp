#include "server/control_port.hpp"

#include "server/listening.hpp"
#include "shared/text/limits.hpp"

#include <asio/write.hpp>
#include <spdlog/spdlog.h>

namespace sparkwire {
namespace {

using asio::ip::tcp;

std::string refusal(std::string_view cause) {
    return fmt::format("{{\"ok\": false, \"error\": {}}}\n", json_string(cause));
}

constexpr std::size_t most_waiting_answers = limits::mebibyte;

/// A web page can make a browser post to any loopback port, with commands in the body.
bool is_http_request(std::string_view line) {
    return line.starts_with("POST ") || line.starts_with("GET ") || line.starts_with("OPTIONS ");
}

/// It reads no more until its answers have been taken, so a client that does not listen costs one buffer.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(tcp::socket socket, std::shared_ptr<const ControlPort::Apply> apply)
        : socket_(std::move(socket)), apply_(std::move(apply)) {}

    void read() {
        socket_.async_read_some(
            asio::buffer(buffer_), [self = shared_from_this()](std::error_code error, std::size_t size) {
                // The last line need not end in a newline.
                self->take(error == asio::error::eof ? "\n" : std::string_view(self->buffer_.data(), size));
                self->open_ = self->open_ && !error;
                if (error && error != asio::error::eof && !self->line_.empty()) {
                    spdlog::warn("a control connection was reset in the middle of line {}, so commands are "
                                 "lost; read the answers before closing",
                                 self->where_.line + 1);
                }
                // An answer to a client that has already closed resets the connection, and loses what it has
                // yet to deliver.
                std::error_code gone;
                const bool more = self->open_ && self->socket_.available(gone) != 0 &&
                                  self->answers_.size() < most_waiting_answers;
                more ? self->read() : self->write();
            });
    }

    void refuse(std::string_view cause) {
        answers_ += refusal(cause);
        open_ = false;
    }

    void write() {
        asio::async_write(
            socket_, asio::buffer(answers_),
            [self = shared_from_this()](std::error_code /*not_listening*/, std::size_t /*size*/) {
                self->answers_.clear();
                if (self->open_) {
                    self->read();
                }
            });
    }

private:
    void take(std::string_view text) {
        while (open_ && !text.empty()) {
            const std::size_t end = text.find('\n');
            // Of a line that is too long, keep only enough to tell that it is.
            line_ += text.substr(0, std::min(end, limits::control_line_bytes + 1 - line_.size()));
            if (end == std::string_view::npos) {
                return;
            }
            text.remove_prefix(end + 1);
            ++where_.line;
            if (is_http_request(line_)) {
                refuse("this port takes lines of JSON over plain TCP, not HTTP");
            } else if (line_.size() > limits::control_line_bytes || !is_blank(line_)) {
                answers_ += answer();
            }
            line_.clear();
        }
    }

    [[nodiscard]] std::string answer() const try {
        return fmt::format("{{\"ok\": true, {}}}\n",
                           (*apply_)(parse_command_line(line_, limits::control_line_bytes, where_)));
    } catch (const Error& error) {
        return refusal(error.what());
    }

    tcp::socket socket_;
    std::shared_ptr<const ControlPort::Apply> apply_;
    Location where_ = Location::of_file("control");
    std::array<char, 16'384> buffer_{};
    std::string line_;
    std::string answers_;
    bool open_ = true;
};

} // namespace

ControlPort::ControlPort(asio::io_context& io, const Address& address, Apply apply)
    : acceptor_(io), retry_(io), apply_(std::make_shared<const Apply>(std::move(apply))) {
    try {
        acceptor_ = tcp::acceptor(io, {loopback_address(io, address, tcp_scheme), address.port});
    } catch (const std::system_error& error) {
        throw_listen_error(address, tcp_scheme, error.code());
    }
    const tcp::endpoint local = acceptor_.local_endpoint();
    url_ = Address{local.address().to_string(), local.port()}.url(tcp_scheme);
    await_connection();
}

void ControlPort::await_connection() {
    acceptor_.async_accept([this](std::error_code error, tcp::socket socket) {
        if (error) {
            // Running out of descriptors would otherwise fail again at once, without end.
            spdlog::warn("cannot accept a control connection: {}", error.message());
            retry_.expires_after(std::chrono::seconds(1));
            retry_.async_wait([this](std::error_code /*cancelled*/) { await_connection(); });
            return;
        }
        socket.set_option(tcp::no_delay(true), error);
        const bool full = static_cast<std::size_t>(apply_.use_count()) > limits::control_connections;
        const auto connection = std::make_shared<Connection>(std::move(socket), apply_);
        if (full) {
            connection->refuse(
                fmt::format("the port already has {} connections", limits::control_connections));
        }
        connection->write();
        await_connection();
    });
}

} // namespace sparkwire
