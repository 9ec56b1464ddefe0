// A server inside a game's process. docs/guides/embed-in-a-game.md is the guide.
#pragma once

#include "sparkwire/effect_builder.hpp"
#include "sparkwire/error.hpp"
#include "sparkwire/handles.hpp"
#include "sparkwire/line.hpp"
#include "sparkwire/server_settings.hpp"
#include "sparkwire/server_stats.hpp"
#include "sparkwire/sight.hpp"

#include <future>

namespace sparkwire {

class ServerLoop;

struct AnchorSettings {
    Position at{};
    std::string world;
    /// The game's own number for what it stands for, by which a viewer says where that is drawn. Viewers
    /// that see anything on the anchor learn it.
    std::optional<std::uint64_t> entity;
};

struct ClearSettings {
    bool keep_level = false; ///< the world's blocks, colliders and anchors stay
};

/// It serves on a thread of its own from the moment that it is made. Everything is safe from any thread, and
/// commands take effect at the next tick, in the order of their calls. Bad input throws an Error and changes
/// nothing. Only calls that say so wait for the server's thread.
class Server {
public:
    /// Loads the effects and the script, and opens the ports that the settings name.
    explicit Server(const ServerSettings& settings = {});

    /// Stops, and waits for that.
    ~Server();

    /// A built-in effect, or one of `ServerSettings::effects`. The first use of a name waits for it to load.
    EffectHandle effect(std::string_view name);

    /// Makes a name mean this effect, for emitters that begin from now on. It waits for it to compile.
    EffectHandle define(const std::string& name, const EffectBuilder& effect);

    /// The same for the text of an effect's file.
    EffectHandle define(const std::string& name, std::string_view json);

    /// Plays one cycle of an effect. False if the server is too busy for one of its priority, which
    /// for an essential effect is only when the tick is full.
    bool emit(const EffectRef& effect, const Event& event = {});

    // Each of these throws `Overloaded` if the tick is full.

    /// Runs an effect until it ends or its handle does.
    [[nodiscard]] EmitterHandle start(const EffectRef& effect, const Event& event = {});

    /// The same, with particles laid `spacing` blocks apart along the way that it moves.
    [[nodiscard]] EmitterHandle trail(const EffectRef& effect, double spacing, const Event& event = {});

    /// Runs an animation of a model. The first use of each waits for it to load.
    [[nodiscard]] ModelHandle play(const std::string& model, const std::string& animation,
                                   const Event& event = {});

    [[nodiscard]] AnchorHandle anchor(const AnchorSettings& settings = {});
    [[nodiscard]] AttractorHandle attractor(const AttractorSettings& settings);

    /// Reads and cuts a mesh on the caller's thread, so that no tick waits for that. It keeps no array.
    [[nodiscard]] ColliderHandle collider(const ColliderSettings& settings);

    /// Empties a world at once, with the particles in the air. It waits until the handles of what goes are
    /// stale.
    void clear(const std::string& world = "", const ClearSettings& settings = {});

    /// As `clear` with `keep_level`, but it first ends every handle in the world, the level's too, and
    /// returns how many there were. It does not wait.
    std::size_t close_world(const std::string& world);

    /// Any command of docs/reference/commands.md, as JSON. The result is its tick, or the Error that refused
    /// it. If it names a mesh's file, it first reads that as `collider` does.
    std::future<Tick> submit(std::string_view command);

    /// The same for several, with no tick between them.
    std::vector<std::future<Tick>> submit_batch(const std::vector<std::string>& commands);

    /// How much of a line gets through the particles that have `occlusion`: 1 for all of it, and 0 for none.
    /// It does not wait for the server's thread.
    [[nodiscard]] double sight(const Position& from, const Position& to,
                               const SightSettings& settings = {}) const;

    /// Closes the open tick of a `driven` server and returns its number. It waits until that has been sent.
    Tick advance();

    /// Lets in a viewer whom the game has authenticated itself, in place of any of that name.
    [[nodiscard]] Line admit(const std::string& viewer, const LineSettings& line = {},
                             const Grant& grant = {});

    /// A token for the UDP and WebSocket ports. The server must have a token key.
    [[nodiscard]] std::string
    mint(const std::string& viewer, const Grant& grant = {},
         std::chrono::seconds lifetime = std::chrono::seconds(default_token_seconds)) const;

    /// Ends a viewer's connection, and refuses its present tokens and lines. It waits, and returns whether
    /// the viewer was connected.
    bool kick(const std::string& viewer, const std::string& reason = "");

    /// Each waits for the answer.
    ServerStats stats();
    std::vector<ViewerReport> viewers();

    /// Where it can be reached.
    [[nodiscard]] const ServerAddresses& addresses() const;

    /// Ends the timeline after the commands so far, and gives viewers up to 3 seconds to take the rest.
    void stop();

    /// Returns once the timeline has ended and viewers have it all. Throws an Error if the recording failed.
    void wait();

private:
    EffectHandle resolve(const EffectRef& effect);

    std::unique_ptr<ServerLoop> loop_;
};

} // namespace sparkwire
