// Reading the textures that share the atlas, for a sprite's fragment stage.
uniform sampler2D atlas;

// A place in a texture's cell, from 0 to 1, and how much that changes from pixel to pixel.
struct Spot {
    vec2 at, rightward, upward;
};

// `part` is in texels of `whole`. Sampling stays half a texel inside it, so that nothing of its neighbours shows.
vec4 texel_of(vec4 whole, vec4 part, Spot spot, float levels) {
    vec2 rightward = spot.rightward * part.zw, upward = spot.upward * part.zw;
    float level = clamp(log2(max(max(dot(rightward, rightward), dot(upward, upward)), 1.0)) / 2.0, 0.0, levels);
    float half_texel = exp2(ceil(level)) / 2.0;
    vec2 low = clamp(min(part.xy, part.xy + part.zw), vec2(0), whole.zw), high = clamp(max(part.xy, part.xy + part.zw), vec2(0), whole.zw);
    vec2 inset = min(vec2(half_texel), (high - low) / 2.0);
    vec2 at = clamp(clamp(part.xy + spot.at * part.zw, low + inset, high - inset), vec2(half_texel), whole.zw - half_texel);
    at = traits.y == 0.0 && level == 0.0 ? floor(at) + 0.5 : at;
    return textureLod(atlas, (whole.xy + at) / vec2(textureSize(atlas, 0)), level);
}

// Of a texture that is divided into cells as the sprite's own is.
vec4 cell_texel(vec4 whole, Spot spot) {
    vec2 scale = whole.zw / region.zw;
    float levels = clamp(region.z * region.w == 1.0 ? 16.0 : amounts.y + floor(log2(min(scale.x, scale.y))), 0.0, floor(log2(min(whole.z, whole.w))));
    vec4 texel = texel_of(whole, cell * scale.xyxy, spot, levels);
#if DETAILED
    if (next_frame_and_dissolve.z > 0.0) {
        vec4 next = cell + vec4(next_frame_and_dissolve.xy, 0, 0);
        texel = mix(texel, texel_of(whole, next * scale.xyxy, spot, levels), next_frame_and_dissolve.z);
    }
#endif
    return texel;
}

vec4 whole_texel(vec4 whole, Spot spot) {
    return texel_of(whole, vec4(0, 0, whole.zw), spot, floor(log2(min(whole.z, whole.w))));
}

// `at` runs from its first texel's middle to its last's.
vec4 ramp_texel(vec4 whole, float at) {
    return textureLod(atlas, (whole.xy + 0.5 + (whole.zw - 1.0) * vec2(at, 0.5)) / vec2(textureSize(atlas, 0)), 0.0);
}
