// Between sRGB and linear colour.
vec3 to_linear(vec3 color) {
    return mix(color / 12.92, pow((max(color, 0.0) + 0.055) / 1.055, vec3(2.4)), greaterThan(color, vec3(0.04045)));
}

vec3 to_srgb(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(max(color, 0.0), vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
}
