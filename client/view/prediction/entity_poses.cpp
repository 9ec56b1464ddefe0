#include "client/view/prediction/entity_poses.hpp"

#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {

void EntityPoses::place(std::uint64_t entity, const Pose& pose) {
    if (poses_.size() == limits::anchors && !poses_.contains(entity)) {
        throw Error(
            fmt::format("{} entities have been placed in this frame, which is the limit", limits::anchors));
    }
    poses_[entity] = {{pose.at, pose.yaw, pose.pitch, pose.roll}};
}

std::optional<DrawAdjuster::DrawnPose> EntityPoses::drawn_pose_of(const Start& start) const {
    const auto found = start.entity ? poses_.find(*start.entity) : poses_.end();
    return found != poses_.end() ? std::optional(DrawAdjuster::DrawnPose{found->second.pose, start.offset})
                                 : std::nullopt;
}

std::optional<Position> EntityPoses::drawn_target_of(const Start& start) const {
    const auto found = start.target->entity ? poses_.find(*start.target->entity) : poses_.end();
    if (found == poses_.end()) {
        return std::nullopt;
    }
    Position drawn = start.target->offset.position();
    std::ranges::transform(drawn, found->second.pose.at, drawn.begin(), std::plus());
    return drawn;
}

void EntityPoses::note_time() {
    if (std::exchange(has_drawn_, false)) {
        std::erase_if(poses_, [](const auto& entry) { return entry.second.is_old; });
        for (auto& [entity, placed] : poses_) {
            placed.is_old = true;
        }
    }
}

} // namespace sparkwire
