#include "shared/world/environment.hpp"

namespace sparkwire {
namespace {

constexpr Tick forgetting_interval = 32;

} // namespace

void Environment::begin_tick(Tick tick) {
    terrain.clear_changes();
    attractors.clear_changes();
    if (tick >= next_forgetting && tick > memory) {
        next_forgetting = tick + forgetting_interval;
        terrain.forget_before(tick - memory);
        attractors.forget_before(tick - memory);
    }
}

void Environment::apply(const Entry& entry, Tick tick) {
    std::visit(Cases{[&](const BlockType& type) { terrain.define(type); },
                     [&](const Edit& edit) { terrain.apply(edit, tick); },
                     [&](const ChunkStory& story) { terrain.retell(story); },
                     [&](const Attractor& attractor) { attractors.apply(attractor, tick); },
                     [&](const AttractorStory& story) { attractors.retell(story); },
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
        frame.entries.emplace_back(terrain.story(key));
    }
    for (const auto& [id, track] : attractors.tracks()) {
        frame.entries.emplace_back(AttractorStory{id, track.states});
    }
}

} // namespace sparkwire
