#include "shared/effects/meshes/round_meshes.hpp"

#include "shared/simulation/engine/machine.hpp"
#include "shared/simulation/text/limits.hpp"

#include <vector>

namespace sparkwire {
namespace {

static_assert(limits::mesh_segments * limits::mesh_segments <= limits::model_triangles, "a sphere must fit");

/// The engine's own, which give the same bits everywhere.
std::array<double, 2> sine_and_cosine_of(double degrees) {
    const Lane angle = to_lane(static_cast<float>(degrees));
    // Adding 0 turns -0 into 0.
    return {to_float(evaluate(Op::sin, angle, 0, 0)) + 0.0, to_float(evaluate(Op::cos, angle, 0, 0)) + 0.0};
}

/// A point of the line that is swept round the axis.
struct ProfilePoint {
    double radius = 0;
    double height = 0;
    float v = 0;
    std::array<double, 2> normal{}; ///< away from the axis, and up
};
using MeshProfile = std::vector<ProfilePoint>;

/// A texture zigzags over a strip that narrows, so that is cut into rows.
MeshProfile straight_profile(const ProfilePoint& from, const ProfilePoint& to) {
    const int rows = from.radius == to.radius || from.v == to.v ? 1 : 4;
    MeshProfile profile;
    for (int row = 0; row <= rows; ++row) {
        const auto between = [share = 1.0 * row / rows](double a, double b) {
            return a * (1 - share) + b * share;
        };
        profile.push_back({between(from.radius, to.radius), between(from.height, to.height),
                           static_cast<float>(between(from.v, to.v)), from.normal});
    }
    return profile;
}

/// With positive degrees, u runs anticlockwise as seen from above.
void sweep_profile(const MeshProfile& profile, const MeshArc& arc, ParticleMeshBuilder& mesh) {
    const auto corner = [&](std::uint32_t segment, const ProfilePoint& point) {
        const double u = 1.0 * segment / arc.segments;
        const auto [sine, cosine] = sine_and_cosine_of((u - 0.5) * arc.degrees);
        mesh.add_vertex({-sine * point.radius, point.height, -cosine * point.radius}, Vertex().color);
        return MeshCorner{static_cast<std::uint32_t>(mesh.vertex_count() - 1),
                          std::array{static_cast<float>(u), point.v},
                          Double3{-sine * point.normal[0], point.normal[1], -cosine * point.normal[0]}};
    };
    for (std::size_t row = 1; row < profile.size(); ++row) {
        const ProfilePoint& upper = profile[row - 1];
        const ProfilePoint& lower = profile[row];
        for (std::uint32_t i = 0; i < arc.segments; ++i) {
            if (lower.radius > 0) {
                mesh.add_triangle({corner(i, upper), corner(i, lower), corner(i + 1, lower)});
            }
            if (upper.radius > 0) {
                mesh.add_triangle({corner(i, upper), corner(i + 1, lower), corner(i + 1, upper)});
            }
        }
    }
}

ParticleMesh swept_mesh(const std::vector<MeshProfile>& profiles, const MeshArc& arc) {
    ParticleMeshBuilder builder;
    for (const MeshProfile& profile : profiles) {
        sweep_profile(profile, arc, builder);
    }
    return builder.take();
}

} // namespace

ParticleMesh ring_mesh(const MeshArc& arc, float inner) {
    return swept_mesh({straight_profile({0.5, 0, 0, {0, 1}}, {inner / 2, 0, 1})},
                      {-arc.degrees, arc.segments});
}

ParticleMesh cylinder_mesh(const MeshArc& arc, float top, float bottom, bool has_caps) {
    std::vector<MeshProfile> profiles{
        straight_profile({top / 2, 0.5, 0, {1, (bottom - top) / 2}}, {bottom / 2, -0.5, 1})};
    if (has_caps) {
        profiles.push_back(straight_profile({0, 0.5, 0, {0, 1}}, {top / 2, 0.5, 0}));
        profiles.push_back(straight_profile({bottom / 2, -0.5, 1, {0, -1}}, {0, -0.5, 1}));
    }
    return swept_mesh(profiles, arc);
}

ParticleMesh sphere_mesh(const MeshArc& arc) {
    const std::uint32_t rows = (arc.segments + 1) / 2;
    MeshProfile profile;
    for (std::uint32_t row = 0; row <= rows; ++row) {
        const double v = 1.0 * row / rows;
        const auto [sine, cosine] = sine_and_cosine_of(v * 180);
        profile.push_back({sine / 2, cosine / 2, static_cast<float>(v), {sine, cosine}});
    }
    return swept_mesh({profile}, arc);
}

} // namespace sparkwire
