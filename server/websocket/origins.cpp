#include "server/websocket/origins.hpp"

#include "shared/simulation/text/number.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <asio/ip/address.hpp>

#include <algorithm>
#include <optional>

namespace sparkwire {
namespace {

constexpr std::string_view any_origin = "*";

struct WebOrigin {
    std::string scheme;
    std::string host;                  ///< an IPv6 address is in brackets
    std::optional<std::uint16_t> port; ///< unless it is the scheme's default

    [[nodiscard]] std::string text() const {
        return scheme + "://" + host + (port ? ":" + std::to_string(*port) : "");
    }

    [[nodiscard]] bool is_loopback() const {
        std::error_code not_an_address;
        const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
        return (scheme == "http" || scheme == "https") &&
               (host == "localhost" || asio::ip::make_address(bare, not_an_address).is_loopback());
    }
};

bool is_made_of(std::string_view text, std::string_view characters) {
    return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_origin_host(std::string_view host) {
    return host.starts_with('[') && host.ends_with(']')
               ? is_made_of(host.substr(1, host.size() - 2), "0123456789abcdef:")
               : is_made_of(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_");
}

/// SCHEME://HOST or SCHEME://HOST:PORT, and nothing else.
std::optional<WebOrigin> parse_origin(std::string_view given) {
    const std::string text = lower_case(given);
    const std::size_t scheme_end = text.find("://");
    if (scheme_end == std::string::npos) {
        return std::nullopt;
    }
    WebOrigin origin{text.substr(0, scheme_end), text.substr(scheme_end + 3)};
    if (const std::size_t colon = origin.host.rfind(':');
        colon != std::string::npos && !origin.host.ends_with(']')) {
        origin.port = parse_number<std::uint16_t>(origin.host.substr(colon + 1));
        if (!origin.port) {
            return std::nullopt;
        }
        origin.host.resize(colon);
    }
    if ((origin.scheme == "http" && origin.port == 80) || (origin.scheme == "https" && origin.port == 443)) {
        origin.port.reset();
    }
    const bool is_valid =
        is_made_of(origin.scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.") && is_origin_host(origin.host);
    return is_valid ? std::optional(origin) : std::nullopt;
}

} // namespace

std::string canonical_origin(std::string_view text) {
    if (text == any_origin) {
        return std::string(text);
    }
    if (const auto origin = parse_origin(text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0)))) {
        return origin->text();
    }
    throw Error(quote(text) +
                R"( is not an origin such as https://example.com:8443, with no path, or "*" for )"
                "every site");
}

AllowedOrigins::AllowedOrigins(const Names& others) : others_(others.size()) {
    std::ranges::transform(others, others_.begin(), canonical_origin);
}

bool AllowedOrigins::contains(std::string_view header) const {
    const auto is_listed = [this](std::string_view text) { return std::ranges::count(others_, text) != 0; };
    const std::optional<WebOrigin> origin = parse_origin(header);
    return is_listed(any_origin) || (origin && (origin->is_loopback() || is_listed(origin->text())));
}

} // namespace sparkwire
