// The timeline: everything that can influence a particle, as entries grouped by tick.
#pragma once

#include "shared/simulation/engine/version.hpp"
#include "shared/simulation/timeline/assets.hpp"
#include "shared/simulation/timeline/attitude.hpp"
#include "shared/simulation/timeline/boxed.hpp"
#include "shared/simulation/timeline/collider.hpp"
#include "shared/simulation/timeline/path.hpp"
#include "shared/simulation/timeline/stamped_audience.hpp"
#include "shared/simulation/timeline/target.hpp"
#include "shared/simulation/timeline/world.hpp"
#include "sparkwire/terms.hpp"

#include <algorithm>
#include <variant>

namespace sparkwire {

inline constexpr std::uint8_t priority_count = 10;

/// How an effect fares against distance and budgets. It changes no particle.
struct CullingSettings {
    std::uint8_t priority = 5; ///< higher is served first
    std::uint8_t layer = 0;
    std::uint32_t view_distance = 128;  ///< blocks, beyond the effect's reach
    std::optional<std::uint32_t> range; ///< blocks from the emitter, in place of those two
    bool essential = false; ///< no budget, and no setting of a viewer's own, takes anything from it
    auto operator<=>(const CullingSettings&) const = default;

    /// Its priority or, if it is essential, one above every priority.
    [[nodiscard]] std::uint8_t precedence() const { return essential ? priority_count : priority; }
};

/// Gives a compiled effect its number. Saying it again changes nothing.
struct Define {
    EffectNumber number = 0;
    std::string name;
    ContentHash effect{};
    std::vector<ContentHash> textures;
    CullingSettings culling;
    bool preload = false; ///< from a server: it defines nothing, and only says what to fetch ahead of need
    AssetHolds holds;

    bool operator==(const Define&) const = default;
};

/// No emitter has this effect any more, so readers free it.
struct Forget {
    EffectNumber effect = 0;

    bool operator==(const Forget&) const = default;
};

/// Viewers should fetch this effect before they need it. Servers act on it; logs do not keep it.
struct Preload {
    EffectNumber effect = 0;
    /// Where it has been played to everyone. With none, the game has marked it for all viewers.
    std::optional<std::string> world;
    bool cancels = false; ///< the effect has been replaced, so every `Preload` of it ends

    bool operator==(const Preload&) const = default;
};

/// A viewer has played an emitter before hearing of it, under a key of the game's. It changes no particle.
struct Prediction {
    std::uint64_t key = 0;
    std::string viewer; ///< empty for whichever reads it
    bool operator==(const Prediction&) const = default;

    [[nodiscard]] bool is_for(const std::string& reader) const { return viewer.empty() || viewer == reader; }
};

/// The horizon and the reach of one emitter, where its parameters keep those below its effect's.
struct EmitterExtent {
    Tick horizon = 1;
    std::uint32_t reach = 0; ///< blocks
    bool operator==(const EmitterExtent&) const = default;

    [[nodiscard]] EmitterExtent widened_to(const EmitterExtent& other) const {
        return {std::max(horizon, other.horizon), std::max(reach, other.reach)};
    }
};

/// An emitter begins.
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
    StampedAudience audience;
    Attitude attitude;
    /// The game's own number for what it follows, by which a viewer is told where that is drawn.
    std::optional<std::uint64_t> entity;
    std::optional<Prediction> prediction;
    std::optional<EmitterExtent> extent; ///< only if its parameters can be set; none is its effect's
    Boxed<EmitterTarget> target;
    bool operator==(const Start&) const = default;
};

/// Some of an emitter's parameters have these values from this tick on.
struct SetParameters {
    Id id = 0;
    std::vector<Argument> arguments;
    std::optional<EmitterExtent> extent; ///< if the values widen it
    bool operator==(const SetParameters&) const = default;
};

/// An emitter makes no particles from this tick on. Those in the air live out their lives.
struct Stop {
    Id id = 0;
    bool operator==(const Stop&) const = default;
};

/// An emitter and its particles are gone at once.
struct Drop {
    Id id = 0;
    bool operator==(const Drop&) const = default;
};

/// Every emitter of a world is gone at once, with its particles.
struct Clear {
    std::string world;
    bool keeps_blocks = false; ///< or else they are gone too, with their past
    bool operator==(const Clear&) const = default;
};

struct Move {
    Id anchor = 0;
    Place place;
    bool jumps = false; ///< it did not pass through the places between
    Attitude attitude;
    bool operator==(const Move&) const = default;
};

/// An emitter's audience changes. Those who leave it lose the emitter whole. Those who enter it get only the
/// particles born from this tick on, since older ones would show where it has been.
struct Readdress {
    Id id = 0;
    StampedAudience audience;
    /// A move in this tick is a jump for this emitter, since its trail would show where it has come from.
    bool breaks_trail = false;

    bool operator==(const Readdress&) const = default;
};

/// What a viewer's token allowed it when it last joined, so that a log shows it the same.
struct ViewerGrant {
    std::string viewer;
    Grant grant;

    bool operator==(const ViewerGrant&) const = default;
};

/// Where a viewer is.
struct WorldLocation {
    std::string world;
    Place place;
    bool operator==(const WorldLocation&) const = default;
};

/// Says where a viewer is, whatever it says itself.
struct Pin {
    std::string viewer;                    ///< empty for every viewer that has no pin of its own
    std::optional<WorldLocation> location; ///< none lets it go
    bool operator==(const Pin&) const = default;
};

/// A moment that the game has named, for finding it in a log. Viewers are not sent these.
struct Marker {
    std::string name;
    bool operator==(const Marker&) const = default;
};

/// `count` particles stop counting against their emitter's `max_particles` at `tick`.
struct Deaths {
    Tick tick = 0;
    std::uint32_t count = 0;
    bool operator==(const Deaths&) const = default;
};

/// One part of a running emitter between two ticks, without its place or its particles.
struct PartState {
    std::uint16_t part = 0;
    std::vector<std::uint32_t> row;
    std::uint32_t next_ordinal = 0;
    std::vector<Deaths> deaths; ///< in order of tick
    bool operator==(const PartState&) const = default;
};

/// The parts of an emitter that have not finished, in order.
using Checkpoint = std::vector<PartState>;

/// A `Readdress` that has happened.
struct AudienceChange {
    Tick tick = 0;
    StampedAudience audience;
    std::optional<Checkpoint> checkpoint; ///< before that tick; none if it lets nobody in
    bool breaks_trail = false;
    bool operator==(const AudienceChange&) const = default;
};

/// One value of a `SetParameters` that has happened.
struct ParameterChange {
    Tick tick = 0;
    Argument argument;
    bool operator==(const ParameterChange&) const = default;
};

/// All that it takes to rebuild an emitter, and its particles in the air, as they are after its frame's tick.
/// It replaces any emitter of the same id.
struct EmitterHistory {
    /// With its place, audience and arguments before the changes below, but with its latest extent.
    Start start;
    Tick since = 0;                       ///< the first tick to run
    std::optional<Checkpoint> checkpoint; ///< its state before that tick; none if it began then
    std::optional<Tick> stop;
    Path path;                                      ///< of its anchor, so without `start.offset`
    std::vector<AudienceChange> audience_changes;   ///< in order of tick
    std::vector<ParameterChange> parameter_changes; ///< the same
    /// Its horizon has widened, and does not reach back beyond this tick, since all older particles were
    /// gone.
    Tick earliest = 0;
    Path target_path; ///< of its target's anchor, always upright

    [[nodiscard]] Place place_at(const Sample& sample) const { return sample.place + start.offset; }
    [[nodiscard]] Place place() const { return path.empty() ? start.place : place_at(path.back()); }
    /// After so many samples of `target_path`. Without a target, it is the origin.
    [[nodiscard]] Place target_after(std::size_t samples) const {
        return samples == 0 ? start.target->place : target_path[samples - 1].place + start.target->offset;
    }
    [[nodiscard]] Place target() const { return target_after(target_path.size()); }
    [[nodiscard]] const Attitude& attitude() const {
        return path.empty() ? start.attitude : path.back().attitude;
    }
    [[nodiscard]] const StampedAudience& audience() const {
        return audience_changes.empty() ? start.audience : audience_changes.back().audience;
    }
    bool operator==(const EmitterHistory&) const = default;
};

using Entry =
    std::variant<Define, Start, Stop, Drop, Move, Readdress, EmitterHistory, Terms, Marker, BlockType, Edit,
                 ChunkHistory, Attractor, AttractorHistory, Pin, Forget, Preload, ViewerGrant, SetParameters,
                 Collider, ColliderMove, ColliderHistory, MeshPiece, Clear>;

/// The entry that gives an attractor or a collider this state, which may be a move of its last.
Entry entry_for(const Attractor& state, bool is_move);
Entry entry_for(const Collider& state, bool is_move);

/// The effect, textures or piece of a mesh that an entry names, the effect first.
std::vector<ContentHash> assets_named(const Entry& entry);

/// Makes the entry, and every copy of it, keep those in `assets`. Whatever makes or decodes one calls this.
void hold_assets(Entry& entry, const Assets& assets);

/// A tick's entries, in the order in which they apply. Readers give a frame for every tick.
struct Frame {
    Tick tick = 0;
    std::vector<Entry> entries;
    /// It stands alone: a reader forgets everything before it, and ticks since the last frame are unknown.
    bool fresh = false;
    /// From a server: this frame and later ones answer the viewer's request of this sequence, unless it is 0.
    std::uint32_t request = 0;
    /// From a server: emitters that the viewer's byte rate has kept from it.
    std::uint32_t withheld = 0;
    /// From now on, the past of the world must be kept for at least this many ticks.
    Tick memory = 0;
    bool operator==(const Frame&) const = default;
};

inline void append_markers(const Frame& from, Frame& to) {
    std::ranges::copy_if(from.entries, std::back_inserter(to.entries),
                         [](const Entry& entry) { return std::holds_alternative<Marker>(entry); });
}

/// What a reader must know before the first frame.
struct Opening {
    std::uint64_t timeline = 0; ///< drawn at random each time that a server starts
    std::uint32_t tick_rate = default_tick_rate;
    double speed = 1;         ///< simulated seconds in a second of the server's clock
    std::int64_t started = 0; ///< the time of tick 0, in milliseconds since 1970 UTC; 0 if unknown
    std::map<std::string, std::string> labels; ///< the game's own, in logs only
    std::string scope; ///< in a log that lacks private entries, whose it has: "public" or "viewer NAME"
    std::uint32_t version = simulation_version; ///< of the simulation that it needs
    /// At the beginning of a log: its recorder lost the ticks from this one up to its first.
    std::optional<Tick> lost_from;
    bool operator==(const Opening&) const = default;
};

/// The timeline ended on purpose.
struct Closing {
    bool operator==(const Closing&) const = default;
};

/// The handler, of several, that takes an entry's type.
template <class... Handlers>
struct Cases : Handlers... {
    using Handlers::operator()...;
};
template <class... Handlers>
Cases(Handlers...) -> Cases<Handlers...>;

} // namespace sparkwire
