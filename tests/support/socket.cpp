#include "tests/support/socket.hpp"

#include "shared/text/error.hpp"

#include <netinet/in.h>
#include <unistd.h>

namespace sparkwire::test {

Socket::Socket(const std::string& url)
    : descriptor_(socket(AF_INET, url.starts_with("udp") ? SOCK_DGRAM : SOCK_STREAM, 0)) {
    const auto port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        close(descriptor_);
        throw Error("cannot connect to " + url);
    }
}

Socket::~Socket() {
    close(descriptor_);
}

void Socket::send(std::string_view bytes) const {
    if (::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != static_cast<ssize_t>(bytes.size())) {
        throw Error("cannot send");
    }
}

std::string Socket::read_line() const {
    std::string line;
    for (char c = 0; recv(descriptor_, &c, 1, 0) == 1 && c != '\n';) {
        line += c;
    }
    return line;
}

} // namespace sparkwire::test
