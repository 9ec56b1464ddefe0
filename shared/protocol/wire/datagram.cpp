#include "shared/protocol/wire/datagram.hpp"

#include "proto/wire_generated.h"
#include "shared/simulation/timeline/flat_frame.hpp"
#include "shared/simulation/timeline/record.hpp"

#include <fmt/core.h>

#include <utility>

namespace sparkwire {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

// Every viewer is sent a segment at every tick, and a table would add 50 bytes to each. So a datagram's first
// byte is 0 for a table, or else begins a segment's fixed header.
constexpr std::uint8_t table_mark = 0;
constexpr std::uint8_t repeat_mark = 0x80;
constexpr std::uint8_t prompt_mark = 0x40;
constexpr std::uint8_t copy_mark = 0x10; ///< times the number of copies

proto::Wide split(std::uint64_t bits) {
    return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
}

std::uint64_t joined(const proto::Wide& halves) {
    return halves.low() | std::uint64_t{halves.high()} << 32;
}

Stream stream_numbered(std::uint32_t number) {
    if (number >= stream_count) {
        throw Error("its stream is unknown");
    }
    return static_cast<Stream>(number);
}

auto pack(Builder& builder, const Request& request) {
    const proto::Place place = flat::pack_place(request.location.place);
    return proto::CreateRequestDirect(builder, request.sequence, flat::unless_empty(request.location.world),
                                      &place, request.off, request.byte_rate);
}

Request unpack(const proto::Request* request) {
    if (request == nullptr) {
        return {};
    }
    return {std::max(request->sequence(), 1U),
            {flat::name(request->world()), flat::unpack_place(request->place())},
            request->off(),
            std::max(request->byte_rate(), limits::least_byte_rate)};
}

auto pack(Builder& builder, const Hello& hello) {
    return proto::CreateHelloDirect(builder, hello.version, flat::unless_empty(hello.viewer),
                                    pack(builder, hello.request), flat::unless_empty(hello.token),
                                    hello.returning);
}

auto pack(Builder& builder, const HelloPart& part) {
    return proto::CreateHello(
        builder, protocol_version, 0, 0, 0, false,
        proto::CreateHelloPartDirect(builder, part.checksum, part.index, part.count, &part.bytes));
}

auto pack(Builder& builder, const Ack& ack) {
    const auto next = flat::map(ack.receipts, [](const Receipt& receipt) { return receipt.next; });
    std::vector<proto::ByteRange> ranges;
    for (std::uint32_t stream = 0; stream < stream_count; ++stream) {
        for (const ByteRange& range : ack.receipts[stream].ranges) {
            ranges.emplace_back(stream, range.begin, range.end);
        }
    }
    const auto wanted = flat::map(ack.wanted, flat::pack);
    const Prompt given = ack.prompt.value_or(Prompt());
    const proto::Prompt prompt(static_cast<std::uint32_t>(given.stream), given.offset);
    return proto::CreateAckDirect(builder, &next, flat::unless_empty(wanted), pack(builder, ack.request),
                                  ack.prompt ? &prompt : nullptr, flat::unless_empty(ranges), ack.probe,
                                  ack.recovered);
}

auto pack(Builder& builder, const Ping& /*ping*/) {
    return proto::CreatePing(builder);
}

auto pack(Builder& builder, const Bye& bye) {
    return proto::CreateBye(builder, builder.CreateString(bye.reason.substr(0, limits::name_bytes)),
                            static_cast<proto::Welcome>(bye.welcome), bye.version);
}

std::uint16_t read_u16(ByteSpan bytes) {
    return static_cast<std::uint16_t>(bytes[0] | bytes[1] << 8);
}

void append_u16(Bytes& bytes, std::size_t value) {
    bytes.push_back(value & 0xff);
    bytes.push_back(value >> 8 & 0xff);
}

Datagram decode_segment(ByteSpan bytes) {
    const auto take = [&](std::size_t count) {
        flat::require(count <= bytes.size(), "it is too short");
        return std::exchange(bytes, bytes.subspan(count)).first(count);
    };
    const ByteSpan header = take(segment_header_bytes);
    Segment segment{.stream = stream_numbered(header[0] % copy_mark - 1),
                    .offset = read_u32(header.subspan(9)),
                    .repeat = (header[0] & repeat_mark) != 0,
                    .prompts = (header[0] & prompt_mark) != 0,
                    .round_trip = RoundTripReport(read_u16(header.subspan(13)))};
    segment.copies.resize(header[0] % prompt_mark / copy_mark);
    flat::require(segment.copies.size() <= copies_per_segment, "it has too many copies");
    for (Bytes& copy : segment.copies) {
        const ByteSpan content = take(read_u16(take(copy_header_bytes)));
        copy.assign(content.begin(), content.end());
    }
    segment.bytes.assign(bytes.begin(), bytes.end());
    return {joined({read_u32(header.subspan(1)), read_u32(header.subspan(5))}), std::move(segment)};
}

HelloPart unpack(const proto::HelloPart& part) {
    flat::require(part.index() < part.count() && part.count() <= most_hello_parts,
                  "it is a part that no Hello has");
    return {part.checksum(), part.index(), part.count(), {part.bytes()->begin(), part.bytes()->end()}};
}

Ack unpack(const proto::Ack& packed) {
    flat::require(packed.next()->size() == stream_count, "it does not have a receipt for each stream");
    Ack ack{.wanted = flat::map(packed.wanted(), wanted_per_ack, "wanted assets",
                                [](const proto::Hash* h) { return flat::unpack(*h); }),
            .request = unpack(packed.request()),
            .probe = packed.probe(),
            .recovered = packed.recovered()};
    for (flatbuffers::uoffset_t i = 0; i < stream_count; ++i) {
        ack.receipts[i].next = packed.next()->Get(i);
    }
    for (flatbuffers::uoffset_t i = 0; i < flatbuffers::VectorLength(packed.ranges()); ++i) {
        const proto::ByteRange& range = *packed.ranges()->Get(i);
        auto& ranges = ack.receipts[static_cast<std::size_t>(stream_numbered(range.stream()))].ranges;
        flat::require(ranges.size() < ranges_per_receipt, "it has too many ranges for a stream");
        ranges.push_back({range.begin(), range.end()});
    }
    if (packed.prompt() != nullptr) {
        ack.prompt = {stream_numbered(packed.prompt()->stream()), packed.prompt()->offset()};
    }
    return ack;
}

Message unpack(const flat::Verified<proto::Datagram>& datagram) {
    switch (datagram->message_type()) {
    case proto::Message::Hello: {
        const proto::Hello& hello = *datagram->message_as_Hello();
        if (hello.part() != nullptr) {
            return hello.protocol_version() == protocol_version ? Message(unpack(*hello.part()))
                                                                : Message(Hello{hello.protocol_version()});
        }
        return Hello{hello.protocol_version(), flat::name(hello.viewer()), unpack(hello.request()),
                     flatbuffers::GetString(hello.token()), hello.returning()};
    }
    case proto::Message::Ack:
        return unpack(*datagram->message_as_Ack());
    case proto::Message::Ping:
        return Ping{};
    case proto::Message::Bye: {
        const proto::Bye& bye = *datagram->message_as_Bye();
        return Bye{flat::name(bye.reason()), std::min(static_cast<Welcome>(bye.welcome()), Welcome::now),
                   bye.protocol_version()};
    }
    default:
        throw Error("its message is of a kind that this version does not know");
    }
}

} // namespace

std::string version_mismatch(std::uint32_t server, std::uint32_t viewer) {
    return fmt::format("the server speaks protocol version {} and the viewer version {}; upgrade the {}",
                       server, viewer, server < viewer ? "server" : "viewer");
}

Bytes encode(ConnectionId connection, const Segment& segment) {
    Bytes bytes;
    bytes.reserve(segment_header_bytes + segment.bytes.size());
    bytes.push_back((static_cast<std::uint8_t>(segment.stream) + 1) | (segment.repeat ? repeat_mark : 0) |
                    (segment.prompts ? prompt_mark : 0) | segment.copies.size() * copy_mark);
    append_u32(bytes, split(connection).low());
    append_u32(bytes, split(connection).high());
    append_u32(bytes, segment.offset);
    append_u16(bytes, segment.round_trip.count());
    for (const Bytes& copy : segment.copies) {
        append_u16(bytes, copy.size());
        bytes.insert(bytes.end(), copy.begin(), copy.end());
    }
    bytes.insert(bytes.end(), segment.bytes.begin(), segment.bytes.end());
    return bytes;
}

Bytes encode(const Datagram& datagram) {
    const auto as_table = [&](const auto& message) {
        Builder builder;
        const proto::Wide connection = split(datagram.connection);
        const auto finish = [&]<class Packed>(flatbuffers::Offset<Packed> packed) {
            builder.Finish(proto::CreateDatagram(builder, &connection,
                                                 proto::MessageTraits<Packed>::enum_value, packed.Union()));
        };
        finish(pack(builder, message));
        Bytes bytes(std::size_t{1} + builder.GetSize(), table_mark);
        std::copy_n(builder.GetBufferPointer(), builder.GetSize(), bytes.begin() + 1);
        return bytes;
    };
    return std::visit(
        Cases{[&](const Segment& segment) { return encode(datagram.connection, segment); }, as_table},
        datagram.message);
}

void shorten(Ack& ack, std::size_t most_bytes) {
    // An item that is not the last of its vector takes just its own size.
    std::size_t bytes = encode(Datagram{0, ack}).size();
    for (; bytes > most_bytes && ack.wanted.size() > 1; bytes -= sizeof(proto::Hash)) {
        ack.wanted.pop_back();
    }
    const auto count_of = [](const Receipt& receipt) { return receipt.ranges.size(); };
    for (std::size_t count =
             count_of(ack.receipts[0]) + count_of(ack.receipts[1]) + count_of(ack.receipts[2]);
         bytes > most_bytes && count > 1; bytes -= sizeof(proto::ByteRange), --count) {
        std::ranges::max_element(ack.receipts, {}, count_of)->ranges.pop_back();
    }
}

Datagram decode_datagram(ByteSpan bytes) {
    if (bytes.size() > limits::datagram_bytes) {
        throw Error("it is over " + std::to_string(limits::datagram_bytes) + " bytes long");
    }
    if (bytes.empty() || bytes[0] != table_mark) {
        return decode_segment(bytes);
    }
    const flat::Verified<proto::Datagram> datagram(bytes.subspan(1), "its content");
    return {joined(*datagram->connection()), unpack(datagram)};
}

} // namespace sparkwire
