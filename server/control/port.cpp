#include "server/control/port.hpp"

#include "server/control/control_session.hpp"
#include "server/logging/logging.hpp"
#include "server/viewers/listening.hpp"
#include "shared/commands/authority/preparation.hpp"
#include "shared/simulation/text/limits.hpp"

#include <asio/post.hpp>
#include <asio/write.hpp>
#include <fmt/core.h>

#include <future>

namespace sparkwire {
namespace {

/// How long answers can be kept back while more lines keep coming.
constexpr std::chrono::milliseconds longest_hold{250};

} // namespace

/// It reads only when it has no line to answer, and answers only while its answers are being taken. So a game
/// that sends too fast is held back by TCP, and costs a few buffers.
class ControlPort::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(ControlPort& port, asio::ip::tcp::socket socket)
        : port_(port), socket_(std::move(socket)), session_(std::in_place, *port.control_server_) {}

    [[nodiscard]] bool has_output() const { return session_ && session_->has_output(); }

    void answer_line() {
        queued_ = false;
        if (session_ && session_->has_line() && !begin_preparing()) {
            if (!has_output()) {
                held_since_ = std::chrono::steady_clock::now();
            }
            session_->answer_line();
        }
        proceed();
    }

    /// Begins whatever can be done next.
    void proceed() {
        if (!session_ || queued_ || preparation_) {
            return;
        }
        const bool has_line = session_->has_line();
        const bool backed_up = session_->backed_up();
        if (has_line && !backed_up) {
            queued_ = true;
            port_.ready_.push_back(shared_from_this());
            port_.wake_();
            return;
        }
        const bool listening = !ended_ && !session_->closed();
        if (!writing_ && has_output() && (backed_up || !listening || !should_hold_answers())) {
            write();
        }
        if (listening && !has_line && !reading_) {
            read();
        }
        if (!listening && !has_line && !writing_ && (session_->closed() || !session_->holds_answers())) {
            close();
            port_.connections_.erase(shared_from_this());
        }
    }

    void close() {
        std::error_code gone;
        if (has_output() && !writing_) {
            socket_.non_blocking(true, gone);
            asio::write(socket_, asio::buffer(session_->take_output()), gone);
        }
        session_.reset();
        socket_.close(gone);
    }

private:
    /// A line that needs a new model or mesh waits for it, with the lines behind it. Ticks and other games do
    /// not.
    bool begin_preparing() {
        preparation_ = session_->preparation_for_line();
        if (preparation_) {
            prepared_ =
                std::async(std::launch::async, [preparation = preparation_, executor = socket_.get_executor(),
                                                self = weak_from_this()] {
                    preparation->run();
                    asio::post(executor, [self] {
                        if (const std::shared_ptr<Connection> connection = self.lock()) {
                            connection->finish_preparing();
                        }
                    });
                });
        }
        return preparation_ != nullptr;
    }

    void finish_preparing() {
        prepared_.get();
        if (session_) {
            port_.service_.take(*std::exchange(preparation_, nullptr));
            proceed();
        }
    }

    /// An answer to a game that has already closed resets the connection, and loses what it has yet to
    /// deliver. So what has come is read first.
    [[nodiscard]] bool should_hold_answers() const {
        std::error_code gone;
        return socket_.available(gone) != 0 && std::chrono::steady_clock::now() - held_since_ < longest_hold;
    }

    void read() {
        reading_ = true;
        socket_.async_read_some(asio::buffer(buffer_),
                                [self = shared_from_this()](std::error_code error, std::size_t size) {
                                    self->take(error, size);
                                    self->proceed();
                                });
    }

    void take(std::error_code error, std::size_t size) {
        reading_ = false;
        ended_ = static_cast<bool>(error);
        if (!session_) {
            return;
        }
        if (!error) {
            session_->receive({buffer_.data(), size});
        } else if (error == asio::error::eof) {
            session_->receive("\n"); // the last line need not end in one
        } else if (session_->has_part_of_line()) {
            log_event(
                spdlog::level::warn, "control_reset",
                "a control connection was reset in the middle of a line, so commands are lost; read the "
                "answers before closing");
        }
    }

    void write() {
        writing_ = true;
        sending_ = session_->take_output();
        asio::async_write(
            socket_, asio::buffer(sending_),
            [self = shared_from_this()](std::error_code /*not_listening*/, std::size_t /*size*/) {
                self->writing_ = false;
                self->proceed();
            });
    }

    ControlPort& port_;
    asio::ip::tcp::socket socket_;
    std::optional<ControlSession> session_; ///< none once it is closed, when the port may be gone
    std::array<char, 16'384> buffer_{};
    std::string sending_;
    Instant held_since_;                       ///< when the oldest unsent answer was made
    std::shared_ptr<Preparation> preparation_; ///< that the next line waits for
    std::future<void> prepared_;
    bool reading_ = false;
    bool writing_ = false;
    bool queued_ = false;
    bool ended_ = false; ///< nothing more will come
};

ControlPort::ControlPort(asio::io_context& io, const Address& address, Service& service,
                         std::function<void()> wake)
    : service_(service), wake_(std::move(wake)),
      socket_(io, {loopback_address(io, address, tcp_scheme), address.port}, tcp_scheme,
              [this](asio::ip::tcp::socket socket) { accept(std::move(socket)); }) {
    const std::optional<std::string>& given = service.settings().control_secret;
    if (!given) {
        secret_file_.emplace(socket_.address());
        control_server_.emplace(service, secret_file_->secret(),
                                "the text in " + secret_file_->path().string() + " without its newline");
    } else if (given->size() >= limits::least_secret_bytes && given->size() <= longest_control_secret) {
        control_server_.emplace(service, *given, "the one that the server was started with");
    } else {
        throw Error(fmt::format("the control port's secret must be from {} to {} bytes long",
                                limits::least_secret_bytes, longest_control_secret));
    }
}

ControlPort::~ControlPort() {
    close();
}

bool ControlPort::answer_one() {
    if (ready_.empty()) {
        return false;
    }
    const std::shared_ptr<Connection> connection = std::move(ready_.front());
    ready_.pop_front();
    connection->answer_line();
    return true;
}

void ControlPort::poll() {
    control_server_->poll();
    send_unprompted();
}

void ControlPort::close() {
    for (const std::shared_ptr<Connection>& connection : std::exchange(connections_, {})) {
        connection->close();
    }
}

void ControlPort::accept(asio::ip::tcp::socket socket) {
    const auto connection = std::make_shared<Connection>(*this, std::move(socket));
    connections_.insert(connection);
    connection->proceed();
    send_unprompted(); // another may have had to make way
}

void ControlPort::send_unprompted() {
    for (auto next = connections_.begin(); next != connections_.end();) {
        if (const std::shared_ptr<Connection> connection = *next++; connection->has_output()) {
            connection->proceed();
        }
    }
}

} // namespace sparkwire
