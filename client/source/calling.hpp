// What it takes to call a server. Include it from source files only.
#pragma once

#include "shared/secure/dialer.hpp"
#include "shared/transport/address.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>

namespace sparkwire {

/// For messages, so without the fingerprint.
std::string plain_url(const Address& address);

/// A server, and how it must prove itself.
class Callee {
public:
    /// Throws an Error if there is no such address.
    Callee(asio::io_context& io, const Address& address, const JoinSettings& settings);

    /// A new socket that does not block. Throws an Error if there can be none.
    [[nodiscard]] asio::ip::udp::socket connect(asio::io_context& io) const;

    [[nodiscard]] const DtlsCaller& caller() const { return caller_; }

private:
    std::string url_;
    asio::ip::udp::endpoint endpoint_;
    DtlsCaller caller_;
};

/// It cannot be guessed.
ConnectionId random_connection();

} // namespace sparkwire
