uniform float shadow_flip; // -1 if the host has turned OpenGL's pictures upside down

layout(location = 0) in vec3 position;
layout(location = 1) in mat3 axes;
layout(location = 4) in vec4 uv;
layout(location = 5) in vec4 color;
layout(location = 6) in vec4 end_color;
layout(location = 7) in vec2 light_and_glow;
layout(location = 8) in uint material;
layout(location = 9) in vec3 vertex;
layout(location = 10) in vec4 vertex_color;
#if DETAILED
layout(location = 11) in vec2 vertex_uv;
layout(location = 12) in vec3 vertex_normal;
layout(location = 13) in vec4 offset_and_tiling;
layout(location = 14) in vec4 next_cell_and_dissolve;
layout(location = 15) in float emissive;
#endif

// The mipmaps in which no texel straddles an edge of the cell, so that a flipbook's frames do not bleed.
float clean_levels(vec4 shown) {
    vec2 size = region.zw;
    vec4 sides = clamp(vec4(min(shown.xy, shown.xy + shown.zw), max(shown.xy, shown.xy + shown.zw)), vec4(0), size.xyxy);
    int edges = 1 << int(log2(min(size.x, size.y)) + 0.001);
    for (int i = 0; i < 4; ++i) {
        if (sides[i] < size[i & 1] && sides[i & 1] != sides[i | 2]) {
            edges |= abs(sides[i] - round(sides[i])) < 0.01 ? int(round(sides[i])) : 1;
        }
    }
    return round(log2(float(edges & -edges)));
}

// Of a unit cube, whose faces are two triangles each.
vec3 box_corner() {
    int face = gl_VertexID / 6, corner = (0xda4 >> 2 * (gl_VertexID % 6)) & 3;
    float side = float(face & 1) - 0.5;
    vec3 point = vec3(side, (float(corner & 1) * 2.0 - 1.0) * side, float(corner >> 1) - 0.5);
    return face < 2 ? point : face < 4 ? point.zxy : point.yzx;
}

void main() {
    int number = int(material);
    region = material_texel(number, REGION);
    traits = material_texel(number, TRAITS);
    vec4 own = material_texel(number, AMOUNTS); // softness, has_details, distortion, and a decal's angle
    cell = uv * region.zwzw;
    amounts = vec4(own.x, SHAPE == MODEL || traits.y != 0.0 ? clean_levels(cell) : 0.0, 0.0, float(number));
    tint = color;
#if SIDES_IN_TURN
    side = gl_InstanceID & 1;
#endif
#if SHAPE == MODEL
    offset = axes * vertex;
    surface_at = vertex;
    tint *= vertex_color;
#elif SHAPE == DECAL
    offset = axes * box_corner();
    surface_at = vec3(0);
    box_axes = mat3(axes[0] / dot(axes[0], axes[0]), axes[1] / dot(axes[1], axes[1]), axes[2] / dot(axes[2], axes[2]));
#else
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    // With no depth to project through, a decal is a quad, just above its surface.
    float third = own.w != 0.0 ? 1.0 / (128.0 * length(axes[2])) : (corner.x - 0.5) * (corner.y - 0.5);
    offset = axes * vec3(corner - 0.5, third);
    surface_at = vec3(corner.x, 1.0 - corner.y, 0.0);
    tint = mix(color, end_color, corner.x);
#endif
    bool has_normal_map = false;
#if DETAILED
    mapping = vec4(0, 0, 1, 1);
    next_frame_and_dissolve = vec4(0);
    if (own.y != 0.0) {
        mapping = offset_and_tiling;
        next_frame_and_dissolve = vec4((next_cell_and_dissolve.xy - uv.xy) * region.zw, next_cell_and_dissolve.zw);
        amounts.z = emissive;
        amounts.y = next_cell_and_dissolve.z > 0.0 ? min(amounts.y, clean_levels(vec4(next_cell_and_dissolve.xy, uv.zw) * region.zwzw)) : amounts.y;
    }
    has_normal_map = material_texel(number, NORMALS).z != 0.0;
#if SHAPE == MODEL
    vec4 mesh = material_texel(number, EDGE_AND_MESH);
    surface_at = mesh.y != 0.0 ? vec3(vertex_uv, 0) : surface_at;
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    smooth_normal = mesh.z != 0.0 ? cofactors * vertex_normal : vec3(0);
#endif
#endif
    place = position + offset;
    lighting = vec4(light_and_glow.xxx, 1.0 - light_and_glow.y);
#if OUTPUT == SHADOW
    vec2 seen = (shadow_matrix * vec4(place, 1.0)).xy;
    gl_Position = traits.w != 0.0 && own.w == 0.0 ? vec4(seen.x, seen.y * shadow_flip, 0.5, 1) : vec4(2, 2, 2, 1);
#else
    gl_Position = projection * vec4(transpose(view_axes) * place, 1.0);
#endif
#if SHAPE == DECAL
    gl_Position.z = gl_Position.w / 2.0; // so that neither end of the view cuts its box
#endif
#if !SURFACE
    lighting.rgb += has_normal_map ? vec3(0) : lighting.a * lamplight(position, vec3(0));
#endif
}
