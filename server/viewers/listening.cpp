#include "server/viewers/listening.hpp"

#include "shared/platform/resolve.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

asio::ip::address listening_address(asio::io_context& io, const Address& address,
                                    std::string_view scheme) try {
    const std::vector<asio::ip::address> hosts = resolve_host(io, address.host);
    const auto own = std::ranges::find_if(hosts, [&](const asio::ip::address& host) {
        const asio::ip::udp::endpoint any_port(host, 0);
        asio::ip::udp::socket trial(io);
        std::error_code error;
        trial.open(any_port.protocol(), error);
        trial.bind(any_port, error);
        return !error;
    });
    return own != hosts.end() ? *own : hosts.front(); // whose failure is then reported
} catch (const std::system_error& error) {
    throw_listen_error(address, scheme, error.code());
}

asio::ip::address loopback_address(asio::io_context& io, const Address& address, std::string_view scheme) {
    asio::ip::address chosen = listening_address(io, address, scheme);
    if (!chosen.is_loopback()) {
        throw Error("cannot listen on " + address.url(scheme) +
                    ": this port is not encrypted, so only loopback (127.0.0.1 or [::1]) is allowed");
    }
    return chosen;
}

void require_admission(const AdmissionSettings& admission, const std::string& url) {
    if (!admission.token_key && !admission.spectators) {
        throw Error("cannot listen on " + url +
                    ": beyond loopback it needs --token-key, or --public to let anybody watch");
    }
}

void throw_listen_error(const Address& address, std::string_view scheme, const std::error_code& error) {
    const bool in_use = error == asio::error::address_in_use;
    throw Error("cannot listen on " + address.url(scheme) + ": " +
                (in_use ? "the port is in use; choose another, or 0 for any free one" : error.message()));
}

asio::ip::address unmapped(const asio::ip::address& address) {
    return address.is_v6() && address.to_v6().is_v4_mapped()
               ? asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6())
               : address;
}

std::string network_of(const asio::ip::address& remote) {
    const asio::ip::address address = unmapped(remote);
    return address.is_loopback() ? ""
           : address.is_v4()     ? address.to_string()
                                 : to_hex(ByteSpan(address.to_v6().to_bytes()).first(8));
}

} // namespace sparkwire
