// What a game sees and hears of a viewer that it winds back.
#include "tests/support/match.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <cmath>

namespace sparkwire::test::killcam {

constexpr Seconds patience{60};

/// The digest of each of the next `count` ticks, with an event in every fifth.
std::map<Tick, std::uint64_t> play_live(Server& server, Viewer& viewer, int count) {
    std::map<Tick, std::uint64_t> digests;
    for (int i = 0; i < count; ++i) {
        if (i % 5 == 0) {
            server.emit("pop");
        }
        const Tick tick = server.advance();
        REQUIRE(viewer.settle(tick, patience));
        digests[tick] = viewer.digest();
    }
    return digests;
}

TEST_CASE("A killcam has the digests that were seen live, and the recording misses nothing", "[rewind]") {
    const bool over_udp = GENERATE(false, true);
    const Folder folder;
    Server server({.listen = "127.0.0.1:0", .driven = true});
    server.define("pop", EffectBuilder().burst(5).lifetime(1).spread(3));
    std::map<Tick, std::uint64_t> live;
    {
        const ViewerSettings settings{.record = folder.path("seen.swlog"), .rewind_seconds = 3};
        const auto viewer = over_udp ? std::make_unique<Viewer>(server.addresses().invitation, settings)
                                     : std::make_unique<Viewer>(server.admit("ana"), settings);
        CHECK(!viewer->earliest_tick());
        live = play_live(server, *viewer, 80);
        CHECK(viewer->earliest_tick() == 19U);
        CHECK(!viewer->settle(50, patience));
        CHECK_THROWS_WITH(viewer->rewind(std::nan("")), Catch::Contains("finite"));
        REQUIRE(viewer->rewind(19.5));
        CHECK(viewer->tick() == 19.5);
        for (Tick tick = 20; tick < 80; ++tick) {
            server.emit("pop");
            server.advance();
            REQUIRE(viewer->settle(tick, patience));
            REQUIRE(viewer->digest() == live[tick]);
        }
        viewer->look_from({500, 0, 0});
        CHECK(!viewer->settle(50, patience));
        viewer->look_from({});
        viewer->return_to_present();
        live.merge(play_live(server, *viewer, 5));
        CHECK(!viewer->rewound());
    }
    Viewer log(folder.path("seen.swlog"));
    for (const auto& [tick, digest] : live) {
        REQUIRE((log.settle(tick) && log.digest() == digest));
    }
    CHECK((log.rewind(30) && log.digest() == live[30] && !log.rewound()));
    CHECK(!log.rewind(31));
}

TEST_CASE("The seconds to keep are within their limit", "[rewind]") {
    const double seconds = GENERATE(-1.0, 601.0, std::nan(""));
    CHECK_THROWS_WITH(Viewer(LineSettings{}, {.rewind_seconds = seconds}), Catch::Contains("from 0 to 600"));
}

TEST_CASE("A killcam plays the past's sounds, and not those of the present that it hides", "[rewind]") {
    std::vector<Tick> heard;
    Server server({.driven = true});
    server.define("pop", bedrock({{"emitter_rate_instant", R"({"num_particles": 1})"},
                                  {"emitter_lifetime_events", R"({"creation_event": "bang"})"}},
                                 R"("events": {"bang": {"sound_effect": {"event_name": "bang"}}})"));
    Viewer viewer(server.admit("ana"), {.on_sound = [&](const Sound& sound) { heard.push_back(sound.tick); },
                                        .rewind_seconds = 5});
    play_live(server, viewer, 20);
    CHECK(std::exchange(heard, {}) == std::vector<Tick>{0, 5, 10, 15});
    REQUIRE(viewer.rewind(7));
    for (Tick tick = 8; tick < 18; ++tick) {
        server.emit("pop");
        server.advance();
        REQUIRE(viewer.settle(tick, patience));
    }
    CHECK(std::exchange(heard, {}) == std::vector<Tick>{10, 15});
    viewer.return_to_present();
    play_live(server, viewer, 3);
    CHECK(heard == std::vector<Tick>{30});
}

TEST_CASE("A killcam shows the server's copy of a prediction, and a local effect waits for the present",
          "[rewind]") {
    Match match({.link = {.delay = Seconds(0.03)}, .viewer = {.rewind_seconds = 5}});
    Viewer& viewer = match.viewer;
    match.define("smoke", EffectBuilder().burst(12).lifetime(20));
    viewer.define("own", R"({"burst": 1, "lifetime": 20})");
    const Event shot{.key = 7, .predicted_by = "ana"};
    viewer.emit("smoke", shot);
    match.server.emit("smoke", shot);
    const Tick thrown = match.tick + 1;
    viewer.start("own", {.key = 8});
    match.frames(30);
    CHECK(sprites_of(viewer).size() == 12 + 1);

    REQUIRE(viewer.rewind(thrown - 5));
    CHECK(sprites_of(viewer).empty());
    viewer.seek(thrown + 5);
    CHECK(sprites_of(viewer).size() == 12);
    viewer.emit("own");
    viewer.emit("own");
    CHECK(sprites_of(viewer).size() == 12 + 2);

    viewer.return_to_present();
    match.frame();
    CHECK(sprites_of(viewer).size() == 12 + 1);
    CHECK(viewer.cancel(8));
}

} // namespace sparkwire::test::killcam
