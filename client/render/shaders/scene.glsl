// What has been drawn already, for a sprite's fragment stage. A depth here is in blocks along the line of sight.
uniform sampler2D scene_depth;
uniform bool has_depth;
uniform ivec4 picture;      // its first pixel and its last
uniform ivec2 depth_corner; // the pixel that the first texel of depth is of
uniform vec3 depth_to_clip; // the scale and the offset from a stored depth to z / w, and what is stored for the sky

float depth_of(vec3 point) {
    return -dot(point, view_axes[2]);
}

bool is_orthographic() {
    return projection[3][3] == 1.0;
}

// So many pixels from this one.
float scene_depth_at(vec2 aside) {
    float stored = texelFetch(scene_depth, clamp(ivec2(gl_FragCoord.xy + aside), picture.xy, picture.zw) - depth_corner, 0).r;
    float z = stored * depth_to_clip.x + depth_to_clip.y;
    return stored == depth_to_clip.z ? 1e18 : is_orthographic() ? (projection[3][2] - z) / projection[2][2] : projection[3][2] / (z + projection[2][2]);
}

// The line of sight through this pixel, in a form that changes evenly across the picture.
vec3 sight_line() {
    return is_orthographic() ? place + view_axes[2] * depth_of(place) : place / depth_of(place);
}

vec3 point_on(vec3 line, float depth) {
    return is_orthographic() ? line - view_axes[2] * depth : line * depth;
}

// A point that is drawn, and how far it is to the next pixel's, to the right and upwards.
struct Patch {
    vec3 at, rightward, upward;
};

// From the scene's point to its neighbour's. Of the two neighbours it takes the one that is more likely to be of the
// same surface, so that an edge does not look like a slope.
vec3 scene_step(vec3 line, vec3 change, vec2 aside, float depth) {
    float after = scene_depth_at(aside), before = scene_depth_at(-aside);
    bool goes_on = abs(2.0 * after - scene_depth_at(2.0 * aside) - depth) < abs(2.0 * before - scene_depth_at(-2.0 * aside) - depth);
    ivec2 pixel = ivec2(gl_FragCoord.xy), reach = ivec2(aside) * 2;
    goes_on = any(lessThan(pixel - reach, picture.xy)) || (goes_on && all(lessThanEqual(pixel + reach, picture.zw)));
    return goes_on ? point_on(line + change, after) - point_on(line, depth) : point_on(line, depth) - point_on(line - change, before);
}

Patch scene_patch() {
    vec3 line = sight_line();
    float depth = scene_depth_at(vec2(0));
    return Patch(point_on(line, depth), scene_step(line, dFdx(line), vec2(1, 0), depth), scene_step(line, dFdy(line), vec2(0, 1), depth));
}
