// The GLSL that draws a Sprite as its material's model.
#pragma once

namespace sparkwire {

/// The eye is at the origin.
inline constexpr const char* model_vertex_source = R"(#version 330 core
uniform mat3 view_axes;
uniform mat4 projection;

layout(location = 0) in vec3 position;
layout(location = 1) in float rotation;
layout(location = 2) in vec2 size;
layout(location = 3) in vec3 direction;
layout(location = 4) in vec4 color;
layout(location = 6) in vec3 corner;
layout(location = 7) in vec4 corner_color;

out vec3 within;
out vec4 tint;

void main() {
    vec3 axis = direction == vec3(0) ? vec3(0, 1, 0) : direction;
    vec3 scaled = corner * size.xyx;
    float c = cos(radians(rotation)), s = sin(radians(rotation));
    within = scaled * c + cross(axis, scaled) * s + axis * dot(axis, scaled) * (1.0 - c);
    gl_Position = projection * vec4(transpose(view_axes) * (position + within), 1.0);
    tint = color * corner_color;
}
)";

/// Gives premultiplied colour, as the sprite's does. `blend` and `shading` are by their numbers.
inline constexpr const char* model_fragment_source = R"(#version 330 core
uniform int blend;
uniform int shading;

in vec3 within;
in vec4 tint;

out vec4 result;

const int alpha = 0, additive = 1, faces = 0;

void main() {
    vec3 normal = shading == faces ? normalize(cross(dFdx(within), dFdy(within))) : vec3(0, 1, 0);
    vec3 color = tint.rgb * (0.72 + dot(normal, vec3(0.1, 0.28, 0.16)));
    result = blend > additive ? vec4(color, 1.0) : vec4(color, blend == alpha ? 1.0 : 0.0) * tint.a;
}
)";

} // namespace sparkwire
