#include "server/listening.hpp"

#include "sparkwire/error.hpp"

#include <asio/ip/udp.hpp>

#include <algorithm>

namespace sparkwire {

asio::ip::address listening_address(asio::io_context& io, const Address& address, std::string_view scheme) {
    std::error_code error;
    const auto results = asio::ip::udp::resolver(io).resolve(address.host, "0",
                                                             asio::ip::udp::resolver::numeric_service, error);
    if (error) {
        throw_listen_error(address, scheme, error);
    }
    // "localhost" is both kinds, and more programs reach 127.0.0.1.
    const auto v4 = std::find_if(results.begin(), results.end(),
                                 [](const auto& result) { return result.endpoint().address().is_v4(); });
    return (v4 != results.end() ? v4 : results.begin())->endpoint().address();
}

asio::ip::address loopback_address(asio::io_context& io, const Address& address, std::string_view scheme) {
    asio::ip::address chosen = listening_address(io, address, scheme);
    if (!chosen.is_loopback()) {
        throw Error("cannot listen on " + address.url(scheme) +
                    ": this port is not encrypted, so only loopback (127.0.0.1 or [::1]) is allowed");
    }
    return chosen;
}

void throw_listen_error(const Address& address, std::string_view scheme, const std::error_code& error) {
    const bool in_use = error == asio::error::address_in_use;
    throw Error("cannot listen on " + address.url(scheme) + ": " +
                (in_use ? "the port is in use; choose another, or 0 for any free one" : error.message()));
}

} // namespace sparkwire
