// Which way a particle faces.
#pragma once

#include "shared/effects/compiler/lowering.hpp"
#include "shared/effects/compiler/quaternion.hpp"

namespace sparkwire {

/// Sets the channels of the rotation, the direction and the orientation.
class Turner {
public:
    Turner(Lowering& lowering, const BirthValues& birth, const Travel& travel, const StepTime& time,
           Scope& scope);

    /// The channels of its size must have been set.
    void turn(const EmitterTransform& transform, std::array<Value, channel::count>& channels);

private:
    [[nodiscard]] Value is_resting() const;
    [[nodiscard]] Value single_rotation();
    [[nodiscard]] Vector direction();
    [[nodiscard]] QuaternionValues fixed_frame(const EmitterTransform& transform) const;
    [[nodiscard]] QuaternionValues own_turn();
    [[nodiscard]] QuaternionValues on_surface(const QuaternionValues& frame) const;
    [[nodiscard]] QuaternionValues settled(const QuaternionValues& free, const Vector& size) const;
    [[nodiscard]] Vector touched_normal() const;

    Lowering& lowering_;
    const Effect& effect_;
    const BirthValues& birth_;
    const Travel& travel_;
    const StepTime& time_;
    Scope& scope_;
    Graph& graph_;
    Value rests_; ///< 1 while it settles
    Value angle_; ///< its single rotation
};

} // namespace sparkwire
