#include "shared/simulation/timeline/record.hpp"

#include "shared/simulation/engine/program.hpp"
#include "shared/simulation/timeline/flat_frame.hpp"
#include "shared/simulation/timeline/flat_growth.hpp"

namespace sparkwire {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

constexpr std::size_t length_bytes = 4;

template <class Content>
Bytes finish(Builder& builder, flatbuffers::Offset<Content> content) {
    builder.Finish(proto::CreateRecord(builder, proto::ContentTraits<Content>::enum_value, content.Union()));
    Bytes bytes;
    bytes.reserve(length_bytes + builder.GetSize());
    append_u32(bytes, builder.GetSize());
    bytes.insert(bytes.end(), builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize());
    return bytes;
}

Opening unpack(const proto::Opening& opening) {
    if (opening.simulation_version() > simulation_version) {
        throw Error("it needs simulation version " + std::to_string(opening.simulation_version()) +
                    " and this program has version " + std::to_string(simulation_version) +
                    "; use a newer Sparkwire");
    }
    if (opening.tick_rate() < 1 || opening.tick_rate() > limits::tick_rate ||
        !(opening.speed() >= limits::least_speed && opening.speed() <= limits::speed)) {
        throw Error("the opening's speed is out of range, or its tick rate is not from 1 to " +
                    std::to_string(limits::tick_rate));
    }
    const auto labels = flat::map(opening.labels(), limits::labels, "labels", [](const proto::Label* label) {
        return std::pair(flat::name(label->key()), flat::name(label->value()));
    });
    return {opening.timeline(),
            opening.tick_rate(),
            opening.speed(),
            opening.started(),
            {labels.begin(), labels.end()},
            flatbuffers::GetString(opening.scope()).substr(0, 2 * limits::name_bytes),
            opening.simulation_version(),
            opening.lost_from()};
}

Record decode_record(ByteSpan bytes) {
    flat::limit_growth_of_record(bytes);
    const flat::Verified<proto::Record> record(bytes, "a record");
    switch (record->content_type()) {
    case proto::Content::Opening:
        return unpack(*record->content_as_Opening());
    case proto::Content::Frame:
        return flat::unpack_frame(*record->content_as_Frame());
    case proto::Content::Asset: {
        const auto* content = record->content_as_Asset()->bytes();
        if (content->size() > limits::asset_bytes) {
            throw Error("an asset is over the limit of " +
                        std::to_string(limits::asset_bytes / limits::mebibyte) + " MiB");
        }
        return AssetContent{{content->data(), content->data() + content->size()}};
    }
    case proto::Content::Pointer:
        return Pointer{flat::unpack(*record->content_as_Pointer()->hash()),
                       record->content_as_Pointer()->offset()};
    case proto::Content::Closing:
        return Closing{};
    default:
        throw Error("a record is of a kind that this version does not know");
    }
}

} // namespace

Bytes encode(const Opening& opening) {
    Builder builder;
    const auto labels = flat::map(opening.labels, [&](const auto& label) {
        return proto::CreateLabelDirect(builder, label.first.c_str(), label.second.c_str());
    });
    return finish(builder,
                  proto::CreateOpeningDirect(builder, opening.version, opening.timeline, opening.tick_rate,
                                             opening.speed, opening.started, flat::unless_empty(labels),
                                             flat::unless_empty(opening.scope), opening.lost_from));
}

Bytes encode(const Frame& frame) {
    Builder builder;
    return finish(builder, flat::pack_frame(builder, frame));
}

Bytes encode(const SplicedFrame& spliced) {
    Builder builder;
    return finish(builder, flat::pack_frame(builder, spliced.frame, spliced.events));
}

Bytes encode(const Pointer& pointer) {
    Builder builder;
    const proto::Hash hash = flat::pack(pointer.hash);
    return finish(builder, proto::CreatePointer(builder, &hash, pointer.offset));
}

Bytes encode(const AssetContent& asset) {
    Builder builder;
    return finish(builder, proto::CreateAssetDirect(builder, &asset.bytes));
}

Bytes encode(const Closing& /*closing*/) {
    Builder builder;
    return finish(builder, proto::CreateClosing(builder));
}

void RecordReader::feed(ByteSpan bytes) {
    if (used_ > waiting()) {
        buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(used_));
        used_ = 0;
    }
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
}

std::optional<Record> RecordReader::next() {
    const ByteSpan rest = ByteSpan(buffer_).subspan(used_);
    if (rest.size() < length_bytes) {
        return std::nullopt;
    }
    const std::size_t length = read_u32(rest);
    if (length > limits::record_bytes) {
        throw Error("a record is over the limit of " +
                    std::to_string(limits::record_bytes / limits::mebibyte) + " MiB");
    }
    if (rest.size() < length_bytes + length) {
        return std::nullopt;
    }
    used_ += length_bytes + length;
    return decode_record(rest.subspan(length_bytes, length));
}

void append_u32(Bytes& bytes, std::uint32_t value) {
    for (int shift = 0; shift < 32; shift += 8) {
        bytes.push_back(static_cast<std::uint8_t>(value >> shift));
    }
}

std::uint32_t read_u32(ByteSpan bytes) {
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < 4; ++i) {
        value |= std::uint32_t{bytes[i]} << (8 * i);
    }
    return value;
}

} // namespace sparkwire
