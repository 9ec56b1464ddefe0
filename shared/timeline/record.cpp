#include "shared/timeline/record.hpp"

#include "shared/engine/program.hpp"
#include "shared/timeline/flat.hpp"

#include "proto/timeline_generated.h"

namespace sparkwire {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;
template <class T>
using Offset = flatbuffers::Offset<T>;

static_assert(sizeof(proto::Place) == 16 && sizeof(proto::Argument) == 8 && sizeof(proto::Deaths) == 8,
              "stored structs can never change size");

constexpr std::size_t length_bytes = 4;

/// A place as a field, which is left out at the origin.
class PlaceField {
public:
    explicit PlaceField(const Place& place) : present_(place != Place{}) {
        const std::int32_t cell[3] = {place.cell(0), place.cell(1), place.cell(2)};
        const std::uint8_t steps[3] = {place.steps_within_cell(0), place.steps_within_cell(1),
                                       place.steps_within_cell(2)};
        packed_ = proto::Place(cell, steps);
    }
    [[nodiscard]] const proto::Place* get() const { return present_ ? &packed_ : nullptr; }

private:
    bool present_;
    proto::Place packed_;
};

Place unpack(const proto::Place* packed) {
    Place place;
    for (flatbuffers::uoffset_t axis = 0; packed != nullptr && axis < 3; ++axis) {
        place.steps[axis] = packed->cell()->Get(axis) * Place::steps_per_block + packed->steps()->Get(axis);
    }
    return place;
}

template <class T>
const std::vector<T>* unless_empty(const std::vector<T>& items) {
    return items.empty() ? nullptr : &items;
}

Offset<proto::Define> pack(Builder& builder, const Define& define) {
    const proto::Hash effect = flat::pack(define.effect);
    const auto textures = flat::map(define.textures, flat::pack);
    return proto::CreateDefineDirect(builder, define.name.c_str(), &effect, unless_empty(textures));
}

Offset<proto::Checkpoint> pack(Builder& builder, const Checkpoint& checkpoint) {
    const auto deaths = flat::map(checkpoint.deaths, [](Deaths d) { return proto::Deaths(d.tick, d.count); });
    return proto::CreateCheckpointDirect(builder, &checkpoint.row, checkpoint.next_ordinal,
                                         unless_empty(deaths), PlaceField(checkpoint.place).get());
}

Offset<proto::Start> pack(Builder& builder, const Start& start) {
    const auto arguments =
        flat::map(start.arguments, [](Argument a) { return proto::Argument(a.parameter, a.value); });
    return proto::CreateStartDirect(
        builder, start.id, start.effect, start.seed, PlaceField(start.place).get(), start.once, start.anchor,
        PlaceField(start.offset).get(), start.world.empty() ? nullptr : start.world.c_str(),
        unless_empty(arguments), start.checkpoint ? pack(builder, *start.checkpoint) : 0);
}

Offset<proto::Stop> pack(Builder& builder, const Stop& stop) {
    return proto::CreateStop(builder, stop.id);
}

Offset<proto::Move> pack(Builder& builder, const Move& move) {
    return proto::CreateMove(builder, move.anchor, PlaceField(move.place).get());
}

template <class Content>
Bytes finish(Builder& builder, Offset<Content> content) {
    builder.Finish(proto::CreateRecord(builder, proto::ContentTraits<Content>::enum_value, content.Union()));
    Bytes bytes;
    bytes.reserve(length_bytes + builder.GetSize());
    append_u32(bytes, builder.GetSize());
    bytes.insert(bytes.end(), builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize());
    return bytes;
}

Define unpack(const proto::Define& define) {
    return {
        flat::name(define.name()), flat::unpack(*define.effect()),
        flat::map(define.textures(), 64, "textures", [](const proto::Hash* h) { return flat::unpack(*h); })};
}

Checkpoint unpack(const proto::Checkpoint& checkpoint) {
    return {flat::map(checkpoint.row(), limits::columns, "columns", [](std::uint32_t lane) { return lane; }),
            checkpoint.next_ordinal(),
            flat::map(checkpoint.deaths(), std::size_t{limits::horizon_seconds} * limits::tick_rate, "deaths",
                      [](const proto::Deaths* d) {
                          return Deaths{d->tick(), d->count()};
                      }),
            unpack(checkpoint.place())};
}

Start unpack(const proto::Start& start) {
    return {start.id(),
            start.effect(),
            start.seed(),
            unpack(start.place()),
            start.once(),
            start.anchor(),
            unpack(start.offset()),
            flat::name(start.world()),
            flat::map(start.arguments(), limits::arguments, "arguments",
                      [](const proto::Argument* a) {
                          return Argument{a->parameter(), a->value()};
                      }),
            start.checkpoint() != nullptr ? std::optional(unpack(*start.checkpoint())) : std::nullopt};
}

Entry unpack(proto::Entry type, const void* entry) {
    switch (type) {
    case proto::Entry::Define:
        return unpack(*static_cast<const proto::Define*>(entry));
    case proto::Entry::Start:
        return unpack(*static_cast<const proto::Start*>(entry));
    case proto::Entry::Stop:
        return Stop{static_cast<const proto::Stop*>(entry)->id()};
    case proto::Entry::Move: {
        const auto* move = static_cast<const proto::Move*>(entry);
        return Move{move->anchor(), unpack(move->place())};
    }
    default:
        throw Error("an entry is of a kind that this version does not know");
    }
}

Frame unpack(const proto::Frame& packed) {
    if (packed.tick() > limits::last_tick) {
        throw Error("a frame's tick is out of range");
    }
    Frame frame{packed.tick()};
    for (flatbuffers::uoffset_t i = 0; packed.entries() != nullptr && i < packed.entries()->size(); ++i) {
        frame.entries.push_back(
            unpack(packed.entries_type()->GetEnum<proto::Entry>(i), packed.entries()->Get(i)));
    }
    return frame;
}

Opening unpack(const proto::Opening& opening) {
    if (opening.simulation_version() > simulation_version) {
        throw Error("it needs simulation version " + std::to_string(opening.simulation_version()) +
                    " and this program has version " + std::to_string(simulation_version) +
                    "; use a newer Sparkwire");
    }
    if (opening.tick_rate() < 1 || opening.tick_rate() > limits::tick_rate ||
        opening.first_tick() > limits::last_tick) {
        throw Error("the opening's tick rate or first tick is out of range");
    }
    return {opening.tick_rate(), opening.first_tick()};
}

Record decode_record(ByteSpan bytes) {
    const flat::Verified<proto::Record> record(bytes, "a record");
    switch (record->content_type()) {
    case proto::Content::Opening:
        return unpack(*record->content_as_Opening());
    case proto::Content::Frame:
        return unpack(*record->content_as_Frame());
    case proto::Content::Asset: {
        const auto* content = record->content_as_Asset()->bytes();
        if (content->size() > limits::asset_bytes) {
            throw Error("an asset is over the size limit");
        }
        return AssetContent{{content->data(), content->data() + content->size()}};
    }
    case proto::Content::Closing:
        return Closing{};
    default:
        throw Error("a record is of a kind that this version does not know");
    }
}

} // namespace

Bytes encode(const Opening& opening) {
    Builder builder;
    return finish(builder,
                  proto::CreateOpening(builder, simulation_version, opening.tick_rate, opening.first_tick));
}

Bytes encode(const Frame& frame) {
    Builder builder;
    std::vector<proto::Entry> types;
    std::vector<Offset<void>> entries;
    const auto add = [&]<class Packed>(Offset<Packed> packed) {
        types.push_back(proto::Entry{proto::EntryTraits<Packed>::enum_value});
        entries.push_back(packed.Union());
    };
    for (const Entry& entry : frame.entries) {
        std::visit([&](const auto& content) { add(pack(builder, content)); }, entry);
    }
    return finish(builder,
                  proto::CreateFrameDirect(builder, frame.tick, unless_empty(types), unless_empty(entries)));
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
        throw Error("a record is over the size limit");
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
