// What one datagram can say, inside its encryption. docs/protocol.md describes the exchange.
#pragma once

#include "shared/text/limits.hpp"
#include "shared/timeline/entry.hpp"

#include <chrono>
#include <functional>
#include <variant>

namespace sparkwire {

inline constexpr std::uint32_t protocol_version = 1;

/// One byte over the limit, since the system cuts a longer datagram without saying so.
using DatagramBuffer = std::array<std::uint8_t, limits::datagram_bytes + 1>;

/// What encryption adds to a datagram: a DTLS record's header, and Poly1305's tag.
inline constexpr std::size_t sealing_bytes = 29;

/// The most that a segment carries. With its header and `sealing_bytes` it fits `limits::datagram_bytes`.
inline constexpr std::size_t segment_bytes = 1152;

/// The same in datagrams of at most this size.
std::size_t segment_bytes_within(std::size_t datagram_bytes);

/// The most assets that one `Ack` asks for.
inline constexpr std::size_t wanted_per_ack = 16;

/// A server sends what is this many blocks beyond the range of the place that a viewer has asked for.
inline constexpr double interest_margin = 32;

/// Entries are sent again for this long, and either end gives a connection up after this much silence. So
/// each speaks at least once a `keepalive`.
inline constexpr std::chrono::seconds longest_wait{5};
inline constexpr std::chrono::milliseconds keepalive{250};

/// Nothing answers a `Bye`, so it is sent this many times.
inline constexpr int bye_copies = 3;

/// Protocol logic is told the time, and hands its datagrams to a function, so tests can play the network.
using Instant = std::chrono::steady_clock::time_point;
using Send = std::function<void(ByteSpan datagram)>;

using ConnectionId = std::uint64_t;

/// Each has its own, so that an effect never queues behind a texture, nor an event behind either.
enum class Stream : std::uint8_t { timeline, effects, textures };
inline constexpr std::size_t stream_count = 3;

/// Where a viewer is and how much it wants.
struct Request {
    std::uint32_t sequence = 1; ///< the highest counts
    Vantage vantage;
    bool off = false;
    std::uint32_t byte_rate = no_cap;
    bool operator==(const Request&) const = default;
};

struct Hello {
    std::uint32_t version = protocol_version;
    std::string viewer;
    Request request;
    std::string token;
    bool returning = false; ///< it has been let in before, and is joining again by itself
    bool operator==(const Hello&) const = default;
};

/// Only the server can time a round trip, so it tells the viewer.
using RoundTripReport = std::chrono::duration<std::uint16_t, std::ratio<1, 10'000>>;

struct Segment {
    Stream stream = Stream::timeline;
    std::uint32_t number = 0;
    Bytes bytes;
    bool repeat = false;          ///< it has been sent before
    bool prompts = true;          ///< it is to be acknowledged at once
    RoundTripReport round_trip{}; ///< 0 if it is not known yet
    bool operator==(const Segment&) const = default;
};

/// Every segment below `next` has arrived, and segment `next + 1 + i` if bit i of `mask` is set.
struct Receipt {
    std::uint32_t next = 0;
    std::uint64_t mask = 0;
    bool operator==(const Receipt&) const = default;
};

/// The segment, not a repeat, whose arrival has just prompted an `Ack`.
struct Prompt {
    Stream stream = Stream::timeline;
    std::uint32_t number = 0;
    bool operator==(const Prompt&) const = default;
};

struct Ack {
    std::array<Receipt, stream_count> receipts{};
    std::vector<ContentHash> wanted;
    Request request;
    std::optional<Prompt> prompt;
    bool operator==(const Ack&) const = default;
};

struct Ping {
    bool operator==(const Ping&) const = default;
};

/// When the server would have a viewer join again.
enum class Welcome : std::uint8_t { never, later, now };

struct Bye {
    std::string reason;
    Welcome welcome = Welcome::never;
    bool operator==(const Bye&) const = default;
};

using Message = std::variant<Hello, Segment, Ack, Ping, Bye>;

struct Datagram {
    ConnectionId connection = 0;
    Message message;
    bool operator==(const Datagram&) const = default;
};

Bytes encode(const Datagram& datagram);

/// The same, without a copy of the segment.
Bytes encode(ConnectionId connection, const Segment& segment);

/// Throws an Error that says what is wrong with it.
Datagram decode_datagram(ByteSpan bytes);

} // namespace sparkwire
