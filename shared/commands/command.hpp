// What a game, a script or the control port asks for. Each of them makes a `Command`, has it validated, and
// gives it to an authority.
#pragma once

#include "shared/commands/collider_command.hpp"
#include "shared/effects/compiler/effect_overrides.hpp"
#include "shared/effects/import/animation_choice.hpp"
#include "shared/effects/import/imported.hpp"
#include "shared/simulation/timeline/attitude_change.hpp"
#include "shared/simulation/timeline/boxed.hpp"

#include <map>
#include <optional>
#include <string>
#include <variant>

namespace sparkwire {

/// Values by the names that a command gives them, such as "size" or "color.r". Only the effect knows whether
/// a text is a colour or a block. Of two for one variable, the last counts.
using Parameters = std::vector<std::pair<std::string, Json>>;

/// Each field is as the emitter's own in `EmitCommand`.
struct GivenTarget {
    Position at{};
    std::optional<std::string> anchor;
    std::optional<std::uint64_t> entity;
};

/// What most events leave out.
struct EmitOptions {
    std::optional<GivenTarget> target;
    Audience audience;
    AttitudeChange attitude; ///< if it has no anchor
    EffectOverrides overrides;
    float delay = 0;                                 ///< seconds; for an event only
    std::optional<AnimationChoice> animation_choice; ///< if the command's `effect` names a model

    // What a dumped log adds, so that it plays the same.
    std::optional<Id> number;
    std::optional<EmitterHistory> past; ///< it began earlier, and carries on from this
    std::optional<AudienceScope> scope;
    std::optional<EmitterExtent> extent;
};

/// Plays one cycle of an effect. It is small, since a game may queue thousands in a tick.
struct EmitCommand {
    std::string effect;
    Position at{}; ///< from the anchor, if there is one
    std::optional<std::string> anchor;
    std::optional<std::uint64_t> seed;
    std::optional<std::string> world; ///< none is the anchor's, or else the default world
    Parameters params;
    std::optional<Float3> normal;
    std::optional<std::uint64_t> entity; ///< none is its anchor's
    std::optional<Prediction> prediction;
    Boxed<EmitOptions> options;
};

/// Runs an effect until it ends or is stopped, in place of any that has this id.
struct StartCommand {
    std::string id;
    EmitCommand emitter;
};

struct StopCommand {
    std::string id;
};

/// Changes these parameters of a running emitter or model.
struct SetCommand {
    std::string id;
    Parameters params;
    std::optional<EmitterExtent> extent; ///< from a dumped log
};

/// Starts a running model again with another animation, where it now is and for whoever now sees it.
struct AnimateCommand {
    std::string id;
    std::string animation;
};

/// Plays a running emitter's effect once more, as an event, where the emitter is.
struct BurstCommand {
    std::string id;
    std::optional<Expression> count;
    std::optional<std::uint64_t> seed;
};

/// Places an anchor, making it if need be, or an emitter or a collider that follows none.
struct MoveCommand {
    std::string id;
    Position at{};
    std::optional<std::string> world; ///< none is the one that it is in
    bool jumps = false;               ///< it leaves no trail on the way
    AttitudeChange attitude;
    std::optional<std::uint64_t> entity; ///< for emitters that begin on it from now on
};

/// Forgets an anchor, and stops the emitters that were started on it or with it as their target.
struct ReleaseCommand {
    std::string id;
};

/// The emitters that were started with an id or on an anchor of that name, for as long as they have
/// particles; or one by its number.
using EmitterSelector = std::variant<std::string, Id>;

/// Takes emitters away at once, with their particles.
struct RemoveCommand {
    EmitterSelector emitters;
};

/// Changes whom emitters are addressed to, with an anchor's attractors and its events that are delayed.
struct AudienceCommand {
    EmitterSelector emitters;
    Audience audience;

    // What a dumped log adds.
    std::optional<AudienceScope> scope;
    bool breaks_trail = false;
};

/// Says where a viewer is, so that it cannot claim another place: on an anchor, or else at a fixed one.
struct PinCommand {
    std::string viewer; ///< empty for every viewer that has no pin of its own
    std::optional<std::string> anchor;
    Position at{};
    std::string world;
};

struct UnpinCommand {
    std::string viewer;
};

/// Changes what a name means, for emitters that begin from now on.
struct DefineCommand {
    std::string effect;
    CullingChange culling;
    std::optional<Json> source;    ///< an effect in either format
    std::optional<Bytes> compiled; ///< or one from a log, with its textures
    std::vector<Bytes> textures;
    std::optional<std::string> shown_as; ///< the name that viewers see, if that is another
    std::optional<bool> preload;
};

/// Changes what the name of a type of block or item means, for commands from now on.
struct BlockCommand {
    BlockType type; ///< without its number, texture or ambient event
    bool has_color = false;
    bool is_item = false; ///< it can only lend its look to particles
    std::optional<Json> texture;
    std::optional<EmitCommand> ambient;
    float ambient_rate = 1; ///< events a second
};

/// Fills a box, or a whole chunk. Block numbers in the edit are places in `palette`.
struct EditCommand {
    Edit edit;
    std::vector<std::string> palette;
};

/// Copies the voxels of a .vox file into a world.
struct PlaceCommand {
    std::string world;
    Cell at{}; ///< its lowest corner
    Json model;
};

/// Removes a ball of blocks, and throws its surface.
struct CarveCommand {
    EmitCommand debris; ///< with the place and the world
    float radius = 0;
    std::uint32_t most = 128; ///< pieces of debris
    Expression speed = Expression::range(8.0F, 16.0F);
    bool removes = true;
};

/// Shatters one block.
struct BreakCommand {
    EmitCommand shards; ///< with the place and the world
    bool removes = true;
};

/// Opens an attractor, or changes what is given of one that is open.
struct AttractorCommand {
    std::string id;
    std::optional<Position> at; ///< from the anchor, if there is one
    std::optional<std::string> anchor;
    std::optional<std::string> world;
    std::optional<float> radius;
    std::optional<float> strength;
    std::optional<float> most;
    std::optional<Falloff> falloff;
    std::optional<std::uint32_t> channels;
    std::optional<Audience> audience;
};

struct CloseCommand {
    std::string id;
};

/// Takes away all that is in a world, with the particles in the air.
struct ClearCommand {
    std::string world;
    bool keeps_level = false; ///< its blocks, colliders and anchors stay
    /// From a dumped log, whose anchors are in no world, and whose colliders are closed by other lines.
    std::optional<bool> keeps_blocks;
};

/// From a dumped log: the world's entries and viewers' grants, as they were.
struct RestoreCommand {
    Frame frame;
    std::optional<std::string> ambient; ///< the effect of a block type in it
    std::optional<Bytes> texture;
    std::optional<Bytes> piece; ///< the asset of a piece of a mesh in it
};

/// From a dumped log: nothing is known of the ticks before `until`, and nothing carries over.
struct GapCommand {
    Tick until = 0;
};

using Command = std::variant<EmitCommand, StartCommand, StopCommand, BurstCommand, MoveCommand,
                             ReleaseCommand, RemoveCommand, AudienceCommand, DefineCommand, Terms, Marker,
                             BlockCommand, EditCommand, PlaceCommand, CarveCommand, BreakCommand,
                             AttractorCommand, CloseCommand, RestoreCommand, GapCommand, PinCommand,
                             UnpinCommand, AnimateCommand, SetCommand, ColliderCommand, ClearCommand>;

/// Throws an Error if it is not finite, or is too far from the origin.
Place place_of(const Position& position);

/// A seed of 32 bits. Numbers that fit in those stay as they are.
std::uint32_t fold_seed(std::uint64_t number);

/// The entry that begins an emitter, without its effect, anchors or audience. A command with no seed gets one
/// from its prediction's key, so that viewer and server agree, or else from `base_seed` and `id`.
Start stamp_start(const EmitCommand& command, Id id, std::uint32_t base_seed, bool once);

/// Null unless it emits or starts one.
const EmitCommand* emitter_in(const Command& command);

/// Null unless it gives a collider the mesh in a file.
const Json* mesh_file_in(const Command& command);

/// It counts against `limits::commands_per_tick`. A dumped log restores all that was in the air at once,
/// however much that is.
bool takes_room(const Command& command);

/// It stops, removes, releases, closes or clears, and so is never refused for want of room or time.
bool ends_something(const Command& command);

} // namespace sparkwire
