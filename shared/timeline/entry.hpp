// The timeline: everything that can influence a particle, as entries grouped by tick.
#pragma once

#include "shared/timeline/assets.hpp"
#include "shared/timeline/place.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace sparkwire {

using Tick = std::uint32_t;

/// Ticks in a second, unless a timeline says otherwise.
inline constexpr std::uint32_t default_tick_rate = 20;

/// Names an emitter or an anchor for the life of a timeline. Never 0.
using Id = std::uint64_t;

/// Counts a timeline's `Define` entries from 0.
using EffectNumber = std::uint32_t;

/// Gives a compiled effect the next effect number.
struct Define {
    std::string name;
    ContentHash effect{};
    std::vector<ContentHash> textures;
    bool operator==(const Define&) const = default;
};

/// A value for the effect's parameter with this index.
struct Argument {
    std::uint32_t parameter = 0;
    float value = 0;
    bool operator==(const Argument&) const = default;
};

/// `count` particles stop counting against their emitter's cap at `tick`.
struct Deaths {
    Tick tick = 0;
    std::uint32_t count = 0;
    bool operator==(const Deaths&) const = default;
};

/// A running emitter between two ticks, without its particles.
struct Checkpoint {
    std::vector<std::uint32_t> row;
    std::uint32_t next_ordinal = 0;
    std::vector<Deaths> deaths; ///< in order of tick
    Place place;
    bool operator==(const Checkpoint&) const = default;
};

/// An emitter begins, or with a checkpoint carries on.
struct Start {
    Id id = 0;
    EffectNumber effect = 0;
    std::uint32_t seed = 0;
    Place place;
    bool once = false; ///< an event: it plays one cycle
    Id anchor = 0;     ///< whose moves it follows, if not 0
    Place offset;      ///< from the anchor
    std::string world;
    std::vector<Argument> arguments;
    std::optional<Checkpoint> checkpoint;
    bool operator==(const Start&) const = default;
};

/// An emitter makes no particles from this tick on. Those in the air live out their lives.
struct Stop {
    Id id = 0;
    bool operator==(const Stop&) const = default;
};

struct Move {
    Id anchor = 0;
    Place place;
    bool operator==(const Move&) const = default;
};

using Entry = std::variant<Define, Start, Stop, Move>;

/// A tick's entries, in the order in which they apply. A frame also settles every tick before it.
struct Frame {
    Tick tick = 0;
    std::vector<Entry> entries;
    bool operator==(const Frame&) const = default;
};

/// The effects and textures that a frame defines.
inline std::vector<ContentHash> assets_of(const Frame& frame) {
    std::vector<ContentHash> hashes;
    for (const Entry& entry : frame.entries) {
        if (const auto* define = std::get_if<Define>(&entry)) {
            hashes.push_back(define->effect);
            hashes.insert(hashes.end(), define->textures.begin(), define->textures.end());
        }
    }
    return hashes;
}

/// What a reader must know before the first frame.
struct Opening {
    std::uint32_t tick_rate = default_tick_rate;
    Tick first_tick = 0; ///< frames before it only rebuild what is still in the air then
    bool operator==(const Opening&) const = default;
};

/// The timeline ended on purpose.
struct Closing {
    bool operator==(const Closing&) const = default;
};

} // namespace sparkwire
