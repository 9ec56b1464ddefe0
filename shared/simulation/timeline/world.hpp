// The entries that make up what particles can touch: blocks and attractors.
#pragma once

#include "shared/simulation/timeline/assets.hpp"
#include "shared/simulation/timeline/cell.hpp"
#include "shared/simulation/timeline/numbers.hpp"
#include "shared/simulation/timeline/stamped_audience.hpp"

#include <optional>

namespace sparkwire {

/// Names one version of a type of block for the life of a timeline.
using BlockNumber = std::uint16_t;
inline constexpr BlockNumber air = 0;
inline constexpr BlockNumber unchanged = 0xffff; ///< in an edit's runs

/// A box that particles collide with, in 256ths of its block.
struct Solid {
    std::array<std::uint16_t, 3> low{};
    std::array<std::uint16_t, 3> high{256, 256, 256};
    bool operator==(const Solid&) const = default;
};

/// An event that a block has by itself, now and then.
struct Ambient {
    EffectNumber effect = 0;
    float chance = 0; ///< in each tick
    Place offset;     ///< from the block's lowest corner
    std::vector<Argument> arguments;
    bool operator==(const Ambient&) const = default;
};

/// Gives a type of block its number. It replaces any type that had it, though of air only the light changes.
struct BlockType {
    BlockNumber number = air;
    std::string name = "air";
    std::vector<Solid> solids;
    std::string medium = "air"; ///< outside its solids
    std::array<std::uint8_t, 4> color{};
    std::optional<ContentHash> texture;
    float light = 1; ///< how brightly a particle in it is lit, from 0 to 1
    std::optional<Ambient> ambient;
    AssetHolds holds;
    /// It is solid throughout.
    [[nodiscard]] bool is_cube() const { return solids.size() == 1 && solids[0] == Solid(); }
    bool operator==(const BlockType&) const = default;
};

struct Run {
    std::uint16_t length = 0;
    BlockNumber block = air;
    bool operator==(const Run&) const = default;
};

/// The cells whose middles are within it.
struct Ball {
    Place centre;
    std::uint32_t radius = 0; ///< 256ths of a block

    [[nodiscard, gnu::always_inline]] bool contains(const Cell& cell) const {
        return middle_of(cell).is_within(static_cast<double>(radius) / Place::steps_per_block, centre);
    }
    [[nodiscard]] CellBox box() const {
        return CellBox::around(centre, static_cast<std::int32_t>(radius >> Place::fraction_bits) + 1);
    }
    bool operator==(const Ball&) const = default;
};

/// Blocks change, before the particles of its tick move.
struct Edit {
    std::string world;
    CellBox box;
    BlockNumber block = air;   ///< for the whole box, unless one of these is given
    std::optional<Ball> carve; ///< only these cells change, to air
    std::vector<Run> runs;     ///< for each cell; the box is then a whole chunk
    bool operator==(const Edit&) const = default;
};

template <class Change>
struct Dated {
    Tick tick = 0;
    Change change;
    bool operator==(const Dated&) const = default;
};

/// The states of an attractor or a collider, as far back as any particle needs them. They replace what was
/// known of it. With none, it is forgotten.
template <class State>
struct StateHistory {
    Id id = 0;
    std::vector<Dated<State>> states; ///< in order
    bool operator==(const StateHistory&) const = default;
};

/// A chunk as far back as any particle needs it. It replaces what was known of the chunk.
struct ChunkHistory {
    std::string world;
    Cell chunk{};
    std::vector<Run> blocks;        ///< before the edits; none is all air
    std::vector<Dated<Edit>> edits; ///< in order, and for this chunk alone
    bool operator==(const ChunkHistory&) const = default;
};

/// How an attractor's pull weakens. The numbers are stored in logs.
enum class Falloff : std::uint8_t { constant, linear, inverse_square };

/// An attractor opens, changes or, with a radius of 0, closes. It keeps its world for life.
struct Attractor {
    Id id = 0;
    std::string world;
    Place place;
    float radius = 0;
    float strength = 0; ///< blocks a second squared; negative repels
    float most = 0;     ///< acceleration
    Falloff falloff = Falloff::linear;
    std::uint32_t channels = 1;
    StampedAudience audience;

    // As a `Collider` has them.
    [[nodiscard]] bool is_open() const { return radius != 0; }
    [[nodiscard]] Attractor closed() const { return {id, world}; }
    [[nodiscard]] const std::string& world_name() const { return world; }
    [[nodiscard]] static bool continues(const Attractor& /*before*/) { return false; }
    [[nodiscard]] static bool is_move_of(const Attractor& /*before*/) { return false; }
    bool operator==(const Attractor&) const = default;
};

using AttractorHistory = StateHistory<Attractor>;

/// The cells that it can reach.
inline CellBox extent_of(const Attractor& attractor) {
    return CellBox::around(attractor.place, static_cast<std::int32_t>(attractor.radius) + 1);
}

} // namespace sparkwire
