// The shapes that a collider can have. Each is in blocks, from the collider's origin and along its own axes.
// docs/reference/colliders.md describes them.
#pragma once

#include "sparkwire/basics.hpp"

#include <variant>

namespace sparkwire {

/// An OBJ, glTF or GLB file, by its path within one of the folders or archives of effects.
struct MeshFile {
    std::string path;
};

struct MeshShape {
    std::vector<Position> vertices;
    /// Indices of vertices, from 0. If there are none, each three vertices in turn are a triangle.
    std::vector<std::array<std::uint32_t, 3>> triangles;
    /// The material of each triangle, or else the names that `material_indices` choose from. It may be empty.
    Names materials;
    std::vector<std::uint32_t> material_indices; ///< one for each triangle, or none
};

/// A grid of heights. The first is above the origin, each row runs along x, and the rows follow z.
struct HeightfieldShape {
    std::vector<double> heights;
    std::size_t columns = 0;             ///< heights in a row
    std::array<double, 2> spacing{1, 1}; ///< along x and z
    /// As those of a mesh, but for each square between four heights.
    Names materials;
    std::vector<std::uint32_t> material_indices;
};

// Each of these solids has its middle at the origin.

struct BoxShape {
    std::array<double, 3> size{}; ///< from side to side
};

struct SphereShape {
    double radius = 0;
};

struct CapsuleShape {
    double radius = 0;
    double height = 0; ///< along y, with both round ends
};

using ColliderGeometry =
    std::variant<MeshFile, MeshShape, HeightfieldShape, BoxShape, SphereShape, CapsuleShape>;

} // namespace sparkwire
