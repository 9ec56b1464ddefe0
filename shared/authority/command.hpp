// What a game, a script or the control port asks for. docs/server.md describes the JSON.
#pragma once

#include "shared/import/imported.hpp"

#include <map>
#include <optional>
#include <string>
#include <variant>

namespace sparkwire {

/// Plays one cycle of an effect.
struct EmitCommand {
    std::string effect;
    Position at{}; ///< from the anchor, if there is one
    std::optional<std::string> anchor;
    std::optional<std::uint64_t> seed;
    std::optional<std::string> world;    ///< none is the anchor's, or else the default world
    std::map<std::string, float> params; ///< by full name: "variable.size"
    Audience audience;

    // What a dumped log adds, so that it plays the same.
    std::optional<Id> number;
    std::optional<Story> past; ///< it began earlier, and carries on from this
};

/// Runs an effect until it ends or is stopped, in place of any that has this id.
struct StartCommand {
    std::string id;
    EmitCommand emitter;
};

struct StopCommand {
    std::string id;
};

/// Places an anchor, making it if need be, or an emitter that follows none.
struct MoveCommand {
    std::string id;
    Position at{};
    std::optional<std::string> world; ///< none is the one that it is in
};

/// Forgets an anchor, and stops the emitters that were started on it.
struct ReleaseCommand {
    std::string id;
};

/// Takes an emitter away at once, with its particles.
struct RemoveCommand {
    std::variant<std::string, Id> emitter; ///< the id that it was started with, or its number
};

/// Changes whom a running emitter is addressed to.
struct AudienceCommand {
    std::string id;
    Audience audience;
};

/// Changes what a name means, for emitters that begin from now on.
struct DefineCommand {
    std::string effect;
    StandingChange standing;
    std::optional<Json> source;    ///< an effect in either format
    std::optional<Bytes> compiled; ///< or one from a log, with its textures
    std::vector<Bytes> textures;
};

using Command = std::variant<EmitCommand, StartCommand, StopCommand, MoveCommand, ReleaseCommand,
                             RemoveCommand, AudienceCommand, DefineCommand, Terms, Marker>;

/// Parses one line of at most `limit` bytes. Throws an Error that names the place and the cause. `where`
/// gives the file and the line.
Json parse_command_line(std::string_view line, std::size_t limit, const Location& where);

/// Reads every field but `tick`. Throws as above.
Command read_command(const Json& json);

} // namespace sparkwire
