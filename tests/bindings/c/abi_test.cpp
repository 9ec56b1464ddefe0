// What programs that are already built rely on. A field may be added at the end of a struct that has a
// `size`, and a function or a constant may be added. Any other change here needs a new libsparkwire.so.N.
#include "sparkwire/sparkwire.h"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <fstream>
#include <set>

namespace sparkwire::test::abi {

/// The offset of each field, and then the size of the whole.
std::string layout(const void* whole, std::size_t size, std::initializer_list<const void*> fields) {
    std::string text;
    for (const void* field : fields) {
        text += std::to_string(static_cast<const char*>(field) - static_cast<const char*>(whole)) + " ";
    }
    return text + "/ " + std::to_string(size);
}

#define CHECK_LAYOUT(Struct, expected, ...)                                                                  \
    {                                                                                                        \
        const Struct s{};                                                                                    \
        CHECK(layout(&s, sizeof s, {__VA_ARGS__}) == (expected));                                            \
    }

// Worked out from the System V ABI's rules for 64-bit processors. No struct that can grow has padding, in
// which a newer field would go unnoticed.
TEST_CASE("The C structs keep their layout", "[capi]") {
    CHECK_LAYOUT(sparkwire_audience, "8 16 24 / 32", &s.viewers, &s.groups, &s.except);
    CHECK_LAYOUT(sparkwire_event, "8 32 40 48 56 64 72 84 96 104 112 120 128 / 136", &s.at, &s.anchor,
                 &s.entity, &s.seed, &s.key, &s.count, &s.normal, &s.velocity, &s.world, &s.predicted_by,
                 &s.to, &s.json, &s.target);
    CHECK_LAYOUT(sparkwire_target, "8 32 40 / 48", &s.at, &s.anchor, &s.entity);
    CHECK_LAYOUT(sparkwire_pose, "8 32 36 40 44 48 52 56 / 64", &s.at, &s.yaw, &s.pitch, &s.roll, &s.scale,
                 &s.sneaking, &s.teleport, &s.world);
    CHECK_LAYOUT(sparkwire_caps, "8 12 16 20 24 28 32 36 40 / 104", &s.particles, &s.per_emitter,
                 &s.byte_rate, &s.colliding, &s.attractor_pairs, &s.policy, &s.off, &s.film, &s.layers);
    CHECK_LAYOUT(sparkwire_server_settings,
                 "8 16 24 32 40 48 56 64 68 72 76 80 88 96 104 112 120 128 136 144 148 152 160 168 176 "
                 "184 192 200 208 216 / 224",
                 &s.listen, &s.effects, &s.script, &s.replay, &s.record, &s.caps, &s.seed, &s.tick_rate,
                 &s.driven, &s.overwrite, &s.watch, &s.control, &s.control_secret, &s.metrics, &s.token_key,
                 &s.audience, &s.certificate, &s.private_key, &s.advertise, &s.spectators, &s.per_address,
                 &s.spectator_delay, &s.spectator_worlds, &s.state, &s.threads, &s.websocket,
                 &s.websocket_origins, &s.websocket_certificate, &s.websocket_private_key,
                 &s.websocket_proxy);
    CHECK_LAYOUT(sparkwire_anchor_settings, "8 32 40 / 48", &s.at, &s.world, &s.entity);
    CHECK_LAYOUT(sparkwire_attractor_settings, "8 32 40 44 48 52 56 64 72 / 80", &s.at, &s.anchor, &s.radius,
                 &s.strength, &s.max_acceleration, &s.channels, &s.falloff, &s.world, &s.to);
    CHECK_LAYOUT(sparkwire_grant, "8 16 24 / 32", &s.worlds, &s.groups, &s.caps);
    CHECK_LAYOUT(sparkwire_notice, "8 12 16 24 32 / 40", &s.kind, &s.spectator, &s.viewer, &s.address,
                 &s.reason);
    CHECK_LAYOUT(sparkwire_server_status, "8 12 16 24 32 40 48 56 / 64", &s.tick, &s.viewers, &s.emitters,
                 &s.load, &s.invitation, &s.control, &s.metrics, &s.websocket);
    CHECK_LAYOUT(sparkwire_viewer_settings, "8 16 24 32 56 64 72 80 88 96 104 / 112", &s.name, &s.token,
                 &s.authorities, &s.at, &s.world, &s.caps, &s.effects, &s.textures, &s.record, &s.shapes,
                 &s.rewind_seconds);
    CHECK_LAYOUT(sparkwire_sound, "8 16 40 48 56 64 72 80 92 / 96", &s.name, &s.at, &s.id, &s.emitter,
                 &s.tick, &s.effect, &s.surface, &s.normal, &s.speed);
    CHECK_LAYOUT(sparkwire_viewer_status, "8 16 20 24 28 32 36 40 44 / 48", &s.tick, &s.tick_rate,
                 &s.particles, &s.connected, &s.ended, &s.complete, &s.waiting_emitters, &s.rewound,
                 &s.earliest_tick);
    CHECK_LAYOUT(sparkwire_view, "8 32 44 56 68 72 76 80 84 88 92 96 100 / 104", &s.eye, &s.right, &s.up,
                 &s.back, &s.aspect, &s.field_of_view, &s.nearest, &s.farthest, &s.height, &s.distance,
                 &s.blocks, &s.features, &s.pixels);
    CHECK_LAYOUT(sparkwire_material,
                 "8 12 16 20 24 28 32 40 48 56 64 72 76 80 84 88 92 96 100 104 108 112 116 124 128 132 / 136",
                 &s.texture, &s.blend, &s.smooth, &s.softness, &s.shading, &s.shadows, &s.mesh,
                 &s.vertex_count, &s.tag, &s.uvs, &s.normals, &s.two_sided, &s.has_details, &s.mask, &s.ramp,
                 &s.normal_map, &s.distortion, &s.decal_angle, &s.edge_width, &s.edge_emissive, &s.edge_color,
                 &s.rim_color, &s.rim_alpha, &s.rim_power, &s.ribbon, &s.essential);
    CHECK_LAYOUT(sparkwire_draw_list, "8 16 24 32 40 48 52 56 60 64 / 72", &s.sprites, &s.order, &s.materials,
                 &s.batches, &s.lights, &s.sprite_count, &s.material_count, &s.batch_count, &s.light_count,
                 &s.details);
    CHECK_LAYOUT(sparkwire_image, "8 12 16 / 24", &s.width, &s.height, &s.pixels);
    CHECK_LAYOUT(sparkwire_sight_settings, "8 16 24 / 32", &s.world, &s.viewer, &s.tick);

    // These are in arrays, and cannot grow.
    CHECK_LAYOUT(sparkwire_sprite, "12 48 64 68 72 76 78 / 80", &s.axes, &s.uv, &s.color, &s.end_color,
                 &s.material, &s.light, &s.glow);
    CHECK_LAYOUT(sparkwire_vertex, "12 / 16", &s.color);
    CHECK_LAYOUT(sparkwire_batch, "4 8 / 12", &s.first, &s.count);
    CHECK_LAYOUT(sparkwire_light, "12 16 / 28", &s.radius, &s.color);
}

TEST_CASE("The C structs of colliders keep their layout", "[capi]") {
    CHECK_LAYOUT(sparkwire_shape, "8 12 24 28 32 40 48 56 64 72 80 84 88 96 104 / 112", &s.kind, &s.box,
                 &s.radius, &s.height, &s.file, &s.vertices, &s.vertex_count, &s.triangles, &s.triangle_count,
                 &s.heights, &s.columns, &s.rows, &s.spacing, &s.materials, &s.material_indices);
    CHECK_LAYOUT(sparkwire_collider_settings, "8 16 40 44 48 52 56 64 72 80 88 / 96", &s.shape, &s.at, &s.yaw,
                 &s.pitch, &s.roll, &s.scale, &s.anchor, &s.world, &s.surface, &s.surfaces, &s.to);
}

TEST_CASE("The C details of a sprite keep their layout", "[capi]") {
    CHECK_LAYOUT(sparkwire_detail, "8 16 24 28 32 48 / 52", &s.tiling, &s.next_cell, &s.next_share,
                 &s.dissolve, &s.custom, &s.emissive);
}

#undef CHECK_LAYOUT

TEST_CASE("The C constants keep their numbers", "[capi]") {
    const auto count_from = [](int next, std::initializer_list<int> constants) {
        return std::ranges::all_of(constants, [&](int constant) { return constant == next++; });
    };
    CHECK(count_from(-4, {SPARKWIRE_FAILED, SPARKWIRE_BUSY, SPARKWIRE_STALE, SPARKWIRE_REFUSED, SPARKWIRE_OK,
                          SPARKWIRE_NOTHING}));
    CHECK(count_from(0, {SPARKWIRE_DEBUG, SPARKWIRE_INFO, SPARKWIRE_WARNING, SPARKWIRE_ERROR}));
    CHECK(count_from(-1, {SPARKWIRE_NONE_ALLOWED}));
    CHECK(count_from(1, {SPARKWIRE_THIN, SPARKWIRE_DROP_NEW, SPARKWIRE_EVICT_OLDEST}));
    CHECK(count_from(1, {SPARKWIRE_SHAPE_FILE, SPARKWIRE_SHAPE_MESH, SPARKWIRE_SHAPE_HEIGHTFIELD,
                         SPARKWIRE_SHAPE_BOX, SPARKWIRE_SHAPE_SPHERE, SPARKWIRE_SHAPE_CAPSULE}));
    CHECK(count_from(1, {SPARKWIRE_JOINED, SPARKWIRE_LEFT, SPARKWIRE_COMMAND_FAILED}));
    CHECK(count_from(0, {SPARKWIRE_BLEND_ALPHA, SPARKWIRE_BLEND_ADDITIVE, SPARKWIRE_BLEND_CUTOUT,
                         SPARKWIRE_BLEND_OPAQUE, SPARKWIRE_BLEND_MULTIPLY, SPARKWIRE_BLEND_SUBTRACT,
                         SPARKWIRE_BLEND_DISTORT}));
    CHECK(count_from(0, {SPARKWIRE_SHADING_FACES, SPARKWIRE_SHADING_UP, SPARKWIRE_SHADING_NONE}));
    CHECK(count_from(0, {SPARKWIRE_PASS_BLOCKS, SPARKWIRE_PASS_SOLID, SPARKWIRE_PASS_TRANSLUCENT_BLOCKS,
                         SPARKWIRE_PASS_ALPHA, SPARKWIRE_PASS_ADDITIVE, SPARKWIRE_PASS_DISTORTION}));
}

TEST_CASE("The C library exports the functions of its header and nothing else", "[capi][linux]") {
    std::set<std::string> declared{"SPARKWIRE_1"};
    std::ifstream header(in_source("include/sparkwire/sparkwire.h"));
    for (std::string word; header >> word;) {
        if (word.starts_with("sparkwire_") && word.find('(') != std::string::npos) {
            declared.insert(word.substr(0, word.find('(')) + "@@SPARKWIRE_1");
        }
    }
    REQUIRE(declared.contains("sparkwire_server_emit@@SPARKWIRE_1"));

    const std::vector<std::string> symbols =
        lines_of(run({"nm", "--dynamic", "--defined-only", "--just-symbols", SPARKWIRE_C_LIBRARY}).out);
    CHECK(std::set(symbols.begin(), symbols.end()) == declared);
    CHECK_THAT(run({"readelf", "--dynamic", SPARKWIRE_C_LIBRARY}).out,
               Catch::Contains("[libsparkwire.so.1]"));
}

} // namespace sparkwire::test::abi
