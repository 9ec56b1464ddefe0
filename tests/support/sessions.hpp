// DTLS handshakes with a doorman, with no socket between.
#pragma once

#include "server/doorman.hpp"

namespace sparkwire::test {

/// One viewer's attempt to be let in.
class Knock {
public:
    Knock(const DtlsCaller& caller, std::string address, std::string network = "");
    Knock(const Knock&) = delete;
    Knock& operator=(const Knock&) = delete;

    /// Gives the doorman what the viewer has to say, and the viewer the answers. A handshake takes three.
    void exchange(Doorman& doorman, Instant now);

    /// The server has its end of an open session.
    bool complete(Doorman& doorman, Instant now);

    Stranger stranger;
    DtlsSession viewer;
    std::optional<DtlsSession> server;
    std::vector<Bytes> said;     ///< by the viewer, and not yet given to the doorman
    std::vector<Bytes> answered; ///< in the last exchange
};

/// Keeps a copy of each datagram.
Send into(std::vector<Bytes>& datagrams);

} // namespace sparkwire::test
