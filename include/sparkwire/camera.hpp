// Where a picture is taken from.
#pragma once

#include "sparkwire/basics.hpp"

#include <array>
#include <limits>

namespace sparkwire {

/// By default in perspective, along -z. Its axes are of length 1 and square to each other.
struct View {
    Position eye{};
    std::array<float, 3> right{1, 0, 0};
    std::array<float, 3> up{0, 1, 0};
    std::array<float, 3> back{0, 0, 1};
    float field_of_view = 45; ///< degrees from the bottom of the picture to the top
    float nearest = 0.05F;    ///< blocks; anything closer is cut away
    float farthest = std::numeric_limits<float>::infinity(); ///< and anything deeper
    /// Above 0, the view is orthographic and shows this many blocks from bottom to top. `field_of_view` is
    /// then unused, and `nearest` may be negative.
    float height = 0;

    [[nodiscard]] bool is_orthographic() const { return height > 0; }
};

/// A camera that circles what it looks at.
struct OrbitCamera {
    static constexpr double least_distance = 0.1;
    static constexpr double greatest_distance = 100'000;

    Position target{};
    double distance = 8;       ///< blocks
    double yaw = 25;           ///< degrees anticlockwise from +z, seen from above
    double pitch = 15;         ///< degrees above the target
    float field_of_view = 45;  ///< degrees from the bottom of the picture to the top
    bool orthographic = false; ///< without perspective, at the scale that the target would have with it

    /// Turns by these degrees, but never past straight up or down.
    void orbit(double yaw_change, double pitch_change);

    /// Multiplies the distance, within its limits.
    void zoom(double factor);

    [[nodiscard]] View view() const;
};

} // namespace sparkwire
