#include "shared/simulation/timeline/footprint.hpp"

namespace sparkwire {
namespace {

template <class Item>
std::size_t items_in(const std::vector<Item>& items) {
    return items.size() * sizeof(Item);
}

std::size_t items_in(const Names& names) {
    std::size_t bytes = 0;
    for (const std::string& name : names) {
        bytes += sizeof(std::string) + name.size();
    }
    return bytes;
}

/// Its share of them. It does not read the names, since thousands of entries may have the same ones.
std::size_t items_in(const StampedAudience& audience) {
    const Audience& names = audience.names();
    const std::size_t count = names.viewers.size() + names.groups.size() + names.except.size();
    return count * (sizeof(std::string) + limits::name_bytes) / std::max<std::size_t>(audience.copies(), 1);
}

std::size_t items_in(const Start& start) {
    return start.world.size() + items_in(start.arguments) + items_in(start.audience) +
           (start.target ? sizeof(EmitterTarget) : 0) +
           (start.prediction ? start.prediction->viewer.size() : 0);
}

template <class Change>
std::size_t items_in(const std::vector<Dated<Change>>& changes) {
    std::size_t bytes = 0;
    for (const Dated<Change>& dated : changes) {
        bytes += footprint(dated.change);
    }
    return bytes;
}

} // namespace

std::size_t footprint(const Checkpoint& checkpoint) {
    std::size_t bytes = 0;
    for (const PartState& state : checkpoint) {
        bytes += sizeof(PartState) + items_in(state.row) + items_in(state.deaths);
    }
    return bytes;
}

std::size_t footprint(const Define& define) {
    return sizeof(Define) + define.name.size() + items_in(define.textures);
}

std::size_t footprint(const EmitterHistory& history) {
    std::size_t bytes = sizeof(EmitterHistory) + items_in(history.start) + history.path.bytes() +
                        history.target_path.bytes() + items_in(history.audience_changes) +
                        items_in(history.parameter_changes) +
                        (history.checkpoint ? footprint(*history.checkpoint) : 0);
    for (const AudienceChange& change : history.audience_changes) {
        bytes += items_in(change.audience) + (change.checkpoint ? footprint(*change.checkpoint) : 0);
    }
    return bytes;
}

std::size_t footprint(const Terms& terms) {
    constexpr std::size_t setting_bytes = 48;
    return sizeof(Terms) + terms.viewer.size() + terms.settings.size() * setting_bytes +
           (terms.groups ? items_in(*terms.groups) : 0);
}

std::size_t footprint(const ViewerGrant& given) {
    const Grant& grant = given.grant;
    return footprint(Terms{given.viewer, false, grant.settings, grant.groups}) +
           items_in(grant.worlds.value_or(Names()));
}

std::size_t footprint(const BlockType& type) {
    return sizeof(BlockType) + type.name.size() + type.medium.size() + items_in(type.solids) +
           (type.ambient ? items_in(type.ambient->arguments) : 0);
}

std::size_t footprint(const Edit& edit) {
    return sizeof(Edit) + edit.world.size() + items_in(edit.runs);
}

std::size_t footprint(const Attractor& attractor) {
    return sizeof(Attractor) + attractor.world.size() + items_in(attractor.audience);
}

// With what an environment adds to it.
std::size_t footprint(const Collider& collider) {
    constexpr std::size_t linked_bytes = 512;
    if (!collider.is_open()) {
        return sizeof(Collider) + linked_bytes;
    }
    const ColliderBody& body = *collider.body;
    std::size_t bytes = sizeof(Collider) + linked_bytes + items_in(collider.audience) + sizeof(ColliderBody) +
                        body.world.size() + 3 * items_in(body.pieces) +
                        (body.surface ? body.surface->size() : 0);
    for (const auto& [material, surface] : body.surfaces) {
        bytes += 3 * sizeof(std::string) + material.size() + surface.size();
    }
    return bytes;
}

std::size_t footprint(std::span<const Dated<Collider>> states) {
    std::size_t bytes = states.size_bytes();
    for (std::size_t i = 0; i < states.size(); ++i) {
        const bool shares = i != 0 && states[i].change.body.get() == states[i - 1].change.body.get();
        bytes += shares ? 0 : footprint(states[i].change);
    }
    return bytes;
}

std::size_t footprint(const Frame& frame) {
    const Cases beyond_entry{
        [](const Start& start) { return items_in(start); },
        [](const Readdress& change) { return items_in(change.audience); },
        [](const SetParameters& change) { return items_in(change.arguments); },
        [](const Marker& marker) { return marker.name.size(); },
        [](const Clear& clear) { return clear.world.size(); },
        [](const Pin& pin) { return pin.viewer.size() + (pin.location ? pin.location->world.size() : 0); },
        [](const ChunkHistory& history) {
            return history.world.size() + items_in(history.blocks) + items_in(history.edits);
        },
        [](const AttractorHistory& history) { return items_in(history.states); },
        [](const ColliderHistory& history) { return footprint(history.states); },
        [](const auto& other) -> std::size_t {
            if constexpr (requires { footprint(other); }) {
                return footprint(other);
            } else {
                return 0;
            }
        }};
    std::size_t bytes = sizeof(Frame) + items_in(frame.entries);
    for (const Entry& entry : frame.entries) {
        bytes += std::visit(beyond_entry, entry);
    }
    return bytes;
}

} // namespace sparkwire
