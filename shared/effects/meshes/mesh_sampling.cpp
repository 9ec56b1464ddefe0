// A volume is filled with chords along each axis. They begin at points that are spread evenly over the
// triangles as seen along that axis, so the chords are equally dense throughout the volume.
#include "shared/effects/meshes/mesh_sampling.hpp"

#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/world/double3.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

namespace sparkwire {
namespace {

/// Along each axis. About half of them lead into the mesh, and give a chord.
constexpr std::size_t lines_per_axis = 2730;
static_assert(3 * lines_per_axis <= limits::model_triangles, "a table has no more rows than that");

using TriangleCorners = std::array<Double3, 3>;

class WeightedRows {
public:
    void add(double weight, const TriangleCorners& points) {
        if (weight > 0) {
            const std::array<Float3, 3> values{points[0].floats(), points[1].floats(), points[2].floats()};
            LookupRow& row = rows_.emplace_back();
            for (std::size_t i = 0; i < 9; ++i) {
                row[1 + i] = values[i / 3][i % 3];
            }
            sums_.push_back(total() + weight);
        }
    }

    [[nodiscard]] double total() const { return sums_.empty() ? 0 : sums_.back(); }

    std::vector<LookupRow> take() {
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            rows_[i][0] = static_cast<float>(sums_[i] / total());
        }
        return std::move(rows_);
    }

private:
    std::vector<LookupRow> rows_;
    std::vector<double> sums_;
};

/// The coordinates are moved `places` to the left, so each axis can take the place of z.
Double3 cycled(const Double3& point, std::size_t places) {
    const std::array parts{point.x, point.y, point.z};
    return {parts[places % 3], parts[(places + 1) % 3], parts[(places + 2) % 3]};
}

TriangleCorners triangle_at(const Mesh& mesh, std::size_t first, std::size_t cycles = 0) {
    const auto corner = [&](std::size_t i) { return cycled(Double3::of(mesh[first + i].position), cycles); };
    return {corner(0), corner(1), corner(2)};
}

/// A triangle as it is seen along z.
struct ProjectedTriangle {
    TriangleCorners corners;
    double area =
        cross(corners[1] - corners[0], corners[2] - corners[0]).z; ///< doubled; negative from behind
    AlignedBox box = AlignedBox::between(corners[0], corners[1]) | AlignedBox{corners[2], corners[2]};

    [[nodiscard]] int side() const { return area > 0 ? 1 : -1; }

    /// The point numbered `n` of a sequence that covers it evenly (Roberts's R2).
    [[nodiscard]] Double3 point(std::size_t n) const {
        const auto share = [&](double step) {
            const double turns = static_cast<double>(n) * step + 0.3;
            return turns - std::floor(turns);
        };
        const double a = share(0.7548776662466927);
        const double b = share(0.5698402909980532);
        return corners[0] + (corners[1] - corners[0]) * (a + b > 1 ? 1 - a : a) +
               (corners[2] - corners[0]) * (a + b > 1 ? 1 - b : b);
    }

    /// The z at which the line through `through` crosses it.
    [[nodiscard]] std::optional<double> crossing(const Double3& through) const {
        if (through.x < box.low.x || through.x > box.high.x || through.y < box.low.y ||
            through.y > box.high.y) {
            return std::nullopt;
        }
        double z = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            const double share =
                cross(corners[(i + 1) % 3] - through, corners[(i + 2) % 3] - through).z / area;
            if (share < 0) {
                return std::nullopt;
            }
            z += share * corners[i].z;
        }
        return z;
    }
};

/// A line along z from a point of a triangle, which learns how far the mesh is solid from there.
class ChordLine {
public:
    ChordLine(const ProjectedTriangle& own, std::size_t number)
        : own_(&own), from_(own.point(number)),
          rounding_(1e-9 * (std::abs(own.box.low.z) + std::abs(own.box.high.z))), winding_(own.side()),
          total_(own.side()) {}

    [[nodiscard]] const Double3& from() const { return from_; }

    /// `triangle` is in the same list as its own.
    void meet(const ProjectedTriangle& triangle) {
        if (const std::optional<double> z = &triangle != own_ ? triangle.crossing(from_) : std::nullopt) {
            total_ += triangle.side();
            // Of triangles that coincide, only the last may begin the chord.
            if (std::abs(*z - from_.z) <= rounding_ ? &triangle < own_ : *z < from_.z) {
                winding_ += triangle.side();
            } else {
                next_ = std::min(*z, next_.value_or(*z));
            }
        }
    }

    /// Once it has met every triangle in its way. None if it goes through a hole in the mesh.
    [[nodiscard]] std::optional<double> length() const {
        return total_ != 0 ? std::nullopt : std::optional(winding_ != 0 && next_ ? *next_ - from_.z : 0);
    }

private:
    const ProjectedTriangle* own_;
    Double3 from_;
    double rounding_;
    int winding_;
    int total_;
    std::optional<double> next_;
};

/// Each triangle meets only the lines within its own span of x.
void cross_lines(const std::vector<ProjectedTriangle>& triangles, std::vector<ChordLine>& lines,
                 std::size_t& tests) {
    const auto x_of = [](const ChordLine* line) { return line->from().x; };
    std::vector<ChordLine*> by_x;
    std::ranges::transform(lines, std::back_inserter(by_x), [](ChordLine& line) { return &line; });
    std::ranges::sort(by_x, {}, x_of);
    for (const ProjectedTriangle& triangle : triangles) {
        const auto first = std::ranges::lower_bound(by_x, triangle.box.low.x, {}, x_of);
        const auto end = std::ranges::upper_bound(by_x, triangle.box.high.x, {}, x_of);
        tests += static_cast<std::size_t>(end - first);
        if (tests > most_crossing_tests) {
            throw Error("this effect's meshes take too long to fill; give them fewer triangles, use them in "
                        R"(fewer emitters, or give "surface": true)");
        }
        std::for_each(first, end, [&](ChordLine* line) { line->meet(triangle); });
    }
}

/// Returns how many lines went through a hole.
std::size_t add_chords(const Mesh& mesh, std::size_t cycles, WeightedRows& rows, std::size_t& tests) {
    std::vector<ProjectedTriangle> triangles;
    double area = 0;
    for (std::size_t first = 0; first < mesh.size(); first += 3) {
        if (const ProjectedTriangle triangle{triangle_at(mesh, first, cycles)}; triangle.area != 0) {
            triangles.push_back(triangle);
            area += std::abs(triangle.area);
        }
    }
    const double area_each = area / lines_per_axis;
    std::vector<ChordLine> lines;
    double covered = 0;
    for (const ProjectedTriangle& triangle : triangles) {
        covered += std::abs(triangle.area);
        while ((static_cast<double>(lines.size()) + 0.5) * area_each < covered) {
            lines.emplace_back(triangle, lines.size());
        }
    }
    cross_lines(triangles, lines, tests);
    std::size_t leaks = 0;
    for (const ChordLine& line : lines) {
        const std::optional<double> length = line.length();
        const Double3 to = line.from() + Double3{0, 0, length.value_or(0)};
        rows.add(length.value_or(0) * area_each, {cycled(line.from(), 3 - cycles), cycled(to, 3 - cycles)});
        leaks += length ? 0 : 1;
    }
    return leaks;
}

} // namespace

std::vector<LookupRow> surface_table(const Mesh& mesh) {
    WeightedRows rows;
    for (std::size_t first = 0; first < mesh.size(); first += 3) {
        const TriangleCorners corners = triangle_at(mesh, first);
        const Double3 area = cross(corners[1] - corners[0], corners[2] - corners[0]);
        rows.add(std::sqrt(dot(area, area)), corners);
    }
    if (rows.total() == 0) {
        throw Error("the mesh has no area");
    }
    return rows.take();
}

std::vector<LookupRow> volume_table(const Mesh& mesh, std::size_t& tests) {
    WeightedRows rows;
    std::size_t leaks = 0;
    for (std::size_t cycles = 0; cycles < 3; ++cycles) {
        leaks += add_chords(mesh, cycles, rows, tests);
    }
    if (rows.total() == 0 || leaks > lines_per_axis / 10) { // a small hole does little harm
        throw Error(R"(the mesh is not closed, so it has no inside; close it, or give "surface": true)");
    }
    return rows.take();
}

} // namespace sparkwire
