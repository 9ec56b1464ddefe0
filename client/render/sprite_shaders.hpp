// The GLSL that turns a Sprite into a quad and colours it.
#pragma once

#include "shared/timeline/material.hpp"

namespace sparkwire {

static_assert(facing_count == 11 && blend_count == 4, "the shaders list every Facing and Blend by number");

/// Runs four times for each sprite, once for each corner. The eye is at the origin.
inline constexpr const char* sprite_vertex_source = R"(#version 330 core
uniform mat3 view_axes;
uniform mat4 projection;
uniform int facing;
uniform sampler2D image;

layout(location = 0) in vec3 position;
layout(location = 1) in float rotation;
layout(location = 2) in vec2 size;
layout(location = 3) in vec3 direction;
layout(location = 4) in vec4 color;
layout(location = 5) in vec4 uv;

out vec2 texture_at;
flat out vec4 tint;
flat out vec4 cell;
flat out float mipmapped;

const int screen = 0, camera = 1, upright_screen = 2, upright_camera = 3, streak = 4, direction_x = 5,
          direction_y = 6, direction_z = 7, plane_xy = 8, plane_xz = 9, plane_yz = 10;
const vec3 X = vec3(1, 0, 0), Y = vec3(0, 1, 0), Z = vec3(0, 0, 1);

vec3 unit_or(vec3 vector, vec3 otherwise) {
    return dot(vector, vector) > 1e-12 ? normalize(vector) : otherwise;
}

// The directions of the quad's width and height, before its own rotation.
mat2x3 axes() {
    vec3 right = view_axes[0], up = view_axes[1], back = view_axes[2];
    vec3 to_eye = projection[3][3] == 1.0 ? back : unit_or(-position, back);
    vec3 x, z;
    switch (facing) {
    case camera:
        x = unit_or(cross(Y, to_eye), right);
        return mat2x3(x, cross(to_eye, x));
    case upright_screen:
        return mat2x3(unit_or(cross(Y, back), right), Y);
    case upright_camera:
        return mat2x3(unit_or(cross(Y, to_eye), right), Y);
    case streak:
        x = unit_or(direction, right);
        return mat2x3(x, unit_or(cross(to_eye, x), up));
    case direction_x:
        x = unit_or(direction, X);
        return mat2x3(x, cross(unit_or(cross(x, Y), Z), x));
    case direction_y:
        return mat2x3(unit_or(cross(direction, Y), X), unit_or(direction, Y));
    case direction_z:
        z = unit_or(direction, Z);
        x = unit_or(cross(Y, z), X);
        return mat2x3(x, cross(z, x));
    case plane_xy:
        return mat2x3(X, Y);
    case plane_xz:
        return mat2x3(X, -Z);
    case plane_yz:
        return mat2x3(-Z, Y);
    }
    return mat2x3(right, up);
}

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    float c = cos(radians(rotation)), s = sin(radians(rotation));
    vec3 world = position + axes() * (mat2(c, s, -s, c) * ((corner - 0.5) * size));
    gl_Position = projection * vec4(transpose(view_axes) * world, 1.0);

    // A cell of an atlas must not show its neighbours, so sampling stays half a texel inside it, and only a
    // whole texture uses mipmaps.
    vec2 middle = uv.xy + uv.zw / 2.0;
    vec2 reach = max(abs(uv.zw) - 1.0 / vec2(textureSize(image, 0)), 0.0) / 2.0;
    cell = vec4(middle - reach, middle + reach);
    mipmapped = float(all(greaterThanEqual(abs(uv.zw), vec2(1.0))));
    texture_at = uv.xy + uv.zw * vec2(corner.x, 1.0 - corner.y);
    tint = color;
}
)";

/// Gives premultiplied colour, so that one blend function serves every mode.
inline constexpr const char* sprite_fragment_source = R"(#version 330 core
uniform int blend;
uniform sampler2D image;

in vec2 texture_at;
flat in vec4 tint;
flat in vec4 cell;
flat in float mipmapped;

out vec4 result;

const int alpha = 0, additive = 1, cutout = 2, opaque = 3;

void main() {
    vec4 texel = textureGrad(image, clamp(texture_at, cell.xy, cell.zw), dFdx(texture_at) * mipmapped,
                             dFdy(texture_at) * mipmapped);
    if (blend == alpha || blend == additive) {
        result = vec4(texel.rgb * tint.rgb, blend == alpha ? texel.a : 0.0) * tint.a;
    } else if (texel.a >= 0.5) {
        result = vec4(texel.rgb / texel.a * tint.rgb, 1.0);
    } else {
        discard;
    }
}
)";

} // namespace sparkwire
