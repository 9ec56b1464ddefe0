// Waiting for a socket where Asio cannot: beside standard input, or when another library owns the socket.
#pragma once

#include "shared/platform/file_handle.hpp"

#include <chrono>
#include <optional>

namespace sparkwire {

/// On Windows it is a SOCKET, of which only 32 bits count.
using NativeSocket = int;

/// Whether a listening TCP socket should set SO_REUSEADDR. Linux needs that to take a port again at once
/// after a restart. Windows does not, and would let two servers have one port.
extern const bool listener_reuses_address;

struct Readiness {
    bool can_read = false; ///< or the socket has closed or failed, which a read will tell
    bool can_write = false;
    bool has_input = false; ///< on standard input, or from `SocketWaiter::wake`
    bool timed_out = false;
};

/// Until the socket can be read, or what else is wanted can be done.
Readiness wait_for_socket_or_input(NativeSocket socket, bool wants_write, bool wants_input,
                                   std::optional<std::chrono::milliseconds> longest);

// The rest is for the cluster, which Windows does not have.

/// A read that blocks fails after this much silence.
void set_receive_timeout(NativeSocket socket, std::chrono::seconds longest);

/// One thread waits for a socket, and any other can wake it. It is false if too many files are open.
class SocketWaiter {
public:
    SocketWaiter();

    explicit operator bool() const { return static_cast<bool>(wakes_.reader); }

    /// Keeps a duplicate, which stays valid when the socket's owner closes its own. False if it cannot.
    [[nodiscard]] bool attach(NativeSocket socket);

    [[nodiscard]] Readiness wait(bool wants_write) const;
    void wake() const;

    /// Ends the connection, and with it every wait for the socket, including its owner's.
    void shut_down() const;

private:
    FileHandle socket_;
    PipeEnds wakes_ = open_pipe();
};

} // namespace sparkwire
