#include "shared/commands/command.hpp"

#include "shared/simulation/engine/random.hpp"

#include <fmt/core.h>

namespace sparkwire {

Place place_of(const Position& position) {
    if (!Place::can_be_at(position)) {
        throw Error(fmt::format("\"at\" must be within {:.0f} blocks of the origin, not [{}, {}, {}]",
                                limits::coordinate, position[0], position[1], position[2]));
    }
    return Place::nearest(position);
}

std::uint32_t fold_seed(std::uint64_t number) {
    return static_cast<std::uint32_t>(number) ^ scramble(static_cast<std::uint32_t>(number >> 32));
}

Start stamp_start(const EmitCommand& command, Id id, std::uint32_t base_seed, bool once) {
    const std::optional<GivenTarget>& target = command.options->target;
    return {.id = id,
            .seed = command.seed         ? fold_seed(*command.seed)
                    : command.prediction ? scramble(fold_seed(command.prediction->key))
                                         : mix(base_seed, fold_seed(id)),
            .place = place_of(command.at),
            .once = once,
            .world = command.world.value_or(""),
            .attitude = command.options->attitude.applied_to({}),
            .entity = command.entity,
            .prediction = command.prediction,
            .target = target ? EmitterTarget{.place = place_of(target->at), .entity = target->entity}
                             : Boxed<EmitterTarget>()};
}

const EmitCommand* emitter_in(const Command& command) {
    const auto* start = std::get_if<StartCommand>(&command);
    return start != nullptr ? &start->emitter : std::get_if<EmitCommand>(&command);
}

const Json* mesh_file_in(const Command& command) {
    const auto* collider = std::get_if<ColliderCommand>(&command);
    return collider != nullptr && collider->shape ? std::get_if<Json>(&*collider->shape) : nullptr;
}

bool takes_room(const Command& command) {
    const EmitCommand* emitter = emitter_in(command);
    return (emitter == nullptr || !emitter->options->past) &&
           !std::holds_alternative<RestoreCommand>(command) && !ends_something(command);
}

bool ends_something(const Command& command) {
    return std::holds_alternative<StopCommand>(command) || std::holds_alternative<RemoveCommand>(command) ||
           std::holds_alternative<ReleaseCommand>(command) || std::holds_alternative<CloseCommand>(command) ||
           std::holds_alternative<ClearCommand>(command);
}

} // namespace sparkwire
