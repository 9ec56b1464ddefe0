// The built-in combat effects, their mesh files and the scene that shows them.
#include "shared/commands/script/script.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <string>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// How many particles an effect spawns in all, on a wall whose face is at x = 0.
auto spawned_on_wall(const std::string& effect, const std::string& surface) {
    Playing playing({},
                    fmt::format(R"({{"tick":0,"op":"collider","id":1,"box":4,"at":[-2,0,0],"surface":"{}"}}
                                   {{"tick":0,"op":"emit","effect":"{}","normal":[1,0,0]}})",
                                surface, effect));
    playing.at(20);
    return playing.simulation().counters().spawned;
}

} // namespace

TEST_CASE("The built-in impact plays the one impact that suits its surface", "[catalogue]") {
    const auto [surface, suited] = GENERATE(table<std::string, std::string>({{"metal", "impact_metal"},
                                                                             {"planks", "impact_wood"},
                                                                             {"sand", "impact_dirt"},
                                                                             {"water", "impact_water"},
                                                                             {"flesh", "impact_flesh"},
                                                                             {"marble", "impact_concrete"}}));
    // The particle that finds the surface ends as it spawns, so it is not counted.
    CHECK(spawned_on_wall("impact", surface) == spawned_on_wall(suited, surface));
}

TEST_CASE("The built-in shield dissolves by its damage, and wholly at its end", "[catalogue]") {
    Playing playing({}, R"({"tick":0,"op":"start","id":"s","effect":"shield","params":{"seconds":4}}
                           {"tick":30,"op":"set","id":"s","params":{"damage":0.4}})");
    CHECK(playing.at(29).at(0).dissolve == 0);
    CHECK(playing.at(30).at(0).dissolve == Approx(0.4));
    CHECK(playing.at(78).at(0).dissolve > 0.85);
}

TEST_CASE("A built-in mesh file is used only if the user has none of that name", "[catalogue]") {
    const Scene scene({{"drop", R"({"burst": 1, "lifetime": 2, "gravity": 20, "collision": "stop"})"}},
                      R"({"tick":0,"op":"collider","id":1,"mesh":"courtyard.obj"}
                         {"tick":0,"op":"emit","effect":"drop","at":[0.5,2,0.5]})");
    const auto floor_height = [&] {
        Playhead viewer(open_source(scene.source()), {});
        viewer.seek(20);
        return particles_of(viewer.simulation()).at(0).position[1];
    };
    CHECK(floor_height() == Approx(0).margin(0.01));
    scene.folder().write("courtyard.obj", "v -9 1 -9\nv 0 1 9\nv 9 1 -9\nf 1 2 3\n");
    CHECK(floor_height() == Approx(1).margin(0.01));
}

TEST_CASE("The courtyard scene plays without a warning", "[catalogue]") {
    Catalogue catalogue({}, default_tick_rate);
    CHECK(Script::load("courtyard").dry_run(catalogue).empty());
}
