#include "tests/support/websocket.hpp"

#include "shared/platform/content.hpp"
#include "shared/simulation/text/bytes.hpp"
#include "sparkwire/error.hpp"
#include "tests/support/process.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ssl/host_name_verification.hpp>
#include <asio/ssl/stream.hpp>
#include <asio/write.hpp>

#include <random>
#include <utility>

namespace sparkwire::test {
namespace {

std::size_t two_bytes_at(std::string_view bytes, std::size_t at) {
    return static_cast<std::uint8_t>(bytes[at]) * std::size_t{256} + static_cast<std::uint8_t>(bytes[at + 1]);
}

std::string close_in_words(const std::string& payload) {
    return payload.empty() ? "no code" : std::to_string(two_bytes_at(payload, 0)) + " " + payload.substr(2);
}

JoinSettings joining_with(const std::string& token) {
    JoinSettings settings;
    if (!token.empty()) {
        settings.token = [token] { return token; };
    }
    return settings;
}

} // namespace

std::string client_frame(std::uint8_t start, std::string_view payload) {
    constexpr std::string_view mask = "\x37\xfa\x21\x3d";
    const std::size_t size = payload.size();
    std::string frame{static_cast<char>(start), static_cast<char>(0x80 | std::min<std::size_t>(size, 126))};
    if (size >= 126) {
        frame += {static_cast<char>(size >> 8), static_cast<char>(size)};
    }
    frame += mask;
    for (std::size_t at = 0; at < size; ++at) {
        frame += static_cast<char>(payload[at] ^ mask[at % 4]);
    }
    return frame;
}

std::string upgrade_request(const std::string& more, const std::string& target) {
    return "GET " + target +
           " HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: keep-alive, Upgrade\r\n"
           "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n" +
           more + "\r\n";
}

struct RawWebSocket::Stream {
    static inline asio::io_context io; ///< which never runs
    asio::ip::tcp::socket socket{io};
    std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls;
};

RawWebSocket::RawWebSocket(const std::string& url, const std::string& certificate)
    : stream_(std::make_unique<Stream>()) {
    const auto port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
    stream_->socket.connect({asio::ip::address_v4::loopback(), port});
    stream_->socket.set_option(asio::ip::tcp::no_delay(true));
    if (!certificate.empty()) {
        asio::ssl::context context(asio::ssl::context::tls_client);
        context.load_verify_file(certificate);
        context.set_verify_mode(asio::ssl::verify_peer);
        auto& tls = stream_->tls.emplace(stream_->socket, context);
        tls.set_verify_callback(asio::ssl::host_name_verification("localhost"));
        tls.handshake(asio::ssl::stream_base::client);
    }
    stream_->socket.non_blocking(true);
}

RawWebSocket::~RawWebSocket() = default;

void RawWebSocket::pad_records() {
    SSL_set_block_padding(stream_->tls.value().native_handle(), SSL3_RT_MAX_PLAIN_LENGTH);
}

void RawWebSocket::send(std::string_view bytes) {
    std::error_code full_or_gone;
    const asio::const_buffer buffer(bytes.data(), bytes.size());
    stream_->tls ? asio::write(*stream_->tls, buffer, full_or_gone)
                 : asio::write(stream_->socket, buffer, full_or_gone);
}

bool RawWebSocket::has_ended() {
    std::array<char, 4096> bytes{};
    std::error_code error;
    while (!error) {
        unread_.append(bytes.data(), stream_->tls ? stream_->tls->read_some(asio::buffer(bytes), error)
                                                  : stream_->socket.read_some(asio::buffer(bytes), error));
    }
    return error != asio::error::would_block;
}

std::string RawWebSocket::ask(const std::string& request) {
    send(request);
    await(
        [this] {
            return has_ended() || (unread_.starts_with("HTTP/1.1 101") && unread_.ends_with("\r\n\r\n"));
        },
        [this] { return "the answer never ended: " + unread_; });
    return std::exchange(unread_, {});
}

RawWebSocket& RawWebSocket::upgrade(const std::string& more) {
    if (const std::string answer = ask(upgrade_request(more)); !answer.starts_with("HTTP/1.1 101")) {
        throw Error("the server did not upgrade: " + answer);
    }
    return *this;
}

std::optional<ServerFrame> RawWebSocket::take_frame() {
    has_ended();
    const std::size_t header = unread_.size() >= 2 && unread_[1] == 126 ? 4 : 2;
    if (unread_.size() < header) {
        return std::nullopt;
    }
    const std::size_t size = header == 4 ? two_bytes_at(unread_, 2) : static_cast<std::uint8_t>(unread_[1]);
    if (unread_.size() < header + size) {
        return std::nullopt;
    }
    ServerFrame frame{static_cast<std::uint8_t>(unread_[0]), unread_.substr(header, size)};
    unread_.erase(0, header + size);
    return frame;
}

std::string RawWebSocket::await_frame(FrameStart start) {
    std::optional<ServerFrame> frame;
    const auto has_come = [&] {
        const bool is_last_look = has_ended();
        do {
            frame = take_frame();
        } while (frame && frame->start != start);
        return frame || is_last_look;
    };
    await(has_come, [] { return "no such frame came"; });
    if (!frame) {
        throw Error("the connection ended with no such frame");
    }
    return frame->payload;
}

std::string RawWebSocket::await_close() {
    return close_in_words(await_frame(close_frame));
}

WebViewer::WebViewer(const std::string& url, const Settings& settings)
    : socket_(url, settings.certificate),
      end_(joining_with(settings.token), ConnectionId{std::random_device()()} << 32, assets_, nullptr,
           make_asset, std::chrono::steady_clock::now()) {
    socket_.upgrade(settings.headers);
    thread_ = std::jthread([this](const std::stop_token& stop) {
        while (!stop.stop_requested() && seen().close.empty()) {
            update();
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    });
}

void WebViewer::update() {
    const std::lock_guard lock(mutex_);
    const Instant now = std::chrono::steady_clock::now();
    while (const std::optional<ServerFrame> frame = socket_.take_frame()) {
        if (frame->start == close_frame) {
            seen_.close = close_in_words(frame->payload);
            socket_.send(client_frame(close_frame, ""));
        } else if (frame->start == binary_frame) {
            end_.receive(as_bytes(frame->payload), now);
        }
    }
    end_.poll(now,
              [this](ByteSpan datagram) { socket_.send(client_frame(binary_frame, as_text(datagram))); });
    while (const std::optional<Frame> frame = end_.take_frame(true)) {
        ++seen_.frames;
        for (const Entry& entry : frame->entries) {
            seen_.events += std::holds_alternative<Start>(entry) ? 1 : 0;
        }
    }
    seen_.rejoins = end_.link(now).rejoins;
    seen_.ended = end_.ended();
    seen_.fault = end_.fault().value_or("");
}

WebViewer::Seen WebViewer::seen() const {
    const std::lock_guard lock(mutex_);
    return seen_;
}

WebViewer::Seen WebViewer::await_answer() const {
    await([this] { return seen().frames != 0 || !seen().close.empty(); },
          [this] { return "the viewer was never answered: " + seen().fault; });
    return seen();
}

WebViewer::Seen WebViewer::await_close() const {
    await([this] { return !seen().close.empty(); },
          [this] { return "it was never closed: " + seen().fault; });
    return seen();
}

} // namespace sparkwire::test
