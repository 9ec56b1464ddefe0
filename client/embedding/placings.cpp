#include "client/embedding/placings.hpp"

#include "shared/builder/command_builder.hpp"

#include <fmt/core.h>

namespace sparkwire {

void Placings::place(std::uint64_t entity, const Pose& pose) {
    place_of(pose.at);
    attitude_of(pose);
    if (poses_.size() == limits::anchors && !poses_.contains(entity)) {
        throw Error(
            fmt::format("{} entities have been placed in this frame, which is the limit", limits::anchors));
    }
    poses_[entity] = {{pose.at, pose.yaw, pose.pitch, pose.roll}};
}

std::optional<Retouch::Tie> Placings::tie_of(const Start& start) const {
    const auto found = start.entity ? poses_.find(*start.entity) : poses_.end();
    return found != poses_.end() ? std::optional(Retouch::Tie{found->second.pose, start.offset})
                                 : std::nullopt;
}

void Placings::note_time() {
    if (std::exchange(has_drawn_, false)) {
        std::erase_if(poses_, [](const auto& entry) { return entry.second.is_old; });
        for (auto& [entity, placing] : poses_) {
            placing.is_old = true;
        }
    }
}

} // namespace sparkwire
