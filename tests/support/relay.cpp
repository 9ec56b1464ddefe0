#include "tests/support/relay.hpp"

#include "shared/platform/address.hpp"
#include "shared/simulation/text/bytes.hpp"
#include "sparkwire/error.hpp"
#include "tests/support/system_sockets.hpp"

#include <utility>

namespace sparkwire::test {

LoopbackSocket::LoopbackSocket() : descriptor_(open_socket(SOCK_DGRAM)) {
    stop_blocking(descriptor_);
    sockaddr_in address = loopback_port(0);
    socklen_t length = sizeof address;
    if (bind(descriptor_, reinterpret_cast<const sockaddr*>(&address), length) != 0 ||
        getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &length) != 0) {
        throw Error("cannot open a socket");
    }
    port_ = ntohs(address.sin_port);
}

LoopbackSocket::~LoopbackSocket() {
    close_socket(descriptor_);
}

void LoopbackSocket::send(ByteSpan datagram, std::uint16_t port) const {
    const sockaddr_in to = loopback_port(port);
    sendto(descriptor_, as_text(datagram).data(), datagram.size(), 0, reinterpret_cast<const sockaddr*>(&to),
           sizeof to);
}

std::optional<std::pair<Bytes, std::uint16_t>> LoopbackSocket::receive() const {
    std::array<char, 2048> buffer{};
    sockaddr_in from{};
    socklen_t length = sizeof from;
    const ssize_t size =
        recvfrom(descriptor_, buffer.data(), buffer.size(), 0, reinterpret_cast<sockaddr*>(&from), &length);
    if (size < 0) {
        return std::nullopt;
    }
    return std::pair(Bytes(buffer.begin(), buffer.begin() + size), ntohs(from.sin_port));
}

Relay::Relay(const std::string& server, const Conditions& conditions, std::uint64_t seed, Tap tap)
    : most_bytes_(conditions.most_bytes), tap_(std::move(tap)) {
    Address address = Address::parse(server, udp_scheme);
    const std::uint16_t server_port = std::exchange(address.port, near_.port());
    url_ = address.url(udp_scheme);
    thread_ = std::jthread(
        [=, this](const std::stop_token& stop) { forward(server_port, conditions, seed, stop); });
}

void Relay::forward(std::uint16_t server_port, Conditions conditions, std::uint64_t seed,
                    const std::stop_token& stop) {
    struct Mapping {
        explicit Mapping(std::uint64_t its_seed) : up(its_seed), down(its_seed + 1) {}

        Channel up;
        Channel down;
        std::unique_ptr<LoopbackSocket> outer = std::make_unique<LoopbackSocket>();
        bool is_cut_off = false;
    };
    std::map<std::uint16_t, Mapping> mappings; // by the viewer's port
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        const Instant now = std::chrono::steady_clock::now();
        conditions.most_bytes = most_bytes_;
        while (const auto arrived = near_.receive()) {
            Mapping& mapping =
                mappings.try_emplace(arrived->second, seed + 2 * mappings.size()).first->second;
            mapping.up.send(arrived->first, conditions, now);
        }
        const bool moves = moved_.exchange(false);
        const bool cuts_off = cuts_off_.exchange(false);
        for (auto& entry : mappings) {
            Mapping& mapping = entry.second;
            mapping.is_cut_off |= cuts_off;
            if (moves) {
                mapping.outer = std::make_unique<LoopbackSocket>();
            }
            while (const auto arrived = mapping.outer->receive()) {
                mapping.down.send(arrived->first, conditions, now);
            }
            const auto deliver = [&](Channel& channel, const Send& onward) {
                channel.deliver(now, [&](ByteSpan datagram) {
                    if (tap_) {
                        tap_(datagram, onward);
                    }
                    if (!mapping.is_cut_off) {
                        onward(datagram);
                    }
                });
            };
            deliver(mapping.up, [&](ByteSpan datagram) { mapping.outer->send(datagram, server_port); });
            deliver(mapping.down, [&](ByteSpan datagram) { near_.send(datagram, entry.first); });
        }
    }
}

} // namespace sparkwire::test
