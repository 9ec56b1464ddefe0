// One connection to the WebSocket port: its TLS handshake, its HTTP request, its messages and its end.
#pragma once

#include "server/logging/logging.hpp"
#include "server/websocket/beast/transport.hpp"
#include "server/websocket/listener.hpp"
#include "shared/simulation/text/wording.hpp"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <fmt/core.h>

#include <atomic>
#include <deque>
#include <mutex>

namespace sparkwire {

/// What the connections of one listener share.
struct WebSocketContext {
    UpgradePolicy policy;
    WebSocketListener::OnOpen on_open;
    std::optional<net::ssl::context> tls;
    net::io_context handshake_io;
    WebSocketCounters counters;
    mutable std::mutex mutex; ///< for the counters

    void count(std::uint64_t WebSocketCounters::*counter) {
        const std::lock_guard lock(mutex);
        ++(counters.*counter);
    }
};

/// But for `send` and `close`, only the listener's thread calls it.
class WebSocketConnection : public WebSocket, public std::enable_shared_from_this<WebSocketConnection> {
public:
    WebSocketConnection(BoostSocket socket, WebSocketClient client, WebSocketContext& context)
        : context_(context), client_(std::move(client)), executor_(socket.get_executor()),
          stream_(std::move(socket), context.tls ? &*context.tls : nullptr) {
        stream_.binary(true);
        stream_.auto_fragment(false);
        stream_.read_message_max(limits::datagram_bytes);
        stream_.control_callback([this](auto /*kind*/, auto /*payload*/) { transport_.charge(); });
        stream_.set_option(beast::websocket::stream_base::decorator(
            [](beast::websocket::response_type& response) { response.set(Field::server, "Sparkwire"); }));
        transport_.on_teardown = [this] { set_deadline(longest_close); };
        set_deadline(longest_wait);
    }

    void start() {
        transport_.secure(context_.handshake_io.get_executor(),
                          then([this](BoostError error) { read_request(error); }));
    }

    void send(ByteSpan datagram, bool earns_reply) override {
        if (backlog_bytes_ + datagram.size() > limits::websocket_backlog_bytes) {
            context_.count(&WebSocketCounters::dropped);
            return;
        }
        backlog_bytes_ += datagram.size();
        net::post(executor_, [self = shared_from_this(), earns_reply,
                              message = Bytes(datagram.begin(), datagram.end())]() mutable {
            if (self->phase_ == Phase::open) {
                if (earns_reply) {
                    self->transport_.allow_reply();
                }
                self->backlog_.push_back(std::move(message));
                self->write_next();
            }
        });
    }

    void close(CloseCode code, const std::string& reason) override {
        net::post(executor_,
                  [self = shared_from_this(), code, reason] { self->begin_closing(code, reason); });
    }

    /// Ends it at once, with no word to the client.
    void abort(const std::string& reason) {
        phase_ = Phase::ended;
        transport_.abort(shared_from_this());
        if (const WebSocketHandlers last = std::exchange(handlers_, {}); last.on_close) {
            last.on_close(close_reason_.value_or(reason));
        }
    }

    /// Call it several times a second.
    void poll(Instant now) {
        transport_.poll();
        if (now > deadline_ && is_opening()) {
            fail(fmt::format("its handshake took over {} seconds", longest_wait.count()));
        } else if (now > deadline_) {
            transport_.abort(shared_from_this()); // whatever was closing it then ends, and says why
        } else if (transport_.is_stalled(now)) {
            fail(fmt::format("it read nothing for {} seconds", longest_wait.count()));
        }
    }

    [[nodiscard]] bool is_opening() const { return phase_ == Phase::opening; }
    [[nodiscard]] bool has_ended() const { return phase_ == Phase::ended; }

private:
    using Field = beast::http::field;
    enum class Phase : std::uint8_t { opening, open, closing, ended };

    static constexpr std::chrono::seconds longest_close{limits::websocket_close_seconds};
    static constexpr std::size_t close_reason_bytes = 123; ///< all that a close frame has room for

    struct Handshake {
        beast::flat_buffer buffer{limits::websocket_request_bytes};
        beast::http::request_parser<beast::http::empty_body> parser;
        beast::websocket::response_type refusal;
    };

    /// A handler that keeps this alive, and takes the next step unless this has ended meanwhile.
    struct Continuation {
        std::shared_ptr<WebSocketConnection> self;
        std::function<void(BoostError)> step;

        void operator()(BoostError error, std::size_t /*bytes*/ = 0) const {
            self->has_ended() ? self->transport_.abort(self) : step(error);
        }
    };
    Continuation then(std::function<void(BoostError)> step) { return {shared_from_this(), std::move(step)}; }

    void set_deadline(Instant::duration wait) {
        deadline_ = std::min(deadline_, std::chrono::steady_clock::now() + wait);
    }

    void read_request(BoostError tls_error) {
        if (tls_error) {
            // A load balancer's check is no fault.
            transport_.has_received() ? fail("its TLS handshake failed: " + tls_error.message())
                                      : abort("it sent nothing");
            return;
        }
        handshake_ = std::make_unique<Handshake>();
        handshake_->parser.header_limit(limits::websocket_request_bytes);
        beast::http::async_read_header(transport_, handshake_->buffer, handshake_->parser,
                                       then([this](BoostError error) { answer_request(error); }));
    }

    [[nodiscard]] UpgradeRequest upgrade_request() const {
        const auto& header = handshake_->parser.get();
        UpgradeRequest request{.target = std::string(header.target()),
                               .is_upgrade = beast::websocket::is_upgrade(header),
                               .has_more = !handshake_->parser.is_done() || handshake_->buffer.size() != 0,
                               .key = std::string(header[Field::sec_websocket_key])};
        for (const auto& line : header) {
            if (line.name() == Field::origin) {
                request.origins.emplace_back(line.value());
            } else if (beast::iequals(line.name_string(), "X-Forwarded-For")) {
                request.forwarded_for = std::string(line.value());
            }
        }
        return request;
    }

    void answer_request(BoostError error) {
        using beast::http::error::buffer_overflow;
        using beast::http::error::header_limit;
        if (error && !handshake_->parser.got_some()) { // such as a load balancer's check
            abort("it sent no request");
        } else if (error == header_limit || error == buffer_overflow) {
            refuse({431, fmt::format("the request is over {} bytes", limits::websocket_request_bytes)});
        } else if (error) {
            refuse({400, "the request is not HTTP: " + error.message()});
        } else if (const auto refusal =
                       context_.policy.review(upgrade_request(), client_, std::chrono::steady_clock::now())) {
            refuse(*refusal);
        } else {
            stream_.async_accept(handshake_->parser.get(), then([this](BoostError fault) { open(fault); }));
        }
    }

    void refuse(const UpgradeRefusal& refusal) {
        report(refusal.reason);
        phase_ = Phase::closing;
        beast::websocket::response_type& response = handshake_->refusal;
        response.result(refusal.status);
        response.set(Field::content_type, "text/plain; charset=utf-8");
        if (response.result() == beast::http::status::upgrade_required) {
            response.set(Field::upgrade, "websocket");
        }
        response.keep_alive(false);
        response.body() = refusal.reason + "\n";
        response.prepare_payload();
        beast::http::async_write(transport_, response, then([this](BoostError /*gone*/) {
                                     transport_.finish(
                                         [self = shared_from_this()] { self->abort("it was refused"); });
                                 }));
    }

    void open(BoostError error) {
        if (error) {
            fail(error.message());
            return;
        }
        handshake_.reset();
        phase_ = Phase::open;
        deadline_ = Instant::max();
        context_.count(&WebSocketCounters::handshakes);
        handlers_ = context_.on_open(weak_from_this(), client_);
        read_next();
    }

    void read_next() {
        message_.clear();
        stream_.async_read(message_, then([this](BoostError error) { take_message(error); }));
    }

    void take_message(BoostError error) {
        if (error) {
            end_on(error);
        } else if (stream_.got_text()) {
            constexpr const char* reason = "it sent a text message, and only binary ones are allowed";
            report(reason);
            begin_closing(CloseCode::not_binary, reason);
        } else if (phase_ == Phase::open) {
            transport_.charge();
            context_.count(&WebSocketCounters::datagrams_received);
            handlers_.on_message({static_cast<const std::uint8_t*>(message_.data().data()), message_.size()});
            read_next();
        }
    }

    void write_next() {
        if (is_writing_ || !stream_.is_open()) { // or Beast is closing it, and the read will end
            return;
        }
        if (!backlog_.empty()) {
            is_writing_ = true;
            stream_.async_write(net::buffer(backlog_.front()),
                                then([this](BoostError error) { wrote(error); }));
        } else if (close_reason_) {
            is_writing_ = true;
            const std::string reason(shortened(printable(*close_reason_), close_reason_bytes));
            stream_.async_close({static_cast<beast::websocket::close_code>(close_code_), reason},
                                then([this](BoostError error) { end_on(error); }));
        }
    }

    void wrote(BoostError error) {
        if (error) {
            end_on(error);
            return;
        }
        context_.count(&WebSocketCounters::datagrams_sent);
        backlog_bytes_ -= backlog_.front().size();
        backlog_.pop_front();
        is_writing_ = false;
        write_next();
    }

    void begin_closing(CloseCode code, const std::string& reason) {
        if (phase_ == Phase::opening) {
            abort(reason);
        } else if (phase_ == Phase::open) {
            phase_ = Phase::closing;
            close_code_ = code;
            close_reason_ = reason;
            set_deadline(longest_close);
            write_next();
        }
    }

    /// Beast has sent the close frame for a fault in the framing.
    void end_on(BoostError error) {
        using beast::websocket::error::message_too_big;
        if (error == message_too_big) {
            fail(fmt::format("it sent a message of over {} bytes", limits::datagram_bytes));
        } else if (error == beast::websocket::condition::protocol_violation) {
            fail("it sent a bad frame: " + error.message());
        } else {
            abort("its WebSocket was closed");
        }
    }

    void fail(const std::string& reason) {
        report(reason);
        abort(reason);
    }

    /// Only the first of a client's faults counts.
    void report(const std::string& fault) {
        if (phase_ == Phase::opening || phase_ == Phase::open) {
            context_.count(&WebSocketCounters::faults);
            log_event(spdlog::level::warn, is_opening() ? "websocket_refused" : "websocket_closed",
                      fmt::format("{} {}: {}", is_opening() ? "refused" : "closed", client_.name, fault),
                      {{"address", client_.name}});
        }
    }

    WebSocketContext& context_;
    WebSocketClient client_;
    const BoostExecutor executor_;
    beast::websocket::stream<WebSocketTransport, false> stream_;
    WebSocketTransport& transport_ = stream_.next_layer();
    Phase phase_ = Phase::opening;
    Instant deadline_ = Instant::max(); ///< of opening or closing

    std::unique_ptr<Handshake> handshake_; ///< until it is open
    WebSocketHandlers handlers_;           ///< from then until it has ended
    beast::flat_buffer message_;

    std::deque<Bytes> backlog_;
    std::atomic<std::size_t> backlog_bytes_ = 0; ///< with those on their way from other threads
    bool is_writing_ = false;

    CloseCode close_code_ = CloseCode::refused;
    std::optional<std::string> close_reason_;
};

} // namespace sparkwire
