// Colliders from C++ and C: the calls, their handles, and the meshes that a viewer need not fetch.
#include "shared/effects/assets/archive.hpp"
#include "shared/recording/reading.hpp"
#include "sparkwire/server.hpp"
#include "sparkwire/sparkwire.h"
#include "sparkwire/viewer.hpp"
#include "tests/support/control.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// Of a log.
std::vector<Entry> collider_entries_in(const std::string& log) {
    std::vector<Entry> entries;
    for (Reading reading(log); reading.advance();) {
        std::ranges::copy_if(reading.frame.entries, std::back_inserter(entries),
                             [](const Entry& entry) { return std::holds_alternative<Collider>(entry); });
    }
    return entries;
}

/// The calls below do the same, and release their handles from the last to the first.
std::vector<Entry> commanded_colliders(const Folder& folder) {
    folder.write("wall.glb", GltfSample().glb());
    Server server({.effects = {folder.path()}, .record = folder.path("json.swlog"), .driven = true});
    server.advance(); // a log's first tick is a checkpoint, which has no closed collider
    for (
        const char* line :
        {R"({"op":"move","id":"p","at":[1,2,3]})",
         R"({"op":"collider","id":"a","mesh":"wall.glb","at":[1,0,0],"yaw":10,"pitch":20,"roll":30,"scale":2,"surfaces":{"steel":"metal"}})",
         R"({"op":"collider","id":"b","vertices":[0,0,0,0,0,4,8,-3,0],"triangles":[0,1,2],"materials":["a","b"],"material_indices":[1],"world":"w"})",
         R"({"op":"collider","id":"c","heightfield":{"heights":[[0,1,2],[3,4,5]],"spacing":[2,1]},"materials":["a","b"]})",
         R"({"op":"collider","id":"d","box":[1,2,3],"anchor":"p","surface":"wood","to":{"viewers":["ana"]}})",
         R"({"op":"collider","id":"d","sphere":2})",
         R"({"op":"collider","id":"d","capsule":{"radius":0.5,"height":3}})", R"({"op":"close","id":"d"})",
         R"({"op":"close","id":"c"})", R"({"op":"close","id":"b"})", R"({"op":"close","id":"a"})"}) {
        server.submit(line).get();
    }
    server.advance();
    server.stop();
    server.wait();
    return collider_entries_in(folder.path("json.swlog"));
}

} // namespace

TEST_CASE("The calls for colliders make the entries that their commands do", "[library][capi][meshes]") {
    const Folder folder;
    const std::vector<Entry> commanded = commanded_colliders(folder);
    const std::string log = folder.path("calls.swlog");
    SECTION("in C++") {
        Server server({.effects = {folder.path()}, .record = log, .driven = true});
        server.advance();
        const AnchorHandle anchor = server.anchor({.at = {1, 2, 3}});
        {
            const ColliderHandle a =
                server.collider({.shape = MeshFile{"wall.glb"},
                                 .at = Position{1, 0, 0},
                                 .yaw = 10,
                                 .pitch = 20,
                                 .roll = 30,
                                 .scale = 2,
                                 .surfaces = std::map<std::string, std::string>{{"steel", "metal"}}});
            const ColliderHandle b = server.collider(
                {.shape = MeshShape{{{0, 0, 0}, {0, 0, 4}, {8, -3, 0}}, {{0, 1, 2}}, {"a", "b"}, {1}},
                 .world = "w"});
            const ColliderHandle c =
                server.collider({.shape = HeightfieldShape{{0, 1, 2, 3, 4, 5}, 3, {2, 1}, {"a", "b"}}});
            ColliderHandle d = server.collider({.shape = BoxShape{{1, 2, 3}},
                                                .anchor = anchor,
                                                .surface = "wood",
                                                .to = Audience{.viewers = {"ana"}}});
            d.change({.shape = SphereShape{2}});
            d.change({.shape = CapsuleShape{0.5, 3}});
        }
        server.advance();
    }
    SECTION("in C") {
        const std::string path = folder.path();
        const char* const effects[]{path.c_str(), nullptr};
        const sparkwire_server_settings settings{
            .size = sizeof settings, .effects = effects, .record = log.c_str(), .driven = 1};
        sparkwire_server server = 0;
        REQUIRE(sparkwire_server_create(&settings, &server) == SPARKWIRE_OK);
        CHECK(sparkwire_server_advance(server, nullptr) == SPARKWIRE_OK);
        const sparkwire_anchor_settings place{.size = sizeof place, .at = {1, 2, 3}};
        sparkwire_anchor anchor = 0;
        CHECK(sparkwire_server_anchor(server, &place, &anchor) == SPARKWIRE_OK);
        std::vector<sparkwire_collider> made;
        const auto put = [&](sparkwire_shape shape, sparkwire_collider_settings given = {},
                             sparkwire_collider changed = 0) {
            shape.size = sizeof shape;
            given.size = sizeof given;
            given.shape = &shape;
            const sparkwire_result result =
                changed != 0 ? sparkwire_collider_change(changed, &given)
                             : sparkwire_server_collider(server, &given, &made.emplace_back());
            return std::string(result == SPARKWIRE_OK ? "" : sparkwire_error());
        };
        const char* const surfaces[]{"steel", "metal", nullptr};
        const char* const materials[]{"a", "b", nullptr};
        const char* const viewers[]{"ana", nullptr};
        const sparkwire_audience to{.size = sizeof to, .viewers = viewers};
        const float vertices[]{0, 0, 0, 0, 0, 4, 8, -3, 0};
        const float heights[]{0, 1, 2, 3, 4, 5};
        const std::uint32_t indices[]{0, 1, 2};
        CHECK(put({.kind = SPARKWIRE_SHAPE_FILE, .file = "wall.glb"},
                  {.at = {1, 0, 0}, .yaw = 10, .pitch = 20, .roll = 30, .scale = 2, .surfaces = surfaces})
                  .empty());
        CHECK(put({.kind = SPARKWIRE_SHAPE_MESH,
                   .vertices = vertices,
                   .vertex_count = 3,
                   .triangles = indices,
                   .triangle_count = 1,
                   .materials = materials,
                   .material_indices = &indices[1]},
                  {.world = "w"})
                  .empty());
        CHECK(put({.kind = SPARKWIRE_SHAPE_HEIGHTFIELD,
                   .heights = heights,
                   .columns = 3,
                   .rows = 2,
                   .spacing = {2, 0},
                   .materials = materials})
                  .empty());
        CHECK(put({.kind = SPARKWIRE_SHAPE_BOX, .box = {1, 2, 3}},
                  {.anchor = anchor, .surface = "wood", .to = &to})
                  .empty());
        CHECK(put({.kind = SPARKWIRE_SHAPE_SPHERE, .radius = 2}, {}, made.back()).empty());
        CHECK(put({.kind = SPARKWIRE_SHAPE_CAPSULE, .radius = 0.5, .height = 3}, {}, made.back()).empty());

        CHECK_THAT(put({}, {}, made.back()), Contains("`kind`"));
        CHECK_THAT(put({.kind = SPARKWIRE_SHAPE_MESH, .vertex_count = 3}, {}, made.back()),
                   Contains("`vertices` cannot be a null pointer"));
        CHECK_THAT(put({.kind = SPARKWIRE_SHAPE_MESH, .vertices = vertices, .vertex_count = SIZE_MAX}, {},
                       made.back()),
                   Contains("limit"));
        CHECK_THAT(put({.kind = SPARKWIRE_SHAPE_SPHERE, .radius = 2}, {.surfaces = viewers}, made.back()),
                   Contains("after each material"));
        CHECK_THAT(put({.kind = SPARKWIRE_SHAPE_SPHERE, .radius = 2}, {}, anchor),
                   Contains("is an anchor, not a collider"));
        std::for_each(made.rbegin(), made.rend(), sparkwire_release);
        CHECK(sparkwire_server_advance(server, nullptr) == SPARKWIRE_OK);
        sparkwire_release(anchor);
        sparkwire_release(server);
    }
    CHECK(commanded.size() == 10);
    CHECK((collider_entries_in(log) == commanded));
}

TEST_CASE("A collider's handle ends with its world or its anchor, and a faulty file is the call's error",
          "[library][meshes]") {
    const Folder folder;
    folder.write("bad.obj", "v 0 0 0\nv nan 0 0");
    Server server({.effects = {folder.path()}, .driven = true});
    AnchorHandle lift = server.anchor();
    const ColliderHandle carried = server.collider({.shape = SphereShape{1}, .anchor = lift});
    ColliderHandle moved = server.collider({.shape = SphereShape{1}});
    moved.change({.world = "round"});
    CHECK_THROWS_WITH(moved.change({.shape = MeshFile{"bad.obj"}}), Contains("bad.obj:2:"));
    CHECK_THROWS_WITH(server.collider({.shape = MeshFile{"absent.obj"}}), Contains("absent.obj"));
    CHECK_THROWS_WITH(server.collider({}), Contains("shape"));
    CHECK_THROWS_WITH(server.submit(R"({"op":"collider","id":"a","mesh":"bad.obj","tick":9})").get(),
                      Contains("bad.obj:2:"));
    CHECK(server.close_world("round") == 1);
    CHECK((!moved && carried));
    lift.release();
    CHECK(!carried);
}

TEST_CASE("A viewer that shipped with a level downloads none of it", "[assets][meshes]") {
    const MeshShape level = rough_ground(12, 77);
    const std::string text = obj_text(level);
    const Folder folder;
    folder.write("server/level.obj", text);
    folder.write("client/maps/renamed.obj", text);
    folder.write("client/stray.glb", "glTF");
    folder.write("client/z.obj", obj_text(rough_ground(2)));
    folder.write("old/level.obj", obj_text(rough_ground(12)));
    write_archive(folder.path("client.zip"), {{"maps/level.obj", {text.begin(), text.end()}}});
    const std::string script =
        folder.write("server/scene.jsonl", R"({"tick":0,"op":"collider","id":"level","mesh":"level.obj"})");
    const auto downloaded = [&](const ViewerSettings& settings) {
        Server server({.listen = "127.0.0.1:0", .script = script, .tick_rate = 100});
        Viewer viewer(server.addresses().viewers, settings);
        await([&] { return viewer.settle(server.stats().tick, std::chrono::seconds(1)); },
              [] { return "the viewer did not settle"; });
        return server.viewers().at(0).traffic.asset_bytes;
    };
    CHECK(downloaded({.effects = {folder.path("client")}}) == 0);
    CHECK(downloaded({.effects = {folder.path("client/maps/renamed.obj")}}) == 0);
    CHECK(downloaded({.effects = {folder.path("client.zip")}}) == 0);
    CHECK(downloaded({.shapes = {level}}) == 0);
    CHECK(downloaded({.effects = {folder.path("old")}}) > 3 * level.triangles.size());
}

TEST_CASE("The control port places a mesh from the server's folders, and from nowhere else",
          "[control][meshes]") {
    const Folder folder;
    folder.write("maps/level.obj", obj_text(rough_ground(4)));
    folder.write("other.obj", obj_text(rough_ground(4)));
    const Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0",
                          "--effects", folder.path("maps")});
    const ControlSocket game(server);
    CHECK_THAT(game.ask(R"({"op":"collider","id":"a","mesh":"level.obj"})"), Contains(R"("ok": true)"));
    CHECK_THAT(game.ask(R"({"op":"collider","id":"b","mesh":"../other.obj"})"),
               Contains("there is no model"));
    CHECK_THAT(game.ask(R"({"op":"handles"})"), Contains(R"("colliders": ["a"])"));
}
