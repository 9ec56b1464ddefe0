// Draws quads and meshes from the instances of module.cpp. The numbers are those of <sparkwire/material.hpp>.

export const vertexSource = `#version 300 es
layout(location = 0) in vec3 corner;
layout(location = 1) in vec4 cornerColor;
layout(location = 2) in vec4 placeAndRotation;
layout(location = 3) in vec4 sizeAndGlow;
layout(location = 4) in vec4 color;
layout(location = 5) in vec4 cell;
layout(location = 6) in vec3 direction;

uniform vec3 eye;
uniform mat3 view; // right, up and back
uniform vec2 zoom;
uniform bool isMesh;
uniform int facing;

out vec3 offset;
out vec3 textureAt;
out vec4 tint;
flat out vec4 bounds;
flat out float glow;

const vec3 X = vec3(1, 0, 0), Y = vec3(0, 1, 0), Z = vec3(0, 0, 1);
const float nearest = 0.1;

vec3 unitOr(vec3 vector, vec3 otherwise) {
    return dot(vector, vector) > 1e-12 ? normalize(vector) : otherwise;
}

// A quad's width and height, before its own rotation.
mat2x3 facingAxes(vec3 toEye) {
    vec3 level = unitOr(cross(Y, facing == 2 ? view[2] : toEye), view[0]);
    vec3 heading = unitOr(direction, facing == 4 ? view[0] : facing == 5 ? X : facing == 6 ? Y : Z);
    switch (facing) {
    case 1: return mat2x3(level, cross(toEye, level));
    case 2:
    case 3: return mat2x3(level, Y);
    case 4: return mat2x3(heading, unitOr(cross(toEye, heading), view[1]));
    case 5: return mat2x3(heading, cross(unitOr(cross(heading, Y), Z), heading));
    case 6: return mat2x3(unitOr(cross(heading, Y), X), heading);
    case 7: level = unitOr(cross(Y, heading), X); return mat2x3(level, cross(heading, level));
    case 8: return mat2x3(X, Y);
    case 9: return mat2x3(X, -Z);
    case 10: return mat2x3(-Z, Y);
    }
    return mat2x3(view[0], view[1]);
}

vec3 turned(vec3 point, vec3 pole, float angle) {
    return mix(pole * dot(pole, point), point, cos(angle)) + cross(pole, point) * sin(angle);
}

void main() {
    vec3 middle = placeAndRotation.xyz - eye;
    vec3 point = turned(corner * sizeAndGlow.xyz, isMesh ? unitOr(direction, Y) : Z, radians(placeAndRotation.w));
    offset = isMesh ? point : facingAxes(unitOr(-middle, view[2])) * point.xy;
    textureAt = isMesh ? corner + 0.5 : vec3(cell.xy + cell.zw * vec2(0.5 + corner.x, 0.5 - corner.y), 0);
    bounds = isMesh ? vec4(0, 0, 1, 1) : vec4(min(cell.xy, cell.xy + cell.zw), max(cell.xy, cell.xy + cell.zw));
    tint = color * cornerColor;
    glow = sizeAndGlow.w;
    vec3 seen = (middle + offset) * view;
    gl_Position = vec4(seen.xy * zoom, -seen.z - 2.0 * nearest, -seen.z);
}`;

// It gives premultiplied colour, so that one blend function serves every mode.
export const fragmentSource = `#version 300 es
precision highp float;
precision highp int;

uniform sampler2D image;
uniform bool isMesh;
uniform int blend;
uniform int shading;
uniform float daylight;

in vec3 offset;
in vec3 textureAt;
in vec4 tint;
flat in vec4 bounds;
flat in float glow;

out vec4 result;

const int alpha = 0, additive = 1, cutout = 2;
const int byFace = 0, unshaded = 2;
const vec3 sunlight = vec3(0.1, 0.28, 0.16);
const float halfLight = 0.72;

// A mesh has no uv, so each face takes the texture from the axis that it turns to most.
vec2 projected() {
    vec3 lean = abs(cross(dFdx(textureAt), dFdy(textureAt)));
    vec2 upright = vec2(lean.x > lean.z ? textureAt.z : textureAt.x, 1.0 - textureAt.y);
    return lean.y >= max(lean.x, lean.z) ? textureAt.xz : upright;
}

void main() {
    // Half a texel inside the cell, nothing of its neighbours shows.
    vec2 inset = min(0.5 / vec2(textureSize(image, 0)), (bounds.zw - bounds.xy) / 2.0);
    vec4 texel = texture(image, clamp(isMesh ? projected() : textureAt.xy, bounds.xy + inset, bounds.zw - inset));
    vec3 normal = normalize(cross(dFdx(offset), dFdy(offset)));
    float shade = isMesh && shading == byFace ? halfLight + dot(normal, sunlight) : 1.0;
    vec3 color = texel.rgb * tint.rgb * (shading == unshaded ? 1.0 : mix(daylight * shade, 1.0, glow));
    if (blend == alpha || blend == additive) {
        result = vec4(color, blend == alpha ? texel.a : 0.0) * tint.a;
    } else if (blend == cutout && texel.a < 0.5) {
        discard;
    } else {
        result = vec4(color / max(texel.a, 1.0 / 255.0), 1);
    }
}`;
