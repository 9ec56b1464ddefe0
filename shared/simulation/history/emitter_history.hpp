// Adding to an emitter history, cutting it, and reading it from one viewer's side.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

#include <functional>

namespace sparkwire {

/// Where a viewer's part of a history begins: null for its own beginning, or else the audience change that
/// last let the viewer in. Nothing if the viewer is not in its audience now, or came in after it had
/// finished.
std::optional<const AudienceChange*> entrance(const EmitterHistory& history,
                                              const std::function<bool(const Audience&)>& includes_viewer);

/// Whether the emitter, or any point on the way to its target, is within `blocks` of `place`.
inline bool is_near(const EmitterHistory& history, const Place& place, double blocks) {
    return history.start.target ? is_near_way(history.place(), history.target(), place, blocks)
                                : history.place().is_within(blocks, place);
}

/// The same at any tick from `tick` on.
bool has_been_near(const EmitterHistory& history, Tick tick, const Place& place, double blocks);

/// The most blocks that there have been on the way to its target, or 0 if it has none.
double longest_way(const EmitterHistory& history);

/// Forgets where the emitter and its target were before `tick`, except that an emitter that `trails` keeps
/// where it travelled from in that tick.
void trim_path(EmitterHistory& history, Tick tick, bool trails);

/// Adds what an entry of `tick`, which is the history's latest, says.
void add_change(EmitterHistory& history, const SetParameters& change, Tick tick);

/// Gives `copy` what `latest`, which is of the same emitter, has for its last frame's `tick`. A second call
/// changes nothing.
void add_changes_of(EmitterHistory& copy, const EmitterHistory& latest, Tick tick);

/// Those of `tick` and later.
std::span<const ParameterChange> parameter_changes_from(const EmitterHistory& history, Tick tick);

/// Makes the history begin at a later checkpoint.
void begin_at(EmitterHistory& history, Tick tick, Checkpoint checkpoint, bool trails);

} // namespace sparkwire
