#include "client/draw/figures.hpp"

#include "shared/simulation/simulation.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace sparkwire {
namespace {

glm::mat4 turned_about(const glm::mat4& space, int axis, float degrees) {
    return glm::rotate(space, glm::radians(degrees), glm::mat3(1)[axis]);
}

/// From each bone's axes to the world's, about the emitter's place.
std::vector<glm::mat4> bone_spaces(const Figure& figure, const Emitters& emitters, std::uint32_t row,
                                   Machine& machine) {
    const Attitude& attitude = emitters[row].attitude;
    glm::mat4 anchor = glm::scale(glm::mat4(1), glm::vec3(attitude.scale()));
    anchor = turned_about(turned_about(turned_about(anchor, 1, attitude.degrees(0)), 0, attitude.degrees(1)),
                          2, attitude.degrees(2));
    std::vector<glm::mat4> spaces;
    for (const PosedBone& bone : figure.bones) {
        Table table(bone.program.columns);
        table.resize(1);
        for (std::size_t column = 0; column < figure.inputs.size(); ++column) {
            table.column(column)[0] = emitters.result(figure.inputs[column], row);
        }
        machine.run(bone.program, table);
        const auto value = [&](std::size_t i) {
            return to_finite(read(bone.program, bone.pose[i], table, 0));
        };
        glm::mat4 space =
            glm::translate(bone.parent ? spaces[*bone.parent] : anchor, {value(0), value(1), value(2)});
        space = turned_about(turned_about(turned_about(space, 2, value(5)), 1, value(4)), 0, value(3));
        spaces.push_back(glm::scale(space, {value(6), value(7), value(8)}));
    }
    return spaces;
}

} // namespace

std::vector<PosedFace> posed_faces(const Simulation& simulation) {
    std::vector<PosedFace> faces;
    Machine machine(default_kernels());
    for (const auto& pool : simulation.pools()) {
        const std::optional<Figure>& figure = pool->part().figure;
        for (std::uint32_t row = 0; figure && row < pool->emitters().rows(); ++row) {
            const Emitter& emitter = pool->emitters()[row];
            if (emitter.id == 0 || !emitter.has_run) {
                continue;
            }
            const std::vector<glm::mat4> spaces = bone_spaces(*figure, pool->emitters(), row, machine);
            for (const Facet& facet : figure->facets) {
                const auto outward = [&](const std::array<float, 3>& local, float w) {
                    const glm::vec4 world = spaces[facet.bone] * glm::vec4(glm::make_vec3(local.data()), w);
                    return std::array{to_finite(to_lane(world.x)), to_finite(to_lane(world.y)),
                                      to_finite(to_lane(world.z))};
                };
                PosedFace& face = faces.emplace_back(PosedFace{
                    facet.texture ? std::optional(figure->textures[*facet.texture]) : std::nullopt,
                    emitter.place.position(), outward(facet.across, 0), outward(facet.up, 0), facet.uv});
                std::ranges::transform(face.middle, outward(facet.middle, 1), face.middle.begin(),
                                       std::plus());
            }
        }
    }
    return faces;
}

Particle as_quad(const PosedFace& face) {
    const glm::dvec3 across = glm::make_vec3(face.across.data());
    const glm::dvec3 up = glm::make_vec3(face.up.data());
    if (glm::length(glm::cross(across, up)) == 0) {
        return {};
    }
    const glm::dvec3 normal = glm::normalize(glm::cross(across, up));
    const bool is_level = std::hypot(normal.x, normal.z) < 1e-4;
    const glm::dvec3 x = is_level ? glm::dvec3(1, 0, 0) : glm::normalize(glm::cross({0, 1, 0}, normal));
    const glm::vec3 direction = is_level ? glm::dvec3(0, normal.y, 0) : normal;
    // Both sides alike, since a cube with no thickness has two faces in one place.
    const auto shade = static_cast<float>(glm::dot(normal * normal, glm::dvec3(0.65, 1, 0.82)));
    return {.position = face.middle,
            .size = {static_cast<float>(glm::length(across)), static_cast<float>(glm::length(up))},
            .color = {shade, shade, shade, 1},
            .rotation = static_cast<float>(
                glm::degrees(std::atan2(glm::dot(across, glm::cross(normal, x)), glm::dot(across, x)))),
            .direction = {direction.x, direction.y, direction.z},
            .uv = face.uv};
}

} // namespace sparkwire
