// Gives premultiplied colour, so that one blend function serves most blends.
uniform sampler2D shadow_map;
uniform bool has_shadows;
uniform vec4 sunlight; // and the half light
uniform sampler2D scene_color;

out vec4 result;

const int ADDITIVE = 1, CUTOUT = 2, OPAQUE = 3, MULTIPLY = 4, SUBTRACT = 5;
const float shadow_depth = 0.45; // of the light, how much a shadow takes

vec4 own(int which) {
    return material_texel(int(amounts.w), which);
}

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

// A model with no uv takes the texture, on each face, from the axis that it turns to most, once for each unit.
vec2 projected(vec3 point, vec3 normal) {
    vec3 lean = abs(normal);
    return lean.y >= max(lean.x, lean.z) ? point.xz : vec2(lean.x > lean.z ? -point.z * sign(normal.x) : point.x * sign(normal.z), -point.y);
}

// Before the texture is tiled or moved.
Spot own_spot() {
    vec3 rightward = dFdx(surface_at), upward = dFdy(surface_at);
#if SHAPE == MODEL
    if (DETAILED == 0 || own(EDGE_AND_MESH).y == 0.0) {
        vec3 normal = cross(rightward, upward);
        return Spot(projected(surface_at, normal), projected(rightward, normal), projected(upward, normal));
    }
#endif
    return Spot(surface_at.xy, rightward.xy, upward.xy);
}

// The shorter vector is the more precise. In a large level, that is the one from the eye.
Patch own_patch() {
    bvec3 is_near = bvec3(dot(place, place) < dot(offset, offset));
    return Patch(place, mix(dFdx(offset), dFdx(place), is_near), mix(dFdy(offset), dFdy(place), is_near));
}

// From the texture's own axes, in which x is to its right and y is up, to the world's.
vec3 from_texture_axes(vec3 direction, vec3 normal, Patch surface, Spot spot) {
    float turn = sign(spot.rightward.x * spot.upward.y - spot.rightward.y * spot.upward.x);
    vec3 right = unit(surface.rightward * spot.upward.y - surface.upward * spot.rightward.y) * turn;
    vec3 up = unit(surface.rightward * spot.upward.x - surface.upward * spot.rightward.x) * turn;
    return mat3(right, up, normal) * direction;
}

// The map holds the depth of what is nearest to the sun, and how much light passes through everything.
float sunshine(vec3 point) {
    vec3 at = (shadow_matrix * vec4(point, 1.0)).xyz / 2.0 + 0.5;
    vec4 casters = textureLod(shadow_map, at.xy, 0.0);
    bool is_behind = has_shadows && traits.w == 0.0 && at.z >= casters.r && at.xy == clamp(at.xy, 0.0, 1.0);
    return is_behind ? 1.0 - shadow_depth * lighting.a * (1.0 - casters.a) : 1.0;
}

vec3 light_on(vec3 at, vec3 normal, bool has_normal_map) {
#if SHAPE == MODEL
    normal = traits.z != 0.0 ? normal : vec3(0, 1, 0);
    return lighting.rgb * (sunlight.w + dot(normal, sunlight.xyz)) * sunshine(at) + lighting.a * lamplight(at, normal);
#else
    float shade = has_normal_map ? mix(1.0, sunlight.w + dot(normal, sunlight.xyz), lighting.a) : 1.0;
#if SURFACE
    return lighting.rgb * shade * sunshine(at) + lighting.a * lamplight(at, has_normal_map ? normal : vec3(0));
#else
    return has_normal_map ? lighting.rgb * shade + lighting.a * lamplight(at, normal) : lighting.rgb;
#endif
#endif
}

// How much of it the scene leaves.
float clearance() {
    float gap = has_depth ? scene_depth_at(vec2(0)) - depth_of(place) : 1e18;
#if OUTPUT == EMITTED && SHAPE != DECAL
    // There is no depth test here, and a solid sprite must not hide itself.
    if (gap < (SOLID != 0 ? -fwidth(depth_of(place)) - abs(depth_of(place)) / 1024.0 - 1.0 / 256.0 : 0.0)) {
        return 0.0;
    }
#endif
    return SOLID != 0 || SHAPE == DECAL || amounts.x <= 0.0 ? 1.0 : clamp(gap / amounts.x, 0.0, 1.0);
}

#if OUTPUT == DISTORTED
// The picture as it is `shift` blocks away, unless something in front of this sprite is there.
vec3 shifted_scene(vec3 shift) {
    vec3 line = sight_line();
    float scale = is_orthographic() ? 1.0 : depth_of(place);
    vec3 rightward = dFdx(line) * scale, upward = dFdy(line) * scale;
    vec2 aside = vec2(dot(shift, rightward) / dot(rightward, rightward), dot(shift, upward) / dot(upward, upward));
    aside = has_depth && scene_depth_at(aside) < depth_of(place) ? vec2(0) : aside;
    return textureLod(scene_color, (gl_FragCoord.xy + aside - vec2(picture.xy)) / vec2(textureSize(scene_color, 0)), 0.0).rgb;
}
#endif

void main() {
#if SIDES_IN_TURN
    if (gl_FrontFacing != (side == 1)) {
        discard;
    }
#endif
    int blend = int(traits.x);
    float cover = clearance();
#if SHAPE == DECAL
    Patch surface = scene_patch();
    vec3 in_box = (surface.at - place + offset) * box_axes;
    Spot plain = Spot(vec2(0.5 + in_box.x, 0.5 - in_box.y), (surface.rightward * box_axes).xy * vec2(1, -1), (surface.upward * box_axes).xy * vec2(1, -1));
#else
    Patch surface = own_patch();
    Spot plain = own_spot();
#endif
    vec3 to_eye = is_orthographic() ? view_axes[2] : -unit(surface.at);
    vec3 normal = unit(cross(unit(surface.rightward), unit(surface.upward)));
    normal = dot(normal, to_eye) < 0.0 ? -normal : normal;
#if SHAPE == DECAL
    float least = cos(radians(own(AMOUNTS).w));
    if (!all(lessThan(abs(in_box), vec3(0.5))) || !(dot(normal, unit(box_axes[2])) >= least)) {
        discard;
    }
    cover *= min((dot(normal, unit(box_axes[2])) - least) / max(0.15 * (1.0 - least), 1e-6), 1.0) * min(10.0 * (0.5 - abs(in_box.z)), 1.0);
#endif

    Spot spot = plain;
#if DETAILED
    spot = Spot(spot.at * mapping.zw + mapping.xy, spot.rightward * mapping.zw, spot.upward * mapping.zw);
#endif
    // A place just outside a quad, which multisampling can give, must not wrap round.
#if SHAPE == MODEL
    spot.at = fract(spot.at);
#elif DETAILED
    spot.at = fract(clamp(plain.at, 1e-4, 1.0 - 1e-4) * mapping.zw + mapping.xy);
#endif
    vec4 texel = cell_texel(region, spot);
    bool has_normal_map = false;
    float emissive = amounts.z;

#if DETAILED
    vec4 ramp = own(RAMP), normals = own(NORMALS), mask = own(MASK), rim = own(RIM), edge_and_mesh = own(EDGE_AND_MESH);
    if (ramp.z != 0.0) {
        texel = ramp_texel(ramp, max(texel.r, max(texel.g, texel.b))) * texel.a;
    }
#if SHAPE == MODEL
    normal = smooth_normal != vec3(0) ? unit(dot(smooth_normal, normal) < 0.0 ? -smooth_normal : smooth_normal) : normal;
#endif
    float edge_on = pow(clamp(1.0 - abs(dot(normal, to_eye)), 1e-9, 1.0), rim.z);
    vec3 face_normal = normal;
    has_normal_map = normals.z != 0.0;
    if (has_normal_map) {
        normal = unit(from_texture_axes(cell_texel(normals, spot).rgb * (255.0 / 127.0) - 128.0 / 127.0, normal, surface, spot));
    }
#endif

    vec3 color = min(texel.rgb * tint.rgb * light_on(surface.at, normal, has_normal_map), texel.a);
    float alpha = tint.a;

#if DETAILED
    vec4 rim_color = own(RIM_COLOR), edge_color = own(EDGE_COLOR);
    color = mix(color, rim_color.rgb * texel.a, edge_on * rim_color.a);
    float turned_alpha = mix(rim.x, rim.y, edge_on);
    float dissolve = next_frame_and_dissolve.w, edge_width = rim.w;
    if (dissolve > 0.0) {
        Spot in_mask = plain;
        in_mask.at = fract(plain.at + mapping.xy);
        if (edge_and_mesh.w != 0.0) { // only its tiling tells where on a ribbon a link is
            in_mask = spot;
        }
        float left = (mask.z != 0.0 ? whole_texel(mask, in_mask).r : 1.0) + edge_width - dissolve * (1.0 + edge_width);
        float share = left < edge_width ? (1.0 - left / edge_width) * edge_color.a : 0.0;
        if (left > 0.0 && dissolve < 1.0) {
            color = mix(color, edge_color.rgb * texel.a, share);
            turned_alpha = mix(turned_alpha, 1.0, share);
            emissive += edge_and_mesh.x * share;
        } else {
            cover = 0.0;
        }
    }
    alpha *= turned_alpha;
#endif

#if OUTPUT == LINEAR || OUTPUT == EMITTED
    color = to_linear(color / max(texel.a, 1e-6)) * texel.a * (blend == MULTIPLY ? 1.0 : OUTPUT == LINEAR ? 1.0 + emissive : emissive);
#endif
    if (blend == CUTOUT || blend == OPAQUE) {
        result = texel.a >= 0.5 ? vec4(color / texel.a, 1.0) * cover : vec4(0);
    } else {
        result = vec4(color, (blend == ADDITIVE || blend == SUBTRACT) && OUTPUT != SHADOW ? 0.0 : texel.a) * alpha * cover;
    }

#if OUTPUT == DISTORTED
    vec3 bend = normal;
#if SHAPE == QUAD
    // With no normal map, a quad bends as a dome would, and a ribbon as a pipe would.
    vec2 outward = vec2(edge_and_mesh.w != 0.0 ? 0.0 : 2.0 * plain.at.x - 1.0, 1.0 - 2.0 * plain.at.y);
    bend = has_normal_map ? normal - face_normal * dot(normal, face_normal) : from_texture_axes(vec3(outward, 0), normal, surface, plain);
#else
    bend -= to_eye * dot(bend, to_eye);
#endif
    result = vec4(shifted_scene(bend * own(AMOUNTS).z * result.a), 1.0) * min(8.0 * result.a, 1.0);
#endif
#if DISCARDS
    if (result == vec4(0)) {
        discard;
    }
#endif
#if OUTPUT == SHADOW
    result.r = (shadow_matrix * vec4(place, 1.0)).z / 2.0 + 0.5;
#endif
}
