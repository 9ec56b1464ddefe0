// Where a server's timeline comes from: commands, or a log.
#pragma once

#include "server/server.hpp"
#include "shared/authority/command.hpp"

#include <functional>

namespace sparkwire {

struct Accepted {
    Tick tick = 0; ///< at which the command takes effect
    Warnings warnings;
};

class Producer {
public:
    virtual ~Producer() = default;

    /// The time of tick 0 is left for the server to fill in, unless it is known.
    [[nodiscard]] virtual Opening opening() const = 0;
    [[nodiscard]] virtual const Assets& assets() const = 0;

    /// The frame of the next tick, or nothing if there are no more.
    virtual std::optional<Frame> next() = 0;

    /// Applies a command at `tick`, or at the next if that is later. Throws an Error to refuse it.
    virtual Accepted submit(Command command, Tick tick) = 0;

    /// The next frame holds commands that have been accepted.
    [[nodiscard]] virtual bool owes_frame() const { return false; }

    /// Some of the log has been lost, which has been logged.
    [[nodiscard]] virtual bool damaged() const { return false; }

    /// Commands that wait for later ticks.
    [[nodiscard]] virtual std::size_t scheduled() const { return 0; }
};

/// Runs a function on the server's thread, from any other.
using Post = std::function<void(std::function<void()>)>;

/// Throws an Error if the effects, the script or the log cannot be used.
std::unique_ptr<Producer> make_producer(const ServerSettings& settings, const Post& post);

} // namespace sparkwire
