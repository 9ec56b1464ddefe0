#include "shared/platform/datagram_socket.hpp"

#include <asio/ip/v6_only.hpp>

namespace sparkwire {

DatagramSocket::DatagramSocket(asio::io_context& io, const asio::ip::udp::endpoint& local)
    : socket_(io, local.protocol()), descriptor_(socket_.native_handle()) {
    if (local.address().is_v6()) {
        socket_.set_option(asio::ip::v6_only(false));
    }
    set_system_options(local.address());
    socket_.bind(local);
    socket_.non_blocking(true);
}

void DatagramSocket::await(std::function<void()> ready) {
    socket_.async_wait(asio::socket_base::wait_read, [then = std::move(ready)](std::error_code error) {
        if (error != asio::error::operation_aborted) {
            then();
        }
    });
}

} // namespace sparkwire
