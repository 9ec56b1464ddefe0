// Reading a story from one viewer's side.
#pragma once

#include "shared/timeline/entry.hpp"

#include <functional>

namespace sparkwire {

/// Where a viewer's part of a story begins: null for its own beginning, or else the turn that last let the
/// viewer in. Nothing if the viewer is not in its audience now, or came in after it had finished.
std::optional<const Turn*> entrance(const Story& story,
                                    const std::function<bool(const Audience&)>& includes_viewer);

/// Whether the emitter has been within `blocks` of `place` at any tick from `tick` on.
bool has_been_near(const Story& story, Tick tick, const Place& place, double blocks);

/// Forgets where the emitter was before `tick`, except that one that `trails` keeps where it travelled from
/// in that tick.
void trim_path(Story& story, Tick tick, bool trails);

/// Makes the story begin at a later checkpoint.
void begin_at(Story& story, Tick tick, Checkpoint checkpoint, bool trails);

} // namespace sparkwire
