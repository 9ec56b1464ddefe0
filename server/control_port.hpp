// The TCP port that takes one JSON command a line, and answers each with a line.
#pragma once

#include "shared/authority/command.hpp"

#include "shared/transport/address.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

namespace sparkwire {

class ControlPort {
public:
    /// Returns the members of the answer besides "ok", or throws an Error to refuse the line.
    using Apply = std::function<std::string(const Json& line)>;

    /// Throws an Error if the port cannot be opened.
    ControlPort(asio::io_context& io, const Address& address, Apply apply);

    [[nodiscard]] const std::string& url() const { return url_; }

private:
    void await_connection();

    asio::ip::tcp::acceptor acceptor_;
    asio::steady_timer retry_;
    /// Each connection holds a copy, so its use count also counts them.
    std::shared_ptr<const Apply> apply_;
    std::string url_;
};

} // namespace sparkwire
