#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sparkwire {

struct Address {
    std::string host;
    std::uint16_t port = 0;

    /// Reads HOST:PORT or [IPv6]:PORT, with or without `scheme` ("udp://") in front. Throws an Error.
    static Address parse(std::string_view text, std::string_view scheme);

    [[nodiscard]] std::string url(std::string_view scheme) const;
};

inline constexpr std::string_view udp_scheme = "udp://";
inline constexpr std::string_view tcp_scheme = "tcp://";

} // namespace sparkwire
