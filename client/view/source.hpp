// Where a playhead's timeline comes from.
#pragma once

#include "shared/protocol/wire/viewer_end.hpp"

namespace sparkwire {

class Source {
public:
    virtual ~Source() = default;

    /// Of the timeline that the last frame belongs to, or before any, of the first.
    [[nodiscard]] virtual Opening opening() const = 0;

    /// Holds the effects and textures that have arrived.
    [[nodiscard]] virtual const Assets& assets() const = 0;

    /// The frame of the next tick, or a fresh one; nothing if the timeline has ended or none comes within
    /// `patience`. With any patience it waits for the frame's effects too. Throws an Error if the source has
    /// failed.
    virtual std::optional<Frame> next(std::chrono::milliseconds patience) = 0;

    /// Every frame has been returned.
    [[nodiscard]] virtual bool ended() const = 0;

    /// The effect has arrived.
    [[nodiscard]] virtual bool has(const Define& /*define*/) const { return true; }

    /// Makes the next frame a fresh one that is not after `tick`, if that is possible and nearer than playing
    /// on.
    virtual bool skip_to(Tick /*tick*/) { return false; }

    /// The viewer has moved, or wants more or less.
    virtual void look(const Viewpoint& /*viewpoint*/) {}

    /// The frames so far hold everything that the viewer can see from where it is now.
    [[nodiscard]] virtual bool covers_viewpoint() const { return true; }

    /// The request that a server's last frame answers, if that is known.
    [[nodiscard]] virtual std::optional<Request> served() const { return std::nullopt; }

    /// Nothing unless the source is a server.
    [[nodiscard]] virtual std::optional<Link> link() const { return std::nullopt; }

    /// Changes `JoinSettings::simulated_loss`, if the source is a server.
    virtual void simulate_loss(double /*share*/) {}

    /// The same timeline from its beginning, to be read apart from this. Null unless it is a script or a log.
    [[nodiscard]] virtual std::unique_ptr<Source> reread() const { return nullptr; }

    /// For a script, whose frames never end: the tick of its last command.
    [[nodiscard]] virtual std::optional<Tick> last_command() const { return std::nullopt; }

    /// Some of what has been read was damaged, which has been logged.
    [[nodiscard]] virtual bool damaged() const { return false; }

    /// It is one effect, started at tick 0.
    [[nodiscard]] virtual bool is_lone_effect() const { return false; }
};

} // namespace sparkwire
