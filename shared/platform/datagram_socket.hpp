// A UDP socket that answers from the address at which it was called. On a machine with several, the system
// would otherwise choose one, and a viewer or its NAT would drop the answer.
#pragma once

#include "shared/platform/socket_wait.hpp"
#include "shared/protocol/wire/datagram.hpp"

#include <asio/ip/udp.hpp>

#include <functional>
#include <optional>

namespace sparkwire {

/// Where a datagram came from, and which of this machine's addresses it was sent to.
struct Route {
    asio::ip::udp::endpoint remote;
    std::optional<asio::ip::address> local; ///< none if the socket has only one
};

class DatagramSocket {
public:
    /// Throws a std::system_error if it cannot be bound.
    DatagramSocket(asio::io_context& io, const asio::ip::udp::endpoint& local);

    [[nodiscard]] asio::ip::udp::endpoint local() const { return socket_.local_endpoint(); }

    /// For setting its options.
    asio::ip::udp::socket& socket() { return socket_; }

    /// Calls `ready` once there is something to receive.
    void await(std::function<void()> ready);

    using Receiver = std::function<void(ByteSpan datagram, const Route& from)>;

    /// Gives `take` the datagrams that are waiting, up to about `most`. Returns how many there were.
    std::size_t receive(std::size_t most, const Receiver& take) const;

    /// Safe from any thread. One that cannot be sent at once is lost, like any other.
    void send(ByteSpan datagram, const Route& to) const;

    /// Calls `sending`, and hands the system what that sends from this thread in as few calls as it can. It
    /// must send by no other socket of this class.
    void batch(const std::function<void()>& sending) const;

private:
    void set_system_options(const asio::ip::address& local) const;

    asio::ip::udp::socket socket_;
    NativeSocket descriptor_;
};

} // namespace sparkwire
