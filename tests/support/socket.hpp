// Plain sockets on loopback, for playing a game server or a stray sender.
#pragma once

#include <string>
#include <string_view>

namespace sparkwire::test {

class Socket {
public:
    /// Connects to the port in udp://127.0.0.1:PORT or tcp://127.0.0.1:PORT.
    explicit Socket(const std::string& url);
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket();

    void send(std::string_view bytes) const;

    /// Without its newline; empty if the other end has closed.
    [[nodiscard]] std::string read_line() const;

    /// Until the other end closes.
    [[nodiscard]] std::string read_all() const;

    /// Sends a line and returns the answer.
    [[nodiscard]] std::string ask(const std::string& line) const {
        send(line + "\n");
        return read_line();
    }

private:
    /// False if the other end has closed.
    bool read_more() const;

    int descriptor_;
    mutable std::string unread_;
};

} // namespace sparkwire::test
