#include "shared/effects/catalogue/catalogue.hpp"
#include "tests/support/network.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::map<std::string, std::string> torch_effect{
    {"torch", R"({"rate": 20, "lifetime": 1, "reach": 2})"}};

Viewpoint standing_at(double x, const std::string& viewer = "", const std::string& world = "") {
    return {WorldLocation{world, Place::nearest({x, 0, 0})}, viewer};
}

/// The x of every place in these frames.
std::set<double> places_in(const std::vector<Frame>& frames) {
    std::set<double> places;
    const auto on_history = [&](const EmitterHistory& history) {
        places.insert(history.start.place.coordinate(0));
        for (const Sample& sample : history.path) {
            places.insert(sample.place.coordinate(0));
        }
    };
    const Cases cases{on_history, [&](const Start& start) { places.insert(start.place.coordinate(0)); },
                      [&](const Move& move) { places.insert(move.place.coordinate(0)); },
                      [](const auto& /*other*/) {}};
    for (const Frame& frame : frames) {
        for (const Entry& entry : frame.entries) {
            std::visit(cases, entry);
        }
    }
    return places;
}

} // namespace

TEST_CASE("An emitter is seen in its own world, from within its view distance and reach", "[visibility]") {
    const std::string script = R"({"tick":0,"op":"start","id":"a","effect":"torch","world":"cave"})";
    const auto sees = [&](const Viewpoint& viewpoint) {
        return !Playing(torch_effect, script, viewpoint).at(9).empty();
    };
    CHECK(sees(standing_at(-130, "", "cave")));
    CHECK(!sees(standing_at(-130.01, "", "cave")));
    CHECK(!sees(standing_at(0)));
    Viewpoint filming = standing_at(1e6, "", "cave");
    filming.caps.film = true;
    CHECK(sees(filming));
}

TEST_CASE("Reach covers where an effect's particles go, and is the default where that is unknown",
          "[visibility]") {
    const auto reach = [](const std::string& effect) {
        return Catalogue({}, 20).load(EffectFile(Json::parse(effect, {}))).effect->reach;
    };
    const std::string thrown =
        R"({"burst": 500, "lifetime": 2, "shape": {"type": "sphere"}, "velocity": {"spread": [0, 5]}, "gravity": 10})";
    double furthest = 0;
    for (const Particle& particle : Playing(thrown).at(39)) {
        furthest =
            std::max(furthest, std::hypot(particle.position[0], particle.position[1], particle.position[2]));
    }
    CHECK((reach(thrown) >= furthest && reach(thrown) < 1.2 * furthest));
    CHECK(reach(R"({"burst": 1, "velocity": {"spread": "v.speed"}})") == 128);
}

TEST_CASE("Smoke stays when its torch teleports, and goes on in another world with its anchor",
          "[visibility]") {
    const std::string script = R"({"tick":0,"op":"move","id":"p","at":[0,0,0]}
        {"tick":0,"op":"start","id":"a","effect":"torch","anchor":"p"}
        {"tick":30,"op":"move","id":"p","at":[5000,0,0]}
        {"tick":60,"op":"move","id":"p","at":[0,0,0],"world":"cave"})";
    Playing left(torch_effect, script);
    CHECK(std::ranges::count(left.at(40), 0, [](const Particle& p) { return p.position[0]; }) == 9);
    CHECK(left.at(50).empty());
    CHECK(Playing(torch_effect, script, standing_at(0, "", "cave")).at(65).size() == 5);
}

TEST_CASE("A hidden player's path is never sent, not even in catching up", "[visibility]") {
    // The player is at x = tick, and hidden from ana before tick 30 and from tick 50. A torch that she could
    // see was stopped at tick 10, and its smoke is still in the air when he hides.
    std::string script = R"({"tick":0,"op":"move","id":"p","at":[0,0,0]}
        {"tick":0,"op":"start","id":"secret","effect":"torch","anchor":"p","to":{"except":"ana"}}
        {"tick":9,"op":"move","id":"p","at":[9,0,0]}
        {"tick":9,"op":"start","id":"open","effect":"torch","anchor":"p"}
        {"tick":10,"op":"stop","id":"open"}
        {"tick":30,"op":"audience","id":"secret","to":"everyone"}
        {"tick":50,"op":"audience","id":"secret","to":{"viewers":["bo"]}})"
                         "\n";
    for (int tick = 1; tick < 70; ++tick) {
        script += fmt::format(R"({{"tick":{0},"op":"move","id":"p","at":[{0},0,0]}})"
                              "\n",
                              tick);
    }
    const Timeline timeline(Scene(torch_effect, script).source(), 70);
    for (const Tick joins : {0, 20, 35, 55}) {
        Network network(timeline);
        network.fast_forward(joins);
        Network::Client& ana = network.join({}, standing_at(0, "ana"));
        Network::Client& bo = network.join({}, standing_at(0, "bo"));
        network.start();
        while (ana.viewer->step() && bo.viewer->step()) {
        }
        CAPTURE(joins);
        CHECK(std::ranges::all_of(places_in(ana.frames),
                                  [](double x) { return x == 9 || (x >= 30 && x < 50); }));
        CHECK(places_in(ana.frames).contains(30) == (joins < 50));
        CHECK(places_in(bo.frames).contains(60));
    }
}

TEST_CASE("A server sends only what is near, and pacing about at the edge sends nothing twice",
          "[visibility]") {
    const Timeline timeline(
        Scene(torch_effect, R"({"tick":0,"op":"start","id":"a","effect":"torch","at":[1000,0,0]})").source(),
        400);
    Network network(timeline);
    Network::Client& client = network.join();
    network.start();
    client.viewer->seek(40);
    CHECK(places_in(client.frames).empty());

    std::size_t times_seen = 0;
    for (Tick tick = 60; tick <= 400; tick += 20) {
        const bool in_range = tick % 40 == 0;
        client.viewer->look(standing_at(in_range ? 872 : 820));
        client.viewer->seek(tick);
        REQUIRE(client.viewer->settled());
        CHECK(client.viewer->simulation().particle_count() == (in_range ? 20 : 0));
        times_seen += in_range ? 1 : 0;
    }
    const auto has_history = [](const Frame& frame) {
        return !frame.entries.empty() && std::holds_alternative<EmitterHistory>(frame.entries.back());
    };
    CHECK(times_seen == 9);
    CHECK(std::ranges::count_if(client.frames, has_history) == 1);
}

TEST_CASE("The switch for everyone beats a viewer's own terms, and effects come back as they would have been",
          "[visibility]") {
    const std::string start = R"({"tick":0,"op":"start","id":"a","effect":"torch"})";
    Playing switched(torch_effect, start + R"(
        {"tick":0,"op":"viewer","id":"ana","off":false}
        {"tick":10,"op":"viewer","off":true}
        {"tick":40,"op":"viewer","off":false})",
                     standing_at(0, "ana"));
    CHECK(switched.at(10).empty());
    CHECK((switched.at(40) == Playing(torch_effect, start).at(40)));
}

TEST_CASE("Redefining an effect changes new emitters only", "[visibility]") {
    const auto particles = Playing(torch_effect, R"({"tick":0,"op":"start","id":"a","effect":"torch"}
        {"tick":5,"op":"define","effect":"torch","as":{"rate":20,"size":3}}
        {"tick":5,"op":"start","id":"b","effect":"torch"})")
                               .at(30);
    CHECK(particles.size() == 40);
    CHECK(std::ranges::all_of(particles,
                              [](const Particle& p) { return p.size[0] == (p.emitter == 1 ? 0.2F : 3); }));
}

TEST_CASE("History keeps an event only while it may have particles", "[visibility]") {
    const Timeline timeline(
        Scene({{"pop", R"({"burst": 1, "lifetime": 0.5})"}}, R"({"tick":0,"op":"emit","effect":"pop"})")
            .source(),
        10);
    History history(timeline.source->assets());
    for (const Frame& frame : timeline.frames) {
        history.record(frame);
        CHECK(history.size() == (frame.tick < 10 ? 1 : 0));
    }
}

TEST_CASE("The horizon and the reach follow the size of an event's parameters", "[visibility]") {
    const Timeline timeline(
        Scene({{"e", R"({"burst": "v.count", "lifetime": "v.life", "velocity": {"spread": "v.speed"}})"}},
              R"({"tick":0,"op":"emit","effect":"e","params":{"life":0.5,"speed":3,"count":1}}
                                     {"tick":0,"op":"emit","effect":"e","params":{"life":0.9,"speed":2,"count":9999}}
                                     {"tick":0,"op":"emit","effect":"e","params":{"life":10,"speed":3}})")
            .source(),
        0);
    History history(timeline.source->assets());
    history.record(timeline.frames[0]);
    CHECK(history.find(1)->definition == history.find(2)->definition);
    CHECK(history.find(1)->definition->horizon == 20);
    CHECK(history.find(1)->definition->effect.reach == 5);
    CHECK(history.find(3)->definition->horizon == 16 * 20);
}

TEST_CASE("An anchor's audience hides all that follows it, even what has been stopped", "[visibility]") {
    Playing playing({{"halo", R"({"burst": 3, "lifetime": 9, "attached": true})"}},
                    R"({"tick":0,"op":"move","id":"player","at":[0,0,0]}
                       {"tick":0,"op":"start","id":"a","effect":"halo","anchor":"player"}
                       {"tick":0,"op":"emit","effect":"halo","anchor":"player"}
                       {"tick":1,"op":"stop","id":"a"}
                       {"tick":5,"op":"audience","id":"player","to":{"viewers":["ana"]}})");
    CHECK(playing.at(4).size() == 6);
    CHECK(playing.at(5).empty());
}

TEST_CASE("A stopped emitter can be removed, and one that has ended does not play again in a new world",
          "[visibility]") {
    const std::map<std::string, std::string> effects{{"pop", R"({"burst": 3, "lifetime": 1})"}};
    CHECK(Playing(effects, R"({"tick":0,"op":"start","id":"a","effect":"pop"}
                              {"tick":1,"op":"stop","id":"a"}
                              {"tick":2,"op":"remove","id":"a"})")
              .counts(2) == std::vector<std::size_t>{3, 3, 0});
    CHECK(Playing(effects, R"({"tick":0,"op":"start","id":"a","effect":"pop","world":"cave"}
                              {"tick":40,"op":"move","id":"a","at":[0,0,0],"world":""})")
              .at(41)
              .empty());
}

TEST_CASE("A viewer that moves gains events within one margin, and loses them beyond two", "[visibility]") {
    constexpr Tick last = 150;
    const double margin = GENERATE(0, 32);
    SeededRandom rng(1);
    std::string script = R"({"tick":0,"op":"define","effect":"near","range":20,"as":{"burst":1,"lifetime":1}}
{"tick":0,"op":"define","effect":"far","range":190,"as":{"burst":1,"lifetime":2}})";
    for (Tick event = 0; event < 10 * last; ++event) {
        const std::array at{rng.between(-400, 400), rng.between(-9, 9), rng.between(-100, 100)};
        script += fmt::format("\n{{\"tick\":{},\"op\":\"emit\",\"effect\":\"{}\",\"at\":[{},{},{}]}}",
                              event / 10, event % 3 == 0 ? "far" : "near", at[0], at[1], at[2]);
    }
    const Timeline timeline(Scene({}, script).source(), last);
    History history(timeline.source->assets());
    Interest interest({}, margin);
    std::vector<Start> events;
    std::set<Id> expected;
    double x = 0;
    for (const Frame& frame : timeline.frames) {
        x = rng.chance(0.1) ? rng.between(-600, 600) : rng.chance(0.5) ? x + rng.between(-30, 30) : x;
        interest.set_viewpoint(standing_at(x));
        history.record(frame);
        interest.follow(history);
        for (const Entry& entry : frame.entries) {
            if (const auto* start = std::get_if<Start>(&entry)) {
                events.push_back(*start);
            }
        }
        for (const Start& event : events) {
            const TrackedEmitter* tracked = history.find(event.id);
            const double apart = distance(event.place.position(), Place::nearest({x, 0, 0}).position());
            if (tracked == nullptr || apart > tracked->range() + 2 * margin) {
                expected.erase(event.id);
            } else if (apart <= tracked->range() + margin) {
                expected.insert(event.id);
            }
        }
        std::set<Id> had;
        for (const TrackedEmitter* tracked : interest.members(history)) {
            had.insert(tracked->history.start.id);
        }
        CAPTURE(margin, frame.tick);
        REQUIRE(had == expected);
        REQUIRE(interest.size() == expected.size());
    }
}
