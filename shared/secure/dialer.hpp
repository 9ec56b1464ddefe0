// Keeps a viewer's end of a connection supplied with a DTLS session.
//
// A session does not outlive a change of address or a restart of the server, and all that shows of either is
// silence. So after a short one, a new handshake begins beside the old session. The connection carries on
// through whichever answers, with no gap if the server still knows it.
#pragma once

#include "shared/secure/dtls.hpp"
#include "shared/transport/viewer_end.hpp"

namespace sparkwire {

class Dialer {
public:
    /// `caller` and `end` must outlive this. `end` is heard only by a server that `caller` trusts.
    Dialer(const DtlsCaller& caller, ViewerEnd& end, Send wire);
    Dialer(const Dialer&) = delete;
    Dialer& operator=(const Dialer&) = delete;

    /// Takes anything that arrives.
    void receive(ByteSpan datagram, Instant now);

    /// Sends whatever is due. Call it after `receive`, and every few milliseconds.
    void poll(Instant now);

    /// Tells the server that this viewer has gone.
    void leave() const { end_.leave(seal_); }

private:
    struct Attempt {
        DtlsSession session;
        Instant began;
        bool has_cookie = false;
    };

    void review_attempt(Instant now);

    const DtlsCaller& caller_;
    ViewerEnd& end_;
    Send wire_;
    Send seal_;
    std::optional<DtlsSession> session_;
    std::optional<Attempt> attempt_;
    Instant next_attempt_;
    int distrusted_ = 0; ///< attempts in a row
};

} // namespace sparkwire
