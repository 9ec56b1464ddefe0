// The other end of a session that has been authenticated, as a distributor sees it.
#pragma once

#include "server/viewers/admission.hpp"
#include "shared/protocol/wire/bucket.hpp"
#include "shared/protocol/wire/hello_parts.hpp"
#include "shared/protocol/wire/stream.hpp"

namespace sparkwire {

struct Peer {
    std::string name; ///< its address, for people
    /// What limits on one address count by. Empty for a peer that is exempt.
    std::string network;
    /// Several peers' may be called at once, on different threads.
    Send send;
    std::size_t datagram_bytes = limits::datagram_bytes;
    /// What it has whatever it says, if the game has authenticated it.
    std::optional<Rights> rights;
    /// Ends its session, if that is of a kind that can say why. It is called after a `Bye` that is for good.
    std::function<void(const std::string& reason)> close;

    // The rest is the distributor's.
    std::optional<ConnectionId> connection; ///< the latest that it has named; it can have only one
    /// Why one was ended. It is said again if it was lost, or else a replaced viewer would come back.
    std::optional<std::pair<ConnectionId, Bye>> last_bye;
    HelloAssembler hello;
    /// Each datagram that it is sent earns it one more. The burst holds the answers to a full window.
    Bucket datagrams{limits::unprompted_datagrams_per_second, stream_window * 0.375};
    Bucket joins{limits::joins_per_session_per_second, limits::join_burst};
};

} // namespace sparkwire
