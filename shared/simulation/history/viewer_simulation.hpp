// Turns frames into one viewer's particles, with no source, clock or socket.
//
// Frames go into a history. The simulation is only ever a cache of that history, as seen from the viewpoint:
// it may run on ahead when frames are late, and whatever turns out to be wrong or missing in it is rebuilt
// from an emitter history. A late entry, a join, a walk into range, a change of caps and a seek differ only
// in what they mark.
#pragma once

#include "shared/simulation/history/ambient_events.hpp"
#include "shared/simulation/history/interest.hpp"
#include "shared/simulation/history/listener.hpp"
#include "shared/simulation/history/rebuilder.hpp"

namespace sparkwire {

class ViewerSimulation {
public:
    /// `assets` are as for a `History`. The timeline's own world replaces `settings.environment`.
    explicit ViewerSimulation(const Assets& assets, const SimulationSettings& settings = {},
                              Listener::Callback on_sound = {});

    /// Moves the viewer, or changes its caps. It shows at the next `follow` or `refresh`.
    void look(const Viewpoint& viewpoint);

    /// Shows the frame of the next tick, or a fresh one. Throws as `History::record` does.
    void play(const Frame& frame) {
        record(frame);
        follow();
        rebuild_all();
    }

    // The steps of `play`, and others, for a caller that skips frames or runs ahead of them.

    void record(const Frame& frame) { history_.record(frame); }

    /// Runs the tick that was just recorded or, if that has been guessed already, marks what it changes.
    void follow();

    /// Takes up a new viewpoint with no new frame.
    void refresh();

    /// Runs the next tick without its frame.
    void guess();

    /// Makes `tick` the one shown, with every emitter marked.
    void start_over(Tick tick);

    /// Each rebuilds as `Rebuilder` does, and passes on new sounds.
    void rebuild_all();
    void rebuild_some(Allowance& allowance, std::uint64_t steps);

    /// Leaves no particles.
    void clear();

    /// The last tick simulated; nothing before the first.
    [[nodiscard]] std::optional<Tick> tick() const;

    /// Emitters that wait to be rebuilt.
    [[nodiscard]] std::size_t stale() const { return rebuilder_.waiting(); }
    /// Changes that came after their tick was shown, and emitters rebuilt, since the beginning.
    [[nodiscard]] std::uint64_t late() const { return late_; }
    [[nodiscard]] std::uint64_t rebuilt() const { return rebuilder_.rebuilt(); }

    [[nodiscard]] const History& history() const { return history_; }
    [[nodiscard]] const Interest& interest() const { return interest_; }
    [[nodiscard]] const AmbientEvents& ambient_events() const { return ambient_events_; }
    [[nodiscard]] const Simulation& simulation() const { return simulation_; }

private:
    void keep_up(const Update& update, bool has_frame);
    void drop(std::span<const Id> ids);
    void pass_on_sounds();
    void pass_on_changes(const Update& update, bool is_late);
    /// Each visits a history, with its definition if that has arrived.
    template <class Visit>
    void each_member(Visit visit) const;
    template <class Visit>
    void each_ambient_event(Visit visit) const;
    void mark_those_that_sense(bool is_late);
    void hide_those_that_lack_pieces();
    const AmbientEvents::Changes& follow_ambient_events();
    [[nodiscard]] std::optional<EmitterHistory> history_of(Id id) const;

    History history_;
    Interest interest_{{}, 0};
    AmbientEvents ambient_events_{history_};
    Simulation simulation_;
    Listener listener_;
    Rebuilder rebuilder_{simulation_, history_.definitions(), [this](Id id) { return history_of(id); }};
    std::set<Id> hidden_;  ///< emitters that could touch a piece of a mesh that has yet to arrive
    Tick heard_until_ = 0; ///< the history's tick, when sounds were last passed on
    std::uint64_t late_ = 0;
};

} // namespace sparkwire
