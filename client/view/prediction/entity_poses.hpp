// Where the game has said that it draws its entities.
#pragma once

#include "client/view/draw/draw_adjuster.hpp"

namespace sparkwire {

/// Each lasts for its frame and the next, so it does not matter whether a game places before it advances or
/// after, and what the game no longer draws goes back to where the server has it.
class EntityPoses {
public:
    /// Throws an Error if there are too many.
    void place(std::uint64_t entity, const Pose& pose);

    /// Nothing unless the emitter follows an entity that has been placed.
    [[nodiscard]] std::optional<DrawAdjuster::DrawnPose> drawn_pose_of(const Start& start) const;

    /// The same for its target.
    [[nodiscard]] std::optional<Position> drawn_target_of(const Start& start) const;

    [[nodiscard]] bool empty() const { return poses_.empty(); }

    void note_drawing() { has_drawn_ = true; }

    /// Time has moved on, which begins a frame if the last was drawn.
    void note_time();

private:
    struct PlacedPose {
        Pose pose;
        bool is_old = false;
    };

    std::unordered_map<std::uint64_t, PlacedPose> poses_;
    bool has_drawn_ = false;
};

} // namespace sparkwire
