#include "client/render/renderer.hpp"

#include "client/render/gl_state.hpp"
#include "client/render/sprite_shaders.hpp"

#include <epoxy/gl.h>
#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace sparkwire {
namespace {

/// About how much of the picture a light changes.
float prominence(const Light& light) {
    const float distance = std::hypot(light.position[0], light.position[1], light.position[2]);
    return std::ranges::max(light.color) * light.radius / std::max(distance, light.radius);
}

} // namespace

std::size_t Renderer::draw(const DrawList& list, const Assets& assets, const RenderTarget& target) {
    if (list.batches().empty()) {
        return 0;
    }
    const gl::BorrowedState borrowed;
    calls_ = 0;
    in_use_.reset();
    depth_corner_.reset();
    glActiveTexture(GL_TEXTURE0 + gl::atlas_unit);
    atlas_.bind(list.materials(), assets);
    buffers_.upload(list, atlas_);
    choose_lights(list.lights());
    glEnable(GL_BLEND);
    cast_shadows(list);

    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer.value_or(borrowed.framebuffer()));
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    bool awaits_depth =
        std::ranges::any_of(list.materials(), [](const Material& material) { return material.softness > 0; });
    for (const Batch& batch : list.batches()) {
        if (!writes_depth(batch.pass) && std::exchange(awaits_depth, false)) {
            depth_corner_ = scene_depth_.bind(target.depth_texture, target.viewport);
            in_use_.reset();
        }
        const bool is_blocks = batch.pass == DrawPass::blocks || batch.pass == DrawPass::translucent_blocks;
        const bool is_seen = !is_blocks || !target.blocks_only_hide;
        glColorMask(is_seen, is_seen, is_seen, is_seen);
        glDepthMask(writes_depth(batch.pass));
        draw_batch(batch, {.model = batch.model != nullptr, .solid = writes_depth(batch.pass)}, list.view(),
                   target.viewport);
    }
    return calls_;
}

void Renderer::choose_lights(std::span<const Light> lights) {
    lights_.reserve(limits::drawn_lights);
    lights_.resize(std::min(lights.size(), limits::drawn_lights));
    std::ranges::partial_sort_copy(lights, lights_, std::greater(), prominence, prominence);
}

void Renderer::cast_shadows(const DrawList& list) {
    has_shadows_ = shadow_map_.aim(list);
    if (!has_shadows_) {
        return;
    }
    shadow_map_.begin_casting();
    for (const Batch& batch : list.batches()) {
        const auto casts = [&](std::uint32_t index) {
            return list.materials()[list.sprites()[index].material].shadows;
        };
        if (std::ranges::any_of(list.order().subspan(batch.first, batch.count), casts)) {
            draw_batch(batch, {.model = batch.model != nullptr, .casting = true}, list.view(),
                       ShadowMap::viewport);
        }
    }
    glActiveTexture(GL_TEXTURE0 + gl::shadow_unit);
    glBindTexture(GL_TEXTURE_2D, shadow_map_.texture());
}

void Renderer::draw_batch(const Batch& batch, const Variant& variant, const View& view,
                          const Viewport& viewport) {
    if (std::exchange(in_use_, variant) != variant) {
        use(variant, view, viewport);
    }
    buffers_.draw(batch);
    ++calls_;
}

void Renderer::use(const Variant& variant, const View& view, const Viewport& viewport) {
    if (!shaders_.contains(variant)) {
        shaders_.try_emplace(
            variant, sprite_vertex_source, sprite_fragment_source,
            fmt::format(
                "#define MODEL {:d}\n#define SOLID {:d}\n#define CASTING {:d}\n#define MOST_LIGHTS {}\n{}",
                variant.model, variant.solid, variant.casting, limits::drawn_lights, sprite_prelude));
    }
    const gl::Shader& shader = shaders_.at(variant);
    shader.use(view, viewport);
    glUniform1i(shader.uniform("atlas"), gl::atlas_unit);
    glUniform1i(shader.uniform("materials"), gl::materials_unit);
    glUniform1i(shader.uniform("scene_depth"), gl::depth_unit);
    glUniform1i(shader.uniform("shadow_map"), gl::shadow_unit);

    glUniform1i(shader.uniform("fades"), depth_corner_.has_value());
    glUniform2iv(shader.uniform("depth_corner"), 1, depth_corner_.value_or(std::array{0, 0}).data());
    glUniform1i(shader.uniform("has_shadows"), has_shadows_);
    glUniformMatrix4fv(shader.uniform("shadow_matrix"), 1, GL_FALSE, shadow_map_.matrix().data());
    glUniform4f(shader.uniform("sunlight"), sunlight[0], sunlight[1], sunlight[2], half_light);

    std::array<std::array<float, 4>, limits::drawn_lights> balls{};
    std::array<Float3, limits::drawn_lights> colors{};
    for (std::size_t i = 0; i < lights_.size(); ++i) {
        balls[i] = {lights_[i].position[0], lights_[i].position[1], lights_[i].position[2],
                    lights_[i].radius};
        colors[i] = lights_[i].color;
    }
    glUniform1i(shader.uniform("light_count"), static_cast<GLint>(lights_.size()));
    glUniform4fv(shader.uniform("light_balls"), balls.size(), balls[0].data());
    glUniform3fv(shader.uniform("light_colors"), colors.size(), colors[0].data());
}

} // namespace sparkwire
