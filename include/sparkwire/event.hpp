// What a game says about one playing of an effect, on a server or on a viewer.
#pragma once

#include "sparkwire/amount.hpp"
#include "sparkwire/audience.hpp"

#include <optional>

namespace sparkwire {

class AnchorHandle;

/// Names an anchor without owning it.
struct AnchorRef {
    AnchorRef() = default;
    AnchorRef(const AnchorHandle& anchor);

    std::optional<std::uint64_t> number;
};

/// Where something is, and how it stands. All but `at` can be left out, and then stay as they were.
struct Pose {
    Position at{};
    /// Degrees about y, x and z, anticlockwise from each axis's tip. Roll applies first.
    std::optional<float> yaw;
    std::optional<float> pitch;
    std::optional<float> roll;
    std::optional<float> scale;   ///< of a model; on a server only
    std::optional<bool> sneaking; ///< on a server only
};

/// What an effect aims at, such as the far end of a beam. With no field given, there is no target.
struct EventTarget {
    std::optional<Position> at; ///< from the anchor or the entity, if there is one
    AnchorRef anchor;
    std::optional<std::uint64_t> entity; ///< on a server, by that entity's anchor
};

/// docs/reference/commands.md describes each field under its name. A viewer has no use for `anchor`, `world`,
/// `to` and `predicted_by`, so one event can serve a prediction and the server's answer to it.
struct Event {
    Position at{}; ///< from the anchor or the entity, if there is one, along the world's axes
    AnchorRef anchor;
    std::optional<std::uint64_t> entity; ///< what it follows; on a server, by that entity's anchor
    std::optional<std::string> world;    ///< none is the anchor's, or else the default world
    std::optional<std::uint64_t> seed;
    std::optional<Float3> normal;       ///< turns the effect's y axis to this
    std::optional<Float3> velocity;     ///< blocks a second, added to each particle's
    std::optional<std::uint32_t> count; ///< a burst of this many, in place of the effect's own births
    Amount::Members params;             ///< `{{"size", 2}, {"tint", "#40ff40"}}`
    std::optional<Amount> pattern;      ///< one of those below
    Audience to;
    std::optional<std::uint64_t> key; ///< of a prediction
    std::string predicted_by;         ///< the viewer that has played it under `key`
    std::string json;                 ///< any other fields, as an object: `R"({"yaw": 90, "delay": 0.5})"`
    EventTarget target;
};

/// Each makes `count` copies of every birth. `more` are the other fields in docs/reference/spawning.md.
namespace pattern {
Amount burst(int count, const Amount::Members& more = {});
Amount circle(int count, double radius, const Amount::Members& more = {});
Amount sphere(int count, double radius, const Amount::Members& more = {});
Amount line(int count, const Position& to);
Amount cone(int count, const Position& axis, double degrees, const Amount& speed);
Amount grid(int count_to_a_side, double radius, const Amount::Members& more = {});
} // namespace pattern

} // namespace sparkwire
