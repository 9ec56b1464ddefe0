// The emitters and particles of one part of an effect. Particles of every emitter share one table, so that
// thousands of small emitters still fill vector lanes. Their order in it means nothing.
#pragma once

#include "shared/simulation/particles/counters.hpp"
#include "shared/simulation/particles/definitions.hpp"
#include "shared/simulation/particles/fired.hpp"
#include "shared/simulation/particles/job_runner.hpp"
#include "shared/simulation/world/probe.hpp"
#include "sparkwire/particle.hpp"

#include <string>

namespace sparkwire {

/// What a pool works with during a tick.
struct TickContext {
    JobRunner& job_runner;
    Probe& probe;
    Fired& fired;
    Counters& counters;
    Tick now;
};

/// The particles that a thinned emitter has, so that rebuilding it can give the same ones.
struct ParticleSubset {
    Account account;
    std::vector<std::uint32_t> ordinals; ///< in order
};
using ParticleSubsets = std::map<Id, ParticleSubset>;

class Pool {
public:
    Pool(std::shared_ptr<const Definition> definition, std::uint16_t part, bool interpolate);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    [[nodiscard]] EffectNumber number() const { return definition_->define.number; }
    [[nodiscard]] std::uint16_t part_number() const { return part_number_; }
    [[nodiscard]] const std::string& name() const {
        return part_.name.empty() ? definition_->define.name : part_.name;
    }
    [[nodiscard]] const CullingSettings& culling() const { return definition_->define.culling; }
    [[nodiscard]] const Part& part() const { return part_; }
    [[nodiscard]] const Senses& senses() const { return senses_; }

    /// Its effect has other parts.
    [[nodiscard]] bool has_kin() const { return definition_->effect.parts.size() > 1; }

    [[nodiscard]] std::size_t size() const { return table_.rows(); }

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
        return table_.column(previous && previous_columns_[which] != 0 ? previous_columns_[which]
                                                                       : part_.channels[which]);
    }

    /// On one axis, the cells that some particles' positions are from. They may be put in `room`, which must
    /// have `count` lanes, rounded up to `widest_vector`.
    [[nodiscard]] const Lane* cells(std::size_t axis, std::size_t first, std::size_t count, Lane* room) const;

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
    [[nodiscard]] std::size_t bytes() const { return table_.bytes() + chosen_.capacity() * sizeof(Lane); }

    /// What its emitters and particles have taken of all ticks so far, by `SimulationSettings::clock`.
    [[nodiscard]] std::uint64_t nanoseconds() const { return nanoseconds_; }
    void add_time(std::uint64_t taken) { nanoseconds_ += taken; }

    /// Takes memory for so many particles now.
    void reserve(std::size_t particles) { table_.reserve(particles); }

    [[nodiscard]] Emitters& emitters() { return emitters_; }
    [[nodiscard]] const Emitters& emitters() const { return emitters_; }

    /// `sample.tick` is the next to run.
    void move(std::uint32_t row, const Sample& sample);

    /// Fires what the emitters themselves have set off in the tick that they have just run.
    void fire_emitters(const TickContext& context) const;

    /// Steps every particle, and removes those that die.
    void step(const TickContext& context);

    /// Makes the particles that are due and admitted, and takes their first step.
    void give_birth(const TickContext& context);

    /// Removes the particles born before `tick`, and up to `ties` of those born in it, which it counts down.
    void evict(Tick tick, std::size_t& ties);

    /// Removes particles until no emitter has more than `most`, and returns how many.
    std::size_t keep_within(std::uint32_t most);

    /// Marks an emitter to be removed, with its particles.
    void mark_for_removal(std::uint32_t row);

    /// Removes those, appends their rows to `retired`, and returns how many particles they had.
    std::size_t remove_marked(std::vector<Retired>& retired);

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

    void make_room(std::size_t particles);
    void keep_cells();
    void choose_ordinals(const Emitter& emitter);
    void append(std::uint32_t row, std::span<const std::uint32_t> ordinals, Tick now);
    template <class Predicate>
    void remove_where(Predicate is_gone);

    void step_from(std::size_t first, bool newborn, const TickContext& context);
    /// Returns where the rows that are left end.
    std::size_t step_slice(std::size_t first, std::size_t end, bool newborn, WorkerState& worker,
                           const TickContext& context);
    void note_deaths(WorkerState& worker, Tick now) const;
    void count_deaths(std::size_t count, const TickContext& context);
    void fire(std::size_t site, std::size_t index, const TickContext& context) const;
    [[nodiscard]] Outside outside(Probe& probe) const;
    void ask(Probe& probe, Questions questions) const;
    void remember(std::size_t first, std::size_t count, std::size_t from_channel, std::size_t to_channel);
    void carry_newborns(std::size_t first, std::size_t count);

    [[nodiscard]] Position origin_of(std::size_t index, const Place& emitter_place) const;
    [[nodiscard]] Particle read_particle(std::size_t index, bool previous) const;

    // The table has the program's columns, then these, then those for `previous`, and then any for cells.
    [[nodiscard]] std::size_t birth_column() const { return part_.step.columns; }
    [[nodiscard]] std::size_t strand_column() const { return birth_column() + 1; } ///< only for a ribbon

    std::shared_ptr<const Definition> definition_;
    std::uint16_t part_number_;
    const Part& part_;
    const Routines& routines_;
    Senses senses_;
    Emitters emitters_;
    Channels previous_columns_{}; ///< a copy from before the last step, or 0 for a channel that has none
    /// Until an emitter leaves particles behind, each was born in the cell that its emitter is in.
    std::optional<std::size_t> first_cell_column_;
    Table table_;
    std::optional<double> typical_life_;
    std::optional<std::size_t> peak_ = 0; ///< since the last `trim`; none if it has had no emitter since
    bool has_marked_ = false;
    std::uint64_t nanoseconds_ = 0;
    // Kept between ticks only for their memory.
    std::vector<std::uint32_t> chosen_; ///< ordinals or rows
    std::vector<std::size_t> slice_ends_;
};

using Pools = std::span<const std::unique_ptr<Pool>>;

} // namespace sparkwire
