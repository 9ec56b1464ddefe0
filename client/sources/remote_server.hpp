// What it takes to call a server. Include it from source files only.
#pragma once

#include "client/sources/connected_source.hpp"
#include "client/sources/dialer.hpp"
#include "shared/platform/address.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>

namespace sparkwire {

/// For messages, so without the fingerprint.
std::string plain_url(const Address& address);

/// What the owner of a dialer does for its sockets, on the thread that runs them.
struct SocketHandlers {
    /// Takes each datagram that arrives, to give it to the dialer.
    std::function<void(Dialer::SocketId socket, ByteSpan datagram)> receive;
    /// Whether to throw away a datagram that is being sent, to try a bad link.
    std::function<bool()> loses;
};

/// A server, and how it must prove itself.
class RemoteServer {
public:
    /// Throws an Error if there is no such address.
    RemoteServer(asio::io_context& io, const Address& address, const JoinSettings& settings);

    /// The same, given what its host resolves to.
    RemoteServer(asio::io_context& io, const Address& address, std::vector<asio::ip::address> hosts,
                 const JoinSettings& settings);

    /// It must not outlive this, or `end`. Throws an Error if no socket can be opened to any address.
    [[nodiscard]] std::unique_ptr<Dialer> dial(ViewerEnd& end, SocketHandlers handlers) const;

private:
    [[nodiscard]] asio::ip::udp::socket connect(const asio::ip::address& host) const;

    asio::io_context& io_;
    Address address_;
    std::vector<asio::ip::address> hosts_;
    DtlsCaller caller_;
};

} // namespace sparkwire
