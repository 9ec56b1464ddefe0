// What sparks cost in a level of triangles, beside a floor of blocks. docs/operations/performance.md has the
// method.
#include "client/app/bench/scripted_scene.hpp"
#include "client/app/bench/scripts.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/effects/meshes/mesh_builder.hpp"
#include "shared/effects/meshes/mesh_files.hpp"
#include "shared/simulation/world/transform.hpp"
#include "tests/corpus/corpus.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

constexpr Tick spark_events_per_tick = 60;

/// Bursts of sparks up to 3 blocks above a level's ground, of which every part is as likely as any other.
std::string sparks_in_level(const std::filesystem::path& file) {
    const auto read = file.extension() == ".obj" ? read_obj_triangles : read_gltf_triangles;
    MeshBuilder builder;
    read(read_file(file, SIZE_MAX / 2), Location::of_file(file.string()), {}, builder);
    const TriangleMesh mesh = builder.take();
    const auto corner = [&](std::size_t triangle, std::size_t which) {
        return in_blocks(mesh.vertices[mesh.triangles[triangle].corners[which]]);
    };
    std::vector<double> ground_up_to{0};
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        const Double3 area = cross(corner(i, 1) - corner(i, 0), corner(i, 2) - corner(i, 0));
        ground_up_to.push_back(ground_up_to.back() +
                               (area.y > 0.5 * std::sqrt(dot(area, area)) ? area.y : 0));
    }
    std::string script = fmt::format(R"({{"tick":0,"op":"collider","id":"level","mesh":"{}"}})"
                                     "\n",
                                     file.filename().string());
    SeededRandom random(1);
    for (Tick event = 0;
         event < spark_events_per_tick * (ScriptedScene::warm_ticks + ScriptedScene::timed_ticks); ++event) {
        const auto i = static_cast<std::size_t>(
            std::ranges::upper_bound(ground_up_to, random.between(0, ground_up_to.back())) -
            ground_up_to.begin() - 1);
        const double from_corner = std::sqrt(random.between(0, 1));
        const Double3 on_edge = corner(i, 1) + (corner(i, 2) - corner(i, 1)) * random.between(0, 1);
        const Double3 at = corner(i, 0) + (on_edge - corner(i, 0)) * from_corner;
        script += fmt::format(R"({{"tick":{},"op":"emit","effect":"sparks","at":[{},{},{}]}})"
                              "\n",
                              event / spark_events_per_tick, at.x, at.y + random.between(0, 3), at.z);
    }
    return script;
}

void compare_with_blocks(const std::filesystem::path& level) {
    Catalogue builtins({}, default_tick_rate);
    Catalogue beside_level({level.parent_path()}, default_tick_rate);
    ScriptedScene on_blocks(busy_script({"sparks"}, spark_events_per_tick), builtins);
    ScriptedScene in_level(sparks_in_level(level), beside_level);
    const std::vector<TickCost> costs = least_costs({&on_blocks, &in_level});
    CHECK(costs[1].particles == Approx(costs[0].particles).epsilon(0.02));
    fmt::print("sparks in {}: {:.1f} ns a particle, {:.2f} times the {:.1f} ns on a floor of blocks\n",
               level.filename().string(), costs[1].per_particle(),
               costs[1].per_particle() / costs[0].per_particle(), costs[0].per_particle());
}

} // namespace

TEST_CASE("The cost of sparks on a floor of triangles", "[.benchmark]") {
    const Folder folder;
    compare_with_blocks(
        folder.write("floor.obj", "v -40 0 -40\nv -40 0 40\nv 40 0 40\nv 40 0 -40\nf 1 2 3 4\n"));
}

TEST_CASE("The cost of sparks in published levels", "[.level-benchmark]") {
    compare_with_blocks(corpus() / "levels" / GENERATE("zdm2.glb", "dungeon.obj", "undulating.obj"));
}
