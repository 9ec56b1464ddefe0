// The server: an authority and a distributor on a fixed tick, behind a UDP port and a control port.
#pragma once

#include "server/settings.hpp"
#include "server/stats.hpp"
#include "shared/authority/command.hpp"
#include "shared/authority/handles.hpp"
#include "shared/authority/overloaded.hpp"

#include <future>

namespace sparkwire {

/// Everything but `run` is safe from any thread, and one thread's calls take effect in their order. A future
/// gives its result, or throws an Error, once `run` has got to the call.
class Server {
public:
    /// Loads the effects and the script and opens the ports. Throws an Error if any of that fails.
    explicit Server(const ServerSettings& settings);
    ~Server();

    /// udp://HOST:PORT, as a viewer takes it.
    [[nodiscard]] std::string address() const;
    /// The address to hand out, with the fingerprint by which viewers verify the server.
    [[nodiscard]] std::string invitation() const;
    /// No other machine can reach `address`.
    [[nodiscard]] bool is_loopback() const;
    /// tcp://HOST:PORT, if there is a control port.
    [[nodiscard]] std::optional<std::string> control_address() const;
    /// Where the control port's secret is, if the server made it.
    [[nodiscard]] std::optional<std::filesystem::path> control_secret_file() const;
    /// http://HOST:PORT, if there are metrics.
    [[nodiscard]] std::optional<std::string> metrics_address() const;

    /// Serves on this thread until the last tick or `stop`, and then until viewers have all of it.
    /// Throws an Error at the end if the recording failed.
    void run();

    /// Applies a command at the next tick, or at `tick` if that is later. The result is that tick. A busy
    /// server refuses with `Overloaded`, but never a command that ends something: the caller waits for room
    /// instead.
    std::future<Tick> submit(Command command, Tick tick = 0);

    /// The same for several, with no tick between them.
    std::vector<std::future<Tick>> submit_batch(std::vector<Command> commands, Tick tick = 0);

    /// Closes the open tick of a `driven` server. The result is its number.
    std::future<Tick> advance();

    /// Ends a viewer's connection and refuses its present tokens. The result is whether it was connected.
    std::future<bool> kick(std::string viewer, std::string reason = "");

    /// A token for this server. Throws an Error if it has no token key.
    [[nodiscard]] std::string
    mint(const std::string& viewer, const Grant& grant = {},
         std::chrono::seconds lifetime = std::chrono::seconds(default_token_seconds)) const;

    /// Those that no named game on the control port owns.
    std::future<Handles> handles();

    std::future<ServerStats> stats();
    std::future<std::vector<ViewerReport>> viewers();

    /// Ends the timeline, after the commands that have been submitted.
    void stop();

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

} // namespace sparkwire
