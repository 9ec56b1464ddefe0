// The GLSL that draws a Sprite. The eye is at the origin. These macros choose among its variants:
//
//   MODEL    it is a model, not a quad
//   SOLID    it writes depth
//   CASTING  it is being drawn into the shadow map
#pragma once

#include "sparkwire/material.hpp"

namespace sparkwire {

static_assert(blend_count == 7, "the shaders list every Blend by number");

/// For both stages.
inline constexpr const char* sprite_prelude = R"(
// Lights and shadows fall on each of its pixels, not on the whole of it.
#define SURFACE (MODEL + SOLID > 0)

uniform mat3 view_axes;
uniform mat4 projection;
uniform mat4 shadow_matrix;
uniform int light_count;
uniform vec4 light_balls[MOST_LIGHTS];
uniform vec3 light_colors[MOST_LIGHTS];

// With a `normal` of 0, which way it turns does not matter.
vec3 lamplight(vec3 at, vec3 normal) {
    vec3 sum = vec3(0);
    for (int i = 0; i < light_count; ++i) {
        vec3 towards = light_balls[i].xyz - at;
        float apart = max(length(towards), 1e-6);
        float nearness = max(1.0 - apart / light_balls[i].w, 0.0);
        float aversion = (dot(normal, normal) - dot(normal, towards) / apart) / 2.0;
        sum += light_colors[i] * nearness * nearness * (1.0 - aversion);
    }
    return sum / max(max(sum.r, max(sum.g, sum.b)) / 0.6, 1.0); // a crowd of lamps must not bleach the scene
}
)";

inline constexpr const char* sprite_vertex_source = R"(
uniform samplerBuffer materials; // of SpriteBuffers::Record

layout(location = 0) in vec3 position;
layout(location = 1) in mat3 axes;
layout(location = 4) in vec4 uv;
layout(location = 5) in vec4 color;
layout(location = 6) in vec4 end_color;
layout(location = 7) in vec2 light_and_glow;
layout(location = 8) in uint material;
layout(location = 9) in vec3 vertex;
layout(location = 10) in vec4 vertex_color;

out vec3 place;
out vec3 offset;     // from the sprite's position
out vec3 texture_at; // in texels; for a model, its own coordinates
out vec4 tint;
flat out vec4 region;
flat out vec4 traits; // blend, smooth, shades_faces, shadows
flat out vec4 cell;     // the texels that it shows, from one corner to the other
flat out vec4 lighting; // the light on it, and how much lamps add
flat out vec2 softness_and_levels;

// The mipmaps in which no texel straddles an edge of the cell, so that a flipbook's frames do not bleed.
float clean_levels() {
    vec2 size = region.zw;
    int edges = 1 << int(log2(min(size.x, size.y)) + 0.001);
    for (int i = 0; i < 4; ++i) {
        if (cell[i] < size[i & 1] && cell[i & 1] != cell[i | 2]) {
            edges |= abs(cell[i] - round(cell[i])) < 0.01 ? int(round(cell[i])) : 1;
        }
    }
    return round(log2(float(edges & -edges)));
}

void main() {
    region = texelFetch(materials, 3 * int(material));
    traits = texelFetch(materials, 3 * int(material) + 1);
    cell = clamp(vec4(min(uv.xy, uv.xy + uv.zw), max(uv.xy, uv.xy + uv.zw)), 0.0, 1.0) * region.zwzw;
    softness_and_levels = vec2(texelFetch(materials, 3 * int(material) + 2).x, MODEL != 0 || traits.y != 0.0 ? clean_levels() : 0.0);
#if MODEL
    offset = axes * vertex;
    texture_at = vertex;
    tint = color * vertex_color;
#else
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    offset = axes * vec3(corner - 0.5, (corner.x - 0.5) * (corner.y - 0.5));
    texture_at = vec3((uv.xy + uv.zw * vec2(corner.x, 1.0 - corner.y)) * region.zw, 0.0);
    tint = mix(color, end_color, corner.x);
#endif
    place = position + offset;
    lighting = vec4(light_and_glow.xxx, 1.0 - light_and_glow.y);
#if CASTING
    gl_Position = traits.w != 0.0 ? shadow_matrix * vec4(place, 1.0) : vec4(2, 2, 2, 1);
#else
    gl_Position = projection * vec4(transpose(view_axes) * place, 1.0);
#endif
#if !SURFACE
    lighting.rgb += lighting.a * lamplight(position, vec3(0));
#endif
}
)";

/// Gives premultiplied colour, so that one blend function serves every mode.
inline constexpr const char* sprite_fragment_source = R"(
uniform sampler2D atlas;
uniform sampler2D scene_depth;
uniform sampler2D shadow_map;
uniform bool fades;         // `scene_depth` is ready
uniform ivec2 depth_corner; // the pixel that its first texel is of
uniform bool has_shadows;
uniform vec4 sunlight; // and the half light

in vec3 place;
in vec3 offset;
in vec3 texture_at;
in vec4 tint;
flat in vec4 region;
flat in vec4 traits;
flat in vec4 cell;
flat in vec4 lighting;
flat in vec2 softness_and_levels;

out vec4 result;

const int alpha = 0, additive = 1, cutout = 2, opaque = 3;
const float shadow_depth = 0.45; // of the light, how much a shadow takes

// Sampling stays half a texel inside the cell, so that nothing of its neighbours shows.
vec4 texel_at(vec2 at, vec2 rightward, vec2 upward) {
    float level = clamp(log2(max(max(dot(rightward, rightward), dot(upward, upward)), 1.0)) / 2.0, 0.0, softness_and_levels.y);
    float half_texel = exp2(ceil(level)) / 2.0;
    vec2 inset = min(vec2(half_texel), (cell.zw - cell.xy) / 2.0);
    at = clamp(clamp(at, cell.xy + inset, cell.zw - inset), vec2(half_texel), region.zw - half_texel);
    at = traits.y == 0.0 && level == 0.0 ? floor(at) + 0.5 : at;
    return textureLod(atlas, (region.xy + at) / vec2(textureSize(atlas, 0)), level);
}

// A model has no uv. Each face takes the texture from the axis that it turns to most, once for each unit.
vec2 projected(vec3 point, vec3 normal) {
    vec3 lean = abs(normal);
    return lean.y >= max(lean.x, lean.z) ? point.xz : vec2(lean.x > lean.z ? -point.z * sign(normal.x) : point.x * sign(normal.z), -point.y);
}

vec4 own_texel() {
    vec3 rightward = dFdx(texture_at), upward = dFdy(texture_at);
#if MODEL
    vec3 normal = cross(rightward, upward);
    return texel_at(fract(projected(texture_at, normal)) * region.zw, projected(rightward, normal) * region.zw, projected(upward, normal) * region.zw);
#else
    return texel_at(texture_at.xy, rightward.xy, upward.xy);
#endif
}

// How much of it is left where it nears the scene behind it.
float clearance() {
    if (SOLID != 0 || !fades || softness_and_levels.x <= 0.0) {
        return 1.0;
    }
    float stored = texelFetch(scene_depth, ivec2(gl_FragCoord.xy) - depth_corner, 0).r;
    float z = 2.0 * stored - 1.0;
    float scene = projection[3][3] == 1.0 ? (projection[3][2] - z) / projection[2][2] : projection[3][2] / min(z + projection[2][2], -1e-9);
    return stored == 1.0 ? 1.0 : clamp((scene + dot(place, view_axes[2])) / softness_and_levels.x, 0.0, 1.0);
}

// The map holds the depth of what is nearest to the sun, and how much light passes through everything.
float sunshine() {
    vec3 at = (shadow_matrix * vec4(place, 1.0)).xyz / 2.0 + 0.5;
    vec4 casters = textureLod(shadow_map, at.xy, 0.0);
    bool is_behind = has_shadows && traits.w == 0.0 && at.z >= casters.r;
    return is_behind ? 1.0 - shadow_depth * lighting.a * (1.0 - casters.a) : 1.0;
}

vec3 light() {
#if MODEL
    // The shorter vector is the more precise. In a large level, that is the one from the eye.
    vec3 across = mix(cross(dFdx(offset), dFdy(offset)), cross(dFdx(place), dFdy(place)), bvec3(dot(place, place) < dot(offset, offset)));
    vec3 normal = traits.z != 0.0 ? across / max(length(across), 1e-30) : vec3(0, 1, 0);
    return lighting.rgb * (sunlight.w + dot(normal, sunlight.xyz)) * sunshine() + lighting.a * lamplight(place, normal);
#elif SURFACE
    return lighting.rgb * sunshine() + lighting.a * lamplight(place, vec3(0));
#else
    return lighting.rgb;
#endif
}

void main() {
    int blend = int(traits.x);
    vec4 texel = own_texel();
    vec3 color = min(texel.rgb * tint.rgb * light(), texel.a);
    if (blend == alpha || blend == additive) {
        result = vec4(color, blend == alpha || CASTING != 0 ? texel.a : 0.0) * tint.a * clearance();
    } else {
        result = texel.a >= 0.5 ? vec4(color / texel.a, 1.0) : vec4(0);
    }
#if CASTING || SOLID > MODEL // only where it is needed, since it puts off the depth test
    if (result == vec4(0)) {
        discard;
    }
#endif
#if CASTING
    result.r = gl_FragCoord.z;
#endif
}
)";

} // namespace sparkwire
