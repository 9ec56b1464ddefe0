// Emitters' targets. A started emitter runs only while its target is in its world.
#include "shared/commands/authority/authority.hpp"
#include "shared/commands/authority/confinement.hpp"
#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>

namespace sparkwire {

void Authority::aim(const EmitCommand& command, Start& start, Warnings& warnings) {
    const GivenTarget& given = *command.options->target;
    EmitterTarget& target = start.target.edit();
    if (given.anchor) {
        const Anchor& anchor = anchor_named(*given.anchor);
        if (anchor.world != start.world && !command.options->number) { // a dump's anchors are in no world
            throw Error(fmt::format("the target {} is in {}, but the emitter is in {}", quote(*given.anchor),
                                    world_in_words(anchor.world), world_in_words(start.world)));
        }
        target = {anchor.place + target.place, anchor.id, target.place,
                  given.entity ? given.entity : anchor.entity};
    } else if (given.entity) {
        throw Error(R"(a target that has an "entity" needs an "anchor" too)");
    }
    if (!start.place.is_within(frozen::furthest_target, target.place) && !command.options->number) {
        warnings.push_back(fmt::format("the target is over {} blocks away, so the effect stops short of it",
                                       frozen::furthest_target));
    }
}

Authority::Anchor* Authority::target_of(const Running& emitter) {
    return emitter.target && emitter.start.target->anchor != 0 ? &anchors_.at(*emitter.target) : nullptr;
}

bool Authority::has_lost_target(const Running& emitter) const {
    const Start& start = emitter.start;
    if (!emitter.target) {
        return start.target && emitter.command.world.value_or(start.world) != start.world;
    }
    return start.target->anchor == 0 || anchors_.at(*emitter.target).world != start.world;
}

bool Authority::has_lost_target(const EmitCommand& event) const {
    const std::optional<GivenTarget>& target = event.options->target;
    if (!target || !target->anchor) {
        return false;
    }
    const auto own = event.anchor ? anchors_.find(*event.anchor) : anchors_.end();
    const auto found = anchors_.find(*target->anchor);
    return found == anchors_.end() || found->second.implied ||
           found->second.world != event.world.value_or(own != anchors_.end() ? own->second.world : "");
}

// Their ids stay in use, as those of effects that have ended do, so the game need not know of it.
void Authority::release_aimers(const std::string& anchor) {
    for (const std::string& id : std::exchange(anchors_.at(anchor).aimers, {})) {
        running_.at(id).start.target.edit().anchor = 0;
        restart(id);
    }
}

} // namespace sparkwire
