#include "client/source/calling.hpp"

#include "shared/secure/secret.hpp"
#include "shared/transport/resolve.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {
namespace {

using asio::ip::udp;

/// Room for every stream's window. The system may grant less.
constexpr int socket_buffer_bytes = 1 << 20;

udp::endpoint endpoint_of(asio::io_context& io, const Address& address, const std::string& url) try {
    return {resolve_host(io, address.host), address.port};
} catch (const std::system_error& error) {
    throw Error(url + ": cannot reach it: " + error.code().message());
}

/// Any local user could be the one who listens on loopback, so a token needs proof there too. And only an
/// address that says loopback counts, since whoever answers for another name could choose what it means.
Trust trust_in(const Address& address, const JoinSettings& settings) {
    std::error_code is_a_name;
    const bool is_local =
        address.host == "localhost" || asio::ip::make_address(address.host, is_a_name).is_loopback();
    const bool takes_any = is_local && !settings.token && !settings.authorities;
    return {address.fingerprint, takes_any ? std::nullopt : std::optional(address.host),
            settings.authorities};
}

} // namespace

std::string plain_url(const Address& address) {
    return Address{address.host, address.port}.url(udp_scheme);
}

Callee::Callee(asio::io_context& io, const Address& address, const JoinSettings& settings)
    : url_(plain_url(address)), endpoint_(endpoint_of(io, address, url_)),
      caller_(trust_in(address, settings)) {}

udp::socket Callee::connect(asio::io_context& io) const try {
    udp::socket socket(io);
    socket.connect(endpoint_);
    socket.non_blocking(true);
    std::error_code capped;
    socket.set_option(udp::socket::receive_buffer_size(socket_buffer_bytes), capped);
    return socket;
} catch (const std::system_error& error) {
    throw Error(url_ + ": cannot reach it: " + error.code().message());
}

ConnectionId random_connection() {
    return std::stoull(new_secret().substr(0, 2 * sizeof(ConnectionId)), nullptr, 16);
}

} // namespace sparkwire
