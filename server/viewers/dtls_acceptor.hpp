// Takes new peers through DTLS handshakes, within limits. It has no socket, clock or thread.
//
// Until an address has returned its cookie it is answered with fewer bytes than it sent, and nothing is kept
// for it. So only real addresses count against the limits.
#pragma once

#include "server/viewers/handshake_allowance.hpp"
#include "shared/platform/dtls/dtls.hpp"
#include "shared/protocol/wire/bucket.hpp"

namespace sparkwire {

struct PendingPeer {
    std::string address;
    std::string network; ///< as in `Peer`
    Send wire;
    /// Takes the session once it is open, before the handshake's last datagram goes out.
    std::function<void(DtlsSession)> let_in;
};

class DtlsAcceptor {
public:
    /// `per_network` is how many handshakes one may begin at once, and then in every eight seconds.
    DtlsAcceptor(const Certificate& certificate, std::uint32_t per_network);

    /// False if a handshake was put off by a limit. Its caller will ask again.
    bool receive(ByteSpan datagram, const PendingPeer& from, Instant now);

    /// Sends again what is overdue, and forgets handshakes that have stalled. Call it several times a second.
    void poll(Instant now);

    [[nodiscard]] std::size_t open_handshakes() const { return handshakes_.size(); }

private:
    struct Handshake {
        PendingPeer pending_peer;
        DtlsSession session;
        std::array<std::uint8_t, 32> random;
        Instant began;
        std::size_t bytes = 0;
        std::size_t encrypted_records = 0;
    };
    using Handshakes = std::map<std::string, Handshake>;

    bool has_room(const std::string& network, Instant now);
    void advance(Handshakes::iterator handshake, ByteSpan datagram);

    DtlsListener listener_;
    Bucket everyone_;
    HandshakeAllowance networks_;
    Handshakes handshakes_; ///< by address
};

} // namespace sparkwire
