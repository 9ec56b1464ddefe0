// The events that one frame has begun, packed once for all the viewers who see them.
//
// Sharing decides nothing. A viewer's feed chooses its events as it does any other emitter, and then takes
// their packed form from here. The bytes that it is sent are the same as if it had packed them itself.
#pragma once

#include "shared/simulation/history/history.hpp"
#include "shared/simulation/timeline/packed.hpp"

namespace sparkwire {

class PackedEvents {
public:
    /// Call it after each frame that `history` records.
    void pack(const History& history);

    /// Null unless the emitter has just begun, and is packed here.
    [[nodiscard]] const PackedEvent* find(Id id) const {
        const std::optional<PackedEvent>& event = by_id_[id & (by_id_.size() - 1)];
        return event && event->id == id ? &*event : nullptr;
    }

private:
    /// By the id's low bits. A frame's ids are mostly consecutive, so an event seldom displaces another.
    std::vector<std::optional<PackedEvent>> by_id_ = {std::nullopt};
};

} // namespace sparkwire
