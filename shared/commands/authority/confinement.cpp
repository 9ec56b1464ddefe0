#include "shared/commands/authority/confinement.hpp"

#include "shared/simulation/text/wording.hpp"

namespace sparkwire {

std::string world_in_words(const std::string& world) {
    return world.empty() ? "the default world" : "the world " + quote(world);
}

void require_only_world(const std::string& named, const std::string& world) {
    if (!named.empty() && named != world) {
        throw Error("this authority has only " + world_in_words(world) + ", not " + world_in_words(named));
    }
}

Command confined(Command command, const std::string& world) {
    const auto confine = [&](std::string& named) {
        require_only_world(named, world);
        named = world;
    };
    const auto confine_any = [&](std::optional<std::string>& named) {
        confine(named ? *named : named.emplace());
    };
    const auto refuse = [] { throw Error("a dumped log cannot be played in a cluster"); };
    const auto confine_emitter = [&](EmitCommand& emitter) {
        emitter.options->past ? refuse() : confine_any(emitter.world);
    };
    std::visit(Cases{confine_emitter, [&](StartCommand& start) { confine_emitter(start.emitter); },
                     [&](MoveCommand& move) { confine_any(move.world); },
                     [&](AttractorCommand& attractor) { confine_any(attractor.world); },
                     [&](ColliderCommand& collider) { confine_any(collider.world); },
                     [&](CarveCommand& carve) { confine_any(carve.debris.world); },
                     [&](BreakCommand& broken) { confine_any(broken.shards.world); },
                     [&](PinCommand& pin) { confine(pin.world); },
                     [&](ClearCommand& clear) { confine(clear.world); },
                     [&](EditCommand& edit) { confine(edit.edit.world); },
                     [&](PlaceCommand& place) { confine(place.world); }, [&](RestoreCommand&) { refuse(); },
                     [&](GapCommand&) { refuse(); }, [](auto& /*of no world*/) {}},
               command);
    return command;
}

} // namespace sparkwire
