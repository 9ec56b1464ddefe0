#include "client/render/renderer.hpp"

#include <epoxy/gl.h>

#include <cmath>
#include <utility>

namespace sparkwire {
namespace {

/// About how much of the picture a light changes.
float prominence(const Light& light) {
    const float distance = std::hypot(light.position[0], light.position[1], light.position[2]);
    return std::ranges::max(light.color) * light.radius / std::max(distance, light.radius);
}

/// It needs more than the plainest shaders.
bool is_detailed(const Material& material, const DrawList& list) {
    return (material.has_details && !list.details().empty()) || material.attributes || material.ramp ||
           material.normal_map || material.rim != Rim() || material.blend == Blend::distort;
}

bool reads_depth(const Material& material) {
    return material.softness > 0 || material.is_decal() || material.blend == Blend::distort;
}

bool emits_light(const DrawList& list) {
    for (std::size_t i = 0; i < list.details().size(); ++i) {
        const Material& material = list.materials()[list.sprites()[i].material];
        const SpriteDetail& detail = list.details()[i];
        if (material.has_details &&
            (detail.emissive > 0 || (detail.dissolve > 0 && material.edge.emissive > 0))) {
            return true;
        }
    }
    return false;
}

const Material& material_at(const DrawList& list, std::size_t place) {
    return list.materials()[list.sprites()[list.order()[place]].material];
}

/// Blends that change what is behind them, and add nothing to it, leave its alpha alone.
void set_blend(Blend blend) {
    glBlendEquationSeparate(blend == Blend::subtract ? GL_FUNC_REVERSE_SUBTRACT : GL_FUNC_ADD, GL_FUNC_ADD);
    const GLenum own = blend == Blend::multiply ? GL_DST_COLOR : GL_ONE;
    blend_function(blend) == Blend::alpha ? glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA)
                                          : glBlendFuncSeparate(own, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
}

} // namespace

std::size_t Renderer::draw(const DrawList& list, const Assets& assets, const RenderTarget& target) {
    if (list.batches().empty()) {
        return 0;
    }
    const gl::BorrowedState borrowed;
    const unsigned framebuffer = target.framebuffer.value_or(borrowed.framebuffer());
    calls_ = 0;
    is_detailed_ = std::ranges::any_of(list.materials(), [&](const Material& material) {
        return !material.model && is_detailed(material, list);
    });
    glActiveTexture(GL_TEXTURE0 + gl::atlas_unit);
    atlas_.bind(list.materials(), assets);
    glActiveTexture(GL_TEXTURE0 + gl::materials_unit);
    material_table_.bind(list.materials(), atlas_);
    buffers_.upload(list);
    choose_lights(list.lights());
    uniforms_ = {list.view(), ShadowMap::viewport, borrowed.clip_space(), target.reversed_depth, lights_};
    glEnable(GL_BLEND);
    cast_shadows(list);

    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    uniforms_.viewport = target.viewport;
    uniforms_.projection = target.projection;
    const Output color = target.hdr == Hdr::linear ? Output::linear : Output::srgb;
    draw_passes(list, DrawPass::blocks, DrawPass::solid, color, target);
    const bool blooms = target.hdr == Hdr::bloom && emits_light(list);
    if (blooms || std::ranges::any_of(list.materials(), reads_depth)) {
        // A host's texture lacks whatever depth has just been written.
        const bool is_stale = writes_depth(list.batches().front().pass);
        uniforms_.depth_corner =
            scene_copy_.bind_depth(framebuffer, target.viewport, target.depth_texture, is_stale);
    }
    draw_passes(list, DrawPass::translucent_blocks, DrawPass::additive, color, target);
    if (blooms) {
        add_bloom(list, framebuffer);
    }
    if (list.batches().back().pass == DrawPass::distortion) {
        scene_copy_.bind_color(framebuffer, target.viewport, target.hdr == Hdr::linear);
        draw_passes(list, DrawPass::distortion, DrawPass::distortion, Output::distorted, target);
    }
    return calls_;
}

void Renderer::choose_lights(std::span<const Light> lights) {
    lights_.reserve(limits::drawn_lights);
    lights_.resize(std::min(lights.size(), limits::drawn_lights));
    std::ranges::partial_sort_copy(lights, lights_, std::greater(), prominence, prominence);
}

void Renderer::cast_shadows(const DrawList& list) {
    if (!shadow_map_.aim(list)) {
        return;
    }
    uniforms_.shadow_matrix = &shadow_map_.matrix();
    in_use_.reset();
    shadow_map_.begin_casting();
    for (const Batch& batch : list.batches()) {
        const auto casts = [&](std::uint32_t index) {
            return list.materials()[list.sprites()[index].material].shadows;
        };
        if (std::ranges::any_of(list.order().subspan(batch.first, batch.count), casts)) {
            draw_batch(list, batch, Output::shadow);
        }
    }
    glActiveTexture(GL_TEXTURE0 + gl::shadow_unit);
    glBindTexture(GL_TEXTURE_2D, shadow_map_.texture());
}

void Renderer::draw_passes(const DrawList& list, DrawPass first, DrawPass last, Output output,
                           const RenderTarget& target) {
    in_use_.reset();
    glDepthFunc(target.reversed_depth ? GL_GEQUAL : GL_LEQUAL);
    for (const Batch& batch : list.batches()) {
        if (batch.pass < first || batch.pass > last) {
            continue;
        }
        set_blend(material_at(list, batch.first).blend);
        if (target.blocks_only_hide &&
            (batch.pass == DrawPass::blocks || batch.pass == DrawPass::translucent_blocks)) {
            glBlendFunc(GL_ZERO, GL_ONE);
        }
        glDepthMask(writes_depth(batch.pass));
        draw_batch(list, batch, output);
    }
}

void Renderer::add_bloom(const DrawList& list, unsigned framebuffer) {
    const SpriteUniforms of_scene = uniforms_;
    scene_copy_.bind_color(framebuffer, of_scene.viewport, false);
    Bloom& bloom = bloom_ ? *bloom_ : bloom_.emplace();
    uniforms_.viewport = bloom.begin(of_scene.viewport);
    if (std::optional<std::array<int, 2>>& corner = uniforms_.depth_corner) {
        corner = {(*corner)[0] - of_scene.viewport.x, (*corner)[1] - of_scene.viewport.y};
    }
    in_use_.reset();
    // What is solid has hidden the rest by its depth, so it matters here only if it gives light.
    for (const Batch& batch : list.batches()) {
        const Material& material = material_at(list, batch.first);
        if (batch.pass != DrawPass::blocks && batch.pass != DrawPass::distortion &&
            material.blend != Blend::subtract &&
            (batch.pass != DrawPass::solid || !batch.model || material.has_details)) {
            set_blend(material.blend);
            draw_batch(list, batch, Output::emitted);
        }
    }
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    calls_ += bloom.finish(framebuffer, of_scene.viewport);
    uniforms_ = of_scene;
}

void Renderer::draw_batch(const DrawList& list, const Batch& batch, Output output) {
    const Material& material = material_at(list, batch.first);
    const bool is_box = material.is_decal() && uniforms_.depth_corner;
    const bool solid = writes_depth(batch.pass);
    const bool has_holes =
        !batch.model || material.has_details || (material.texture && batch.pass == DrawPass::solid);
    const SpriteVariant variant{.shape = batch.model ? SpriteVariant::Shape::model
                                         : is_box    ? SpriteVariant::Shape::decal
                                                     : SpriteVariant::Shape::quad,
                                .output = output,
                                .solid = solid && output != Output::shadow,
                                .discards = output == Output::shadow || (solid && has_holes),
                                .detailed = batch.model ? is_detailed(material, list) : is_detailed_,
                                .sides_in_turn =
                                    batch.model && material.two_sided && !solid && output != Output::shadow &&
                                    (material.blend == Blend::alpha || material.blend == Blend::distort)};
    if (std::exchange(in_use_, variant) != variant) {
        programs_.use(variant, uniforms_);
    }
    // A box's far faces are drawn, wherever they are, since the eye may be inside it.
    is_box ? glDisable(GL_DEPTH_TEST) : glEnable(GL_DEPTH_TEST);
    is_box || (batch.model && !material.two_sided) ? glEnable(GL_CULL_FACE) : glDisable(GL_CULL_FACE);
    glCullFace(is_box ? GL_FRONT : GL_BACK);
    buffers_.draw(batch, material, is_box ? 36 : 4, variant.sides_in_turn ? 2 : 1);
    ++calls_;
}

} // namespace sparkwire
