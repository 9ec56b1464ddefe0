// Spreads emitted light, by halving its picture several times and doubling it again, and adds it to the scene.
uniform sampler2D light;
uniform sampler2D scene_color;
uniform vec4 area; // that is drawn: its corner and its size, in pixels
uniform int stage; // halving, doubling or adding

out vec4 result;

const float spread_share = 0.55; // of each level, how much goes on to be spread more widely
const float whitening = 0.04;    // of a colour's light beyond 1, how much goes to the other two as well

// The light at these four corners about the pixel, in texels.
vec3 around(vec2 at, vec2 corner) {
    vec2 first = corner / vec2(textureSize(light, 0)), second = vec2(-corner.y, corner.x) / vec2(textureSize(light, 0));
    return (texture(light, at + first).rgb + texture(light, at - first).rgb + texture(light, at + second).rgb + texture(light, at - second).rgb) / 4.0;
}

void main() {
    vec2 at = (gl_FragCoord.xy - area.xy) / area.zw;
    if (stage == 0) {
        result = vec4(min((texture(light, at).rgb + around(at, vec2(1, 1))) / 2.0, 60000.0), 1.0);
    } else if (stage == 1) {
        result = vec4((2.0 * around(at, vec2(0.5, 0.5)) + around(at, vec2(1, 0))) / 3.0, 1.0) * spread_share;
    } else {
        // Light fills what the scene's own colour leaves below white. Where there is none, that colour is kept exactly.
        vec3 added = min(texture(light, at).rgb, 60000.0);
        added += whitening * max(added.r + added.g + added.b - 1.0, 0.0);
        vec4 scene = texture(scene_color, at);
        if (max(added.r, max(added.g, added.b)) < 1e-5) {
            discard;
        }
        result = vec4(to_srgb(1.0 - (1.0 - to_linear(scene.rgb)) * exp(-added)), scene.a);
    }
}
