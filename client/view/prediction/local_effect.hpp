// One effect that a viewer plays itself.
//
// It has a simulation and a clock of its own, so that its first tick begins in the very frame that asks for
// it, wherever that falls between the timeline's ticks.
#pragma once

#include "client/view/prediction/entity_poses.hpp"
#include "shared/simulation/history/history.hpp"
#include "shared/simulation/history/listener.hpp"

namespace sparkwire {

class LocalEffect {
public:
    /// `first` is the timeline's tick, for the world that it senses.
    LocalEffect(const Start& start, const std::shared_ptr<const Definition>& definition, Tick first,
                std::uint32_t tick_rate, const SimulationSettings& settings, Listener::Callback on_sound);

    /// Moves its clock on. It and its target each follow their entity if that is placed, or else `confirmed`,
    /// which may be null.
    void advance(double seconds, const EntityPoses& entity_poses, const TrackedEmitter* confirmed);

    /// Becomes the server's emitter, as old as it is itself. If they agree, nothing changes.
    void take_over(const TrackedEmitter& confirmed, std::uint32_t tick_rate);

    /// Takes the parameters that the server has set since the last call. `now` is the timeline's tick.
    void follow_parameters(const TrackedEmitter& confirmed, Tick now);

    void stop();

    /// Prepares its part of a picture, and returns how many particles that has.
    std::size_t plan(const EntityPoses& entity_poses, std::size_t room);

    [[nodiscard]] bool has_finished() const { return simulation_->emitter_count() == 0; }
    [[nodiscard]] const Start& start() const { return history_.start; }
    [[nodiscard]] const Simulation& simulation() const { return *simulation_; }
    [[nodiscard]] const DrawAdjuster& adjuster() const { return adjuster_; }

private:
    void use(const std::shared_ptr<const Definition>& definition);
    void follow(const EntityPoses& entity_poses, const TrackedEmitter* confirmed);
    void follow_target(const EntityPoses& entity_poses, const TrackedEmitter* confirmed);
    /// The tick that its age falls in.
    [[nodiscard]] Tick tick() const { return history_.since + static_cast<Tick>(age_ * tick_rate_); }

    EmitterHistory history_; ///< with its paths for as long as it can be taken over
    std::uint32_t tick_rate_;
    SimulationSettings settings_;
    Listener listener_;
    double age_ = 0; ///< seconds
    bool is_final_ = false;
    Tick next_change_ = 0; ///< the first of the timeline's ticks whose parameters it has yet to take
    Definitions definitions_;
    std::optional<Simulation> simulation_;
    DrawAdjuster adjuster_;
};

} // namespace sparkwire
