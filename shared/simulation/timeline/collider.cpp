#include "shared/simulation/timeline/collider.hpp"

#include "shared/simulation/engine/version.hpp"

#include <cmath>

namespace sparkwire {
namespace {

static_assert(collider_margin >= frozen::collision_radius + 2);

/// In blocks, from the origin of the shape's axes.
double distance_to_far_corner(const ShapeBounds& bounds) {
    double squared = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double furthest = std::max<double>(-static_cast<double>(bounds.low[axis]), bounds.high[axis]);
        squared += furthest * furthest;
    }
    return std::sqrt(squared) / shape_steps_per_block;
}

} // namespace

const std::string& ColliderBody::surface_of(const std::string& material) const {
    const auto listed = surfaces.find(material);
    return listed != surfaces.end() ? listed->second : surface ? *surface : material;
}

SharedBody::SharedBody(ColliderBody body) {
    double size = distance_to_far_corner(body.solid.bounds());
    for (const PieceReference& piece : body.pieces) {
        size = std::max(size, distance_to_far_corner(piece.bounds));
    }
    constexpr double rounding = 1.001;
    const double radius =
        std::sqrt(body.offset.squared_distance({})) + size * body.attitude.scale() * body.scale;
    body_ =
        std::make_shared<const Measured>(Measured{std::move(body), static_cast<float>(radius * rounding)});
}

CellBox extent_of(const Collider& collider) {
    const auto blocks = static_cast<std::int64_t>(collider.body.radius() * collider.attitude.scale()) + 1;
    return CellBox::around(collider.place, collider_margin).grown(blocks, blocks);
}

} // namespace sparkwire
