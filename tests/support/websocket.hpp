// A WebSocket client that is written from RFC 6455, and can break its rules. And a viewer on one.
#pragma once

#include "shared/protocol/wire/viewer_end.hpp"

#include <memory>
#include <mutex>
#include <thread>

namespace sparkwire::test {

/// The first byte of a frame that is the last of its message.
enum FrameStart : std::uint8_t {
    text_frame = 0x81,
    binary_frame = 0x82,
    close_frame = 0x88,
    ping_frame = 0x89,
    pong_frame = 0x8a
};

/// Masked, as a client's must be.
std::string client_frame(std::uint8_t start, std::string_view payload);

/// With the key of the RFC's example. `more` are further header lines, each with its end.
std::string upgrade_request(const std::string& more = "", const std::string& target = "/");

struct ServerFrame {
    std::uint8_t start = 0;
    std::string payload;
};

class RawWebSocket {
public:
    /// Connects to the port of `url` on 127.0.0.1. For wss://, it verifies that `certificate` is for
    /// localhost.
    explicit RawWebSocket(const std::string& url, const std::string& certificate = "");
    ~RawWebSocket();

    /// From now on, each TLS record is padded to 16 KiB.
    void pad_records();

    /// As much as the system takes at once.
    void send(std::string_view bytes);

    /// Returns the answer's header, or with a status other than 101, all of the answer.
    std::string ask(const std::string& request);

    /// Throws an Error unless the server agrees.
    RawWebSocket& upgrade(const std::string& more = "");

    /// If one has come.
    std::optional<ServerFrame> take_frame();

    /// The payload of the next that begins so. Throws an Error if the connection ends first.
    std::string await_frame(FrameStart start);

    /// The code of the close frame, a space, and its reason.
    std::string await_close();

    /// Reads whatever has come, and says whether the server has ended the connection.
    bool has_ended();

private:
    struct Stream;
    std::unique_ptr<Stream> stream_;
    std::string unread_;
};

/// Our viewer's end of the protocol, on a thread of its own.
class WebViewer {
public:
    struct Seen {
        std::size_t frames = 0;
        std::size_t events = 0;
        std::uint64_t rejoins = 0;
        bool ended = false; ///< the timeline
        std::string fault;
        std::string close; ///< as from `await_close`
    };

    struct Settings {
        std::string token;
        std::string headers;
        std::string certificate;
    };

    WebViewer(const std::string& url, const Settings& settings);
    explicit WebViewer(const std::string& url) : WebViewer(url, {}) {}

    [[nodiscard]] Seen seen() const;

    /// Waits for its first frame, or for the WebSocket to be closed.
    Seen await_answer() const;
    Seen await_close() const;

private:
    void update();

    RawWebSocket socket_;
    Assets assets_;
    ViewerEnd end_;
    mutable std::mutex mutex_;
    Seen seen_;
    std::jthread thread_;
};

} // namespace sparkwire::test
