// What one datagram can say, inside its encryption. docs/internals/protocol.md describes the exchange.
#pragma once

#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/entry.hpp"

#include <chrono>
#include <functional>
#include <variant>

namespace sparkwire {

inline constexpr std::uint32_t protocol_version = 2;

/// Why a server refuses a viewer of another version, and which of them to upgrade.
std::string version_mismatch(std::uint32_t server, std::uint32_t viewer);

/// One byte over the limit, since the system cuts a longer datagram without saying so.
using DatagramBuffer = std::array<std::uint8_t, limits::datagram_bytes + 1>;

/// What encryption adds to a datagram: a DTLS record's header, and Poly1305's tag.
inline constexpr std::size_t sealing_bytes = 29;

/// The UDP payload that every path carries: IPv4's 576 bytes, less the headers. No handshake and no viewer
/// sends more.
inline constexpr std::size_t safe_datagram_bytes = 548;
inline constexpr std::size_t safe_message_bytes = safe_datagram_bytes - sealing_bytes;

inline constexpr std::size_t segment_header_bytes = 15;

/// The most that a segment carries. With its header and `sealing_bytes` it fits `limits::datagram_bytes`.
inline constexpr std::size_t segment_bytes = 1152;

/// The most copies of earlier segments that one carries, and what each adds besides its bytes.
inline constexpr std::size_t copies_per_segment = 2;
inline constexpr std::size_t copy_header_bytes = 2;

/// The most assets that one `Ack` asks for, and the most ranges that it has for one stream.
inline constexpr std::size_t wanted_per_ack = 16;
inline constexpr std::size_t ranges_per_receipt = 16;

/// The most parts of one `Hello`.
inline constexpr std::size_t most_hello_parts = 4;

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
    WorldLocation location;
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

/// A piece of the datagram of a `Hello` that is too long for some paths.
struct HelloPart {
    std::uint32_t checksum = 0; ///< of that datagram
    std::uint8_t index = 0;
    std::uint8_t count = 0;
    Bytes bytes;
    bool operator==(const HelloPart&) const = default;
};

/// Only the server can time a round trip, so it tells the viewer.
using RoundTripReport = std::chrono::duration<std::uint16_t, std::ratio<1, 10'000>>;

struct Segment {
    Stream stream = Stream::timeline;
    std::uint32_t offset = 0; ///< of its first byte in the stream
    Bytes bytes;
    bool repeat = false;          ///< it has been sent before
    bool prompts = true;          ///< it is to be acknowledged at once
    RoundTripReport round_trip{}; ///< 0 if it is not known yet
    /// Of the segments just before it in the stream, the nearest first, in case they were lost.
    std::vector<Bytes> copies;
    bool operator==(const Segment&) const = default;
};

/// Offsets in a stream, up to but not including `end`.
struct ByteRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    bool operator==(const ByteRange&) const = default;
};

/// Every byte below `next` has arrived, and so have those in `ranges`.
struct Receipt {
    std::uint32_t next = 0;
    std::vector<ByteRange> ranges;
    bool operator==(const Receipt&) const = default;
};

/// The segment, not a repeat, whose arrival has just prompted an `Ack`.
struct Prompt {
    Stream stream = Stream::timeline;
    std::uint32_t offset = 0;
    bool operator==(const Prompt&) const = default;
};

struct Ack {
    std::array<Receipt, stream_count> receipts{};
    std::vector<ContentHash> wanted;
    Request request;
    std::optional<Prompt> prompt;
    std::uint16_t probe = 0;     ///< the length of a padded `Ping` that has just arrived
    std::uint32_t recovered = 0; ///< bytes of the timeline, so far, that came first as copies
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
    std::uint32_t version = protocol_version; ///< the sender's
    bool operator==(const Bye&) const = default;
};

using Message = std::variant<Hello, HelloPart, Segment, Ack, Ping, Bye>;

struct Datagram {
    ConnectionId connection = 0;
    Message message;
    bool operator==(const Datagram&) const = default;
};

Bytes encode(const Datagram& datagram);

/// The same, without a copy of the segment.
Bytes encode(ConnectionId connection, const Segment& segment);

/// Leaves out wanted assets and then ranges, from the back, until its datagram has at most `most_bytes`. One
/// of each stays.
void shorten(Ack& ack, std::size_t most_bytes);

/// Throws an Error that says what is wrong with it.
Datagram decode_datagram(ByteSpan bytes);

} // namespace sparkwire
