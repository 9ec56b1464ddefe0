#include "client/view/draw/collider_meshes.hpp"

#include "client/view/draw/block_meshes.hpp"
#include "client/view/draw/vectors.hpp"
#include "shared/simulation/history/interest.hpp"
#include "shared/simulation/particles/simulation.hpp"
#include "shared/simulation/world/box_face.hpp"
#include "shared/simulation/world/environment.hpp"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

#include <cmath>
#include <utility>

namespace sparkwire {
namespace {

/// Faces in an eighth of a turn round a sphere or a capsule.
constexpr int rounding_steps = 4;

/// Middle tones, against which both sparks and black smoke show.
constexpr auto surface_colors = std::to_array<std::pair<float, Tint>>({
    {medium_number(""), {100, 104, 112, 255}},
    {medium_number("stone"), {116, 110, 102, 255}},
    {medium_number("concrete"), {124, 124, 122, 255}},
    {medium_number("metal"), {92, 112, 134, 255}},
    {medium_number("wood"), {150, 108, 66, 255}},
    {medium_number("dirt"), {112, 86, 62, 255}},
    {medium_number("sand"), {176, 158, 112, 255}},
    {medium_number("grass"), {88, 130, 70, 255}},
    {medium_number("water"), {52, 104, 184, 255}},
    {medium_number("flesh"), {196, 112, 92, 255}},
});

Tint surface_color(float surface) {
    const auto* known = std::ranges::find(surface_colors, surface, &std::pair<float, Tint>::first);
    if (known != surface_colors.end()) {
        return known->second;
    }
    const auto part = [&](int shift) {
        return static_cast<std::uint8_t>(80 + (static_cast<std::uint32_t>(surface) >> shift & 63));
    };
    return {part(0), part(8), part(16), 255};
}

/// The sun shades parallel faces alike. So that a step or a doorway still shows, each plane is also a little
/// lighter or darker, by its distance from the origin.
float plane_shade(const Double3& a, const Double3& b, const Double3& c) {
    const Double3 normal = cross(b - a, c - a);
    const double distance = dot(normal, a) / std::sqrt(std::max(dot(normal, normal), 1e-30));
    return static_cast<float>(0.93 + 0.07 * std::cos(2.4 * distance));
}

/// Each triangle is there twice, once for each side.
Mesh piece_mesh(const TriangleMesh& piece, std::span<const float> surfaces) {
    Mesh mesh;
    mesh.reserve(6 * piece.triangles.size());
    for (const auto& [corners, material] : piece.triangles) {
        const Double3 a = in_blocks(piece.vertices[corners[0]]);
        const Double3 b = in_blocks(piece.vertices[corners[1]]);
        const Double3 c = in_blocks(piece.vertices[corners[2]]);
        const Tint color = dimmed(surface_color(surfaces[material]), plane_shade(a, b, c));
        for (const Double3& corner : {a, b, c, c, b, a}) {
            mesh.push_back({corner.floats(), color});
        }
    }
    return mesh;
}

/// A cube's faces are cut into a grid, and blown up into a ball. Each eighth of that moves out to its corner
/// of the box, and the grid's middle row and column stretch between them.
Mesh solid_mesh(const RoundedBox& solid, float surface) {
    const int steps = solid.radius == 0 ? 0 : rounding_steps;
    Mesh mesh;
    for (std::size_t side = 0; side < cell_sides; ++side) {
        for (int row = -steps; row <= steps; ++row) {
            for (int column = -steps; column <= steps; ++column) {
                glm::vec3 middle(static_cast<float>(side % 2 == 0 ? steps : -steps));
                middle[static_cast<int>(side / 2 + 1) % 3] = static_cast<float>(row);
                middle[static_cast<int>(side / 2 + 2) % 3] = static_cast<float>(column);
                add_face(as_floats(middle - 0.5F), as_floats(middle + 0.5F), side, surface_color(surface),
                         mesh);
            }
        }
    }
    const glm::vec3 half_size = as_vector(in_blocks(solid.half_size).floats());
    const float radius = static_cast<float>(solid.radius) / shape_steps_per_block;
    for (Vertex& vertex : mesh) {
        const glm::vec3 corner = glm::sign(as_vector(vertex.position));
        const glm::vec3 outward = steps == 0 ? corner : as_vector(vertex.position) - corner / 2.0F;
        vertex.position = as_floats(corner * half_size + glm::normalize(outward) * radius);
    }
    return mesh;
}

std::uint64_t hash_of_look(const PosedCollider& collider) {
    std::uint64_t hash = 1;
    const auto add = [&](auto number) {
        hash = (hash ^ static_cast<std::uint32_t>(number)) * 0x9e3779b97f4a7c15;
    };
    std::ranges::for_each(collider.solid.half_size, add);
    add(collider.solid.radius);
    std::ranges::for_each(collider.surfaces, add);
    return hash;
}

glm::dquat turn_of(const Transform& transform) {
    return glm::quat_cast(std::bit_cast<glm::dmat3>(transform.axes));
}

} // namespace

void list_colliders(const Simulation& simulation, NameKey world, const Interest* interest,
                    std::vector<PosedCollider>& colliders) {
    const Environment* environment = simulation.settings().environment;
    if (environment == nullptr || simulation.next_tick() == 0) {
        colliders.clear();
        return;
    }
    const Tick tick = simulation.next_tick() - 1;
    environment->colliders.list_open(tick, colliders);
    // A script or a log has the colliders of every audience.
    const auto is_addressed = [&](Id id) {
        const auto& track = environment->colliders.states().tracks().at(id);
        const Dated<Collider>* state = track.at(tick);
        return interest == nullptr || (state != nullptr && interest->is_in(state->change.audience.names()));
    };
    std::erase_if(colliders, [&](const PosedCollider& collider) {
        return collider.world != world || (collider.scope != 0 && !is_addressed(collider.id));
    });
}

Sprite sprite_of(const PosedCollider& collider, float fraction, const Position& eye) {
    const Transform& now = collider.now;
    const Transform before = collider.before.value_or(now);
    const auto from_eye = [&](const Transform& transform) {
        return std::bit_cast<glm::dvec3>(Double3::of(transform.cell) - Double3::of(eye) + transform.origin);
    };
    const double share = fraction;
    const glm::mat3 axes(glm::mat3_cast(glm::slerp(turn_of(before), turn_of(now), share)) *
                         std::lerp(before.scale, now.scale, share));
    return {.position = as_floats(glm::mix(from_eye(before), from_eye(now), share)),
            .axes = std::bit_cast<std::array<Float3, 3>>(axes)};
}

std::span<const Material* const> ColliderMeshes::update(std::span<const PosedCollider> colliders,
                                                        WarningHandler warn) {
    materials_.clear();
    std::size_t vertices = 0;
    for (const PosedCollider& collider : colliders) {
        if (vertices >= most_vertices_) {
            if (!std::exchange(has_warned_, true)) {
                warn("the colliders have over " + std::to_string(most_vertices_) +
                     " vertices, so some are not drawn");
            }
            break;
        }
        Built& built = built_[{collider.piece.get(), hash_of_look(collider)}];
        if (!built.material.model) {
            built.piece = collider.piece;
            built.material = {.blend = Blend::opaque,
                              .model = std::make_shared<const Mesh>(
                                  collider.piece ? piece_mesh(collider.piece->mesh(), collider.surfaces)
                                                 : solid_mesh(collider.solid, collider.surfaces[0]))};
        }
        built.is_used = true;
        vertices += built.material.model->size();
        materials_.push_back(&built.material);
    }
    for (auto at = built_.begin(); at != built_.end();) {
        at = std::exchange(at->second.is_used, false) ? std::next(at) : built_.erase(at);
    }
    return materials_;
}

} // namespace sparkwire
