#include "server/viewer_port.hpp"

#include "server/loopback.hpp"

namespace sparkwire {
namespace {

using asio::ip::udp;

/// Room for a tick's acknowledgements from every viewer. The system may grant less.
constexpr int socket_buffer_bytes = 4 << 20;

std::string url_of(const udp::endpoint& endpoint) {
    return Address{endpoint.address().to_string(), endpoint.port()}.url(udp_scheme);
}

} // namespace

ViewerPort::ViewerPort(asio::io_context& io, const Address& address, Receive receive)
    : socket_(io), receive_(std::move(receive)) {
    try {
        socket_ = udp::socket(io, {loopback_address(io, address, udp_scheme), address.port});
    } catch (const std::system_error& error) {
        throw_listen_error(address, udp_scheme, error.code());
    }
    socket_.non_blocking(true);
    std::error_code capped;
    socket_.set_option(udp::socket::receive_buffer_size(socket_buffer_bytes), capped);
    socket_.set_option(udp::socket::send_buffer_size(socket_buffer_bytes), capped);
    url_ = url_of(socket_.local_endpoint());
    await_datagram();
}

void ViewerPort::await_datagram() {
    socket_.async_receive_from(
        asio::buffer(buffer_), sender_, [this](std::error_code error, std::size_t size) {
            if (error == asio::error::operation_aborted) {
                return;
            }
            if (!error) {
                const auto send = [this, to = sender_](ByteSpan datagram) {
                    std::error_code lost; // like any other loss
                    socket_.send_to(asio::buffer(datagram.data(), datagram.size()), to, 0, lost);
                };
                receive_(ByteSpan(buffer_).first(size), {url_of(sender_), send});
            }
            await_datagram();
        });
}

} // namespace sparkwire
