// An effect as the wire and the log carry it: programs, and where their results are.
//
// The simulation knows nothing of shapes, drag or curves. It keeps a table of emitters and a table of
// particles for each effect, fills in their first few columns, runs these programs and reads the registers
// named here.
#pragma once

#include "shared/engine/program.hpp"
#include "shared/timeline/material.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

/// The columns that the simulation sets in an emitter's row.
namespace emitter_column {
inline constexpr Register seed = 0;
inline constexpr Register once = 1;   ///< 1 if it plays a single cycle
inline constexpr Register origin = 2; ///< three columns: its place within its cell
inline constexpr Register count = 5;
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
inline constexpr std::size_t count = 17;
} // namespace channel

/// The value of `CompiledEffect::fate` for a particle that the horizon ended. Any other but 0 is a natural
/// end.
inline constexpr float fate_horizon = 2;

/// A variable that an event can set.
struct Parameter {
    std::string name; ///< in full: "variable.size"
    float fallback = 0;
    Register value = 0; ///< the emitter column that receives it
    Register given = 0; ///< the emitter column that receives 1 if the event sets it, else 0
    bool operator==(const Parameter&) const = default;
};

/// After each birth, `from` in the tally's table is copied to column `to` of the emitter.
struct Carry {
    Register from = 0;
    Register to = 0;
    bool operator==(const Carry&) const = default;
};

/// The part of a birth that changes the emitter. It runs whether or not a budget admits the particle.
struct Tally {
    Program program;
    Register life = 0;          ///< ticks for which the particle counts against `cap`
    std::vector<Carry> carries; ///< if there are any, births run one after another
    bool operator==(const Tally&) const = default;
};

struct CompiledEffect {
    Program start; ///< over a new emitter
    Program tick;  ///< over every emitter, each tick
    Program birth; ///< over new particles
    Program step;  ///< over every particle, each tick, from the tick of its birth
    std::optional<Tally> tally;
    std::vector<Parameter> parameters;

    Register births = 0;         ///< of `tick`: how many particles are due
    Register finished = 0;       ///< of `tick`: not 0 if none will be due after this tick
    std::optional<Register> cap; ///< of `tick`: the most particles alive at once
    Register crowd = 0; ///< of `tick`: how many its rate is sure to have alive at once; a hint for budgets
    Register fate = 0;  ///< of `step`: not 0 if the particle is gone
    std::array<Register, channel::count> channels{}; ///< of `step`

    std::uint32_t horizon = 1;    ///< no particle lives for more ticks
    std::uint32_t reach = 0;      ///< blocks from its emitter within which a particle is expected to stay
    bool follows_emitter = false; ///< positions are from the emitter's place now, not the cell of birth
    Material material;
    bool operator==(const CompiledEffect&) const = default;
};

Bytes encode(const CompiledEffect& effect);

/// Throws an Error unless `bytes` hold an effect that is safe to run.
CompiledEffect decode_effect(ByteSpan bytes);

} // namespace sparkwire
