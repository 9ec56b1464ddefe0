// A collider's shape, on to the pieces that a viewer decodes. A piece of the input is an OBJ file ('o'), a
// GLB file
// ('G'), a glTF's JSON ('g') with its buffer ('b'), a command ('c'), or an encoded piece of a mesh ('p').
#include "tests/support/meshes.hpp"

#include "shared/commands/command_json.hpp"
#include "shared/effects/meshes/arrays.hpp"
#include "shared/effects/meshes/mesh_builder.hpp"
#include "shared/effects/meshes/mesh_files.hpp"
#include "shared/effects/meshes/mesh_sampling.hpp"
#include "shared/effects/meshes/particle_mesh.hpp"
#include "shared/simulation/text/bytes.hpp"
#include "shared/simulation/world/mesh_tree.hpp"
#include "tests/fuzz/target.hpp"

namespace sparkwire::fuzz {
namespace {

/// Larger meshes take long to cut, and show nothing more.
constexpr std::size_t most_cut_triangles = 20'000;

void check_cutting(const TriangleMesh& mesh) {
    if (mesh.triangles.size() > most_cut_triangles) {
        return;
    }
    for (const TriangleMesh& piece : cut_into_pieces(mesh)) {
        TriangleMesh decoded;
        attempt([&] { decoded = decode_mesh(encode(piece)); });
        assert_that(decoded == piece, "a viewer decodes each piece as it was cut");
    }
}

void run_meshes(std::string_view input) {
    std::string buffer;
    const auto read_beside = [&](const std::string& /*path*/) { return Bytes(buffer.begin(), buffer.end()); };
    for (const Piece& piece : split(input)) {
        const Bytes content(piece.bytes.begin(), piece.bytes.end()); // of its exact size, for the sanitiser
        if (piece.kind == 'b') {
            buffer = piece.bytes;
        } else if (piece.kind == 'o' || piece.kind == 'G' || piece.kind == 'g') {
            const auto read = piece.kind == 'o' ? read_obj_triangles : read_gltf_triangles;
            attempt([&] {
                ParticleMeshBuilder of_particle;
                read(content, {}, read_beside, of_particle);
                surface_table(of_particle.take().corners);
            });
            MeshBuilder of_collider;
            read(content, {}, read_beside, of_collider);
            check_cutting(of_collider.take());
        } else if (piece.kind == 'c') {
            read_command(Json::parse(piece.bytes, {}));
        } else {
            check_cutting(MeshTree(decode_mesh(content)).mesh());
        }
    }
}

std::vector<std::string> mesh_seeds(SeededRandom& /*rng*/) {
    test::GltfSample sample;
    std::vector<std::string> seeds{
        join({{'G', sample.glb()}}),
        join({{'o', "v 0 0 0\r\nv 2 1 0 # a\nv 4 0 \\\n0\nv 2e0 3 .5\nf 1/1/1 2//1 3/1 -1\nusemtl a\nf 1 2 4 "
                    "3 1\n"}}),
        join({{'p', std::string(as_text(encode(triangles_of(test::rough_ground(2)))))}})};
    sample.members["nodes"] =
        R"([{"matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,5,0,1], "children": [1], "mesh": 0},
        {"mesh": 0, "scale": [3, 1, 1], "rotation": [0, 0, 0.6, 0.8], "translation": [1, 0, 0]}])";
    sample.members["images"] = R"([{"bufferView": 1}, {"uri": "data:image/png;base64,AAAA"}])";
    seeds.push_back(join({{'b', sample.buffer}, {'g', sample.json("a.bin")}}));
    sample.members["meshes"] = R"([{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}])";
    sample.members["accessors"] =
        R"([{"bufferView": 0, "byteOffset": 2, "componentType": 5122, "normalized": true, "count": 7, "type": "VEC3",
        "sparse": {"count": 2, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 1, "byteOffset": 0}}}])";
    seeds.push_back(join({{'b', sample.buffer}, {'g', sample.json("a.bin")}}));
    for (
        const std::string shape :
        {R"("vertices":[[0,0,0],[2,0,0],[0,1,0]],"triangles":[0,1,2],"materials":["a"],"material_indices":[0])",
         R"("heightfield":{"heights":[[0,1],[2,3]],"columns":2,"spacing":[1,2]},"surfaces":{"a":"b"})",
         R"("box":{"size":[1,2,3]},"at":[1,2,3],"yaw":9,"scale":2)",
         R"("sphere":1,"surface":"a","to":{"viewers":["a"]})", R"("capsule":{"radius":1,"height":3})"}) {
        seeds.push_back(join({{'c', R"({"op":"collider","id":"c",)" + shape + "}"}}));
    }
    return seeds;
}

} // namespace

const FuzzTarget meshes{"meshes", run_meshes, mesh_seeds};

} // namespace sparkwire::fuzz
