#include "shared/timeline/packed.hpp"

#include "shared/engine/table.hpp"
#include "shared/text/limits.hpp"
#include "shared/timeline/record.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {
namespace {

// A head is a kind, a flag, and above them an event's effect number.
enum Kind : std::uint8_t { plain_event, event_with_arguments, move, stop, drop, jump, turn };
constexpr std::uint64_t kind_mask = 7;
constexpr std::uint64_t next_id_flag = 8;
constexpr int effect_shift = 4;

constexpr std::size_t usual_run_bytes = 512;

void put_varint(Bytes& bytes, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        bytes.push_back(static_cast<std::uint8_t>(number | 0x80));
    }
    bytes.push_back(static_cast<std::uint8_t>(number));
}

/// Zigzag: 0, -1, 1, -2 become 0, 1, 2, 3.
void put_difference(Bytes& bytes, std::uint64_t from, std::uint64_t to) {
    const std::uint64_t difference = to - from;
    put_varint(bytes, difference << 1 ^ (0 - (difference >> 63)));
}

class Unpacker {
public:
    explicit Unpacker(ByteSpan bytes) : rest_(bytes) {}

    [[nodiscard]] bool done() const { return rest_.empty(); }

    Entry next(const std::string& world) {
        const std::uint64_t head = varint();
        const std::uint64_t kind = head & kind_mask;
        require(kind <= turn && head >> effect_shift < limits::effects);
        const bool moves = kind == move || kind == jump || kind == turn;
        Id& id = moves ? last_anchor_ : last_emitter_;
        id += (head & next_id_flag) != 0 ? 1 : difference();
        if (kind == stop || kind == drop) {
            return kind == stop ? Entry(Stop{id}) : Entry(Drop{id});
        }
        for (std::int64_t& steps : last_place_.steps) {
            steps = static_cast<std::int64_t>(static_cast<std::uint64_t>(steps) + difference());
            require(steps >> Place::fraction_bits ==
                    static_cast<std::int32_t>(steps >> Place::fraction_bits));
        }
        if (moves) {
            return kind == turn ? turning(id) : Move{id, last_place_, kind == jump};
        }
        Start event{id, static_cast<EffectNumber>(head >> effect_shift), read_u32(take(4)), last_place_,
                    true};
        event.world = world;
        const std::uint64_t count = kind == event_with_arguments ? varint() : 0;
        require(count <= limits::arguments);
        for (std::uint64_t i = 0; i < count; ++i) {
            event.arguments.push_back({static_cast<std::uint32_t>(varint()), to_float(read_u32(take(4)))});
        }
        return event;
    }

private:
    static void require(bool holds) {
        if (!holds) {
            throw Error("a run of packed entries is malformed");
        }
    }

    Move turning(Id anchor) {
        const std::array numbers{varint(), varint(), varint(), varint(), varint()};
        require(std::ranges::max(numbers) <= UINT16_MAX);
        const auto number = [&](std::size_t i) { return static_cast<std::uint16_t>(numbers[i]); };
        const Attitude attitude{{number(0), number(1), number(2)}, number(3), (number(4) & 2) != 0};
        require(attitude.is_valid());
        return {anchor, last_place_, (number(4) & 1) != 0, attitude};
    }

    ByteSpan take(std::size_t count) {
        require(count <= rest_.size());
        const ByteSpan taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }

    std::uint64_t varint() {
        std::uint64_t number = 0;
        for (int shift = 0;; shift += 7) {
            require(shift < 64);
            const std::uint8_t byte = take(1)[0];
            number |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) {
                return number;
            }
        }
    }

    std::uint64_t difference() {
        const std::uint64_t zigzag = varint();
        return zigzag >> 1 ^ (0 - (zigzag & 1));
    }

    ByteSpan rest_;
    Id last_emitter_ = 0;
    Id last_anchor_ = 0;
    Place last_place_;
};

} // namespace

bool Packer::add(const Entry& entry) {
    if (const auto* moved = std::get_if<Move>(&entry)) {
        const Attitude& attitude = moved->attitude;
        const bool turns = attitude != Attitude();
        put_head(turns ? turn : moved->jumps ? jump : move, moved->anchor, last_anchor_);
        put_place(moved->place);
        if (turns) {
            for (const std::uint16_t angle : attitude.angles) {
                put_varint(bytes_, angle);
            }
            put_varint(bytes_, attitude.size);
            put_varint(bytes_, (moved->jumps ? 1 : 0) | (attitude.sneaking ? 2 : 0));
        }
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
    const auto* event = std::get_if<Start>(&entry);
    if (event == nullptr || !event->once || event->anchor != 0 || !event->audience.is_everyone() ||
        event->attitude != Attitude() || event->entity || event->prediction ||
        (world_ && *world_ != event->world)) {
        return false;
    }
    world_ = event->world;
    const Kind kind = event->arguments.empty() ? plain_event : event_with_arguments;
    put_head(kind | std::uint64_t{event->effect} << effect_shift, event->id, last_emitter_);
    put_place(event->place);
    append_u32(bytes_, event->seed);
    if (kind == event_with_arguments) {
        put_varint(bytes_, event->arguments.size());
    }
    for (const Argument& argument : event->arguments) {
        put_varint(bytes_, argument.parameter);
        append_u32(bytes_, to_lane(argument.value));
    }
    return true;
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
    for (std::size_t axis = 0; axis < 3; ++axis) {
        put_difference(bytes_, static_cast<std::uint64_t>(last_place_.steps[axis]),
                       static_cast<std::uint64_t>(place.steps[axis]));
    }
    last_place_ = place;
}

void unpack_run(ByteSpan bytes, const std::string& world, std::vector<Entry>& entries) {
    for (Unpacker unpacker(bytes); !unpacker.done();) {
        if (entries.size() >= limits::entries_per_frame) {
            throw Error("a frame has more than " + std::to_string(limits::entries_per_frame) + " entries");
        }
        entries.push_back(unpacker.next(world));
    }
}

} // namespace sparkwire
