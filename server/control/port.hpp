// The TCP port that carries the control sessions of games.
#pragma once

#include "server/control/control_server.hpp"
#include "server/control/secret_file.hpp"
#include "server/viewers/listening_socket.hpp"

#include <deque>
#include <set>

namespace sparkwire {

class ControlPort {
public:
    /// `wake` is called when `answer_one` has work. Throws an Error if the port cannot be opened.
    ControlPort(asio::io_context& io, const Address& address, Service& service, std::function<void()> wake);
    ~ControlPort();

    [[nodiscard]] std::string url() const { return socket_.address().url(tcp_scheme); }
    [[nodiscard]] std::optional<std::filesystem::path> secret_file() const {
        return secret_file_ ? std::optional(secret_file_->path()) : std::nullopt;
    }
    [[nodiscard]] const ControlServer& control_server() const { return *control_server_; }

    /// Answers one line, of each connection in turn. False if none was waiting.
    bool answer_one();

    /// Call it every few milliseconds.
    void poll();

    /// Sends what answers it can without waiting, and closes every connection.
    void close();

private:
    class Connection;

    void accept(asio::ip::tcp::socket socket);
    void send_unprompted();

    Service& service_;
    std::function<void()> wake_;
    ListeningSocket socket_;
    std::optional<SecretFile> secret_file_; ///< removed while the port is still ours
    std::optional<ControlServer> control_server_;
    std::set<std::shared_ptr<Connection>> connections_;
    std::deque<std::shared_ptr<Connection>> ready_;
};

} // namespace sparkwire
