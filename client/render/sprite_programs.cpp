#include "client/render/sprite_programs.hpp"

#include "client/render/material_table.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/projection.hpp"

#include <epoxy/gl.h>
#include <fmt/core.h>

namespace sparkwire {
namespace {

std::string macros_of(const SpriteVariant& variant) {
    return fmt::format("#define SHAPE {:d}\n#define OUTPUT {:d}\n#define SOLID {:d}\n#define DISCARDS {:d}\n"
                       "#define DETAILED {:d}\n#define SIDES_IN_TURN {:d}\n#define MOST_LIGHTS {}\n#define "
                       "RECORDS_IN_ROW {}\n",
                       static_cast<int>(variant.shape), static_cast<int>(variant.output), variant.solid,
                       variant.discards, variant.detailed, variant.sides_in_turn, limits::drawn_lights,
                       MaterialTable::records_in_row);
}

/// Gives the shader the host's way of turning distances into depths, and the way back.
void set_depths(const gl::Shader& shader, const SpriteUniforms& uniforms) {
    const gl::ClipSpace& space = uniforms.clip_space;
    std::array<float, 16> projection = projection_matrix(uniforms.view, uniforms.viewport.aspect());
    for (std::size_t z = 2; z < projection.size(); z += 4) {
        projection[z] = uniforms.reversed_depth ? -projection[z] : projection[z];
        projection[z] = space.is_zero_to_one ? (projection[z] + projection[z + 1]) / 2 : projection[z];
    }
    glUniformMatrix4fv(shader.uniform("projection"), 1, GL_FALSE,
                       uniforms.projection.value_or(projection).data());

    const auto [low, high] = space.depth_range;
    const float scale = (space.is_zero_to_one ? 1.0F : 2.0F) / (high - low);
    const float sky = uniforms.reversed_depth == (low < high) ? 0 : 1;
    glUniform3f(shader.uniform("depth_to_clip"), scale, (space.is_zero_to_one ? 0.0F : -1.0F) - low * scale,
                sky);

    const Viewport& viewport = uniforms.viewport;
    const auto [x, y] = uniforms.depth_corner.value_or(std::array{0, 0});
    glUniform1i(shader.uniform("has_depth"), uniforms.depth_corner.has_value());
    glUniform2i(shader.uniform("depth_corner"), x, y);
    glUniform4i(shader.uniform("picture"), viewport.x, viewport.y, viewport.x + viewport.width - 1,
                viewport.y + viewport.height - 1);
}

void set_lights(const gl::Shader& shader, const SpriteUniforms& uniforms) {
    glUniform4f(shader.uniform("sunlight"), sunlight[0], sunlight[1], sunlight[2], half_light);
    glUniform1i(shader.uniform("has_shadows"), uniforms.shadow_matrix != nullptr);
    if (uniforms.shadow_matrix != nullptr) {
        glUniformMatrix4fv(shader.uniform("shadow_matrix"), 1, GL_FALSE, uniforms.shadow_matrix->data());
        glUniform1f(shader.uniform("shadow_flip"), uniforms.clip_space.is_upside_down ? -1 : 1);
    }
    std::array<std::array<float, 4>, limits::drawn_lights> balls{};
    std::array<Float3, limits::drawn_lights> colors{};
    for (std::size_t i = 0; i < uniforms.lights.size(); ++i) {
        const auto& [position, radius, color] = uniforms.lights[i];
        balls[i] = {position[0], position[1], position[2], radius};
        colors[i] = color;
    }
    glUniform1i(shader.uniform("light_count"), static_cast<GLint>(uniforms.lights.size()));
    glUniform4fv(shader.uniform("light_balls"), balls.size(), balls[0].data());
    glUniform3fv(shader.uniform("light_colors"), colors.size(), colors[0].data());
}

} // namespace

void SpritePrograms::use(const SpriteVariant& variant, const SpriteUniforms& uniforms) {
    if (!shaders_.contains(variant)) {
        shaders_.try_emplace(
            variant, gl::shader_source({"sprite.glsl", "sprite.vert"}),
            gl::shader_source({"sprite.glsl", "color.glsl", "scene.glsl", "atlas.glsl", "sprite.frag"}),
            macros_of(variant));
    }
    const gl::Shader& shader = shaders_.at(variant);
    shader.use(uniforms.view, uniforms.viewport);
    glUniform1i(shader.uniform("atlas"), gl::atlas_unit);
    glUniform1i(shader.uniform("materials"), gl::materials_unit);
    glUniform1i(shader.uniform("scene_depth"), gl::depth_unit);
    glUniform1i(shader.uniform("shadow_map"), gl::shadow_unit);
    glUniform1i(shader.uniform("scene_color"), gl::color_unit);

    set_depths(shader, uniforms);
    set_lights(shader, uniforms);
}

} // namespace sparkwire
