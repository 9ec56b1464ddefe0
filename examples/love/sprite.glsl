// Places are measured from the eye. The result is premultiplied, so one blend mode serves every material.
varying vec3 light;
varying vec4 cell;

#ifdef VERTEX
attribute vec4 VertexCell;  // the least and greatest texture coordinates to sample
attribute vec2 VertexLight; // the light on it, and how much point lights add
uniform mat4 camera;
uniform int light_count;
uniform vec4 light_balls[16];
uniform vec3 light_colors[16];

vec4 position(mat4 unused, vec4 place) {
    vec3 lamps = vec3(0.0);
    for (int i = 0; i < light_count; ++i) {
        float nearness = max(1.0 - distance(light_balls[i].xyz, place.xyz) / light_balls[i].w, 0.0);
        lamps += light_colors[i] * nearness * nearness;
    }
    light = VertexLight.x + VertexLight.y * lamps / max(max(lamps.r, max(lamps.g, lamps.b)) / 0.6, 1.0);
    cell = VertexCell;
    return camera * place;
}
#endif

#ifdef PIXEL
uniform bool is_additive;
uniform bool is_solid;

vec4 effect(vec4 tint, Image image, vec2 at, vec2 unused) {
    vec4 texel = Texel(image, clamp(at, cell.xy, cell.zw));
    vec3 color = min(texel.rgb * tint.rgb * light, texel.a);
    if (!is_solid) {
        return vec4(color, is_additive ? 0.0 : texel.a) * tint.a;
    }
    if (texel.a < 0.5) {
        discard;
    }
    return vec4(color / texel.a, 1.0);
}
#endif
