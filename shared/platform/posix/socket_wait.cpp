#include "shared/platform/socket_wait.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

namespace sparkwire {
namespace {

/// An `input` of -1 is not watched, and -1 `milliseconds` is for ever.
Readiness poll_socket(int socket, bool wants_write, int input, int milliseconds) {
    std::array<pollfd, 2> watched{
        {{socket, static_cast<short>(POLLIN | (wants_write ? POLLOUT : 0)), 0}, {input, POLLIN, 0}}};
    const int ready = poll(watched.data(), watched.size(), milliseconds);
    return {.can_read = (watched[0].revents & ~POLLOUT) != 0,
            .can_write = (watched[0].revents & POLLOUT) != 0,
            .has_input = watched[1].revents != 0,
            .timed_out = ready == 0};
}

} // namespace

const bool listener_reuses_address = true;

Readiness wait_for_socket_or_input(NativeSocket socket, bool wants_write, bool wants_input,
                                   std::optional<std::chrono::milliseconds> longest) {
    return poll_socket(socket, wants_write, wants_input ? STDIN_FILENO : -1,
                       longest ? static_cast<int>(longest->count()) : -1);
}

void set_receive_timeout(NativeSocket socket, std::chrono::seconds longest) {
    const timeval time{static_cast<time_t>(longest.count()), 0};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
}

SocketWaiter::SocketWaiter() {
    for (const FileHandle* end : {&wakes_.reader, &wakes_.writer}) {
        fcntl(end->descriptor(), F_SETFL, O_NONBLOCK);
    }
}

bool SocketWaiter::attach(NativeSocket socket) {
    socket_ = FileHandle(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    return static_cast<bool>(socket_);
}

Readiness SocketWaiter::wait(bool wants_write) const {
    Readiness ready = poll_socket(socket_.descriptor(), wants_write, wakes_.reader.descriptor(), -1);
    std::array<char, 256> wakes{};
    ready.has_input = ready.has_input && ::read(wakes_.reader.descriptor(), wakes.data(), wakes.size()) > 0;
    return ready;
}

void SocketWaiter::wake() const {
    // A full pipe wakes it too.
    [[maybe_unused]] const ssize_t written = write(wakes_.writer.descriptor(), "w", 1);
}

void SocketWaiter::shut_down() const {
    shutdown(socket_.descriptor(), SHUT_RDWR);
}

} // namespace sparkwire
