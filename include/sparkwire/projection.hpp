// Between the world and a picture of it. Pixels count from the picture's top left corner, as a mouse's do.
#pragma once

#include "sparkwire/camera.hpp"

#include <optional>

namespace sparkwire {

/// Where a point of the world is in a picture.
struct Projected {
    double x = 0;
    double y = 0;
    double depth = 0; ///< blocks in front of the eye
    double scale = 0; ///< pixels that a block covers at that depth
};

/// Nothing if `position` is nearer or farther than the view shows. It may lie beyond the picture's edges.
std::optional<Projected> project(const View& view, double width, double height, const Position& position);

struct Ray {
    Position origin{};
    Position direction{}; ///< of length 1
};

/// The points that land on (x, y), from the nearest that the view shows.
Ray ray_through(const View& view, double width, double height, double x, double y);

/// From the view's axes to OpenGL's clip space, column by column. `aspect` is width divided by height.
std::array<float, 16> projection_matrix(const View& view, float aspect);

/// Blocks from the middle of the picture to its top, at `depth` in front of the eye.
double half_height_at(const View& view, double depth);

} // namespace sparkwire
