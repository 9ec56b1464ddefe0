// The server: an authority and a distributor on a fixed tick, behind a UDP port and a control port.
#pragma once

#include "server/admission.hpp"
#include "shared/authority/command.hpp"

#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

struct ServerSettings {
    /// HOST:PORT for viewers. Port 0 picks a free port.
    std::string listen = "127.0.0.1:7777";
    /// Who may view. Beyond loopback it must have a token key or let spectators in.
    AdmissionSettings admission;
    /// HOST:PORT for commands over TCP, on loopback.
    std::optional<std::string> control;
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
    /// What seeds are derived from, for commands that give none.
    std::uint64_t seed = 0;
    /// Treat SIGINT and SIGTERM as `stop`.
    bool stop_on_signal = false;
};

class Server {
public:
    /// Loads the effects and the script and opens the ports. Throws an Error if any of that fails.
    explicit Server(const ServerSettings& settings);
    ~Server();

    /// udp://HOST:PORT, as a viewer takes it.
    [[nodiscard]] std::string address() const;
    /// The address to hand out, with the fingerprint by which viewers verify the server.
    [[nodiscard]] std::string invitation() const;
    /// tcp://HOST:PORT, if there is a control port.
    [[nodiscard]] std::optional<std::string> control_address() const;

    /// Serves on this thread until the last tick or `stop`, and then until viewers have all of it.
    /// Throws an Error at the end if the recording failed.
    void run();

    /// Applies a command at the next tick, as the control port would. Safe from any thread. The result is
    /// that tick, or an Error, once `run` has got to it.
    std::future<Tick> submit(Command command);

    /// Ends the timeline. Safe from any thread.
    void stop();

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

} // namespace sparkwire
