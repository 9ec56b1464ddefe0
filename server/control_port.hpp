// The TCP port that takes one JSON command a line, and answers each with a line.
#pragma once

#include "shared/authority/command.hpp"
#include "shared/timeline/entry.hpp"
#include "shared/transport/address.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

namespace sparkwire {

class ControlPort {
public:
    struct Outcome {
        Tick tick = 0; ///< at which the command takes effect
        Warnings warnings;
    };
    /// Throws an Error to refuse the command.
    using Apply = std::function<Outcome(const Command&)>;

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
