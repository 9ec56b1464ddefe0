// Turns emitters into particles. It knows nothing of anchors, audiences or where a timeline came from.
#pragma once

#include "shared/simulation/particles/budget.hpp"
#include "shared/simulation/timeline/id_map.hpp"

#include <unordered_map>

namespace sparkwire {

struct SimulationSettings {
    Caps caps;
    /// False to step emitters alone, as a server does.
    bool particles = true;
    /// Keep what `Pool::previous` needs, for drawing between ticks.
    bool interpolate = false;
    /// Null for `default_kernels()`. Every choice gives the same particles.
    const Kernels* kernels = nullptr;
    /// What particles can touch, which must outlive the simulation. Null is an empty one.
    const Environment* environment = nullptr;
    /// Ticks for which `Simulation::sounds` keeps one, after its own.
    Tick sound_memory = 0;
    /// Threads, which are used from about 16,000 particles on.
    Jobs jobs;
    /// Each pool takes memory for all of `caps.particles` when it is first used, and never gives it back.
    bool fixed_pool = false;
    /// Returns nanoseconds, for `Pool::nanoseconds`. Null to time nothing.
    std::uint64_t (*clock)() = nullptr;
};

/// Changes apply to the next tick. Starts and emitter histories must have passed `validate`; an id that is
/// not here is ignored.
class Simulation {
public:
    /// `definitions` must outlive the simulation, and hold each effect by the time that an emitter uses it.
    explicit Simulation(const Definitions& definitions, const SimulationSettings& settings = {});

    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    /// Forgets every emitter, but not the counters, and makes `tick` the next to run.
    void restart(Tick tick, const Caps& caps);

    /// Begins an emitter, or carries it on from a checkpoint.
    void start(const Start& start, const std::optional<Checkpoint>& checkpoint = std::nullopt);
    /// A hint that this id is about to be used, among many others.
    [[gnu::always_inline]] void expect(Id id) const { root_parts_.prefetch(id); }
    void stop(Id id);
    void move(Id id, const Place& place, const Attitude& attitude, bool jumps);
    void move_target(Id id, const Place& target, bool jumps);
    /// For the emitter and the sub-emitters that are bound to it.
    void set(Id id, const Argument& argument);
    /// The emitter has a longer horizon than its start gave it. That is a hint, and changes no particle.
    void widen(Id id, Tick horizon);
    /// For the emitter and all that it has started.
    void set_scope(Id id, AudienceScope scope) { new_scopes_[id] = scope; }
    /// With the sounds that they have made at `silent_from` or later.
    void drop(std::span<const Id> ids, Tick silent_from = 0);

    void run_tick();

    /// Replaces these emitters, or adds them, as they are after the last tick run. This is the one way to
    /// catch up: after a late entry, on joining, on coming into range and on seeking.
    void rebuild(std::span<const EmitterHistory> histories);

    /// Takes over every emitter, with its particles, from a simulation that is at the same tick. None may be
    /// here already.
    void adopt(const Simulation& other);

    /// The caps for a replay of emitters of this priority, which are to be adopted.
    [[nodiscard]] Caps room_for(std::uint8_t priority) const { return budget_.room_for(pools_, priority); }

    /// Evicts the particles that adopting has brought beyond the caps.
    void enforce_budget();

    /// Makes only these particles from now on. `subsets` must outlive the simulation.
    void keep_to(const ParticleSubsets& subsets) { subsets_ = &subsets; }

    /// Makes no particle that would be gone by `tick`.
    void aim_at(Tick tick) { aim_ = tick; }

    /// A budget favours emitters near to `eye`.
    void look_from(const Place& eye) { eye_ = eye; }

    /// One for each part of each effect that is in use, in order of effect and then of part.
    [[nodiscard]] Pools pools() const { return pools_; }

    [[nodiscard]] Tick next_tick() const { return next_tick_; }
    [[nodiscard]] std::size_t particle_count() const;
    /// Every part counts, as do those that particles have fired.
    [[nodiscard]] std::size_t emitter_count() const;
    [[nodiscard]] const Counters& counters() const { return counters_; }
    [[nodiscard]] const SimulationSettings& settings() const { return settings_; }

    /// The emitters whose root parts have all stopped making particles, as of the last tick.
    [[nodiscard]] std::span<const Id> finished() const { return finished_; }

    /// Those of the last tick and of `sound_memory` before it, in order.
    [[nodiscard]] std::span<const FiredSound> sounds() const { return sounds_.all(); }

    /// The particles that an emitter's root parts have.
    [[nodiscard]] std::size_t live(Id id) const;

    /// Nothing if the emitter has finished. It must have run a tick, or have come from a checkpoint.
    [[nodiscard]] std::optional<Checkpoint> checkpoint(Id id) const;

private:
    /// The pools of one effect, and about how long a tick of them takes.
    struct Family {
        Pools pools;
        std::size_t work = 0;
        std::size_t divisible = 0; ///< of that work, what threads could share
    };

    template <class Visit>
    void each_root_part(Id id, Visit visit) const {
        for (AnchoredPart part = root_parts_[id]; part.pool != nullptr;
             part = part.pool->emitters().next_part(part.row)) {
            spend(2 * cost::visit);
            visit(*part.pool, part.row);
        }
    }
    /// Those, and the parts that are bound to them.
    template <class Visit>
    void each_anchored_part(Id id, Visit visit) const {
        each_root_part(id, visit);
        for (auto part = bound_parts_.lower_bound({id}); part != bound_parts_.end() && part->root == id;
             ++part) {
            visit(*part->pool, part->row);
        }
    }
    Pools family_of(EffectNumber effect);
    void index(const AnchoredPart& part);
    void forget(const AnchoredPart& part);
    void apply_new_scopes();

    /// Runs half a tick for every effect, on as many threads as repay it.
    void each_family(void (Simulation::*run)(TickContext&));
    void step_family(TickContext& context);
    void give_birth_in_family(TickContext& context);
    /// Passes on what the first part of each running model has just worked out.
    void share_values(const Pool& models, Machine& machine);
    void take_reports();
    void trim();
    [[nodiscard]] bool has_finished(Id id) const;
    [[nodiscard]] std::size_t open_attractors() const;
    void replay(std::span<const EmitterHistory> histories, const Caps& caps, const ParticleSubsets* subsets);

    const Definitions& definitions_;
    SimulationSettings settings_;
    std::vector<WorkerState> workers_; ///< the first is for the thread that runs the tick
    Budget budget_;
    const ParticleSubsets* subsets_ = nullptr;
    Tick next_tick_ = 0;
    Tick aim_ = 0;
    Place eye_;
    std::vector<std::unique_ptr<Pool>> pools_;
    IdMap<AnchoredPart> root_parts_; ///< the first of each root's
    std::set<AnchoredPart> bound_parts_;
    std::map<Id, AudienceScope> new_scopes_; ///< by root
    std::vector<Id> finished_;
    Counters counters_;
    SoundList sounds_;
    std::vector<Family> families_; ///< kept between ticks only for its memory
};

} // namespace sparkwire
