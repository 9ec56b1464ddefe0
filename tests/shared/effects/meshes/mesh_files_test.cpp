// Colliders' files: what is read from them, and how they are found.
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/world/double3.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

EncodedMesh mesh_named(Catalogue& catalogue, const std::string& name) {
    return catalogue.collider_mesh(Json::of(name, "mesh"));
}

MeshMeasures measure_file(const std::string& name, const std::string& content) {
    const Folder folder;
    Files files;
    return MeshMeasures(read_collider_file(files, {folder.write(name, content), folder.path()}));
}

std::string fault_of_mesh(const std::string& name, const std::string& content) {
    return error_of([&] { measure_file(name, content); });
}

GltfSample gltf_with(const std::map<std::string, std::string>& members) {
    GltfSample sample;
    for (const auto& [key, value] : members) {
        sample.members[key] = value;
    }
    return sample;
}

const std::string three_obj_vertices = "v 0 0 0\nv 2 0 0\nv 0 1 0\n";

} // namespace

TEST_CASE("An OBJ file gives its faces and the names of their materials, however it is written", "[meshes]") {
    const MeshMeasures read =
        measure_file("a.OBJ", "\xef\xbb\xbfv 0 0 0 1 0 0\r\n"
                              "# from C:\\levels\\\r\n"
                              "\tv  +4e0 0 .0 # a corner\r"
                              "v 4 0 \\\n 2\n"
                              "mtllib absent.mtl\nvt nan nan\nvn 0 1 0\ng floor\nl 1 2\n"
                              "f 1/1/1 2/1/1 3/1/1 # plain\n"
                              "usemtl Material #25 \n"
                              "v 0 0 2\n"
                              "f -4//1 -2//1 -1//1\nf 1 1 2\n"
                              "usemtl b\xe9ton\nv 0 -3 0\nf 1 2 5");
    CHECK(read.triangles == 3);
    CHECK(read.corners() == std::vector<double>{0, -3, 0, 4, 0, 2});
    CHECK(read.area_of_material ==
          std::map<std::string, double>{{"", 4}, {"Material #25", 4}, {"b\\xe9ton", 6}});
}

TEST_CASE("A concave face is covered exactly, from whichever corner it starts and either way round",
          "[meshes]") {
    // A comb: a back of 2 by 1 for each tooth, and teeth of 1 by 4. Some corners lie along its straight back.
    constexpr int teeth = 9;
    std::vector<std::pair<int, int>> outline;
    for (int x = 0; x < 2 * teeth; x += 2) {
        outline.insert(outline.end(), {{x, 5}, {x + 1, 5}, {x + 1, 1}, {x + 2, 1}});
    }
    for (int x = 2 * teeth; x >= 0; x -= 3) {
        outline.emplace_back(x, 0);
    }
    for (std::size_t start = 0; start < outline.size(); ++start) {
        std::string text;
        std::string face = "f";
        for (std::size_t i = 0; i < outline.size(); ++i) {
            text +=
                "v 7 " + std::to_string(outline[i].first) + " " + std::to_string(outline[i].second) + "\n";
            face += (start % 2 == 0 ? " " : " -") + std::to_string((start + i) % outline.size() + 1);
        }
        CHECK(measure_file("comb.obj", text + face).area == teeth * (2 + 4));
    }
    CHECK(measure_file("dart.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n").area == 4);
}

TEST_CASE("A damaged OBJ file is refused with its line and the cause", "[meshes]") {
    const std::map<std::string, std::string> faults{
        {"v 1 nan 0", R"("nan" is not a finite number)"},
        {"v 1,5 0 0", R"("1,5" is not a finite number)"},
        {"v 1e999 0 0", R"("1e999" is not a finite number)"},
        {"v 1 2", "a vertex needs three numbers"},
        {"v 500001 0 0", "a vertex must be within 500000 blocks"},
        {"f 1 2 4", R"(there is no vertex "4")"},
        {"f 0 1 2", R"(there is no vertex "0")"},
        {"f 1 2 -4", R"(there is no vertex "-4")"},
        {"f 1 2 4294967299", R"(there is no vertex "4294967299")"},
        {"f 1/1/1/9 2 3", "a corner of a face must be"},
        {"f 1 2", "a face must have from 3 to 1024 corners, not 2"},
        {std::string("v\0", 2), "this is not text"}};
    for (const auto& [line, cause] : faults) {
        CHECK_THAT(fault_of_mesh("bad.obj", three_obj_vertices + line + "\nf 1 2 3\n"),
                   Contains("bad.obj:4: " + cause));
    }
    CHECK_THAT(fault_of_mesh("bad.obj", ""), Contains("bad.obj: the mesh has no triangles"));
    CHECK_THAT(fault_of_mesh("bad.obj", three_obj_vertices + "f 1 2 2"),
               Contains("bad.obj: no triangle of the mesh has an area"));
}

TEST_CASE("A glTF file's buffer can be within it or beside it, and its images are not read", "[meshes]") {
    const GltfSample sample =
        gltf_with({{"images", R"([{"uri": "absent.png"}, {"bufferView": 0, "mimeType": "image/png"}])"}});
    const Folder folder;
    folder.write("a.glb", sample.glb());
    folder.write("b.gltf",
                 sample.json("data:application/octet-stream;base64," + to_base64(as_bytes(sample.buffer))));
    folder.write("maps/c.gltf", sample.json("../my%20data.bin"));
    folder.write("my data.bin", sample.buffer);
    Catalogue catalogue({folder.path()}, default_tick_rate);
    for (const char* name : {"a.glb", "b.gltf", "maps/c.gltf"}) {
        const MeshMeasures read(mesh_named(catalogue, name));
        CHECK(read.corners() == std::vector<double>{0, 0, 0, 2, 1, 0});
        CHECK(read.area_of_material == std::map<std::string, double>{{"steel", 2}});
    }
}

TEST_CASE("A glTF scene's nodes place its meshes", "[meshes]") {
    const auto corners = [](const std::map<std::string, std::string>& members) {
        return measure_file("a.glb", gltf_with(members).glb()).corners();
    };
    // Scaled to 6 by 1, turned a quarter about z, and moved. Its parent then swaps x with z, and lifts it.
    const std::string child =
        R"({"mesh": 0, "scale": [3, 1, 1], "rotation": [0, 0, 0.70710678, 0.70710678], "translation": [10, 0, 0]})";
    CHECK(corners({{"nodes", "[" + child + "]"}}) == std::vector<double>{9, 0, 0, 10, 6, 0});
    const std::string family =
        R"([{"matrix": [0,0,1,0, 0,1,0,0, 1,0,0,0, 0,5,0,1], "children": [1]}, )" + child + "]";
    CHECK(corners({{"nodes", family}}) == std::vector<double>{0, 5, 9, 0, 11, 10});
    CHECK(corners({{"nodes", family}, {"scenes", "[]"}}) == std::vector<double>{0, 5, 9, 0, 11, 10});
    CHECK(
        corners(
            {{"nodes",
              R"([{"mesh": 0}, {"mesh": 0, "translation": [0, 0, 1]}, {"mesh": 0, "translation": [0, 0, 4]}])"},
             {"scenes", R"([{"nodes": [0]}, {"nodes": [1, 2]}])"},
             {"scene", "1"}}) == std::vector<double>{0, 0, 1, 2, 1, 4});
    CHECK(corners({{"nodes", "[]"}, {"scenes", "[]"}}) == std::vector<double>{0, 0, 0, 2, 1, 0});
}

TEST_CASE("A glTF node that mirrors a triangle keeps its front", "[meshes]") {
    const auto facing = [](const std::string& scale) {
        const Folder folder;
        Files files;
        const std::string glb = gltf_with({{"nodes", R"([{"mesh": 0, "scale": )" + scale + "}]"}}).glb();
        const TriangleMesh piece = decode_mesh(
            *read_collider_file(files, {folder.write("a.glb", glb), folder.path()})->at(0).asset.bytes);
        const auto corner = [&](std::size_t which) {
            return Double3::of(piece.vertices[piece.triangles.at(0).corners[which]]);
        };
        return cross(corner(1) - corner(0), corner(2) - corner(0)).z;
    };
    CHECK(facing("[-1, 1, 1]") == facing("[1, 1, 1]"));
    CHECK(facing("[1, 1, -1]") == -facing("[1, 1, 1]"));
}

TEST_CASE("glTF's strips, fans, strides, and sparse and quantised accessors are read", "[meshes]") {
    // Five corners as normalised shorts, 8 bytes apart. Then one index, and the corner that replaces that
    // one.
    GltfSample sample;
    sample.buffer = raw_numbers<std::int16_t>(
                        {0, 0, 0, 9, 32767, 0, 0, 9, 32767, 32767, 0, 9, 0, 32767, 0, 9, 0, 0, 0, 9}) +
                    raw_numbers<std::int16_t>({4, 0, -32767, 32767, 0});
    sample.members["extensionsRequired"] = R"(["KHR_mesh_quantization"])";
    sample.members["bufferViews"] =
        R"([{"buffer": 0, "byteLength": 40, "byteStride": 8}, {"buffer": 0, "byteOffset": 40, "byteLength": 10}])";
    sample.members["accessors"] =
        R"([{"bufferView": 0, "componentType": 5122, "normalized": true, "count": 5, "type": "VEC3",
        "sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 1, "byteOffset": 4}}}])";
    const auto in_mode = [&](const std::string& mode) {
        sample.members["meshes"] =
            R"([{"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}, {"attributes": {"POSITION": 0}, "mode": )" +
            mode + "}]}]";
        return measure_file("a.glb", sample.glb());
    };
    CHECK(in_mode("4").area == 0.5);
    CHECK(in_mode("5").area == 1); // its last three corners are in a line
    CHECK(in_mode("6").area == 1.5);
    CHECK(in_mode("6").corners() == std::vector<double>{-1, 0, 0, 1, 1, 0});
}

TEST_CASE("A damaged glTF file is refused with the place and the cause", "[meshes]") {
    const std::string indices =
        R"(, {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}])";
    const std::vector<std::array<std::string, 3>> faults{
        {"nodes", R"([{"children": [1]}, {"children": [0]}])",
         "node 0 has two parents, or is its own ancestor"},
        {"nodes", R"([{"children": [1, 1]}, {"mesh": 0}])", "node 1 has two parents"},
        {"nodes", R"([{"children": [7]}])", "there is no node 7"},
        {"nodes", R"([{"mesh": 3}])", "there is no mesh 3"},
        {"nodes", R"([{"mesh": 0, "translation": [null, 0, 0]}])",
         R"("translation" must be a number, not null)"},
        {"nodes", R"([{"mesh": 0, "scale": [1e9, 1, 1]}])",
         "meshes[0].primitives[0]: a vertex must be within"},
        {"materials", "[]", "there is no material 0"},
        {"accessors", R"([{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"})" + indices,
         "there is no vertex 3"},
        {"accessors", R"([{"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3"})" + indices,
         "buffer view 0 is too short"},
        {"accessors", R"([{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2"})" + indices,
         "must be a VEC3"},
        {"bufferViews", R"([{"buffer": 0, "byteOffset": 20, "byteLength": 48}])", "not within buffer 0"},
        {"extensionsRequired", R"(["KHR_draco_mesh_compression"])", "without compressing its meshes"},
        {"extensionsRequired", R"(["EXT_meshopt_compression"])", "without compressing its meshes"},
        {"extensionsUsed", R"(["EXT_mesh_gpu_instancing"])", "a node for each instance"},
        {"extras", std::string(5000, '[') + std::string(5000, ']'), "256"}};
    for (const auto& [key, value, cause] : faults) {
        CHECK_THAT(fault_of_mesh("bad.glb", gltf_with({{key, value}}).glb()),
                   Contains("bad.glb:") && Contains(cause));
    }
    GltfSample sample;
    const std::string whole = sample.glb();
    for (const std::size_t size : {std::size_t{4}, std::size_t{19}, whole.size() / 2, whole.size() - 1}) {
        CHECK_THAT(fault_of_mesh("bad.glb", whole.substr(0, size)), Contains("bad.glb: it is cut short"));
    }
    sample.buffer.replace(0, 4, raw_numbers<float>({NAN}));
    CHECK_THAT(fault_of_mesh("bad.glb", sample.glb()), Contains("not at [") && Contains("nan"));
    CHECK_THAT(
        fault_of_mesh(
            "bad.glb",
            gltf_with({{"meshes", R"([{"primitives": [{"attributes": {"POSITION": 0}}]}])"},
                       {"accessors", R"([{"componentType": 5126, "count": 9000000000, "type": "VEC3"}])"}})
                .glb()),
        Contains("a limit of 2000000 triangles"));
}

TEST_CASE("A mesh and its buffers are found only within the folders of effects", "[meshes]") {
    const Folder folder;
    const GltfSample sample;
    folder.write("outside.obj", three_obj_vertices + "f 1 2 3");
    folder.write("outside.bin", sample.buffer);
    folder.write("effects/up.gltf", sample.json("../outside.bin"));
    folder.write("effects/root.gltf", sample.json(slashed(folder.path("outside.bin"))));
    folder.write("effects/short.gltf", sample.json("short.bin"));
    folder.write("effects/short.bin", sample.buffer.substr(1));
    folder.link("effects/link.obj", folder.path("outside.obj"));
    Catalogue catalogue({folder.path("effects")}, default_tick_rate);
    for (const std::string& name :
         Names{"../outside.obj", slashed(folder.path("outside.obj")), "link.obj", "absent.glb"}) {
        CHECK_THROWS_WITH(mesh_named(catalogue, name), Contains("there is no model"));
    }
    CHECK_THROWS_WITH(mesh_named(catalogue, "up.gltf"), Contains("there is no buffer"));
    CHECK_THROWS_WITH(mesh_named(catalogue, "root.gltf"), Contains("there is no buffer"));
    CHECK_THROWS_WITH(mesh_named(catalogue, "short.gltf"), Contains("short.bin"));
    CHECK_THROWS_WITH(mesh_named(catalogue, "short.bin"), Contains("an .obj, .gltf or .glb file"));

    Catalogue of_one_file({folder.path("outside.obj")}, default_tick_rate);
    CHECK(MeshMeasures(mesh_named(of_one_file, "outside.obj")).area == 1);
}

TEST_CASE("A mesh's file is read once, until it changes", "[meshes]") {
    const Folder folder;
    folder.write("a.obj", three_obj_vertices + "f 1 2 3");
    Catalogue catalogue({folder.path()}, default_tick_rate);
    const EncodedMesh first = mesh_named(catalogue, "a.obj");
    CHECK(mesh_named(catalogue, "a.obj") == first);
    folder.write("a.obj", three_obj_vertices + "f 1 2 9\n");
    CHECK_THROWS_WITH(mesh_named(catalogue, "a.obj"), Contains("a.obj:4"));
    folder.write("a.obj", three_obj_vertices + "v 0 3 0\nf 1 2 4");
    CHECK(MeshMeasures(mesh_named(catalogue, "a.obj")).area == 3);
}

TEST_CASE("check says what a mesh's file holds", "[meshes][programs]") {
    const Folder folder;
    const std::string file = folder.write("wall.glb", GltfSample().glb());
    CHECK(run({"sparkwire", "check", file}).out ==
          "ok: " + file +
              ": mesh of 2 triangles from [0.00, 0.00, 0.00] to [2.00, 1.00, 0.00], materials steel\n");
}
