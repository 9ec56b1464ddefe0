#include "shared/simulation/history/world_change.hpp"

namespace sparkwire {

CellBox cells_in_reach(const EmitterHistory& history, const Definition& definition) {
    spend(history.path.size() * cost::visit);
    CellBox path = CellBox::around(history.start.place, 0);
    for (const Sample& sample : history.path) {
        path = path | CellBox::around(history.place_at(sample), 0);
    }
    const std::int64_t reach = definition.extent_of(history.start).reach;
    return path.grown(reach, reach);
}

WorldChange::WorldChange(const Environment& environment, bool is_late)
    : attractors_(std::ranges::any_of(environment.attractors.changes(),
                                      [=](const auto& change) { return is_late || change.second; })),
      pieces_(environment.colliders.has_new_pieces()) {
    for (const Terrain::Change& change : environment.terrain.changes()) {
        for (std::size_t i = 0; (is_late || !change.edit) && i < change.chunks.size(); ++i) {
            const CellBox chunk{change.chunks[i].at, change.chunks[i].at};
            chunks_ = chunks_.value_or(chunk) | chunk;
        }
    }
    const Tracks<Collider>& tracks = environment.colliders.states();
    for (const auto& [id, was_replaced] : tracks.changes()) {
        const auto* track = tracks.find(id);
        if (track != nullptr && was_replaced) {
            colliders_.push_back(track->extent);
        } else if (track != nullptr && is_late) { // the viewer has taken it to stay as it was
            CellBox& cells = colliders_.emplace_back(CellBox::none());
            for (const auto& [tick, state] :
                 std::span(track->states).last(std::min<std::size_t>(track->states.size(), 2))) {
                cells = state.is_open() ? cells | extent_of(state) : cells;
            }
        }
    }
}

bool WorldChange::can_affect(const EmitterHistory& history, const Definition& definition) const {
    const Senses& senses = definition.senses;
    if ((attractors_ && senses.attractors) || (pieces_ && senses.collisions)) {
        return true;
    }
    if (!senses.blocks) {
        return false;
    }
    spend(colliders_.size() * cost::visit);
    const CellBox reach = cells_in_reach(history, definition);
    return (chunks_ && reach.grown(chunk_side, chunk_side).chunks().overlaps(*chunks_)) ||
           (senses.collisions &&
            std::ranges::any_of(colliders_, [&](const CellBox& cells) { return cells.overlaps(reach); }));
}

} // namespace sparkwire
