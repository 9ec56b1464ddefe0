// The game's own UDP protocol. Any datagram may be lost, so each repeats what is still needed.
#pragma once

#include "rules.hpp"

#include <sparkwire/line.hpp>

#include <SFML/Network.hpp>

#include <chrono>
#include <deque>
#include <stdexcept>

using Clock = std::chrono::steady_clock;
using Address = std::pair<sf::IpAddress, unsigned short>;

/// A datagram's first byte.
enum Kind : std::uint8_t {
    inputs_kind,   ///< to the server: those that it has not acknowledged
    snapshot_kind, ///< to a client, in each tick
    sparkwire_kind ///< either way: one of Sparkwire's datagrams, which the game does not look into
};

/// What is left for Sparkwire of a datagram of 1,000 bytes.
constexpr sparkwire::LineSettings line_settings{.datagram_bytes = 1000 - sizeof(Kind)};
constexpr std::size_t most_inputs = 100;

struct Snapshot {
    std::uint32_t tick = 0; ///< the game's and Sparkwire's
    std::uint32_t you = 0;
    std::uint32_t last_input = 0;           ///< of yours that it has applied
    std::array<std::uint32_t, 8> refused{}; ///< your latest shots that it did not allow, or 0
    Players players;
};

// Each of these lists a message's fields once, for both reading and writing.

void fields(Input& input, const auto& each) {
    each(input.number, input.right, input.down, input.aim, input.fires);
}

void fields(Player& player, const auto& each) {
    each(player.at.x, player.at.y, player.aim, player.rounds, player.health, player.score);
}

void fields(Snapshot& snapshot, const auto& each) {
    each(snapshot.tick, snapshot.you, snapshot.last_input);
    std::apply(each, snapshot.refused);
}

void write(sf::Packet& packet, auto message) {
    fields(message, [&](auto&... field) { (packet << ... << field); });
}

bool read(sf::Packet& packet, auto& message) {
    fields(message, [&](auto&... field) { (packet >> ... >> field); });
    return static_cast<bool>(packet);
}

inline sf::Packet packet_of(Kind kind) {
    sf::Packet packet;
    packet << std::uint8_t{kind};
    return packet;
}

/// What follows the kind of a packet of Sparkwire's.
inline sparkwire::ByteSpan datagram_in(const sf::Packet& packet) {
    return {static_cast<const std::uint8_t*>(packet.getData()) + 1, packet.getDataSize() - 1};
}

/// A socket that never waits, and holds back what it sends for `delay`.
class Connection {
public:
    Connection(const Address& own, std::chrono::milliseconds delay) : delay_(delay) {
        if (socket_.bind(own.second, own.first) != sf::Socket::Done) {
            throw std::runtime_error("cannot listen on port " + std::to_string(own.second));
        }
        socket_.setBlocking(false);
    }

    [[nodiscard]] unsigned short port() const { return socket_.getLocalPort(); }

    void send(const sf::Packet& packet, const Address& to) {
        held_.push_back({Clock::now() + delay_, packet, to});
    }

    /// Sends all that Sparkwire has for the other end.
    void send(sparkwire::Line& line, const Address& to) {
        while (const auto datagram = line.take()) {
            sf::Packet packet = packet_of(sparkwire_kind);
            packet.append(datagram->data(), datagram->size());
            send(packet, to);
        }
    }

    /// Lets go of what has been held for long enough.
    void flush() {
        for (; !held_.empty() && held_.front().due <= Clock::now(); held_.pop_front()) {
            socket_.send(held_.front().packet, held_.front().to.first, held_.front().to.second);
        }
    }

    /// Calls `take(kind, packet, from)` for each packet that has come.
    void receive(const auto& take) {
        sf::Packet packet;
        for (Address from; socket_.receive(packet, from.first, from.second) == sf::Socket::Done;) {
            if (std::uint8_t kind = 0; packet >> kind) {
                take(kind, packet, from);
            }
        }
    }

private:
    struct Held {
        Clock::time_point due;
        sf::Packet packet;
        Address to;
    };

    sf::UdpSocket socket_;
    std::chrono::milliseconds delay_;
    std::deque<Held> held_;
};
