// The variants of the shaders that draw sprites, each compiled when it is first needed.
#pragma once

#include "client/render/gl.hpp"
#include "client/render/gl_state.hpp"
#include "sparkwire/sprite.hpp"

#include <map>

namespace sparkwire {

/// As the macros of shaders/sprite.glsl.
struct SpriteVariant {
    enum class Shape : std::uint8_t { quad, model, decal };
    enum class Output : std::uint8_t { srgb, linear, emitted, shadow, distorted };

    Shape shape = Shape::quad;
    Output output = Output::srgb;
    bool solid = false;
    bool discards = false;
    bool detailed = false;
    bool sides_in_turn = false;
    auto operator<=>(const SpriteVariant&) const = default;
};

/// What the shaders know of a frame, and of the picture that is being drawn into.
struct SpriteUniforms {
    View view;
    Viewport viewport;
    gl::ClipSpace clip_space;
    bool reversed_depth = false;
    std::span<const Light> lights;
    const std::array<float, 16>* shadow_matrix = nullptr; ///< null if nothing casts shadows
    std::optional<std::array<int, 2>> depth_corner;  ///< the pixel of the scene's first depth, if it is known
    std::optional<std::array<float, 16>> projection; ///< as in `RenderTarget`
};

class SpritePrograms {
public:
    /// Makes a variant the current program.
    void use(const SpriteVariant& variant, const SpriteUniforms& uniforms);

private:
    std::map<SpriteVariant, gl::Shader> shaders_;
};

} // namespace sparkwire
