// Cutting a mesh into pieces, and their encoding.
#include "shared/effects/meshes/arrays.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <set>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

std::multiset<std::set<ShapePoint>> corner_sets(const std::vector<TriangleMesh>& meshes) {
    std::multiset<std::set<ShapePoint>> sets;
    for (const TriangleMesh& mesh : meshes) {
        for (const auto& [corners, material] : mesh.triangles) {
            sets.insert({mesh.vertices[corners[0]], mesh.vertices[corners[1]], mesh.vertices[corners[2]]});
        }
    }
    return sets;
}

} // namespace

TEST_CASE("A mesh's pieces hold each of its triangles once, and lie close together", "[meshes]") {
    const TriangleMesh mesh = triangles_of(rough_ground(64));
    const std::vector<TriangleMesh> pieces = cut_into_pieces(mesh);
    CHECK((corner_sets(pieces) == corner_sets({mesh})));
    REQUIRE(pieces.size() == 2);
    for (const TriangleMesh& piece : pieces) {
        CHECK(piece.triangles.size() == limits::piece_triangles);
        CHECK(piece.bounds().high[0] - piece.bounds().low[0] == 32 * shape_steps_per_block);
        CHECK(piece.vertices.size() == 33 * 65);
        CHECK((decode_mesh(encode(piece)) == piece));
        CHECK(encode(piece).size() < 7 * piece.triangles.size());
    }
}

TEST_CASE("Pieces do not depend on the order of a mesh's triangles, corners, vertices or materials",
          "[meshes]") {
    MeshShape ground = rough_ground(12);
    ground.triangles.push_back(ground.triangles[0]); // only its material tells it from the first
    for (std::size_t i = 0; i < ground.triangles.size(); ++i) {
        ground.materials.emplace_back(i % 5 == 0 ? "mud" : "grass");
    }
    MeshShape shuffled;
    for (std::size_t i = 0; i < ground.triangles.size(); ++i) {
        const std::size_t taken = (i * 101 + 7) % ground.triangles.size();
        for (std::size_t corner = 0; corner < 3; ++corner) {
            shuffled.vertices.push_back(ground.vertices[ground.triangles[taken][(corner + i) % 3]]);
        }
        shuffled.materials.push_back(ground.materials[taken]);
    }
    CHECK((cut_into_pieces(triangles_of(shuffled)) == cut_into_pieces(triangles_of(ground))));
}

TEST_CASE("Only triangles with no area are left out, however large or thin the others are", "[meshes]") {
    constexpr std::int32_t far = 2'048'000'000;
    const TriangleMesh mesh{{{-far, -far, 0}, {far, far, 0}, {0, 0, 0}, {1, 0, 0}, {far, -far, 0}},
                            {{{0, 1, 2}}, {{0, 0, 3}}, {{0, 1, 3}}, {{0, 1, 4}}},
                            {""}};
    const std::vector<TriangleMesh> pieces = cut_into_pieces(mesh);
    CHECK((corner_sets(pieces) == corner_sets({{mesh.vertices, {{{0, 1, 3}}, {{0, 1, 4}}}}})));
    CHECK((decode_mesh(encode(pieces.at(0))) == pieces.at(0)));
}

TEST_CASE("A piece has the bytes that the manual describes, and damaged ones are refused", "[meshes]") {
    const TriangleMesh piece{{{0, 0, 0}, {64, 0, -1}, {64, 2, 0}}, {{{0, 2, 1}, 1}}, {"", "ice"}};
    const Bytes bytes{2, 0, 3, 'i', 'c', 'e', 3, 0, 0, 0, 0x80, 1, 0, 1, 0, 4, 2, 1, 0, 4, 1, 1};
    CHECK(encode(piece) == bytes);
    CHECK((decode_mesh(bytes) == piece));

    const auto is_refused = [](const Bytes& damaged) {
        return error_of([&] { decode_mesh(damaged); }).starts_with("a piece of a mesh is damaged");
    };
    for (auto end = bytes.begin(); end != bytes.end(); ++end) {
        CHECK(is_refused({bytes.begin(), end}));
    }
    CHECK(is_refused(encode(TriangleMesh{piece.vertices, {{{0, 1, 3}}}, {""}})));
    CHECK(is_refused(encode(TriangleMesh{piece.vertices, {{{0, 1, 2}, 2}}, {"", "ice"}})));
    CHECK(is_refused(encode(TriangleMesh{piece.vertices, piece.triangles, {"", "\xff"}})));
    CHECK(is_refused(encode(TriangleMesh{piece.vertices, {}, {""}})));
    CHECK(is_refused(encode(TriangleMesh{{{0, 0, 0}, {INT32_MAX, 0, 0}, {0, 1, 0}}, {{{0, 1, 2}}}, {""}})));
    CHECK(is_refused(
        encode(TriangleMesh{piece.vertices, std::vector<MeshTriangle>(limits::piece_triangles + 1), {""}})));
}
