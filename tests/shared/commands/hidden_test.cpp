// What is on an anchor is hidden, and ends, with that anchor.
#include "shared/recording/reading.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::map<std::string, std::string> still_effects{
    {"mote", R"({"burst": 1, "lifetime": 5, "channels": 1})"}};

} // namespace

TEST_CASE("An attractor that is not for everyone pulls only emitters with the same audience", "[privacy]") {
    const std::string script =
        R"({"tick":0,"op":"attractor","id":"a","at":[5,0,0],"radius":20,"strength":10,"to":{"viewers":["ana"]}}
{"tick":0,"op":"emit","effect":"mote"}
{"tick":0,"op":"emit","effect":"mote","to":{"viewers":["ana","bo"]}}
{"tick":0,"op":"emit","effect":"mote","to":{"viewers":["ana"]}})";
    const std::vector<Particle> motes = Playing(still_effects, script, {.viewer = "ana"}).at(10);
    REQUIRE(motes.size() == 3);
    CHECK(motes[0].position[0] == 0);
    CHECK(motes[1].position[0] == 0);
    CHECK(motes[2].position[0] > 0.1);
}

TEST_CASE("A public cut has no place of an attractor from when its anchor was hidden", "[privacy][linux]") {
    const Scene scene(still_effects, R"({"tick":0,"op":"move","id":"spy","at":[1,0,0]}
{"tick":0,"op":"attractor","id":"a","anchor":"spy","radius":20,"strength":10}
{"tick":0,"op":"emit","effect":"mote"}
{"tick":3,"op":"audience","id":"spy","to":{"viewers":["ana"]}}
{"tick":3,"op":"move","id":"spy","at":[2,0,0]}
{"tick":5,"op":"move","id":"spy","at":[3,0,0]}
{"tick":7,"op":"move","id":"spy","at":[4,0,0]}
{"tick":7,"op":"audience","id":"spy","to":"everyone"})");
    const std::string log = scene.folder().path("whole.swlog");
    const std::string cut = scene.folder().path("public.swlog");
    Timeline(scene.source(), 10).record(log);
    REQUIRE(run({"sparkwire", "log", "cut", log, "--public", "-o", cut}).status == 0);
    std::set<double> places;
    const auto note = [&](const Attractor& state) {
        if (state.radius != 0) {
            places.insert(distance(state.place.position()));
        }
    };
    for (Reading reading(cut); reading.advance();) {
        for (const auto& [id, track] : reading.history.environment().attractors.tracks()) {
            std::ranges::for_each(track.states, note, &Dated<Attractor>::change);
        }
    }
    CHECK(places == std::set<double>{1, 4});
    using std::filesystem::perms;
    CHECK((std::filesystem::status(log).permissions() & (perms::group_all | perms::others_all)) ==
          perms::none);
}

TEST_CASE("An event that waits out a delay on an anchor is hidden or removed with it", "[privacy]") {
    const auto seen = [](const std::string& change, const std::string& viewer) {
        return Playing(still_effects, R"({"tick":0,"op":"move","id":"spy","at":[1,0,0]}
{"tick":0,"op":"emit","effect":"mote","anchor":"spy","delay":0.5}
{"tick":2,"id":"spy",)" + change + R"(}
{"tick":3,"op":"move","id":"spy","at":[9,0,0]})",
                       {.viewer = viewer})
            .at(15)
            .size();
    };
    CHECK(seen(R"("op":"audience","to":{"viewers":["ana"]})", "ana") == 1);
    CHECK(seen(R"("op":"audience","to":{"viewers":["ana"]})", "bo") == 0);
    CHECK(seen(R"("op":"remove")", "ana") == 0);
    CHECK(seen(R"("op":"release")", "ana") == 0);
}

TEST_CASE("A pin stays where its anchor was released, whatever takes that id later", "[privacy]") {
    Playing playing(still_effects, R"({"tick":0,"op":"move","id":"p","at":[1,0,0]}
{"tick":0,"op":"pin","id":"ana","anchor":"p"}
{"tick":1,"op":"release","id":"p"}
{"tick":2,"op":"move","id":"p","at":[5000,0,0]}
{"tick":3,"op":"emit","effect":"mote","at":[5000,0,0]}
{"tick":3,"op":"emit","effect":"mote","at":[2,0,0]})",
                    {.viewer = "ana"});
    const std::vector<Particle> motes = playing.at(5);
    REQUIRE(motes.size() == 1);
    CHECK(motes[0].position[0] == 2);
}
