// The UDP socket in front of a distributor.
#pragma once

#include "server/distributor.hpp"
#include "shared/text/limits.hpp"
#include "shared/transport/address.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>

namespace sparkwire {

class ViewerPort {
public:
    using Receive = std::function<void(ByteSpan datagram, const Peer& from)>;

    /// Throws an Error if the port cannot be opened.
    ViewerPort(asio::io_context& io, const Address& address, Receive receive);

    [[nodiscard]] const std::string& url() const { return url_; }

private:
    void await_datagram();

    asio::ip::udp::socket socket_;
    Receive receive_;
    std::string url_;
    asio::ip::udp::endpoint sender_;
    /// One byte over the limit, since the system cuts a longer datagram without saying so.
    std::array<std::uint8_t, limits::datagram_bytes + 1> buffer_{};
};

} // namespace sparkwire
