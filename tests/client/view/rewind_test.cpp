// A server's viewer that winds back, on a simulated link. A script of the same scene says what it must show.
#include "shared/simulation/particles/digest.hpp"
#include "tests/support/transfers.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

namespace sparkwire::test::rewinding {

using namespace std::chrono_literals;

/// A torch and a ramp on a moving anchor, sparks on a floor that comes and goes, and an attractor that
/// changes.
Scene changing_scene(Tick last) {
    std::string script = R"({"tick":0,"op":"blocks","from":[-9,-2,-9],"to":[9,-1,9],"block":"stone"}
{"tick":0,"op":"move","id":"a","at":[0,1,0]}
{"tick":0,"op":"start","id":"t","effect":"torch","anchor":"a"}
{"tick":0,"op":"collider","id":"c","vertices":[[-4,-1,-4],[-4,-1,4],[1,-0.5,0]],"triangles":[[0,1,2]],"anchor":"a"}
)";
    for (Tick tick = 1; tick <= last; ++tick) {
        const auto add = [&](const std::string& rest) {
            script += fmt::format("{{\"tick\":{},\"op\":{}}}\n", tick, rest);
        };
        add(fmt::format(R"("move","id":"a","at":[{},1,0])", tick % 7));
        if (tick % 10 == 0) {
            add(R"("emit","effect":"pop","at":[0,1,0])");
            add(fmt::format(R"("attractor","id":"w","at":[{},2,0],"radius":9,"strength":9)", tick % 30 / 10));
            add(fmt::format(R"("blocks","from":[-2,-1,-2],"to":[2,-1,2],"block":"{}")",
                            tick % 20 == 0 ? "air" : "stone"));
        }
    }
    return {{{"pop", R"({"burst": 4, "lifetime": 1.5, "gravity": 20, "velocity": {"spread": 2},
                         "collision": {"type": "bounce"}})"},
             {"torch", R"({"rate": 10, "lifetime": 1, "velocity": {"spread": 1}, "channels": 1})"}},
            script};
}

struct Killcam {
    explicit Killcam(Tick last, double seconds = 5, const CostLimits& cost_limits = {})
        : scene(changing_scene(last)), timeline(scene.source(), last), network(timeline) {
        network.rewind_seconds = seconds;
        network.cost_limits = cost_limits;
        client = &network.join({.delay = 30ms});
        viewer = client->viewer.get();
        network.start();
    }

    /// `pace` is the game's seconds in each real one.
    void play(Seconds time, double pace = 1) {
        for (; time > 1ms; time -= 50ms) {
            network.wait(50ms);
            viewer->play(pace * Seconds(50ms));
        }
    }

    [[nodiscard]] bool is_right() {
        script.seek(viewer->tick().value());
        return viewer->settled() && viewer->simulation().particle_count() != 0 &&
               digest(viewer->simulation()) == digest(script.simulation());
    }

    [[nodiscard]] double ticks_behind() {
        return network.server().history().tick().value() - viewer->moment();
    }

    Scene scene;
    Timeline timeline;
    Network network;
    Playhead script{open_source(scene.source()), {}};
    Network::Client* client = nullptr;
    Playhead* viewer = nullptr;
};

TEST_CASE("A viewer winds back, plays on at the game's pace, and returns to the present", "[rewind]") {
    Killcam game(600);
    Playhead& viewer = *game.viewer;
    game.play(8s);
    const double behind = game.ticks_behind();
    const Tick first = viewer.tick().value() - 100;
    CHECK(viewer.earliest() == first);
    REQUIRE(viewer.rewind(first));
    CHECK((viewer.is_rewound() && viewer.tick() == first && game.is_right()));

    // Its tick is soon older than the five seconds, and the link would have timed out twice over.
    for (int second = 1; second <= 12; ++second) {
        game.play(1s, 0.25);
        CHECK(viewer.moment() == Approx(first + 5 * second));
        CHECK(game.is_right());
    }
    for (const Tick tick : {first + 200, first, first + 41, first + 40}) {
        viewer.show(tick);
        CHECK((viewer.tick() == tick && game.is_right()));
    }
    viewer.show(first - 1);
    CHECK(viewer.tick() == first + 40);

    viewer.return_to_present();
    CHECK(!viewer.is_rewound());
    CHECK(game.network.server().history().tick().value() - viewer.present().tick().value() < 25);
    game.play(50ms);
    CHECK(game.ticks_behind() == Approx(behind).margin(0.5));
    CHECK(game.is_right());
    CHECK(viewer.counters().gaps == 0);
    game.play(50ms);
    CHECK(viewer.earliest() == viewer.tick().value() - 100);
}

TEST_CASE("A rewind that cannot be made changes nothing, and a seek alone never goes back", "[rewind]") {
    const double seconds = GENERATE(0.0, 2.0);
    Killcam game(200, seconds);
    Playhead& viewer = *game.viewer;
    CHECK(!viewer.rewind(0));
    REQUIRE(viewer.seek(150));
    for (const double tick : {-1.0, 0.0, 109.0, 151.0, 1e300}) {
        CHECK(!viewer.rewind(tick));
    }
    viewer.show(140);
    CHECK((!viewer.is_rewound() && viewer.tick() == 150U && game.is_right()));
    CHECK(viewer.rewind(110) == (seconds != 0));
}

TEST_CASE("A game that keeps its own delay returns to exactly the tick that it names", "[rewind]") {
    Killcam game(300);
    game.play(4s);
    REQUIRE(game.viewer->rewind(20));
    game.play(4s);
    game.viewer->return_to_present();
    const Tick named = game.network.server().history().tick().value() - 10;
    game.viewer->show(named);
    CHECK((game.viewer->tick() == named && game.is_right()));
}

TEST_CASE("A rewound viewer does not pass the present, and plays a timeline that has ended", "[rewind]") {
    Killcam game(100);
    game.play(3s);
    REQUIRE(game.viewer->rewind(40));
    game.play(1s, 8);
    CHECK((game.ticks_behind() >= 0 && game.ticks_behind() <= 2 && game.is_right()));
    game.play(2s);
    CHECK(game.viewer->ended());
    REQUIRE(game.viewer->rewind(30));
    CHECK((!game.viewer->ended() && game.is_right()));
}

TEST_CASE("The ticks on both sides of a gap are kept, but not those of another timeline", "[rewind]") {
    Killcam game(500, 20);
    Playhead& viewer = *game.viewer;
    game.play(3s);
    REQUIRE(viewer.rewind(30));
    game.client->conditions.down = true;
    game.play(7s, 0);
    game.client->conditions.down = false;
    game.play(3s, 0);
    REQUIRE(viewer.counters().gaps == 1);
    CHECK((viewer.tick() == 30U && game.is_right()));
    CHECK(!viewer.rewind(120));
    game.play(2s);
    CHECK((viewer.tick() > 200U && game.is_right()));
    CHECK((viewer.rewind(50) && game.is_right()));

    game.network.restart(game.timeline);
    game.network.start();
    game.play(2s);
    CHECK((!viewer.is_rewound() && game.ticks_behind() < 4 && game.is_right()));
    CHECK(!viewer.rewind(50));
    CHECK((viewer.rewind(viewer.earliest().value() + 5) && game.is_right()));
}

TEST_CASE("A killcam's camera does not move the place that the server serves", "[rewind]") {
    Killcam game(300);
    Playhead& viewer = *game.viewer;
    game.play(3s);
    REQUIRE(viewer.rewind(20));
    viewer.look({WorldLocation{"", Place::nearest({5000, 0, 0})}});
    game.play(3s);
    CHECK(viewer.simulation().particle_count() == 0);
    CHECK((viewer.complete() && !viewer.settled())); // nobody knows what was there
    CHECK(game.network.server().viewers().at(0).emitters > 0);
    viewer.look({WorldLocation{"", Place::nearest({20, 0, 0})}});
    game.play(1s);
    CHECK(game.is_right());

    viewer.look({WorldLocation{"", Place::nearest({5000, 0, 0})}});
    viewer.return_to_present();
    game.play(1s);
    CHECK(game.network.server().viewers().at(0).emitters == 0);
    REQUIRE(viewer.rewind(viewer.moment() - 60));
    viewer.look({});
    game.play(50ms);
    CHECK(game.is_right());
}

TEST_CASE("The past has an effect that came late, and one that has since been forgotten", "[rewind]") {
    const std::unique_ptr<Scene> scene = textured_scene(1, 100'000, 10);
    Timeline timeline(scene->source(), 200);
    for (const Entry& entry : timeline.frames[10].entries) {
        if (const auto* start = std::get_if<Start>(&entry)) {
            timeline.frames[130].entries.emplace_back(Drop{start->id});
        }
    }
    timeline.frames[135].fresh = true; // after which a viewer knows no effect
    Network network(timeline);
    network.rewind_seconds = 10;
    Network::Client& client = network.join({.bytes_per_second = 40'000});
    Playhead& viewer = *client.viewer;
    network.start();
    for (Tick tick = 0; tick < 150; ++tick) {
        network.wait(50ms);
        viewer.play(50ms);
        REQUIRE((viewer.tick() > 50U || viewer.simulation().particle_count() == 0));
    }
    REQUIRE(viewer.simulation().particle_count() == 0);

    Playhead script(timeline.source->reread(), {});
    for (const Tick tick : {20U, 40U, 45U, 120U}) { // a checkpoint was taken while it was pending
        CAPTURE(tick);
        REQUIRE((viewer.rewind(tick) && script.seek(tick) && viewer.settled()));
        CHECK(viewer.simulation().particle_count() != 0);
        CHECK(digest(viewer.simulation()) == digest(script.simulation()));
    }
}

TEST_CASE("A viewer keeps fewer seconds where its memory is short, and skips what it has lost", "[rewind]") {
    Killcam game(1500, 600, {.memory = 2 * limits::mebibyte});
    Playhead& viewer = *game.viewer;
    game.play(2s);
    REQUIRE(viewer.rewind(20));
    game.play(70s, 0);
    const Tick earliest = viewer.earliest().value();
    CHECK((earliest > 20 && earliest < 1300));
    game.play(50ms);
    CHECK((viewer.tick() >= earliest && game.is_right()));
}

} // namespace sparkwire::test::rewinding
