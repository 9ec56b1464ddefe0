#include "shared/simulation/timeline/packed.hpp"

#include "shared/simulation/engine/table.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "shared/simulation/timeline/varint.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>
#include <utility>

#include <bit>

namespace sparkwire {
namespace {

// A head is a kind, a flag, and above them an event's effect number, the size of a set, or 1 for a
// collider's move.
enum Kind : std::uint8_t { plain_event, event_with_arguments, move, stop, drop, jump, turn, setting };
constexpr std::uint64_t kind_mask = 7;
constexpr std::uint64_t next_id_flag = 8;
constexpr int effect_shift = 4;

constexpr std::size_t usual_run_bytes = 512;
constexpr std::size_t usual_event_bytes = 11;

void put_argument(Bytes& bytes, const Argument& argument) {
    put_varint(bytes, argument.parameter);
    append_u32(bytes, to_lane(argument.value));
}

Argument read_argument(VarintReader& reader) {
    return {static_cast<std::uint32_t>(reader.varint()), to_float(read_u32(reader.take(4)))};
}

class Unpacker : public VarintReader {
public:
    using VarintReader::VarintReader;

    Entry next(const std::string& world) {
        const std::uint64_t head = varint();
        const std::uint64_t kind = head & kind_mask;
        require(head >> effect_shift <= UINT32_MAX);
        const bool moves = kind == move || kind == jump || kind == turn;
        Id& id = moves ? last_anchor_ : last_emitter_;
        id += (head & next_id_flag) != 0 ? 1 : difference();
        if (kind == stop || kind == drop) {
            return kind == stop ? Entry(Stop{id}) : Entry(Drop{id});
        }
        if (kind == setting) {
            SetParameters change{id, arguments(head >> (effect_shift + 1))};
            if ((head >> effect_shift & 1) != 0) {
                change.extent = {static_cast<Tick>(varint()), static_cast<std::uint32_t>(varint())};
            }
            return change;
        }
        last_place_ = place_after(last_place_);
        if (moves) {
            Move moved{id, last_place_, kind == jump};
            moved.attitude = kind == turn ? attitude(moved.jumps) : Attitude();
            return head >> effect_shift != 0
                       ? Entry(ColliderMove{id, moved.place, moved.jumps, moved.attitude})
                       : moved;
        }
        Start event{id, static_cast<EffectNumber>(head >> effect_shift), read_u32(take(4)), last_place_,
                    true};
        event.world = world;
        event.arguments = arguments(kind == event_with_arguments ? varint() : 0);
        return event;
    }

private:
    std::vector<Argument> arguments(std::uint64_t count) {
        require(count <= limits::arguments);
        std::vector<Argument> list(count);
        std::ranges::generate(list, [this] { return read_argument(*this); });
        return list;
    }

    Id last_emitter_ = 0;
    Id last_anchor_ = 0;
    Place last_place_;
};

} // namespace

std::optional<PackedEvent> pack_event(const Start& start) {
    if (!start.once || start.anchor != 0 || start.audience != StampedAudience() ||
        start.attitude != Attitude() || start.entity || start.prediction || start.extent || start.target) {
        return std::nullopt;
    }
    const Kind kind = start.arguments.empty() ? plain_event : event_with_arguments;
    PackedEvent event{start.id, start.place, kind | std::uint64_t{start.effect} << effect_shift, start.world,
                      start.seed};
    if (kind == event_with_arguments) {
        put_varint(event.arguments, start.arguments.size());
    }
    for (const Argument& argument : start.arguments) {
        put_argument(event.arguments, argument);
    }
    return event;
}

bool Packer::add(const Entry& entry) {
    if (const auto* moved = std::get_if<Move>(&entry)) {
        put_move(*moved, false);
        return true;
    }
    if (const auto* moved = std::get_if<ColliderMove>(&entry)) {
        put_move({moved->id, moved->place, moved->jumps, moved->attitude}, true);
        return true;
    }
    if (const auto* stopped = std::get_if<Stop>(&entry)) {
        put_head(stop, stopped->id, last_emitter_);
        return true;
    }
    if (const auto* dropped = std::get_if<Drop>(&entry)) {
        put_head(drop, dropped->id, last_emitter_);
        return true;
    }
    if (const auto* change = std::get_if<SetParameters>(&entry)) {
        const std::uint64_t size = 2 * change->arguments.size() + (change->extent ? 1 : 0);
        put_head(setting | size << effect_shift, change->id, last_emitter_);
        for (const Argument& argument : change->arguments) {
            put_argument(bytes_, argument);
        }
        if (change->extent) {
            put_varint(bytes_, change->extent->horizon);
            put_varint(bytes_, change->extent->reach);
        }
        return true;
    }
    const auto* start = std::get_if<Start>(&entry);
    const std::optional<PackedEvent> event = start != nullptr ? pack_event(*start) : std::nullopt;
    return event && add(*event);
}

bool Packer::add(const PackedEvent& event) {
    if (!world_) {
        world_ = event.world;
    } else if (*world_ != event.world) {
        return false;
    }
    put_head(event.head, event.id, last_emitter_);
    put_place(event.place);
    append_u32(bytes_, event.seed);
    bytes_.insert(bytes_.end(), event.arguments.begin(), event.arguments.end());
    return true;
}

void Packer::put_move(const Move& moved, bool is_collider) {
    const bool turns = moved.attitude != Attitude();
    const Kind kind = turns ? turn : moved.jumps ? jump : move;
    put_head(kind | std::uint64_t{is_collider} << effect_shift, moved.anchor, last_anchor_);
    put_place(moved.place);
    if (turns) {
        put_attitude(bytes_, moved.attitude, moved.jumps);
    }
}

void Packer::put_head(std::uint64_t head, Id id, Id& last) {
    bytes_.reserve(usual_run_bytes);
    put_varint(bytes_, head | (id == last + 1 ? next_id_flag : 0));
    if (id != last + 1) {
        put_difference(bytes_, last, id);
    }
    last = id;
}

void Packer::put_place(const Place& place) {
    put_difference(bytes_, last_place_, place);
    last_place_ = place;
}

void put_sample(Bytes& bytes, const Sample& before, const Sample& sample) {
    const bool turns = sample.attitude != before.attitude;
    put_varint(bytes, std::uint64_t{sample.tick - before.tick} << 2 | (turns ? 2 : sample.jumps ? 1 : 0));
    put_difference(bytes, before.place, sample.place);
    if (turns) {
        put_attitude(bytes, sample.attitude, sample.jumps);
    }
}

Path unpack_path(ByteSpan bytes, std::size_t count) {
    VarintReader reader(bytes);
    std::vector<Sample> samples;
    for (Sample sample; !reader.done(); samples.push_back(sample)) {
        const std::uint64_t head = reader.varint();
        VarintReader::require(samples.size() < count && head >> 2 <= limits::last_tick - sample.tick);
        sample = {static_cast<Tick>(sample.tick + (head >> 2)), reader.place_after(sample.place),
                  (head & 1) != 0, sample.attitude};
        sample.attitude = (head & 2) != 0 ? reader.attitude(sample.jumps) : sample.attitude;
    }
    return Path(std::move(samples));
}

Bytes pack_deaths(std::span<const Deaths> deaths) {
    Bytes bytes;
    Tick before = 0;
    for (const auto& [tick, count] : deaths) {
        put_varint(bytes, tick - std::exchange(before, tick));
        put_varint(bytes, count);
    }
    return bytes;
}

std::vector<Deaths> unpack_deaths(ByteSpan bytes) {
    std::vector<Deaths> deaths;
    Tick tick = 0;
    for (VarintReader reader(bytes); !reader.done();) {
        tick += static_cast<Tick>(reader.varint());
        deaths.push_back({tick, static_cast<std::uint32_t>(reader.varint())});
        VarintReader::require(deaths.size() <= limits::history_ticks);
    }
    return deaths;
}

Bytes pack_parameter_changes(std::span<const ParameterChange> changes) {
    Bytes bytes;
    Tick before = 0;
    for (const auto& [tick, argument] : changes) {
        put_varint(bytes, tick - std::exchange(before, tick));
        put_argument(bytes, argument);
    }
    return bytes;
}

std::vector<ParameterChange> unpack_parameter_changes(ByteSpan bytes) {
    std::vector<ParameterChange> changes;
    Tick tick = 0;
    for (VarintReader reader(bytes); !reader.done();) {
        tick += static_cast<Tick>(reader.varint());
        changes.push_back({tick, read_argument(reader)});
    }
    return changes;
}

// By powers of two, so that no frame takes room for much more than its limit.
void make_room_for(std::size_t more, std::vector<Entry>& entries) {
    entries.reserve(std::bit_ceil(std::min<std::size_t>(entries.size() + more, limits::entries_per_frame)));
}

void unpack_run(ByteSpan bytes, const std::string& world, std::vector<Entry>& entries) {
    make_room_for(bytes.size() / usual_event_bytes, entries);
    for (Unpacker unpacker(bytes); !unpacker.done();) {
        if (entries.size() >= limits::entries_per_frame) {
            throw Error("a frame has more than " + std::to_string(limits::entries_per_frame) + " entries");
        }
        entries.push_back(unpacker.next(world));
    }
}

} // namespace sparkwire
