#include "tests/support/relay.hpp"

#include "shared/text/error.hpp"
#include "shared/transport/address.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

namespace sparkwire::test {
namespace {

void forward(int descriptor, std::uint16_t server_port, const Conditions& conditions, std::uint64_t seed,
             const std::stop_token& stop) {
    Channel up(seed);
    Channel down(seed + 1);
    std::uint16_t viewer_port = 0;
    const auto to = [descriptor](std::uint16_t port) {
        return
            [descriptor, address = sockaddr_in{AF_INET, port, {htonl(INADDR_LOOPBACK)}}](ByteSpan datagram) {
                sendto(descriptor, datagram.data(), datagram.size(), 0,
                       reinterpret_cast<const sockaddr*>(&address), sizeof address);
            };
    };
    while (!stop.stop_requested()) {
        pollfd waiting{descriptor, POLLIN};
        if (poll(&waiting, 1, 1) == 1) {
            std::array<std::uint8_t, 2048> buffer{};
            sockaddr_in from{};
            socklen_t length = sizeof from;
            const ssize_t size = recvfrom(descriptor, buffer.data(), buffer.size(), 0,
                                          reinterpret_cast<sockaddr*>(&from), &length);
            viewer_port = from.sin_port == server_port ? viewer_port : from.sin_port;
            (from.sin_port == server_port ? down : up)
                .send(ByteSpan(buffer).first(static_cast<std::size_t>(std::max<ssize_t>(size, 0))),
                      conditions, std::chrono::steady_clock::now());
        }
        up.deliver(std::chrono::steady_clock::now(), to(server_port));
        down.deliver(std::chrono::steady_clock::now(), to(viewer_port));
    }
}

} // namespace

Relay::Relay(const std::string& server, const Conditions& conditions, std::uint64_t seed)
    : descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    if (bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), length) != 0 ||
        getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &length) != 0) {
        throw Error("cannot open a relay");
    }
    url_ = Address{"127.0.0.1", ntohs(address.sin_port)}.url(udp_scheme);
    const std::uint16_t server_port = htons(Address::parse(server, udp_scheme).port);
    thread_ = std::jthread([=, this](const std::stop_token& stop) {
        forward(descriptor_, server_port, conditions, seed, stop);
    });
}

Relay::~Relay() {
    thread_ = {};
    close(descriptor_);
}

} // namespace sparkwire::test
