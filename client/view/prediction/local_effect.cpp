#include "client/view/prediction/local_effect.hpp"

#include "shared/simulation/history/emitter_history.hpp"
#include "shared/simulation/timeline/attitude_change.hpp"

#include <cmath>
#include <utility>

namespace sparkwire {

LocalEffect::LocalEffect(const Start& start, const std::shared_ptr<const Definition>& definition, Tick first,
                         std::uint32_t tick_rate, const SimulationSettings& settings,
                         Listener::Callback on_sound)
    : history_{start, first}, tick_rate_(tick_rate), settings_(settings), listener_(std::move(on_sound)) {
    use(definition);
    simulation_->restart(first, settings_.caps);
    simulation_->start(start);
}

void LocalEffect::use(const std::shared_ptr<const Definition>& definition) {
    simulation_.reset();
    definitions_ = {};
    definitions_.add(definition);
    simulation_.emplace(definitions_, settings_);
}

void LocalEffect::advance(double seconds, const EntityPoses& entity_poses, const TrackedEmitter* confirmed) {
    age_ += seconds;
    is_final_ = is_final_ || age_ > limits::prediction_seconds;
    while (simulation_->next_tick() <= tick() && !has_finished()) {
        follow(entity_poses, confirmed);
        follow_target(entity_poses, confirmed);
        simulation_->run_tick();
        listener_.listen(*simulation_);
    }
}

void LocalEffect::follow(const EntityPoses& entity_poses, const TrackedEmitter* confirmed) {
    Sample sample{simulation_->next_tick()};
    if (const std::optional<DrawAdjuster::DrawnPose> drawn_pose =
            entity_poses.drawn_pose_of(history_.start)) {
        sample.place = Place::nearest(drawn_pose->pose.at) + drawn_pose->offset;
        sample.attitude = AttitudeChange::of(drawn_pose->pose).applied_to(history_.attitude());
    } else if (confirmed != nullptr && confirmed->history.start.anchor != 0) {
        sample.place = confirmed->history.place();
        sample.attitude = confirmed->history.attitude();
    } else {
        return;
    }
    if (is_final_) {
        history_.path = {};
    }
    history_.path.push_back({sample.tick, sample.place - history_.start.offset, false, sample.attitude});
    simulation_->move(history_.start.id, sample.place, sample.attitude, false);
}

void LocalEffect::follow_target(const EntityPoses& entity_poses, const TrackedEmitter* confirmed) {
    const std::optional<Position> drawn = entity_poses.drawn_target_of(history_.start);
    if (!history_.start.target || (!drawn && (confirmed == nullptr || !confirmed->history.start.target))) {
        return;
    }
    const Place target = drawn ? Place::nearest(*drawn) : confirmed->history.target();
    if (is_final_) {
        history_.target_path = {};
    }
    history_.target_path.push_back({simulation_->next_tick(), target - history_.start.target->offset});
    simulation_->move_target(history_.start.id, target, false);
}

void LocalEffect::take_over(const TrackedEmitter& confirmed, std::uint32_t tick_rate) {
    // A checkpoint holds no parameters to begin again with.
    if (std::exchange(is_final_, true) || confirmed.history.checkpoint) {
        return;
    }
    const Start& own = history_.start;
    EmitterHistory history{confirmed.history.start, history_.since};
    Start& theirs = history.start;
    theirs.id = own.id;
    if (tick_rate == tick_rate_) {
        history.stop = history_.stop;
        // On one entity, the way that it was drawn is the better guide to where it has been.
        if (own.entity && own.entity == theirs.entity) {
            theirs.place = own.place - own.offset + theirs.offset;
            theirs.attitude = own.attitude;
            history.path = history_.path;
        }
        if (own.target->entity && own.target->entity == theirs.target->entity) {
            theirs.target.edit().place = own.target->place - own.target->offset + theirs.target->offset;
            history.target_path = history_.target_path;
        }
    } else if (history_.stop) {
        history.stop = history.since + (*history_.stop - history.since) * tick_rate / tick_rate_;
    }
    const auto particles_of = [](const Start& s) {
        return std::tie(s.seed, s.place, s.once, s.arguments, s.attitude, s.target->place);
    };
    if (particles_of(own) == particles_of(theirs) && history.path == history_.path &&
        history.target_path == history_.target_path &&
        definitions_.at(own.effect)->define.effect == confirmed.definition->define.effect) {
        theirs.effect = own.effect;
        history_ = std::move(history);
        return;
    }
    history_ = std::move(history);
    tick_rate_ = tick_rate;
    use(confirmed.definition);
    listener_.begin_at(tick() + 1);
    simulation_->restart(tick() + 1, settings_.caps);
    simulation_->rebuild({&history_, 1});
}

void LocalEffect::follow_parameters(const TrackedEmitter& confirmed, Tick now) {
    const Tick first = std::exchange(next_change_, now + 1);
    if (definitions_.at(history_.start.effect)->define.effect != confirmed.definition->define.effect) {
        return;
    }
    if (confirmed.history.checkpoint && confirmed.history.since > first) { // it has missed older changes
        for (const Argument& argument : confirmed.history.start.arguments) {
            simulation_->set(history_.start.id, argument);
        }
    }
    for (const ParameterChange& change : parameter_changes_from(confirmed.history, first)) {
        simulation_->set(history_.start.id, change.argument);
    }
    simulation_->widen(history_.start.id, confirmed.extent().horizon);
}

void LocalEffect::stop() {
    history_.stop = history_.stop.value_or(simulation_->next_tick());
    simulation_->stop(history_.start.id);
}

std::size_t LocalEffect::plan(const EntityPoses& entity_poses, std::size_t room) {
    const double ticks = age_ * tick_rate_;
    return adjuster_.plan(
        *simulation_, static_cast<float>(ticks - std::floor(ticks)),
        {.drawn_pose_of = [&](Id /*root*/) { return entity_poses.drawn_pose_of(history_.start); },
         .drawn_target_of = [&](Id /*root*/) { return entity_poses.drawn_target_of(history_.start); },
         .room = room});
}

} // namespace sparkwire
