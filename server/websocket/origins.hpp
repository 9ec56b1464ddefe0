// The sites whose pages may connect. A browser lets any page open a WebSocket to any address, loopback too,
// and only says in a header where the page came from.
#pragma once

#include "sparkwire/basics.hpp"

#include <string_view>

namespace sparkwire {

/// As a browser writes it: in lower case, with no default port and no slash at the end. Throws an Error
/// unless `text` is an origin or "*".
std::string canonical_origin(std::string_view text);

class AllowedOrigins {
public:
    /// Those of loopback, and `others`. Throws an Error if one of those is not an origin.
    explicit AllowedOrigins(const Names& others);

    /// Takes the value of an Origin header.
    [[nodiscard]] bool contains(std::string_view header) const;

private:
    Names others_;
};

} // namespace sparkwire
