// Ear clipping: an ear is a convex corner whose triangle has no other corner in it.
#include "shared/effects/meshes/polygon.hpp"

#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/world/double3.hpp"

#include <optional>

namespace sparkwire {
namespace {

/// The first ear from `start` on. There is none in a polygon that has no area, or in some that cross
/// themselves.
std::optional<std::size_t> find_ear(const std::vector<Double3>& points, const Double3& normal,
                                    std::size_t start) {
    const auto turn = [&](const Double3& a, const Double3& b, const Double3& c) {
        return dot(cross(b - a, c - a), normal);
    };
    const std::size_t count = points.size();
    for (std::size_t i = start; i < start + count; ++i) {
        const Double3& a = points[(i + count - 1) % count];
        const Double3& b = points[i % count];
        const Double3& c = points[(i + 1) % count];
        const auto is_inside = [&](const Double3& p) {
            return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b &&
                   p != c;
        };
        if (a == b || (turn(a, b, c) > 0 && std::ranges::none_of(points, is_inside))) {
            return i % count;
        }
    }
    return std::nullopt;
}

void clip_ears(std::vector<MeshCorner>& corners, MeshCollector& mesh) {
    std::vector<Double3> points;
    Double3 normal;
    for (const MeshCorner& corner : corners) {
        const Double3 point = mesh.vertex(corner.vertex) - mesh.vertex(corners[0].vertex);
        normal = points.empty() ? normal : normal + cross(points.back(), point);
        points.push_back(point);
    }
    for (std::optional<std::size_t> ear = find_ear(points, normal, 1); ear && corners.size() > 3;
         ear = find_ear(points, normal, *ear)) {
        const std::size_t count = corners.size();
        mesh.add_triangle({corners[(*ear + count - 1) % count], corners[*ear], corners[(*ear + 1) % count]});
        corners.erase(corners.begin() + static_cast<std::ptrdiff_t>(*ear));
        points.erase(points.begin() + static_cast<std::ptrdiff_t>(*ear));
    }
}

} // namespace

void add_polygon(std::vector<MeshCorner> corners, MeshCollector& mesh) {
    if (corners.size() > 3 && corners.size() <= limits::polygon_corners) {
        clip_ears(corners, mesh);
    }
    for (std::size_t i = 2; i < corners.size(); ++i) {
        mesh.add_triangle({corners[0], corners[i - 1], corners[i]});
    }
}

} // namespace sparkwire
