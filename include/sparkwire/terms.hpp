// What the game allows a viewer. Terms are on the timeline, so a log or a script grants what the server did.
#pragma once

#include "sparkwire/audience.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <optional>

namespace sparkwire {

inline constexpr std::uint32_t no_cap = 0xffffffff;
inline constexpr std::uint8_t layer_count = 16;

/// Which particles go without when more are due than a cap allows. The numbers are stored in logs.
enum class Policy : std::uint8_t {
    thin,         ///< every emitter keeps a fair share of its births
    drop_new,     ///< births are made while there is room
    evict_oldest, ///< births are made, and the oldest particles make way
};
inline constexpr std::array policy_names{"thin", "drop_new", "evict_oldest"};

/// The numbers are stored in logs. The budget of layer n is `layer_budget` plus n.
enum class Setting : std::uint8_t {
    budget,
    emitter_budget,
    byte_rate,
    policy,
    off,
    film,
    collision_budget,
    attractor_budget,
    layer_budget = 16
};
inline constexpr std::array setting_names{"budget", "emitter_budget", "byte_rate",        "policy",
                                          "off",    "film",           "collision_budget", "attractor_budget"};

constexpr Setting layer_setting(std::size_t layer) {
    return static_cast<Setting>(static_cast<std::size_t>(Setting::layer_budget) + layer);
}

/// A change to the terms of one viewer, or of everyone. What it leaves out stays as it was.
struct Terms {
    std::string viewer; ///< empty for everyone; a viewer's own settings override those
    bool reset = false; ///< first forget all earlier settings and groups
    std::map<Setting, std::uint32_t> settings;
    std::optional<Names> groups;

    /// Takes on a later change.
    void amend(const Terms& change);

    bool operator==(const Terms&) const = default;
};

/// What a server allows a viewer on admitting it, besides the timeline's terms.
struct Grant {
    std::optional<Names> worlds;               ///< none is every world
    Names groups;                              ///< unless the timeline gives it others
    std::map<Setting, std::uint32_t> settings; ///< of two caps, the lower counts

    [[nodiscard]] bool allows(const std::string& world) const {
        return !worlds || std::ranges::count(*worlds, world) != 0;
    }

    [[nodiscard]] Terms applied_to(Terms terms) const;
    bool operator==(const Grant&) const = default;
};

/// Settings in the form in which they are used.
struct Caps {
    std::uint32_t particles = no_cap;
    std::uint32_t per_emitter = no_cap;
    std::array<std::optional<std::uint32_t>, layer_count> layers{};
    std::uint32_t byte_rate = no_cap;       ///< UDP payload a second
    std::optional<Policy> policy;           ///< none is `thin`
    bool off = false;                       ///< no effects, but a viewer's own leaves the essential ones
    bool film = false;                      ///< view distance is ignored
    std::uint32_t colliding = no_cap;       ///< live particles that collide
    std::uint32_t attractor_pairs = no_cap; ///< live particles that are attracted, times open attractors

    /// These, lowered wherever `terms` are lower. A policy here is kept.
    [[nodiscard]] Caps within(const Terms& terms) const;

    /// Both leave out the same particles of an emitter that the viewer has.
    [[nodiscard]] bool admit_as(Caps other) const;

    /// Some cap could leave particles out.
    [[nodiscard]] bool limit_particles() const;

    bool operator==(const Caps&) const = default;
};

} // namespace sparkwire
