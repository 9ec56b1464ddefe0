// Where a viewer's timeline comes from: an effect, a script, a log or a server.
#pragma once

#include "shared/timeline/entry.hpp"
#include "shared/transport/viewer_end.hpp"

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

class Source {
public:
    virtual ~Source() = default;

    [[nodiscard]] virtual Opening opening() const = 0;

    /// Holds whatever the frames returned so far refer to.
    [[nodiscard]] virtual const Assets& assets() const = 0;

    /// From `Opening::first_tick` on there is a frame for every tick.
    /// Returns the next one, or nothing if the timeline has ended or no frame settles within `patience`.
    /// Throws an Error once every good frame of a damaged log or a lost connection has been returned.
    virtual std::optional<Frame> next(std::chrono::milliseconds patience) = 0;

    /// The timeline was closed, and every frame has been returned.
    [[nodiscard]] virtual bool ended() const = 0;

    /// Nothing unless the source is a server.
    [[nodiscard]] virtual std::optional<Link> link() const { return std::nullopt; }

    /// It is one effect, started at tick 0.
    [[nodiscard]] virtual bool is_lone_effect() const { return false; }
};

struct SourceSettings {
    /// A built-in effect's name, an effect file, a script, a log, or udp://HOST:PORT.
    std::string source;
    /// Files and folders of effects for a script.
    std::vector<std::filesystem::path> effects;
    /// A lone effect's seed, or what a script's missing seeds are derived from.
    std::optional<std::uint64_t> seed;
    /// Ticks a second for an effect or a script. Logs and servers have their own.
    std::optional<std::uint32_t> tick_rate;
    /// The world that is viewed, and that a lone effect plays in.
    std::string world;
};

/// Throws an Error if the source cannot be used, or if its server does not answer.
std::unique_ptr<Source> open_source(const SourceSettings& settings);

} // namespace sparkwire
