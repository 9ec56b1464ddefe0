// Published levels, against what a separate reader in Python found in them.
#include "shared/effects/catalogue/mesh_cache.hpp"
#include "tests/corpus/corpus.hpp"
#include "tests/support/meshes.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;

TEST_CASE("Each published level has the triangles that another reader finds", "[.corpus][levels]") {
    struct Level {
        const char* file;
        std::size_t triangles; ///< that have an area once they are rounded
        double area;
        std::vector<double> corners;
    };
    const std::vector<Level> levels{
        {"dungeon.obj", 10'133, 10'483.425, {-25.0152, -0.0027, -90.0413, 49.3051, 40.1766, 8.8912}},
        {"undulating.obj", 5202, 13'273.173, {4999.106, -4.0548, 4999.552, 5098, 6.8138, 5098.797}},
        {"blaster.glb", 624, 5.437, {-0.3625, 0, -0.7, 0.5178, 0.9, 0.9}},
        {"wall-high.glb", 208, 10.195, {-0.75, 0, -0.35, 0.75, 1.7, 0.35}},
        {"zdm2.glb", 57'582, 29'349.342, {-33.8795, -11.9683, -29.2903, 43.3205, 23.9838, 30.3097}}};
    for (const Level& level : levels) {
        CAPTURE(level.file);
        Files files;
        const test::MeshMeasures read(
            read_collider_file(files, {test::corpus() / "levels" / level.file, test::corpus()}));
        CHECK(read.triangles == level.triangles);
        CHECK(std::abs(read.area - level.area) < 0.01);
        for (std::size_t i = 0; i < level.corners.size(); ++i) {
            CHECK(std::abs(read.corners()[i] - level.corners[i]) < 0.0002);
        }
    }
}
