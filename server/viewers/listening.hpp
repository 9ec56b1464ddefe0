// What every port of the server needs in order to open, and to tell its clients apart.
#pragma once

#include "shared/platform/address.hpp"
#include "sparkwire/server_settings.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/address.hpp>

namespace sparkwire {

/// The first of the host's addresses that this machine has. Throws an Error if `address` names none.
asio::ip::address listening_address(asio::io_context& io, const Address& address, std::string_view scheme);

/// The same for a port that is not encrypted, and so must not be reached from another machine.
asio::ip::address loopback_address(asio::io_context& io, const Address& address, std::string_view scheme);

/// For a viewers' port that other machines can reach. Throws an Error unless `admission` says who may come
/// in.
void require_admission(const AdmissionSettings& admission, const std::string& url);

/// Throws an Error that says why a port could not be opened.
[[noreturn]] void throw_listen_error(const Address& address, std::string_view scheme,
                                     const std::error_code& error);

/// A socket that takes both kinds of address shows an IPv4 one inside an IPv6 one.
asio::ip::address unmapped(const asio::ip::address& address);

/// What limits on one address count by. One subscriber has a whole /64 of IPv6. Loopback is exempt, and so
/// empty, since a relay there speaks for many.
std::string network_of(const asio::ip::address& remote);

} // namespace sparkwire
