#include "client/render/shadow_map.hpp"

#include "client/render/gl_state.hpp"
#include "client/view/draw/vectors.hpp"

#include <epoxy/gl.h>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>

namespace sparkwire {
namespace {

/// Blocks from the nearest caster within which others cast too. A wider map would be too coarse.
constexpr double casting_range = 48;

/// Nothing there, which lets all light through.
constexpr std::array<float, 4> open_sky{1, 0, 0, 1};

} // namespace

bool ShadowMap::aim(const DrawList& list) {
    if (std::ranges::none_of(list.materials(), &Material::shadows) ||
        std::ranges::all_of(list.materials(), &Material::shadows)) {
        return false;
    }
    const auto casts = [&](const Sprite& sprite) { return list.materials()[sprite.material].shadows; };
    std::optional<glm::dvec3> nearest;
    for (const Sprite& sprite : list.sprites()) {
        if (casts(sprite) && (!nearest || glm::length(in_doubles(sprite.position)) < glm::length(*nearest))) {
            nearest = in_doubles(sprite.position);
        }
    }
    if (!nearest) {
        return false;
    }
    const glm::dmat3 to_sun(glm::lookAt(glm::dvec3(0), -in_doubles(sunlight), glm::dvec3(0, 1, 0)));
    glm::dvec3 low = to_sun * *nearest;
    glm::dvec3 high = low;
    for (const Sprite& sprite : list.sprites()) {
        if (casts(sprite) && glm::distance(in_doubles(sprite.position), *nearest) <= casting_range) {
            const double reach = std::min<double>(sprite.reach(), casting_range);
            low = glm::min(low, to_sun * in_doubles(sprite.position) - reach);
            high = glm::max(high, to_sun * in_doubles(sprite.position) + reach);
        }
    }
    // Texels keep their size and their place in the world from frame to frame, or edges would shimmer.
    const double side =
        std::exp2(std::ceil(std::log2(std::max({high.x - low.x, high.y - low.y, 8.0}) * 1.01)));
    const double texel = side / viewport.width;
    const glm::dvec3 eye = to_sun * glm::make_vec3(list.view().eye.data());
    const glm::dvec3 corner = (glm::floor((low + eye) / texel) - 2.0) * texel - eye;
    const glm::mat4 matrix =
        glm::ortho(corner.x, corner.x + side, corner.y, corner.y + side, -high.z - texel, -corner.z) *
        glm::dmat4(to_sun);
    std::copy_n(glm::value_ptr(matrix), matrix_.size(), matrix_.begin());
    return true;
}

void ShadowMap::begin_casting() {
    glActiveTexture(GL_TEXTURE0 + gl::shadow_unit);
    canvas_.bind(viewport.width, viewport.height, GL_RGBA16F);
    glBindTexture(GL_TEXTURE_2D, 0);
    glClearBufferfv(GL_COLOR, 0, open_sky.data());
    glBlendEquationSeparate(GL_MIN, GL_FUNC_ADD);
    glBlendFuncSeparate(GL_ONE, GL_ONE, GL_ZERO, GL_ONE_MINUS_SRC_ALPHA);
}

} // namespace sparkwire
