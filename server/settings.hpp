#pragma once

#include "server/admission.hpp"
#include "server/distributor.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

inline constexpr std::uint32_t default_token_seconds = 3600;
inline constexpr std::uint32_t longest_token_seconds = 366 * 86'400;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, and its order is for readers
struct ServerSettings {
    /// HOST:PORT for viewers. Port 0 picks a free port.
    std::string listen = "127.0.0.1:7777";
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
    /// Called on the server's thread as each viewer joins and leaves. It may call the server, but must not
    /// wait for a result.
    std::function<void(const Presence&)> on_presence;
};

} // namespace sparkwire
