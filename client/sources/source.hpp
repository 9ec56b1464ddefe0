// Opens a source by its name: an effect, a script, a log or a server.
#pragma once

#include "client/view/source.hpp"
#include "shared/commands/command.hpp"
#include "sparkwire/archive_reader.hpp"

#include <filesystem>

namespace sparkwire {

class Catalogue;

class OwnMeshes;

struct SourceSettings {
    /// The name or the file of an effect or a model, a script, a log, or udp://HOST:PORT.
    std::string source;
    /// Files and folders of effects: for a script, or that a server's viewer need not fetch.
    std::vector<std::filesystem::path> effects;
    /// A lone effect's seed, or what a script's missing seeds are derived from.
    std::optional<std::uint64_t> seed;
    /// Ticks a second for an effect or a script. Logs and servers have their own.
    std::optional<std::uint32_t> tick_rate;
    /// At the end of a log that is unfinished, wait for more.
    bool follow = false;
    /// What to ask of a server. A lone effect plays in the viewpoint's world.
    JoinSettings join;
    /// What a lone model plays; none is its default.
    std::optional<std::string> animation;
    /// A lone effect's or model's parameters, as a command's JSON has them.
    std::optional<std::string> params;
    /// A host's, which serve as `effects` do.
    ArchiveReaders archives;
    /// A host's, which a server's viewer need not fetch. It may be null.
    std::shared_ptr<OwnMeshes> meshes;
};

/// Throws an Error if they are not a JSON object.
Parameters lone_params(const SourceSettings& settings);

/// It is a log or a server, whose events have their seeds and ticks already.
bool is_stamped(const std::string& source);

/// Plays an effect or a model from a catalogue that has been read, in place of the source that `settings`
/// name. Throws an Error if it cannot be used.
std::unique_ptr<Source> open_lone(const std::string& name, bool is_model,
                                  std::shared_ptr<Catalogue> catalogue, const SourceSettings& settings);

/// The effects and archives that `settings` give, and then `path`, if there is one.
std::shared_ptr<Catalogue> catalogue_for(const SourceSettings& settings,
                                         const std::optional<std::filesystem::path>& path = std::nullopt);

/// Throws an Error if the source cannot be used, or if its server does not answer.
std::unique_ptr<Source> open_source(const SourceSettings& settings);

} // namespace sparkwire
