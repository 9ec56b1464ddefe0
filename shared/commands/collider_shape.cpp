// Rounds the shape that a command gives a collider.
#include "shared/commands/collider_command.hpp"
#include "shared/effects/meshes/arrays.hpp"
#include "shared/effects/meshes/mesh_builder.hpp"
#include "shared/simulation/engine/float_mode.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

double checked_length(std::string_view what, double blocks, double least = limits::least_solid_size) {
    if (!(blocks >= least && blocks <= limits::shape_coordinate)) {
        throw Error(fmt::format("{} must be from {} to {} blocks, not {}", what, least,
                                limits::shape_coordinate, blocks));
    }
    return blocks;
}

ColliderShape rounded_shape(const MeshFile& file) {
    return Json::of(file.path, "mesh");
}

ColliderShape rounded_shape(const BoxShape& box) {
    RoundedBox solid;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        solid.half_size[axis] = shape_steps(checked_length("each side of a box", box.size[axis]) / 2);
    }
    return solid;
}

ColliderShape rounded_shape(const SphereShape& sphere) {
    return RoundedBox{.radius = shape_steps(checked_length("a sphere's radius", sphere.radius))};
}

ColliderShape rounded_shape(const CapsuleShape& capsule) {
    const std::int32_t radius = shape_steps(checked_length("a capsule's radius", capsule.radius));
    const double height =
        checked_length("a capsule's height, with both round ends,", capsule.height, 2 * capsule.radius);
    return RoundedBox{{0, shape_steps(height / 2) - radius, 0}, radius};
}

template <class Arrays>
ColliderShape rounded_shape(const Arrays& arrays) {
    return encode_in_pieces(triangles_of(arrays));
}

} // namespace

ColliderShape collider_shape(const ColliderGeometry& geometry) {
    const FloatMode mode;
    return std::visit([](const auto& shape) { return rounded_shape(shape); }, geometry);
}

} // namespace sparkwire
