// Keeps just enough of a timeline to rebuild everything that is in the air now: a history for each emitter.
//
// No particle outlives its effect's horizon, so an emitter can be rebuilt from any checkpoint at least that
// old and its changes since. History steps emitters, never particles, to take those checkpoints, and keeps
// two for each: the newer replaces the older once it is a horizon old. Memory and the cost of catching up
// therefore follow particle lifetime, not the age of the emitter or of the timeline. A burst finishes in its
// first tick and needs no checkpoint, so it is not stepped at all.
#pragma once

#include "shared/simulation/history/change_index.hpp"
#include "shared/simulation/history/tracked_emitters.hpp"
#include "shared/simulation/history/viewer_terms.hpp"
#include "shared/simulation/particles/simulation.hpp"

namespace sparkwire {

/// A server calls the const members from several threads at once.
class History {
public:
    /// `assets` must outlive the history, and hold each effect by the time that a frame defines it.
    explicit History(const Assets& assets);

    /// Takes the frame of the next tick, or a fresh one. Throws an Error, naming the tick, if it makes no
    /// sense on this timeline; the history is then of no use until a fresh one.
    void record(const Frame& frame);

    /// Takes up the pieces of meshes that have come into the assets since the last frame. Throws as above.
    void load_arrivals() { environment_.colliders.load_arrivals(assets_); }

    /// Of the last frame; nothing before the first.
    [[nodiscard]] std::optional<Tick> tick() const { return tick_; }
    [[nodiscard]] bool was_fresh() const { return was_fresh_; }

    /// A fresh frame that brings another history to this state. It leaves out the effects' definitions.
    [[nodiscard]] Frame snapshot() const;

    [[nodiscard]] const Assets& assets() const { return assets_; }
    [[nodiscard]] const Definitions& definitions() const { return definitions_; }
    [[nodiscard]] const Environment& environment() const { return environment_; }

    /// Null if there is no such emitter, or every particle of it is sure to be gone.
    [[nodiscard]] const TrackedEmitter* find(Id id) const { return tracked_.find(id); }
    [[nodiscard]] std::size_t size() const { return tracked_.size(); }
    [[nodiscard]] const TrackedEmitters& emitters() const { return tracked_; }

    /// Of any emitter since the last fresh frame.
    [[nodiscard]] Tick longest_horizon() const { return longest_horizon_; }

    /// Every emitter, wherever its path has been within its horizon.
    [[nodiscard]] const Grid& all() const { return all_; }

    /// The emitters that the last frame changed or ended, where they were and where they are.
    [[nodiscard]] const ChangeIndex& changed() const { return changed_; }

    /// The last frame dropped it, as opposed to its having ended.
    [[nodiscard]] bool was_dropped(Id id) const { return dropped_.contains(id); }

    [[nodiscard]] const ViewerTerms& viewer_terms() const { return viewers_; }

    /// The worlds that the last frame cleared, each with whether it kept its blocks.
    [[nodiscard]] const std::map<std::string, bool>& cleared() const { return cleared_; }

    // As `ViewerTerms` has them.
    [[nodiscard]] Terms terms_for(const std::string& viewer) const { return viewers_.terms_for(viewer); }
    [[nodiscard]] const WorldLocation* pin_for(const std::string& viewer) const {
        return viewers_.pin_for(viewer);
    }
    [[nodiscard]] const Grant* grant_for(const std::string& viewer) const {
        return viewers_.grant_for(viewer);
    }
    [[nodiscard]] std::uint64_t terms_version() const { return viewers_.version(); }

    /// By a number that rises with each. Those of effects that have been replaced are gone.
    [[nodiscard]] const std::map<std::uint64_t, Preload>& preloads() const { return preloads_; }

private:
    void forget_everything(Tick tick);
    void apply(const Frame& frame);
    void start(const Start& start);
    void stop(Id id);
    void set(const SetParameters& change);
    void drop(Id id);
    void clear(const Clear& entry);
    void readdress(const Readdress& change);
    void move_followers(const Move& move);
    void move_targets(const Move& move);
    /// Calls `take` with each of `moving_`, and that path of its history with `sample` added.
    template <class Take>
    void extend_paths(Path EmitterHistory::*which, const Sample& sample, Take take);
    void move(TrackedEmitter& tracked, const Sample& sample, const Path& path);
    void fit_way(TrackedEmitter& tracked);
    void preload(const Preload& preload);
    void replace_histories(std::span<const EmitterHistory* const> histories);
    void step_to_present(std::span<const EmitterHistory> histories);
    void run_tick();

    void enlist(TrackedEmitter& tracked);
    void forget(TrackedEmitter& tracked);
    void share(StampedAudience& audience);
    void note(TrackedEmitter& tracked);
    void enter_grid(TrackedEmitter& tracked);
    void leave_grid(TrackedEmitter& tracked);
    void enter_cell(TrackedEmitter& tracked, const Place& place, Tick tick);
    void finish(TrackedEmitter& tracked, Tick tick);
    void review(TrackedEmitter& tracked);

    const Assets& assets_;
    Definitions definitions_;
    Environment environment_;
    Simulation emitters_{definitions_, {.particles = false}};
    std::optional<Tick> tick_;
    bool was_fresh_ = false;
    Tick longest_horizon_ = 0;
    TrackedEmitters tracked_;
    std::set<std::pair<Id, Id>> followers_; ///< anchor, emitter
    std::set<std::pair<Id, Id>> aimers_;    ///< anchor, emitter that has it as its target
    Grid all_;
    ChangeIndex changed_;
    std::vector<TrackedEmitter*> noted_; ///< whose `changes` may be set; some may be free
    std::set<Id> dropped_;
    std::map<std::string, bool> cleared_;
    ViewerTerms viewers_;

    std::map<std::uint64_t, Preload> preloads_;
    std::multimap<EffectNumber, std::uint64_t> preloads_of_;
    std::uint64_t last_preload_ = 0;

    std::set<StampedAudience> audiences_; ///< that emitter histories share
    std::size_t audiences_in_use_ = 0;    ///< when that was last counted
    WideningTest widens_;
    std::vector<TrackedEmitter*> moving_; ///< kept between moves only for its memory
};

} // namespace sparkwire
