// Neither port has encryption or admission, so neither may be reached from another machine.
#pragma once

#include "shared/transport/address.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/address.hpp>

namespace sparkwire {

/// The loopback address that `address` names. Throws an Error if it names any other.
asio::ip::address loopback_address(asio::io_context& io, const Address& address, std::string_view scheme);

/// Throws an Error that says why a port could not be opened.
[[noreturn]] void throw_listen_error(const Address& address, std::string_view scheme,
                                     const std::error_code& error);

} // namespace sparkwire
