// Cuts a mesh into pieces. They depend only on which triangles it has: not on their order, on how they share
// vertices, or on the standard library, since every comparison here is a total order.
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/geometry.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

namespace sparkwire {
namespace {

/// A triangle that needs no table of vertices. Its lowest corner is first, and its winding is the mesh's.
struct LooseTriangle {
    std::array<ShapePoint, 3> corners;
    const std::string* material;

    bool operator<(const LooseTriangle& other) const {
        return std::tie(corners, *material) < std::tie(other.corners, *other.material);
    }
};

/// What is sorted in place of a triangle, since it is smaller.
struct TriangleKey {
    ShapePoint middle; ///< of its bounds
    std::uint32_t index;
};

// The products wrap round. That is exact, since twice the area of any triangle is below 2^64.
bool has_area(const std::array<ShapePoint, 3>& corners) {
    const auto edge = [&](std::size_t corner, std::size_t axis) {
        return static_cast<std::uint64_t>(std::int64_t{corners[corner][axis]} - corners[0][axis]);
    };
    const auto spans = [&](std::size_t u, std::size_t v) {
        return edge(1, u) * edge(2, v) != edge(1, v) * edge(2, u);
    };
    return spans(0, 1) || spans(1, 2) || spans(2, 0);
}

TriangleKey key_of_triangle(const std::array<ShapePoint, 3>& corners, std::size_t index) {
    TriangleKey key{{}, static_cast<std::uint32_t>(index)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [low, high] = std::minmax({corners[0][axis], corners[1][axis], corners[2][axis]});
        key.middle[axis] = low / 2 + high / 2;
    }
    return key;
}

/// Splits across the longest axis, with a power of two on the lower side, and then does the same to each
/// side.
void order_by_splitting(std::span<TriangleKey> keys, const std::vector<LooseTriangle>& triangles) {
    if (keys.size() < 2) {
        return;
    }
    ShapeBounds bounds{keys[0].middle, keys[0].middle};
    for (const TriangleKey& key : keys) {
        bounds.include(key.middle);
    }
    const auto length = [&](std::size_t along) {
        return std::int64_t{bounds.high[along]} - bounds.low[along];
    };
    const std::size_t longer = length(1) > length(0) ? 1 : 0;
    const std::size_t axis = length(2) > length(longer) ? 2 : longer;
    const std::size_t lower = std::bit_floor(keys.size() - 1);
    std::nth_element(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(lower), keys.end(),
                     [&](const TriangleKey& a, const TriangleKey& b) {
                         return a.middle[axis] != b.middle[axis] ? a.middle[axis] < b.middle[axis]
                                                                 : triangles[a.index] < triangles[b.index];
                     });
    order_by_splitting(keys.first(lower), triangles);
    order_by_splitting(keys.subspan(lower), triangles);
}

struct ShapePointHash {
    std::size_t operator()(const ShapePoint& point) const {
        return std::hash<std::string_view>()({reinterpret_cast<const char*>(point.data()), sizeof(point)});
    }
};

/// Its vertices and materials are numbered in the order of their first use.
TriangleMesh piece_of(std::span<const TriangleKey> keys, const std::vector<LooseTriangle>& triangles) {
    TriangleMesh piece;
    std::unordered_map<ShapePoint, std::uint32_t, ShapePointHash> vertex_numbers(2 * keys.size());
    std::map<std::string, std::uint32_t> material_numbers;
    const auto number = [](const auto& value, auto& numbers, auto& values) {
        const auto [found, is_new] = numbers.try_emplace(value, static_cast<std::uint32_t>(values.size()));
        if (is_new) {
            values.push_back(value);
        }
        return found->second;
    };
    for (const TriangleKey& key : keys) {
        const LooseTriangle& loose = triangles[key.index];
        MeshTriangle& triangle = piece.triangles.emplace_back();
        for (std::size_t i = 0; i < 3; ++i) {
            triangle.corners[i] = number(loose.corners[i], vertex_numbers, piece.vertices);
        }
        triangle.material = number(*loose.material, material_numbers, piece.materials);
    }
    return piece;
}

} // namespace

std::vector<TriangleMesh> cut_into_pieces(const TriangleMesh& mesh) {
    std::vector<LooseTriangle> triangles;
    std::vector<TriangleKey> keys;
    triangles.reserve(mesh.triangles.size());
    keys.reserve(mesh.triangles.size());
    for (const auto& [indices, material] : mesh.triangles) {
        std::array corners{mesh.vertices[indices[0]], mesh.vertices[indices[1]], mesh.vertices[indices[2]]};
        if (has_area(corners)) {
            std::rotate(corners.begin(), std::min_element(corners.begin(), corners.end()), corners.end());
            keys.push_back(key_of_triangle(corners, triangles.size()));
            triangles.push_back({corners, &mesh.materials[material]});
        }
    }
    order_by_splitting(keys, triangles);
    std::vector<TriangleMesh> pieces;
    for (std::size_t first = 0; first < keys.size(); first += limits::piece_triangles) {
        const std::size_t count = std::min(limits::piece_triangles, keys.size() - first);
        pieces.push_back(piece_of({&keys[first], count}, triangles));
    }
    return pieces;
}

} // namespace sparkwire
