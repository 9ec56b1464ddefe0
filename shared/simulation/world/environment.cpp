#include "shared/simulation/world/environment.hpp"

namespace sparkwire {

std::string_view Environment::surface_name(float number) const {
    if (const std::string* name = colliders.surface_name(number)) {
        return *name;
    }
    const BlockType* block = terrain.type_named(number);
    return block != nullptr ? std::string_view(block->name) : std::string_view();
}

void Environment::begin_tick(Tick tick) {
    terrain.clear_changes();
    attractors.clear_changes();
    colliders.clear_changes();
    if (tick >= next_forgetting && tick > memory) {
        attractors.forget_before(tick - memory);
        colliders.forget_before(tick - memory);
        // Every reader forgets at the same ticks as the authority, so none has more than that has allowed
        // for.
        if (terrain.forget_before(tick - memory)) {
            next_forgetting = tick - tick % forgetting_interval + forgetting_interval;
        }
    }
}

void Environment::apply(const Entry& entry, Tick tick, const Assets* assets) {
    std::visit(
        Cases{[&](const BlockType& type) { terrain.define(type); },
              [&](const Edit& edit) { terrain.apply(edit, tick); },
              [&](const ChunkHistory& history) { terrain.replace_history(history); },
              [&](const Clear& clear) { clear.keeps_blocks ? void() : terrain.clear(key_of(clear.world)); },
              [&](const Attractor& attractor) { attractors.apply(attractor, tick); },
              [&](const AttractorHistory& history) { attractors.replace_history(history); },
              [&](const Collider& collider) { colliders.apply(collider, tick); },
              [&](const ColliderMove& move) { colliders.apply(move, tick); },
              [&](const ColliderHistory& history) { colliders.replace_history(history); },
              [&](const MeshPiece& piece) { assets != nullptr ? colliders.apply(piece, *assets) : void(); },
              [](const auto& /*other*/) {}},
        entry);
}

void Environment::tell(Frame& frame) const {
    frame.memory = memory;
    for (const std::optional<BlockType>& type : terrain.types()) {
        if (type && *type != BlockType()) {
            frame.entries.emplace_back(*type);
        }
    }
    for (const auto& [key, chunk] : terrain.chunks()) {
        frame.entries.emplace_back(terrain.history_of(key));
    }
    attractors.tell(frame);
    colliders.tell(frame);
}

} // namespace sparkwire
