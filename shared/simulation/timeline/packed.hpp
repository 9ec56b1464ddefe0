// The commonest entries, and the lists in histories, in a few bytes each, as differences from the one before.
// docs/internals/timeline.md has the layout.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

namespace sparkwire {

/// An event, packed as far as it can be without knowing what comes before it in a run.
struct PackedEvent {
    Id id = 0;
    Place place;
    std::uint64_t head = 0;
    std::string world;
    std::uint32_t seed = 0;
    Bytes arguments;
};

/// Nothing if it is of a kind that is not packed.
std::optional<PackedEvent> pack_event(const Start& start);

/// A frame, some of whose events are packed already.
struct SplicedFrame {
    struct Event {
        std::size_t entries_before = 0;
        const PackedEvent* packed = nullptr;
    };

    Frame frame;
    std::vector<Event> events; ///< in order
};

/// One run of entries.
class Packer {
public:
    /// Appends the entry, unless it is of a kind that is not packed or is an event in another world than the
    /// rest.
    bool add(const Entry& entry);
    bool add(const PackedEvent& event);

    [[nodiscard]] const Bytes& bytes() const { return bytes_; }
    [[nodiscard]] std::string world() const { return world_.value_or(""); }

private:
    void put_move(const Move& moved, bool is_collider);
    void put_head(std::uint64_t head, Id id, Id& last);
    void put_place(const Place& place);

    Bytes bytes_;
    std::optional<std::string> world_;
    Id last_emitter_ = 0;
    Id last_anchor_ = 0;
    Place last_place_;
};

/// The first of a path comes after `Sample()`.
void put_sample(Bytes& bytes, const Sample& before, const Sample& sample);
Bytes pack_deaths(std::span<const Deaths> deaths);
Bytes pack_parameter_changes(std::span<const ParameterChange> changes);

/// Each throws an Error if the bytes are malformed, or hold over `count` samples.
Path unpack_path(ByteSpan bytes, std::size_t count);
std::vector<Deaths> unpack_deaths(ByteSpan bytes);
std::vector<ParameterChange> unpack_parameter_changes(ByteSpan bytes);

/// Appends a run's entries. Throws an Error if it is malformed, or if `entries` would pass their limit.
void unpack_run(ByteSpan bytes, const std::string& world, std::vector<Entry>& entries);

/// Reserves for about so many more. Entries are large, so growing one at a time is slow.
void make_room_for(std::size_t more, std::vector<Entry>& entries);

} // namespace sparkwire
