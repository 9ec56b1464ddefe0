#include "tests/support/socket.hpp"

#include "sparkwire/error.hpp"
#include "tests/support/system_sockets.hpp"

#include <array>
#include <utility>

namespace sparkwire::test {

Socket::Socket(const std::string& url)
    : descriptor_(open_socket(url.starts_with("udp") ? SOCK_DGRAM : SOCK_STREAM)) {
    const auto port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
    const sockaddr_in address = loopback_port(port);
    if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        close_socket(descriptor_);
        throw Error("cannot connect to " + url);
    }
}

Socket::~Socket() {
    close_socket(descriptor_);
}

void Socket::send(std::string_view bytes) const {
    if (::send(descriptor_, bytes.data(), bytes.size(), without_signal) !=
        static_cast<ssize_t>(bytes.size())) {
        throw Error("cannot send");
    }
}

bool Socket::read_more() const {
    std::array<char, 4096> buffer{};
    const ssize_t size = recv(descriptor_, buffer.data(), buffer.size(), 0);
    unread_.append(buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0);
    return size > 0;
}

std::string Socket::read_line() const {
    while (unread_.find('\n') == std::string::npos && read_more()) {
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
}

std::string Socket::read_all() const {
    while (read_more()) {
    }
    return std::exchange(unread_, {});
}

} // namespace sparkwire::test
