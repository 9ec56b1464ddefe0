// A timeline as far as a playhead has taken it, and its particles.
#pragma once

#include "client/view/pending_emitters.hpp"
#include "shared/simulation/history/viewer_simulation.hpp"

namespace sparkwire {

struct ViewerTimeline {
    /// It takes what a `ViewerSimulation` does.
    template <class... Arguments>
    explicit ViewerTimeline(const Assets& assets, const Arguments&... arguments)
        : viewer_simulation(assets, arguments...) {}

    ViewerSimulation viewer_simulation;
    PendingEmitters pending_emitters;

    [[nodiscard]] const History& history() const { return viewer_simulation.history(); }

    /// A fresh frame that brings another timeline to this state, with the effects' definitions and the
    /// emitters that are pending.
    [[nodiscard]] Frame checkpoint() const;
};

} // namespace sparkwire
