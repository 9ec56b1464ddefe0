#pragma once

#include "sparkwire/archive_reader.hpp"
#include "sparkwire/error.hpp"
#include "sparkwire/rotation.hpp"
#include "sparkwire/terms.hpp"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

inline constexpr std::uint32_t default_token_seconds = 3600;
inline constexpr std::uint32_t longest_token_seconds = 366 * 86'400;

inline constexpr std::string_view default_audience = "sparkwire";

/// For the UDP and WebSocket ports. With neither `token_key` nor `spectators`, viewers give their own names,
/// and only loopback is served.
struct AdmissionSettings {
    /// PEM files for the UDP port. Without them a certificate is made at start, so the invitation changes
    /// with each run.
    std::optional<std::filesystem::path> certificate;
    std::optional<std::filesystem::path> private_key;
    /// The secret that tokens are signed with.
    std::optional<std::string> token_key;
    /// What a token's "aud" must be.
    std::string audience{default_audience};
    /// Let in viewers with no token, to see only what is addressed to everyone.
    bool spectators = false;
    /// Seconds by which they are held behind.
    double spectator_delay = 0;
    /// The worlds that they may see; none is only the default world.
    Names spectator_worlds;
    /// The most spectators, and handshakes in eight seconds, from one address beyond loopback.
    std::uint32_t per_address = 64;
    /// HOST or HOST:PORT at which viewers reach the server, if that is not where it listens.
    std::optional<std::string> advertise;
};

/// The port for viewers in browsers. docs/operations/websocket.md explains it.
struct WebSocketSettings {
    /// HOST:PORT. Port 0 picks a free port. Beyond loopback it needs `certificate` or `behind_proxy`.
    std::optional<std::string> listen;
    /// The sites whose pages may connect besides loopback's, such as "https://example.com". "*" is every
    /// site.
    Names origins;
    /// PEM files that browsers accept. With them the port speaks wss://.
    std::optional<std::filesystem::path> certificate;
    std::optional<std::filesystem::path> private_key;
    /// Only a proxy can reach the port. The proxy has TLS, and names each client in X-Forwarded-For.
    bool behind_proxy = false;
};

/// A server's place in a cluster. docs/operations/cluster.md explains it.
struct ClusterSettings {
    enum class Role : std::uint8_t {
        authority, ///< takes commands, and writes the world's timeline
        edge,      ///< reads that, to serve it or record it
    };

    Names urls; ///< of NATS servers: nats://HOST:PORT or tls://HOST:PORT
    Role role = Role::authority;
    std::string world;
    /// For streams that do not exist yet. None is 3 if there are that many `urls`, and otherwise 1.
    std::optional<std::uint32_t> replicas;
    std::uint32_t stream_mebibytes = 256;
    std::string user;
    std::optional<std::string> password;
    std::optional<std::filesystem::path> credentials; ///< a .creds file
    std::optional<std::filesystem::path> authorities; ///< PEM certificates that may vouch for NATS
};

/// Refuses a command, or cannot confirm one, because a cluster's stream cannot be reached.
class Unavailable : public Error {
public:
    using Error::Error;
};

/// A viewer has joined or left.
struct Presence {
    bool joined = false;
    std::string viewer; ///< empty if it has no name
    std::string address;
    bool spectator = false;
    std::string reason; ///< for leaving
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, and its order is for readers
struct ServerSettings {
    /// HOST:PORT for viewers. Port 0 picks a free port. Without one, there is no UDP port.
    std::optional<std::string> listen;
    /// Who may view. Beyond loopback it must have a token key or let spectators in.
    AdmissionSettings admission;
    /// HOST:PORT for commands over TCP, on loopback.
    std::optional<std::string> control;
    /// What a game must give there first. Without one, a new one is left in a file for as long as the server
    /// lasts.
    std::optional<std::string> control_secret;
    /// How long a named game keeps its handles once it has no connection.
    double grace_seconds = 30;
    /// HOST:PORT for Prometheus metrics and the health check.
    std::optional<std::string> metrics;
    /// Files and folders of effects, besides the built-in ones.
    std::vector<std::filesystem::path> effects;
    /// A scene script: a file, or the name of a built-in scene such as "demo".
    std::optional<std::string> script;
    /// Reload the files of `effects` when they change.
    bool watch = false;
    /// A log to broadcast, in place of effects and commands.
    std::optional<std::filesystem::path> replay;
    /// What every viewer is allowed from the first tick, until a command says otherwise.
    Terms terms;
    /// Where to write a log.
    std::optional<std::filesystem::path> record;
    /// Replace `record` if it exists.
    bool overwrite = false;
    /// Stored in the log, to line it up with the game's own records.
    std::map<std::string, std::string> labels;
    /// The last tick to run; without one the server runs until stopped.
    std::optional<Tick> last_tick;
    /// Ticks in a second of simulated time.
    std::uint32_t tick_rate = default_tick_rate;
    /// Simulated seconds in a second of real time.
    double speed = 1;
    /// Hold tick 0 until this many viewers have joined.
    std::size_t wait_for_viewers = 0;
    /// Tick only when the game asks, which it should do `tick_rate` times a second.
    bool driven = false;
    /// What seeds are derived from, for commands that give none.
    std::uint64_t seed = 0;
    /// Treat SIGINT and SIGTERM as `stop`.
    bool stop_on_signal = false;
    /// Without this, it is a server by itself.
    std::optional<ClusterSettings> cluster;
    /// Called on the server's thread as each viewer joins and leaves. It may call the server, but must not
    /// wait for a future, or for the server to end.
    std::function<void(const Presence&)> on_presence;
    /// Called likewise when a command that was taken turns out to be wrong, such as one with a parameter
    /// out of its effect's range. That is logged too.
    std::function<void(const std::string& cause)> on_failure;
    /// Splits `record` into parts.
    Rotation rotation;
    /// The folder in which a lone server keeps its kicks across restarts. None is "state" beside
    /// `admission.private_key`, if there is one.
    std::optional<std::filesystem::path> state;
    /// The game's own archives of effects. Later ones override earlier ones; `effects` overrides them all.
    ArchiveReaders archives;
    /// How many threads serve the viewers, counting the one that runs ticks. One is enough for thousands.
    std::size_t threads = 1;
    /// A second port for viewers, which browsers can reach. `admission` applies there too.
    WebSocketSettings websocket;
};

} // namespace sparkwire
