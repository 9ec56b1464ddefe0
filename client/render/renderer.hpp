// Draws a draw list with OpenGL 3.3, as one instanced call for each batch.
#pragma once

#include "client/render/bloom.hpp"
#include "client/render/material_table.hpp"
#include "client/render/scene_copy.hpp"
#include "client/render/shadow_map.hpp"
#include "client/render/sprite_buffers.hpp"
#include "client/render/sprite_programs.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/opengl.hpp"

namespace sparkwire {

/// Needs a current OpenGL 3.3 context for all its life, and does not mind whose: it leaves the state as it
/// was.
class Renderer {
public:
    explicit Renderer(TexturePack pack = {}, std::uint32_t atlas_side = limits::atlas_side)
        : atlas_(std::move(pack), atlas_side) {}

    /// Blends premultiplied colour over what `target` holds, and returns how many draw calls that took.
    /// `assets` has the textures that the list's materials name.
    std::size_t draw(const DrawList& list, const Assets& assets, const RenderTarget& target);

private:
    using Output = SpriteVariant::Output;

    void choose_lights(std::span<const Light> lights);
    void cast_shadows(const DrawList& list);
    /// Draws the batches of these passes into what is bound.
    void draw_passes(const DrawList& list, DrawPass first, DrawPass last, Output output,
                     const RenderTarget& target);
    void add_bloom(const DrawList& list, unsigned framebuffer);
    void draw_batch(const DrawList& list, const Batch& batch, Output output);

    Atlas atlas_;
    MaterialTable material_table_;
    SpriteBuffers buffers_;
    SpritePrograms programs_;
    ShadowMap shadow_map_;
    SceneCopy scene_copy_;
    std::optional<Bloom> bloom_;

    // Of the frame being drawn.
    SpriteUniforms uniforms_;
    std::optional<SpriteVariant> in_use_; ///< with those uniforms
    std::vector<Light> lights_;
    bool is_detailed_ = false;
    std::size_t calls_ = 0;
};

} // namespace sparkwire
