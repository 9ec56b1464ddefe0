#include "server/viewers/listening_socket.hpp"

#include "server/logging/logging.hpp"
#include "server/viewers/listening.hpp"
#include "shared/platform/socket_wait.hpp"

namespace sparkwire {

ListeningSocket::ListeningSocket(asio::io_context& io, const asio::ip::tcp::endpoint& endpoint,
                                 std::string_view scheme, Accept accept)
    : acceptor_(io), retry_(io),
      accept_(std::move(accept)), address_{endpoint.address().to_string(), endpoint.port()} {
    try {
        acceptor_ = asio::ip::tcp::acceptor(io, endpoint, listener_reuses_address);
    } catch (const std::system_error& error) {
        throw_listen_error(address_, scheme, error.code());
    }
    address_.port = acceptor_.local_endpoint().port();
    await_connection();
}

void ListeningSocket::await_connection() {
    acceptor_.async_accept([this](std::error_code error, asio::ip::tcp::socket socket) {
        if (error) {
            // Running out of descriptors would otherwise fail again at once, without end.
            log_event(spdlog::level::warn, "accept_failed",
                      "cannot accept a connection on port " + std::to_string(address_.port) + ": " +
                          error.message());
            retry_.expires_after(std::chrono::seconds(1));
            retry_.async_wait([this](std::error_code /*cancelled*/) { await_connection(); });
            return;
        }
        socket.set_option(asio::ip::tcp::no_delay(true), error);
        accept_(std::move(socket));
        await_connection();
    });
}

} // namespace sparkwire
