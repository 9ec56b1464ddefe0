// An effect as the wire and the log carry it: programs, and where their results are.
//
// The simulation knows nothing of shapes, drag or curves. It keeps a table of emitters and a table of
// particles for each part of an effect, fills in their first few columns, runs these programs and reads the
// registers named here.
//
// A later release may append built-in columns and channels. So each part says how many columns it was
// compiled with, and the simulation sets no more than those. Channels that it lacks have their defaults.
#pragma once

#include "shared/simulation/timeline/assets.hpp"
#include "shared/simulation/timeline/figure.hpp"
#include "sparkwire/material.hpp"
#include "sparkwire/particle.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

/// The columns that the simulation sets in an emitter's row.
namespace emitter_column {
inline constexpr Register seed = 0;
inline constexpr Register once = 1;          ///< 1 if it plays a single cycle
inline constexpr Register origin = 2;        ///< three columns: its place within its cell
inline constexpr Register shift = 5;         ///< three columns: how far it has travelled in this tick
inline constexpr Register first_ordinal = 8; ///< of this tick's births
inline constexpr Register attitude = 9;      ///< five columns: yaw, pitch, roll, scale, and 1 if sneaking
inline constexpr Register count = 14;        ///< of a part that has no target
// Three columns each, for places in the world: the low 32 bits of their `Place::steps`.
inline constexpr Register own_steps = 14;
inline constexpr Register target_steps = 17;
inline constexpr Register count_with_target = 20;
inline constexpr Register least = 9; ///< that a part may have
} // namespace emitter_column

/// The columns that the simulation sets in a particle's row.
namespace particle_column {
inline constexpr Register emitter = 0; ///< its emitter's row
inline constexpr Register ordinal = 1; ///< how many births came before it in that emitter
inline constexpr Register count = 2;
} // namespace particle_column

/// Where each visible value of a particle is in `CompiledEffect::channels`.
namespace channel {
inline constexpr std::size_t position = 0;   ///< x, y, z in blocks
inline constexpr std::size_t size = 3;       ///< full width, height in blocks
inline constexpr std::size_t color = 5;      ///< red, green, blue, alpha
inline constexpr std::size_t rotation = 9;   ///< degrees
inline constexpr std::size_t direction = 10; ///< x, y, z
inline constexpr std::size_t uv = 13;        ///< left, top, width, height, as fractions of the texture
inline constexpr std::size_t glow = 17;      ///< from 0, lit by the world, to 1, lit by itself
inline constexpr std::size_t light = 18;     ///< blocks that its own light reaches
// From here on, each is the field of `Particle` that has its name. An effect has only those that it uses.
inline constexpr std::size_t occlusion = 19;
inline constexpr std::size_t depth = 20;
inline constexpr std::size_t orientation = 21;
inline constexpr std::size_t emissive = 25;
inline constexpr std::size_t dissolve = 26;
inline constexpr std::size_t custom = 27;
inline constexpr std::size_t uv_offset = 31;
inline constexpr std::size_t flipbook = 33;
inline constexpr std::size_t toward_target = 36;
inline constexpr std::size_t branch = 37;
inline constexpr std::size_t count = 38;
inline constexpr std::size_t first_optional = occlusion;

/// What a particle has if its effect gives no such channel.
inline constexpr std::array<float, count> defaults{0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1};

/// Between ticks, a picture blends its last two values.
constexpr bool is_interpolated(std::size_t which) {
    return which < uv || (which >= depth && which <= flipbook);
}

/// Calls `visit` with the name, the first channel and the values of each of a particle's optional fields.
template <class AnyParticle, class Visit>
void each_optional(AnyParticle& particle, Visit visit) {
    visit("occlusion", occlusion, std::span(&particle.occlusion, 1));
    visit("depth", depth, std::span(&particle.depth, 1));
    visit("orientation", orientation, std::span(particle.orientation.data(), 4));
    visit("emissive", emissive, std::span(&particle.emissive, 1));
    visit("dissolve", dissolve, std::span(&particle.dissolve, 1));
    visit("custom", custom, std::span(particle.custom.data(), 4));
    visit("uv_offset", uv_offset, std::span(particle.uv_offset.data(), 2));
    visit("flipbook", flipbook, std::span(particle.flipbook.data(), 3));
    visit("toward_target", toward_target, std::span(&particle.toward_target, 1));
    visit("branch", branch, std::span(&particle.branch, 1));
}
} // namespace channel

/// The value of `CompiledEffect::fate` for a particle that the horizon or the reach ended. Any other but 0 is
/// a natural end.
inline constexpr float fate_horizon = 2;

/// Where a part takes one of its effect's parameters: a root as it starts, and a root or a bound part
/// whenever the parameter is set.
struct Intake {
    std::uint16_t parameter = 0;
    float fallback = 0;
    Register value = 0; ///< the emitter column that receives it
    Register given = 0; ///< the emitter column that receives 1 if the event sets it, else 0
    bool operator==(const Intake&) const = default;
};

/// The register `from` is copied to column `to` of an emitter.
struct Carry {
    Register from = 0;
    Register to = 0;
    bool operator==(const Carry&) const = default;
};

/// The part of a birth that changes the emitter. It runs whether or not a budget admits the particle.
struct Tally {
    Program program;
    Register life = 0;          ///< ticks for which the particle counts against `cap`
    std::vector<Carry> carries; ///< after each birth; if there are any, births run one after another
    bool operator==(const Tally&) const = default;
};

/// Where each value that a particle gives with a sound is in `Firing::contact`.
namespace contact_value {
inline constexpr std::size_t normal = 0;  ///< x, y, z
inline constexpr std::size_t surface = 3; ///< a `medium_number`, or 0
inline constexpr std::size_t speed = 4;
inline constexpr std::size_t count = 5;
} // namespace contact_value

/// Ticks for which a viewer can still tell its host of a sound that it has had late.
constexpr Tick sound_memory(std::uint32_t tick_rate) {
    return tick_rate / 2;
}

/// Starts an emitter of a later part, as an event, or makes a sound.
struct Firing {
    std::uint16_t part = 0;
    Register flag = 0; ///< not 0 when it is fired
    std::array<Register, 3> position{};
    std::vector<Carry> arguments;
    std::string sound; ///< if there is one, in place of the part
    std::optional<std::array<Register, contact_value::count>> contact;
    bool operator==(const Firing&) const = default;
};

/// What a program asks of the world.
struct Senses {
    bool blocks = false;
    bool collisions = false; ///< and so blocks too
    bool attractors = false;

    [[nodiscard]] bool any() const { return blocks || attractors; }
    Senses operator|(const Senses& other) const {
        return {blocks || other.blocks, collisions || other.collisions, attractors || other.attractors};
    }
    bool operator==(const Senses&) const = default;
};

/// A ribbon behind each particle, through the places where it has been. It is only drawn.
struct Tail {
    Material material;
    float ticks = 1;                  ///< of its particle's past that it covers
    std::uint32_t interval = 1;       ///< ticks from one of its places to the next
    std::array<float, 2> width{1, 0}; ///< times the particle's height: at the particle, and at the far end
    std::array<Tint, 2> tint{Tint{255, 255, 255, 255}, Tint{255, 255, 255, 0}}; ///< likewise
    bool has_head = true; ///< the particle itself is drawn too
    /// Of `step`: x, y and z of each place, the latest first. A particle notes where it is before its first
    /// step, and again at each interval.
    std::vector<Register> places;
    bool operator==(const Tail&) const = default;
};

/// One kind of emitter, with its one kind of particle.
struct Part {
    std::string name;    ///< of the effect that it came from, if that is another
    bool is_root = true; ///< it starts with the effect, and not when it is fired
    Program start;       ///< over a new emitter
    Program tick;        ///< over every emitter, each tick
    Program birth;       ///< over new particles
    Program step;        ///< over every particle, each tick, from the tick of its birth
    std::optional<Tally> tally;
    std::vector<Intake> intakes;
    std::vector<Firing> firings;         ///< by particles, in registers of `step`
    std::vector<Firing> emitter_firings; ///< in registers of `tick`, with positions from the emitter
    /// On a model, whose animations the first part works out: from that part's `tick`, before each tick of
    /// this one. Once the model has stopped, they keep their last values.
    std::vector<Carry> shared;

    Register births = 0;         ///< of `tick`: how many particles are due
    Register finished = 0;       ///< of `tick`: not 0 if none will be due after this tick
    std::optional<Register> cap; ///< of `tick`: the most particles alive at once
    Register crowd = 0; ///< of `tick`: how many its rate is sure to have alive at once; a hint for budgets
    Register age = 0;   ///< of `tick`: the ticks before this one, as an integer
    Register fate = 0;  ///< of `step`, and perhaps a temporary: not 0 if the particle is gone
    std::array<std::optional<Register>, channel::count> channels{}; ///< of `step`

    std::uint32_t span = 1;       ///< as an event, it has births in no more ticks
    std::uint32_t life = 1;       ///< no particle lives for more ticks
    std::uint32_t horizon = 1;    ///< nor does one, or what its emitter fires, with all that descend from it
    bool follows_emitter = false; ///< positions are from the emitter's place now, not the cell of birth
    bool is_bound = false;        ///< it is fired, and then moves and turns with its root
    bool follows_target = false;  ///< its live particles read where its target is
    /// Not 0 for a beam, whose particles are born in each tick and last for that tick. So many of a tick's
    /// births, the last ones, are its trunk. The others are its branches.
    std::uint32_t trunk_points = 0;
    Material material;
    std::optional<Figure> figure;
    std::optional<Tail> tail;

    // Hints for an authority's limits, if it has a tally.
    static constexpr std::uint32_t unbounded = 1'000'000'000;
    std::uint32_t most_tallied = 0; ///< births in a tick
    std::uint32_t most_counted = 0; ///< particles that count against `cap`

    /// How many of the first columns of each table are the simulation's.
    Register emitter_builtins = emitter_column::count;
    Register particle_builtins = particle_column::count;

    [[nodiscard]] Senses senses() const;

    [[nodiscard]] bool has_target() const { return emitter_builtins == emitter_column::count_with_target; }
    [[nodiscard]] bool is_beam() const { return trunk_points != 0; }

    /// What a channel holds, if that is the same for every particle.
    [[nodiscard]] std::optional<float> constant_channel(std::size_t which) const;

    bool operator==(const Part&) const = default;
};

/// The values that the programs hold good for, if a running emitter's parameter is set to them.
struct ParameterRange {
    std::uint32_t parameter = 0;
    float low = 0;
    float high = 0;
    bool operator==(const ParameterRange&) const = default;
};

struct CompiledEffect {
    std::vector<Part> parts;             ///< each after the one that fires it
    std::vector<std::string> parameters; ///< the variables that an event can set, in full: "variable.size"
    /// Blocks from its emitter within which a particle is expected to stay. Nothing is sensed beyond it.
    std::uint32_t reach = 0;
    bool endless = false;                   ///< unless it is an event, it may run until it is stopped
    bool trails = false;                    ///< its emitters' state or births depend on their path
    std::vector<ParameterRange> adjustable; ///< the parameters that can change while it runs
    /// That one emitter, with all that it fires, can have at once. It is a hint for an authority's limits.
    std::uint32_t most_particles = Part::unbounded;

    // The most over its root parts.
    [[nodiscard]] std::uint32_t span() const;
    [[nodiscard]] std::uint32_t horizon() const;

    /// Of any part.
    [[nodiscard]] Senses senses() const;

    /// The particles of some part stand in the way of sight.
    [[nodiscard]] bool occludes() const;

    /// Its anchor's moves matter even after its last birth.
    [[nodiscard]] bool follows_emitter() const;

    /// It reads its emitter's target.
    [[nodiscard]] bool has_target() const;

    /// Its target's moves matter in so many ticks, counting from that of its last births.
    [[nodiscard]] Tick target_ticks() const;

    /// As an event, it is sure to finish in its first tick.
    [[nodiscard]] bool is_burst() const;

    bool operator==(const CompiledEffect&) const = default;
};

Bytes encode(const CompiledEffect& effect);

/// Each throws an Error unless the effect is safe to run.
void validate(const CompiledEffect& effect);
CompiledEffect decode_effect(ByteSpan bytes);

} // namespace sparkwire
