// For both stages of drawing a Sprite. The eye is at the origin. These macros choose among the variants:
//
//   SHAPE          QUAD, MODEL or DECAL
//   OUTPUT         SRGB or LINEAR colour, the EMITTED light alone, a SHADOW, or the DISTORTED picture
//   SOLID          it writes depth
//   DISCARDS       it has holes that must not, which puts off the depth test
//   DETAILED       some material has more than a texture and a colour
//   SIDES_IN_TURN  each model is drawn twice: its far side, and then its near side
#define QUAD 0
#define MODEL 1
#define DECAL 2
#define SRGB 0
#define LINEAR 1
#define EMITTED 2
#define SHADOW 3
#define DISTORTED 4

// Lights and shadows fall on each of its pixels, not on the whole of it.
#define SURFACE (SHAPE != QUAD || SOLID != 0)

uniform mat3 view_axes;
uniform mat4 projection;
uniform mat4 shadow_matrix;
uniform int light_count;
uniform vec4 light_balls[MOST_LIGHTS];
uniform vec3 light_colors[MOST_LIGHTS];
uniform sampler2D materials;

// The texels of a MaterialTable::Record.
const int REGION = 0, TRAITS = 1, AMOUNTS = 2, MASK = 3, RAMP = 4, NORMALS = 5, EDGE_COLOR = 6, RIM_COLOR = 7,
          RIM = 8, EDGE_AND_MESH = 9, RECORD_TEXELS = 10;

vec4 material_texel(int material, int which) {
    return texelFetch(materials, ivec2(material % RECORDS_IN_ROW * RECORD_TEXELS + which, material / RECORDS_IN_ROW), 0);
}

// With a `normal` of 0, which way it turns does not matter.
vec3 lamplight(vec3 at, vec3 normal) {
    vec3 sum = vec3(0);
    for (int i = 0; i < light_count; ++i) {
        vec3 towards = light_balls[i].xyz - at;
        float apart = max(length(towards), 1e-6);
        float nearness = max(1.0 - apart / light_balls[i].w, 0.0);
        float aversion = (dot(normal, normal) - dot(normal, towards) / apart) / 2.0;
        sum += light_colors[i] * nearness * nearness * (1.0 - aversion);
    }
    return sum / max(max(sum.r, max(sum.g, sum.b)) / 0.6, 1.0); // a crowd of lamps must not bleach the scene
}

#ifdef VERTEX_STAGE
#define PASSED out
#else
#define PASSED in
#endif

PASSED vec3 place;
PASSED vec3 offset;     // from the sprite's position
PASSED vec3 surface_at; // on a quad, from (0, 0) at the top left to (1, 1); on a model, its uv or its own coordinates
PASSED vec4 tint;
flat PASSED vec4 region;   // of its texture in the atlas: left, top, width and height in texels
flat PASSED vec4 traits;   // blend, smooth, shades_faces, shadows
flat PASSED vec4 cell;     // the sprite's uv, in texels
flat PASSED vec4 lighting; // the light on it, and how much lamps add
flat PASSED vec4 amounts;  // softness, the mipmaps that it may use, emissive, and its material
#if DETAILED
flat PASSED vec4 mapping;                 // offset and tiling
flat PASSED vec4 next_frame_and_dissolve; // the way to the next cell in texels, that cell's share, and dissolve
#endif
#if SIDES_IN_TURN
flat PASSED int side;
#endif
#if DETAILED && SHAPE == MODEL
PASSED vec3 smooth_normal; // 0 if it has none
#elif SHAPE == DECAL
flat PASSED mat3 box_axes; // each divided by the square of its length
#endif
