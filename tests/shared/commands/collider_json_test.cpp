// The shapes that a "collider" command can give.
#include "shared/commands/command_json.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

ColliderShape shape_in_command(const std::string& fields) {
    const Json json =
        Json::parse(R"({"op":"collider","id":"c",)" + fields + "}", Location::of_file("a.jsonl"));
    return std::get<ColliderCommand>(read_command(json)).shape.value_or(Json());
}

MeshMeasures measure_command(const std::string& fields) {
    return MeshMeasures(std::get<EncodedMesh>(shape_in_command(fields)));
}

} // namespace

TEST_CASE("A solid has the size that its command gives", "[meshes]") {
    constexpr std::int32_t block = shape_steps_per_block;
    const auto solid = [](const std::string& fields) {
        return std::get<RoundedBox>(shape_in_command(fields));
    };
    CHECK(solid(R"("box":[2,4,1])") == RoundedBox{{block, 2 * block, block / 2}});
    CHECK(solid(R"("box":{"size":[2,4,1]})") == RoundedBox{{block, 2 * block, block / 2}});
    CHECK(solid(R"("box":2)") == RoundedBox{{block, block, block}});
    CHECK(solid(R"("sphere":3)") == RoundedBox{{}, 3 * block});
    CHECK(solid(R"("sphere":{"radius":3})") == RoundedBox{{}, 3 * block});
    CHECK(solid(R"("capsule":{"radius":0.5,"height":3})") == RoundedBox{{0, block, 0}, block / 2});
    CHECK(solid(R"("capsule":{"radius":0.5,"height":1})") == RoundedBox{{}, block / 2});
}

TEST_CASE("A command's vertices and triangles can be nested or flat, and have materials", "[meshes]") {
    for (
        const char* fields :
        {R"("vertices":[[0,0,0],[2,0,0],[0,1,0],[0,0,3]],"triangles":[[0,1,2],[0,1,3]],"materials":["tin","mud"])",
         R"("vertices":[0,0,0,2,0,0,0,1,0,0,0,3],"triangles":[0,1,2,0,1,3],"materials":["mud","tin"],"material_indices":[1,0])",
         R"("vertices":[0,0,0,2,0,0,0,1,0, 0,0,0,2,0,0,0,0,3],"materials":["tin","mud"])"}) {
        CHECK(measure_command(fields).area_of_material ==
              std::map<std::string, double>{{"tin", 1}, {"mud", 3}});
    }
}

TEST_CASE("A heightfield's rows run along x from its origin", "[meshes]") {
    CHECK(measure_command(R"("heightfield":[[1,1,1],[1,1,5]])").corners() ==
          std::vector<double>{0, 1, 0, 2, 5, 1});
    CHECK(measure_command(R"("heightfield":{"heights":[0,0,0,0,0,0],"columns":2,"spacing":3})").corners() ==
          std::vector<double>{0, 0, 0, 3, 0, 6});
    // The second row of squares is a slope of 3 in 4.
    const MeshMeasures hill = measure_command(
        R"("heightfield":{"heights":[[0,0,0],[0,0,0],[3,3,3]],"spacing":[2,4]},"materials":["a","a","a","b"])");
    CHECK(hill.triangles == 8);
    CHECK(hill.area_of_material == std::map<std::string, double>{{"a", 8 + 8 + 10}, {"b", 10}});
}

TEST_CASE("A collider's faulty shape is refused with its place and the cause", "[meshes]") {
    const std::string three = R"("vertices":[0,0,0,1,0,0,0,1,0],)";
    const std::map<std::string, std::string> faults{
        {R"("box":1,"sphere":1)", R"(one shape, not "box" and "sphere")"},
        {R"("box":[1,0,1])", "each side of a box must be from 0.001 to 500000 blocks, not 0"},
        {R"("sphere":{"radius":1,"height":2})", R"("height" is not a field of a sphere)"},
        {R"("capsule":{"radius":1,"height":1.5})", "with both round ends, must be from 2"},
        {R"("mesh":3)", "the path of a file"},
        {R"("triangles":[0,1,2])", R"(needs "vertices")"},
        {R"("vertices":[0,0,0,1])", "in threes"},
        {R"("vertices":[0,0,0,1,0,0])", R"(without "triangles")"},
        {R"("vertices":[0,0,0,1,0,0,0,1e7,0])", "vertex 2: a vertex must be within"},
        {three + R"("triangles":[[0,1,3]])", "triangle 0: there is no vertex 3"},
        {three + R"("triangles":[[0,1,1]])", "no triangle of the mesh has an area"},
        {three + R"("materials":["a","b"])", "one item for each triangle: 1, not 2"},
        {three + R"("materials":["a"],"material_indices":[1])", "there is no material 1"},
        {R"("heightfield":[[0,0],[0]])", "each row of a heightfield must have 2 heights"},
        {R"("heightfield":[[0,0]])", "at least 2 whole rows"},
        {R"("heightfield":{"heights":[0,0,0,0]})", R"(needs "columns")"},
        {R"("heightfield":{"heights":[[0,0],[0,0]],"spacing":0})", "above 0"},
        {R"("box":1,"scale":100)", R"("scale" must be from 0 to 64)"},
        {R"("box":1,"to":null)", R"("to" must be)"}};
    for (const auto& fault : faults) {
        CHECK_THAT(error_of([&] { shape_in_command(fault.first); }),
                   Contains("a.jsonl:") && Contains(fault.second));
    }
    CHECK_THROWS_WITH(collider_shape(MeshShape{{{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}}}),
                      Contains("vertex 2") && Contains("nan"));
    CHECK_THROWS_WITH(collider_shape(HeightfieldShape{std::vector<double>(1002 * 1001), 1001}),
                      Contains("a limit of 2000000 triangles"));
}
