// How many connections, and how many of their messages, the WebSocket port has room for.
#pragma once

#include "shared/simulation/text/limits.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>

namespace sparkwire {

/// Connections leave a quarter of the process's descriptors to the rest of it, which may be a game.
struct ConnectionRoom {
    explicit ConnectionRoom(std::optional<std::size_t> descriptors)
        : total(descriptors ? std::min(*descriptors / 4 * 3, limits::websocket_connections)
                            : limits::websocket_connections),
          idle(std::min(total / 3, limits::open_handshakes)) {}

    std::size_t total;
    std::size_t idle; ///< for those in their handshakes, and as many for WebSockets that have no viewer
};

/// For messages that wait for the distributor. Every client is sure of a few places, so that no flood keeps
/// out a viewer's `Hello` or `Ack`.
struct MessageRoom {
    static constexpr std::size_t for_anyone = 4;
    static constexpr std::size_t for_a_viewer = 256;
    static constexpr std::size_t shared = 16'384;

    /// `own` of the client's are waiting, and `all` of everyone's.
    static bool has_place(bool has_viewer, std::size_t own, std::size_t all) {
        return own < for_anyone || (has_viewer && own < for_a_viewer && all < shared);
    }
};

} // namespace sparkwire
