// Where a server's timeline comes from: commands, or a log.
#pragma once

#include "shared/authority/authority.hpp"
#include "sparkwire/server_settings.hpp"

#include <functional>

namespace sparkwire {

class Producer {
public:
    virtual ~Producer() = default;

    /// The time of tick 0 is left for the server to fill in, unless it is known.
    [[nodiscard]] virtual Opening opening() const = 0;
    [[nodiscard]] virtual const Assets& assets() const = 0;

    /// The frame of the next tick, or nothing if there are no more.
    virtual std::optional<Frame> next() = 0;

    /// What takes commands, if anything does.
    virtual Authority* authority() { return nullptr; }

    /// Some of the log has been lost, which has been logged.
    [[nodiscard]] virtual bool damaged() const { return false; }
};

/// Runs a function on the server's thread, from any other.
using Post = std::function<void(std::function<void()>)>;

/// Throws an Error if the effects, the script or the log cannot be used.
std::unique_ptr<Producer> make_producer(const ServerSettings& settings, const Post& post);

} // namespace sparkwire
