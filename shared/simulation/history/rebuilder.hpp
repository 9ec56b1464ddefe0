// Rebuilds the emitters that a simulation lacks or has wrong, a frame's worth of work at a time.
//
// Essential emitters come first. Then come the missing, by priority and then by nearness. Those that are only
// outdated are still being shown, so they come last, in turn. Emitters are replayed in batches, which fill
// the vector lanes. A batch may take several frames, while the simulation runs on and a more urgent batch
// overtakes it.
#pragma once

#include "shared/simulation/particles/replay.hpp"
#include "shared/simulation/timeline/id_map.hpp"

#include <functional>
#include <list>
#include <queue>

namespace sparkwire {

class Rebuilder {
public:
    /// Nothing if the viewer no longer has the emitter.
    using FindHistory = std::function<std::optional<EmitterHistory>(Id)>;

    /// `simulation`, and the `definitions` that it uses, must outlive this.
    Rebuilder(Simulation& simulation, const Definitions& definitions, FindHistory find_history)
        : simulation_(simulation), definitions_(definitions), find_history_(std::move(find_history)) {}

    void look_from(const Place& eye) { eye_ = eye; }

    /// The emitter has a new history, so any work that has been done on it is void.
    void mark_missing(const EmitterHistory& history);

    /// The simulation has run a tick without a change to the emitter, or to what it senses.
    void mark_outdated(const EmitterHistory& history);

    /// Passes on what the frame of `tick` has added to `latest`. True if a batch has that emitter, and has
    /// yet to run that tick.
    bool extend(const EmitterHistory& latest, Tick tick);

    /// The viewer has lost the emitter.
    void cancel(Id id);

    void clear();

    void rebuild_all();

    /// Those that are marked, whatever it takes. Call it only while there is no batch.
    void rebuild_essential() { rebuild_marked(essential_rank); }

    /// Works until `allowance` has counted about so many steps.
    void rebuild_some(Allowance& allowance, std::uint64_t steps);

    /// It is marked or in a batch.
    [[nodiscard]] bool is_waiting(Id id);
    /// How many are.
    [[nodiscard]] std::size_t waiting() const;
    [[nodiscard]] std::uint64_t rebuilt() const { return rebuilt_; }

private:
    // The ranks between these two are those of the priorities.
    static constexpr std::uint8_t essential_rank = 0;
    static constexpr std::uint8_t outdated_rank = priority_count + 1;

    struct Mark {
        std::uint8_t rank = 0; ///< the lowest goes first
        double order = 0;      ///< within its rank
        Id id = 0;

        bool operator>(const Mark& other) const {
            return std::tie(rank, order, id) > std::tie(other.rank, other.order, other.id);
        }
    };

    struct Batch {
        std::uint8_t rank = 0;
        std::vector<EmitterHistory> histories; ///< in order of id
        std::set<Id> cancelled;
        std::set<EffectNumber> effects;
        std::optional<Replay> replay;
        bool is_extended = false; ///< since it last ran
        bool has_waited = false;  ///< for a call with room to adopt it
        HeldMemory held;

        /// Null if it is absent or cancelled.
        [[nodiscard]] EmitterHistory* find(Id id);
        /// Those that are not cancelled.
        [[nodiscard]] std::vector<Id> ids() const;
    };

    [[nodiscard]] std::uint8_t rank_of(const EmitterHistory& history) const;
    void mark(const Mark& mark);
    void rebuild_marked(std::uint8_t last_rank);
    /// Takes the first mark, and adds its history to `histories`, or else its id to `gone_`.
    void take_mark(std::vector<EmitterHistory>& histories);
    void begin_batch();
    void finish_batch();
    /// Marks the batch's emitters again.
    void abandon(const Batch& batch);

    Simulation& simulation_;
    const Definitions& definitions_;
    FindHistory find_history_;
    Place eye_;
    std::priority_queue<Mark, std::vector<Mark>, std::greater<>> marks_;
    IdMap<bool> is_marked_;
    double next_turn_ = 0;
    std::list<Batch> batches_;                                 ///< the most urgent first
    std::array<std::size_t, outdated_rank + 1> batch_sizes_{}; ///< by rank: the last, since it was idle
    Tick last_tick_ = 0;                                       ///< the simulation's next, at the last call
    std::vector<Id> gone_;
    std::uint64_t rebuilt_ = 0;
};

} // namespace sparkwire
