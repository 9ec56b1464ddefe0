// From a host's name to the one address that a server and its viewers both take it for. Include it from
// source files only.
#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>

#include <algorithm>
#include <string>

namespace sparkwire {

/// IPv4 if the name has both kinds, as "localhost" does, since more programs reach that. Throws a
/// std::system_error if it has neither.
inline asio::ip::address resolve_host(asio::io_context& io, const std::string& host) {
    using Resolver = asio::ip::udp::resolver;
    const auto results = Resolver(io).resolve(host, "0", Resolver::numeric_service);
    const auto v4 = std::find_if(results.begin(), results.end(),
                                 [](const auto& result) { return result.endpoint().address().is_v4(); });
    return (v4 != results.end() ? v4 : results.begin())->endpoint().address();
}

} // namespace sparkwire
