// How long a level takes from its file to the trees that particles meet. docs/operations/performance.md has
// the method.
#include "client/app/bench/stopwatch.hpp"
#include "shared/effects/catalogue/mesh_cache.hpp"
#include "shared/simulation/world/mesh_tree.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/meshes.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("Loading levels", "[.benchmark][mesh-loading]") {
    const Folder folder;
    std::vector<std::filesystem::path> levels{folder.write("ground.obj", obj_text(rough_ground(172))),
                                              folder.write("million.obj", obj_text(rough_ground(708)))};
    if (const char* published = std::getenv("SPARKWIRE_CORPUS")) {
        levels.push_back(std::filesystem::path(published) / "levels/dungeon.obj");
        levels.push_back(std::filesystem::path(published) / "levels/zdm2.glb");
    }
    fmt::print("{:<14}{:>10}{:>18}{:>16}{:>19}\n", "level", "triangles", "ms to its pieces",
               "ms to its trees", "bytes a triangle");
    for (const std::filesystem::path& level : levels) {
        Files files;
        EncodedMesh mesh;
        std::size_t triangles = 0;
        std::size_t bytes = 0;
        const auto build_trees = [&] {
            triangles = bytes = 0;
            for (const EncodedPiece& piece : *mesh) {
                triangles += MeshTree(decode_mesh(*piece.asset.bytes)).mesh().triangles.size();
                bytes += piece.asset.bytes->size();
            }
        };
        const std::vector<double> best =
            least_times({{[&] {
                             mesh = read_collider_file(files, {level, level.parent_path()});
                         }},
                         {build_trees}},
                        3);
        fmt::print("{:<14}{:>10}{:>18.1f}{:>16.1f}{:>19.1f}\n", level.filename().string(), triangles,
                   best[0] / 1e6, best[1] / 1e6, static_cast<double>(bytes) / static_cast<double>(triangles));
    }
}
