// The emitters and particles of one part of an effect. Particles of every emitter share one table, so that
// thousands of small emitters still fill vector lanes. Their order in it means nothing.
//
// A pool reads and fires only the pools of its own effect, so different effects can tick at the same time.
#pragma once

#include "shared/simulation/particles/emitters.hpp"
#include "shared/simulation/particles/job_runner.hpp"

#include <set>
#include <string>

namespace sparkwire {

using Pools = std::span<const std::unique_ptr<Pool>>;

/// What the pools of one effect work with during a tick. Nothing in it is shared with another thread.
struct TickContext {
    JobRunner job_runner;
    Pools family; ///< the effect's pools, by part
    Tick now = 0;
    const ParticleSubsets* subsets = nullptr;
    std::size_t emitter_room = 0; ///< how many more emitters they may fire
    bool is_drawn = false;        ///< what `Pool::previous` gives after this tick or the next may be read
};

/// For each axis, room for a block of particles' cells.
using CellRoom = std::array<BlockColumn, 3>;

class Pool {
public:
    struct Settings {
        bool particles = true;
        bool interpolate = false;
        std::size_t fixed_size = 0; ///< particles for which it takes memory at its first birth
    };

    /// `machine` is for calls between ticks, and must outlive this.
    Pool(std::shared_ptr<const Definition> definition, std::uint16_t part, Machine& machine,
         const Settings& settings);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    [[nodiscard]] const Definition& definition() const { return *definition_; }
    [[nodiscard]] EffectNumber number() const { return definition_->define.number; }
    [[nodiscard]] std::uint16_t part_number() const { return part_number_; }
    [[nodiscard]] const std::string& name() const {
        return part_.name.empty() ? definition_->define.name : part_.name;
    }
    [[nodiscard]] const CullingSettings& culling() const { return definition_->define.culling; }
    [[nodiscard]] const Part& part() const { return part_; }
    [[nodiscard]] const Senses& senses() const { return senses_; }

    /// Its effect has so many pools, with this one.
    [[nodiscard]] std::size_t family_size() const { return definition_->effect.parts.size(); }
    [[nodiscard]] bool has_kin() const { return family_size() > 1; }

    [[nodiscard]] std::size_t size() const { return table_.rows(); }

    /// Works out the looks, if this tick has not. Whatever reads a channel does so first.
    void require_looks() const;

    [[nodiscard]] Particle particle(std::size_t index) const;

    [[nodiscard]] const Emitter& emitter_of(std::size_t index) const {
        return emitters_[table_.column(particle_column::emitter)[index]];
    }

    /// A newborn is drawn for the whole of its tick, so from its birthplace it would show ahead of a moving
    /// emitter. It goes along with the emitter instead, unless that would fold a ribbon back on itself.
    [[nodiscard]] bool carries_newborns() const { return !part_.follows_emitter && !part_.material.ribbon; }

    /// The same particle a tick earlier; a newborn is at its birthplace, or carried. Needs `interpolate`.
    [[nodiscard]] Particle previous(std::size_t index) const;

    /// The lanes of a channel that is not a constant, now or as in `previous`. Drawing reads whole columns.
    [[nodiscard]] const Lane* channel_lanes(std::size_t which, bool previous) const {
        require_looks();
        return table_.column(previous && previous_columns_[which] != 0 ? previous_columns_[which]
                                                                       : *part_.channels[which]);
    }

    /// One of the numbers that its step has left for a particle.
    [[nodiscard]] float result(Register source, std::size_t index) const {
        require_looks();
        return to_finite(read(part_.step, source, table_, index));
    }

    /// As `Particle::toward_target`.
    [[nodiscard]] float toward_target(std::size_t index) const {
        const std::optional<Register>& source = part_.channels[channel::toward_target];
        return source ? result(*source, index) : 0;
    }

    /// The cells that up to a block of particles' positions are from. They may be put in `room`.
    [[nodiscard]] Origins cells(std::size_t first, std::size_t count, CellRoom& room) const;

    /// Of each particle's emitter.
    [[nodiscard]] std::span<const std::uint32_t> emitter_rows() const {
        return {table_.column(particle_column::emitter), size()};
    }

    [[nodiscard]] std::span<const std::uint32_t> ordinals() const {
        return {table_.column(particle_column::ordinal), size()};
    }

    /// For a ribbon: its emitter's `teleports` when it was born.
    [[nodiscard]] std::uint32_t strand_of(std::size_t index) const {
        return table_.column(strand_column())[index];
    }

    [[nodiscard]] std::span<const Tick> birth_ticks() const {
        return {table_.column(birth_column()), size()};
    }

    /// Ticks, going by those that have died lately; the longest possible until any has.
    [[nodiscard]] double typical_life() const {
        return typical_life_.value_or(std::min(part_.life, emitters_.horizon()));
    }

    /// Particles that it has memory for.
    [[nodiscard]] std::size_t capacity() const { return table_.capacity(); }

    /// All that it has in proportion to its particles.
    [[nodiscard]] std::size_t bytes() const { return table_.bytes() + holes_.capacity() * sizeof(Lane); }

    /// What its emitters and particles have taken of all ticks so far, by `SimulationSettings::clock`.
    [[nodiscard]] std::uint64_t nanoseconds() const { return nanoseconds_; }
    void add_time(std::uint64_t taken) { nanoseconds_ += taken; }

    [[nodiscard]] Emitters& emitters() { return emitters_; }
    [[nodiscard]] const Emitters& emitters() const { return emitters_; }

    /// `sample.tick` is the next to run.
    void move(std::uint32_t row, const Sample& sample);

    /// Fires what the emitters themselves have set off in the tick that they have just run.
    void fire_emitters(TickContext& context) const;

    /// At least as many emitters as it can fire in half a tick, if so many more of its own begin first.
    [[nodiscard]] double most_fired(double begun) const;

    /// Particles that threads could share between them in a step.
    [[nodiscard]] std::size_t divisible_rows() const;

    /// Steps every particle, and removes those that die.
    void step(TickContext& context);

    /// Makes the particles that are due and admitted, and takes their first step.
    void give_birth(TickContext& context);

    /// How many of the births that a budget has admitted are worth making. A beam that cannot be whole has
    /// only a coarser trunk, with both of its ends.
    [[nodiscard]] std::uint32_t usable_births(const Emitter& emitter) const;

    /// Removes the particles born before `tick`, and up to `ties` of those born in it, which it counts down.
    /// A beam goes whole. Returns how many it has removed.
    std::size_t evict(Tick tick, std::size_t& ties);

    /// Removes particles until no emitter has more than `most`, and returns how many.
    std::size_t keep_within(std::uint32_t most);

    /// Marks an emitter to be removed, with its particles.
    void mark_for_removal(std::uint32_t row);

    /// Removes those, and returns how many particles they had.
    std::size_t remove_marked(const Emitters::OnRetired& on_retired);

    /// Copies in everything from another pool of this part, and returns the rows that its emitters now
    /// have.
    std::vector<std::uint32_t> adopt(const Pool& other);

    /// Lists the particles that belong to these roots, and those that they descend from, in no order.
    void list_ordinals(const std::set<Id>& roots, ParticleSubsets& subsets) const;

    /// Gives back memory that has not been needed since the last call. False if the pool has not been used at
    /// all.
    bool trim();

private:
    using Channels = std::array<Register, channel::count>;

    /// The rows that a slice's dead have left.
    struct Gap {
        std::size_t first = 0;
        std::size_t count = 0;
    };

    /// One firing by one particle or emitter.
    struct Occasion {
        std::uint32_t row = 0; ///< of the emitter
        Ancestor by;
        std::uint64_t number = 0; ///< tells it from every other of that ancestor's
        Position origin{};        ///< of the firing's position
    };

    /// Up to a block of rows of a table, in which one firing is due.
    struct FiringBatch {
        const Firing& firing;
        const Program& program;
        const Table& table;
        std::size_t first = 0;
        std::span<const std::uint32_t> offsets; ///< from that row
        Tick first_tick = 0;                    ///< of the emitters that it begins
    };

    void keep_cells();
    void fetch_cells(std::size_t first, std::size_t count, const std::array<Lane*, 3>& results) const;
    void fill_cells(std::size_t first);
    template <class Predicate>
    void remove_where(Predicate is_gone);

    void make_room(std::size_t particles);
    void append_admitted(std::uint32_t row);
    Lane* append(std::uint32_t row, std::size_t count);
    void prepare_births(std::size_t first);
    void run_births(std::size_t first, std::size_t end, WorkerState& worker);
    void show_newborns(std::size_t first, Tick now);

    template <class Visit>
    void each_copy(Visit visit) const;
    void note_predecessors();
    bool take_over_predecessor(std::size_t index);
    void show_way_to_target(std::size_t first_newborn);

    [[nodiscard]] const StepRoutines& step_routines() const;
    void specialise(std::size_t rows);
    void step_from(std::size_t first, bool newborn, TickContext& context);
    Gap step_slice(std::size_t first, std::size_t end, bool newborn, WorkerState& worker,
                   TickContext& context);
    void note_deaths(WorkerState& worker, Tick now) const;
    void count_deaths(std::size_t count, const TickContext& context);
    [[nodiscard]] Outside outside(Probe& probe) const;
    void ask(Probe& probe, Questions questions) const;
    void remember(std::size_t first, std::size_t count, std::span<const Carry> copies);

    void fire_particles(Machine& machine, std::size_t first, std::size_t count, bool newborn,
                        TickContext& context) const;
    template <class OccasionOf>
    void fire(const FiringBatch& batch, const OccasionOf& occasion_of, TickContext& context) const;
    void begin_child(Pool& pool, Id id, const Place& place, const Occasion& occasion, Tick first_tick,
                     const TickContext& context) const;

    void work_out_looks(const JobRunner& job_runner);
    [[nodiscard]] Position origin_of(std::size_t index, const Place& emitter_place) const;
    [[nodiscard]] Particle read_particle(std::size_t index, bool previous) const;

    // The table has the program's columns, then these, then those for `previous`, and then any for cells.
    [[nodiscard]] std::size_t birth_column() const { return part_.step.columns; }
    [[nodiscard]] std::size_t strand_column() const { return birth_column() + 1; } ///< only for a ribbon

    std::shared_ptr<const Definition> definition_;
    const Part& part_;
    const Routines& routines_;
    Machine& machine_;
    Settings settings_;
    Senses senses_;
    Emitters emitters_;

    /// Routines that take as constants what all its emitters have in common.
    struct Specialised {
        StepRoutines routines;
        // They hold good while the records have so many fields, and `meets_colliders_` is this.
        std::size_t fields = 0;
        bool meets_colliders = true;
        HeldMemory held;
    };
    std::optional<Specialised> specialised_;
    bool meets_colliders_ = false;        ///< in this tick
    std::size_t unspecialised_steps_ = 0; ///< of one particle, since the last were made

    Channels previous_columns_{}; ///< a copy from before the last step, or 0 for a channel that needs none
    std::vector<Carry> position_copies_;
    std::vector<Carry> look_copies_;
    std::vector<Carry> look_swaps_; ///< of looks that are worked out afresh in each tick
    /// Until an emitter leaves particles behind, each was born in the cell that its emitter is in.
    std::optional<std::size_t> first_cell_column_;
    mutable Table table_; ///< reading may fill in the looks
    std::optional<double> typical_life_;
    std::optional<std::size_t> peak_ = 0; ///< since the last `trim`; none if it has had no emitter since
    std::uint64_t nanoseconds_ = 0;
    std::uint16_t part_number_;
    bool has_stale_positions_ =
        false; ///< previous positions must be copied again, even if no step changes them
    mutable bool has_looks_ = true;
    bool has_marked_ = false;
    // Kept between ticks only for their memory.
    std::vector<std::uint32_t> holes_;
    std::vector<Gap> gaps_; ///< by slice

    /// The points of beams in the tick before, for drawing.
    struct Predecessor {
        std::pair<std::uint32_t, std::uint32_t> key; ///< its emitter's row, and its ordinal
        float toward_target = 0;
        std::uint32_t index = 0; ///< in `earlier_points_`
    };
    std::vector<Predecessor> predecessors_; ///< in order of key
    Table earlier_points_{0};               ///< with a column for each copy that `previous` reads
};

} // namespace sparkwire
