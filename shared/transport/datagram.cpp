#include "shared/transport/datagram.hpp"

#include "shared/asset/content.hpp"
#include "shared/timeline/flat_frame.hpp"

#include "proto/wire_generated.h"

namespace sparkwire {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

constexpr std::size_t checksum_bytes = 4;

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
    const proto::Place place = flat::pack_place(request.vantage.place);
    const std::string& world = request.vantage.world;
    return proto::CreateRequestDirect(builder, request.sequence, world.empty() ? nullptr : world.c_str(),
                                      &place, request.off, request.byte_rate);
}

Request unpack(const proto::Request* request) {
    if (request == nullptr) {
        return {};
    }
    return {request->sequence(),
            {flat::name(request->world()), flat::unpack_place(request->place())},
            request->off(),
            std::max(request->byte_rate(), limits::least_byte_rate)};
}

auto pack(Builder& builder, const Hello& hello) {
    return proto::CreateHelloDirect(builder, hello.version, hello.viewer.c_str(),
                                    pack(builder, hello.request));
}

auto pack(Builder& builder, const Segment& segment) {
    return proto::CreateSegmentDirect(builder, static_cast<std::uint8_t>(segment.stream), segment.number,
                                      &segment.bytes, segment.repeat, segment.round_trip.count());
}

auto pack(Builder& builder, const Ack& ack) {
    const auto receipts = flat::map(ack.receipts, [](const Receipt& receipt) {
        return proto::Receipt(receipt.next, split(receipt.mask));
    });
    const auto wanted = flat::map(ack.wanted, flat::pack);
    const Prompt given = ack.prompt.value_or(Prompt());
    const proto::Prompt prompt(static_cast<std::uint32_t>(given.stream), given.number);
    return proto::CreateAckDirect(builder, &receipts, wanted.empty() ? nullptr : &wanted,
                                  pack(builder, ack.request), ack.prompt ? &prompt : nullptr);
}

auto pack(Builder& builder, const Ping& /*ping*/) {
    return proto::CreatePing(builder);
}

auto pack(Builder& builder, const Bye& bye) {
    return proto::CreateBye(builder, builder.CreateString(bye.reason.substr(0, limits::name_bytes)),
                            bye.rejoin);
}

Segment unpack(const proto::Segment& segment) {
    const auto* bytes = segment.bytes();
    return {stream_numbered(segment.stream()),
            segment.number(),
            {bytes->data(), bytes->data() + bytes->size()},
            segment.repeat(),
            RoundTripReport(segment.round_trip())};
}

Ack unpack(const proto::Ack& packed) {
    if (packed.receipts()->size() != stream_count) {
        throw Error("it does not have a receipt for each stream");
    }
    Ack ack{.wanted = flat::map(packed.wanted(), wanted_per_ack, "wanted assets",
                                [](const proto::Hash* h) { return flat::unpack(*h); }),
            .request = unpack(packed.request())};
    for (flatbuffers::uoffset_t i = 0; i < stream_count; ++i) {
        ack.receipts[i] = {packed.receipts()->Get(i)->next(), joined(packed.receipts()->Get(i)->mask())};
    }
    if (packed.prompt() != nullptr) {
        ack.prompt = {stream_numbered(packed.prompt()->stream()), packed.prompt()->number()};
    }
    return ack;
}

Message unpack(const flat::Verified<proto::Datagram>& datagram) {
    switch (datagram->message_type()) {
    case proto::Message::Hello: {
        const proto::Hello& hello = *datagram->message_as_Hello();
        return Hello{hello.protocol_version(), flat::name(hello.viewer()), unpack(hello.request())};
    }
    case proto::Message::Segment:
        return unpack(*datagram->message_as_Segment());
    case proto::Message::Ack:
        return unpack(*datagram->message_as_Ack());
    case proto::Message::Ping:
        return Ping{};
    case proto::Message::Bye:
        return Bye{flat::name(datagram->message_as_Bye()->reason()), datagram->message_as_Bye()->rejoin()};
    default:
        throw Error("its message is of a kind that this version does not know");
    }
}

} // namespace

Bytes encode(const Datagram& datagram) {
    Builder builder(limits::datagram_bytes);
    const proto::Wide connection = split(datagram.connection);
    const auto finish = [&]<class Packed>(flatbuffers::Offset<Packed> packed) {
        builder.Finish(proto::CreateDatagram(builder, &connection, proto::MessageTraits<Packed>::enum_value,
                                             packed.Union()));
    };
    std::visit([&](const auto& message) { finish(pack(builder, message)); }, datagram.message);
    Bytes bytes = flat::finished_bytes(builder);
    seal(bytes);
    return bytes;
}

Datagram decode_datagram(ByteSpan bytes) {
    if (bytes.size() > limits::datagram_bytes) {
        throw Error("it is over " + std::to_string(limits::datagram_bytes) + " bytes long");
    }
    if (!is_sealed(bytes)) {
        throw Error("its checksum is wrong, so it is damaged or is not Sparkwire's");
    }
    const flat::Verified<proto::Datagram> datagram(bytes.first(bytes.size() - checksum_bytes), "its content");
    return {joined(*datagram->connection()), unpack(datagram)};
}

} // namespace sparkwire
