#include "shared/transport/datagram.hpp"

#include "shared/asset/content.hpp"
#include "shared/timeline/flat.hpp"
#include "shared/timeline/record.hpp"

#include "proto/wire_generated.h"

namespace sparkwire {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

constexpr std::size_t checksum_bytes = 4;

proto::Receipt pack(const Receipt& receipt) {
    const std::uint32_t mask[2] = {static_cast<std::uint32_t>(receipt.mask),
                                   static_cast<std::uint32_t>(receipt.mask >> 32)};
    return {receipt.next, mask};
}

Receipt unpack(const proto::Receipt& receipt) {
    return {receipt.next(), receipt.mask()->Get(0) | std::uint64_t{receipt.mask()->Get(1)} << 32};
}

auto pack(Builder& builder, const Hello& hello) {
    return proto::CreateHello(builder, hello.version);
}

auto pack(Builder& builder, const Segment& segment) {
    return proto::CreateSegmentDirect(builder, static_cast<std::uint8_t>(segment.stream), segment.number,
                                      &segment.bytes);
}

auto pack(Builder& builder, const Ack& ack) {
    const proto::Receipt timeline = pack(ack.timeline);
    const proto::Receipt assets = pack(ack.assets);
    const auto wanted = flat::map(ack.wanted, flat::pack);
    return proto::CreateAckDirect(builder, &timeline, &assets, wanted.empty() ? nullptr : &wanted);
}

auto pack(Builder& builder, const Ping& /*ping*/) {
    return proto::CreatePing(builder);
}

auto pack(Builder& builder, const Bye& bye) {
    return proto::CreateBye(builder, builder.CreateString(bye.reason.substr(0, limits::name_bytes)));
}

Segment unpack(const proto::Segment& segment) {
    const auto* bytes = segment.bytes();
    if (segment.stream() > static_cast<std::uint8_t>(Stream::assets)) {
        throw Error("its stream is unknown");
    }
    return {static_cast<Stream>(segment.stream()),
            segment.number(),
            {bytes->data(), bytes->data() + bytes->size()}};
}

Ack unpack(const proto::Ack& ack) {
    return {unpack(*ack.timeline()), unpack(*ack.assets()),
            flat::map(ack.wanted(), wanted_per_ack, "wanted assets",
                      [](const proto::Hash* h) { return flat::unpack(*h); })};
}

Message unpack(const flat::Verified<proto::Datagram>& datagram) {
    switch (datagram->message_type()) {
    case proto::Message::Hello:
        return Hello{datagram->message_as_Hello()->protocol_version()};
    case proto::Message::Segment:
        return unpack(*datagram->message_as_Segment());
    case proto::Message::Ack:
        return unpack(*datagram->message_as_Ack());
    case proto::Message::Ping:
        return Ping{};
    case proto::Message::Bye:
        return Bye{flat::name(datagram->message_as_Bye()->reason())};
    default:
        throw Error("its message is of a kind that this version does not know");
    }
}

} // namespace

Bytes encode(const Datagram& datagram) {
    Builder builder(limits::datagram_bytes);
    const auto finish = [&]<class Packed>(flatbuffers::Offset<Packed> packed) {
        builder.Finish(proto::CreateDatagram(builder, datagram.connection,
                                             proto::MessageTraits<Packed>::enum_value, packed.Union()));
    };
    std::visit([&](const auto& message) { finish(pack(builder, message)); }, datagram.message);
    Bytes bytes = flat::finished_bytes(builder);
    append_u32(bytes, checksum(bytes));
    return bytes;
}

Datagram decode_datagram(ByteSpan bytes) {
    if (bytes.size() > limits::datagram_bytes) {
        throw Error("it is over " + std::to_string(limits::datagram_bytes) + " bytes long");
    }
    const ByteSpan body = bytes.first(bytes.size() - std::min(bytes.size(), checksum_bytes));
    if (body.empty() || checksum(body) != read_u32(bytes.last(checksum_bytes))) {
        throw Error("its checksum is wrong, so it is damaged or is not Sparkwire's");
    }
    const flat::Verified<proto::Datagram> datagram(body, "its content");
    return {datagram->connection(), unpack(datagram)};
}

} // namespace sparkwire
