// The sounds, contacts and deaths that a viewer tells its host of.
#include "sparkwire/workers.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/match.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>

namespace sparkwire::test::sounds {
namespace {

using namespace std::chrono_literals;

/// Stone where x is below 0 and sand elsewhere, with its top at a height of 0.
const std::string two_floors = R"({"tick":0,"op":"blocks","from":[-16,-1,-16],"to":[-1,-1,16],"block":"stone"}
{"tick":0,"op":"blocks","from":[0,-1,-16],"to":[16,-1,16],"block":"sand"}
)";

std::string emit_at(const std::string& at, Tick tick = 0) {
    return fmt::format("{{\"tick\":{},\"op\":\"emit\",\"effect\":\"e\",\"at\":[{}]}}\n", tick, at);
}

std::vector<Sound> heard_in(const Scene& scene, Tick last, const Jobs& jobs = {}) {
    std::vector<Sound> heard;
    Playhead viewer(open_source(scene.source()),
                    {.on_sound = [&](const Sound& sound) { heard.push_back(sound); }, .jobs = jobs});
    while (viewer.tick() < last && viewer.step()) {
    }
    return heard;
}

std::vector<Sound> heard_of(const std::string& effect, const std::string& script, Tick last = 30) {
    return heard_in({{{"e", effect}}, script}, last);
}

/// "a@3 b@10 ", in order of tick and name.
std::string summary(const std::vector<Sound>& heard) {
    std::multiset<std::pair<Tick, std::string>> sorted;
    for (const Sound& sound : heard) {
        sorted.emplace(sound.tick, sound.name);
    }
    std::string text;
    for (const auto& [tick, name] : sorted) {
        text += fmt::format("{}@{} ", name, tick);
    }
    return text;
}

/// It falls half a block in a tick.
std::string pebble(const std::string& sub_emitters, const std::string& collision = R"("remove")") {
    return R"({"burst": 1, "velocity": [0, -10, 0], "collision": )" + collision + R"(, "sub_emitters": [)" +
           sub_emitters + "]}";
}

} // namespace

TEST_CASE("A native effect's sound comes as each cycle begins", "[sounds]") {
    CHECK(summary(heard_of(R"({"burst": 3, "sound": "a"})", emit_at("0,0,0", 2))) == "a@2 ");
    CHECK(summary(heard_of(R"({"rate": 9, "delay": 0.25, "duration": 0.5, "loop": true, "sound": "a"})",
                           R"({"tick":0,"op":"start","id":"x","effect":"e"})")) == "a@5 a@20 ");
    CHECK(summary(heard_of(R"({"sound": "a", "emitters": [{"burst": 1, "delay": 0.5, "sound": "b"}]})",
                           emit_at("0,0,0"))) == "a@0 b@10 ");
    const EffectBuilder built = EffectBuilder().burst(1).lifetime(0.22).sound("a").sound("death", "b");
    CHECK(summary(heard_of(built.amount().json(), emit_at("0,0,0"))) == "a@0 b@4 ");
}

TEST_CASE("A contact is told with its place, its normal, its surface and its speed", "[sounds]") {
    const std::vector<Sound> heard =
        heard_of(pebble(R"({"on": "contact", "sound": "hit"})"), two_floors + emit_at("-3,1.25,2"));
    REQUIRE(summary(heard) == "hit@2 ");
    CHECK(distance(heard[0].position, {-3, 0, 2}) < 0.01);
    CHECK((heard[0].normal == Float3{0, 1, 0} && heard[0].speed == 10));
    CHECK((heard[0].surface == "stone" && heard[0].effect == "e"));
}

TEST_CASE("A death in the air has no normal and no surface", "[sounds]") {
    const std::vector<Sound> heard = heard_of(pebble(R"({"on": "death", "sound": "end"})"), emit_at("0,0,0"));
    REQUIRE(heard.size() == 1);
    CHECK(distance(heard[0].position, {0, -10, 0}) < 0.01);
    CHECK((heard[0].normal == Float3{0, 0, 0} && heard[0].surface.empty() && heard[0].speed == 10));
}

TEST_CASE("A trigger can be limited to some surfaces, to all others, or to a speed", "[sounds]") {
    const std::string effect = pebble(R"({"on": "contact", "surface": "stone", "sound": "stone"},
        {"on": "contact", "surface": ["glass", "sand"], "sound": "list"},
        {"on": "death", "surface": {"except": "stone"}, "sound": "other"},
        {"on": "contact", "min_speed": 11, "sound": "fast"})");
    CHECK(summary(heard_of(effect, two_floors + emit_at("-3,1.25,0"))) == "stone@2 ");
    CHECK(summary(heard_of(effect, two_floors + emit_at("3,1.25,0"))) == "list@2 other@2 ");
    CHECK(heard_of(effect, two_floors + emit_at("3,50,0")).empty());
    CHECK_THAT(error_of([] {
                   Playing(
                       R"({"burst": 1, "sub_emitters": [{"on": "death", "surface": "a", "sound": "b"}]})");
               }),
               Catch::Contains(R"(has a "collision")"));
}

TEST_CASE("An expression can test the surface that a particle last touched", "[sounds]") {
    const std::string effect =
        R"j({"burst": 1, "velocity": [0, -10, 0], "size": "1 + q.last_surface('glass', 'stone')",
        "collision": {"type": "bounce", "restitution": 1}})j";
    Playing on_stone = Playing::script(effect, two_floors + emit_at("-3,1.25,0"));
    CHECK(on_stone.at(1).at(0).size[0] == 1);
    const Particle bounced = on_stone.at(9).at(0);
    CHECK((bounced.size[0] == 2 && bounced.position[1] > 3));
    const Particle on_sand = Playing::script(effect, two_floors + emit_at("3,1.25,0")).at(9).at(0);
    CHECK(on_sand.size[0] == 1);
}

TEST_CASE("A slope gives its normal and its surface, and aligned children stay on the side that was hit",
          "[sounds]") {
    // The plane 3x + 4y = 0, facing either way.
    const std::string corners = GENERATE("0,1,2", "0,2,1");
    const std::string script =
        R"({"tick":0,"op":"collider","id":"ramp","surface":"metal","vertices":[[-8,6,-9],[-8,6,9],[8,-6,0]],"triangles":[[)" +
        corners + "]]}\n" + emit_at("0.3,1.1,0");
    const std::string effect = pebble(R"({"on": "contact", "surface": "metal", "sound": "ping", "align": true,
        "effect": {"burst": 1, "velocity": [0, 5, 0], "collision": "stop"}})");
    const std::vector<Sound> heard = heard_of(effect, script);
    REQUIRE(heard.size() == 1);
    const Sound& ping = heard[0];
    CHECK(ping.surface == "metal");
    CHECK(distance(ping.position, {0.3, -0.225, 0}) < 0.005);
    CHECK(distance({ping.normal[0], ping.normal[1], ping.normal[2]}, {0.6, 0.8, 0}) < 1e-5);
    const Particle child = Playing::script(effect, script).at(ping.tick + 3).at(0);
    CHECK(distance(child.position, {0.3 + 0.6, -0.225 + 0.8, 0}) < 0.02);
}

TEST_CASE("A sound changes no particle", "[sounds]") {
    const auto particles = [](const std::string& sound) {
        return Playing("{" + sound + R"("burst": 3, "lifetime": 0.1, "sub_emitters": [{)" + sound +
                       R"("on": "death", "effect": {"burst": 2, "velocity": {"spread": 3}}}]})")
            .at(8);
    };
    CHECK(particles("").size() == 6);
    CHECK((particles(R"("sound": "a", )") == particles("")));
}

TEST_CASE("A tick has only so many sounds, the highest priority first, with any threads", "[sounds]") {
    const Scene scene(
        {{"e", R"({"burst": 12000, "lifetime": 0.07, "sub_emitters": [{"on": "death", "sound": "drop"}]})"},
         {"f", R"({"extends": "e", "burst": 9000})"},
         {"g", R"({"extends": "e", "burst": 5, "priority": 6})"}},
        emit_at("0,0,0") + R"({"tick":0,"op":"emit","effect":"f"}
{"tick":0,"op":"emit","effect":"g"})");
    const std::vector<Sound> heard = heard_in(scene, 2);
    CHECK(heard.size() == limits::sounds_per_tick);
    CHECK(std::ranges::count(heard, "g", &Sound::effect) == 5);
    Workers workers(3);
    CHECK((heard_in(scene, 2, workers.jobs()) == heard));
}

TEST_CASE("A seek tells of nothing before its tick, and steady sounds allocate nothing", "[sounds]") {
    const Scene scene(
        {{"e",
          R"({"rate": 20, "lifetime": 0.2, "sub_emitters": [{"on": "death", "sound": "a name too long to be kept in place"}]})"}},
        R"({"tick":0,"op":"start","id":"x","effect":"e"})");
    const Timeline timeline(scene.source(), 130);
    std::vector<Tick> ticks;
    ticks.reserve(100);
    ViewerSimulation viewer(timeline.source->assets(), {.sound_memory = 10},
                            [&](const Sound& sound) { ticks.push_back(sound.tick); });
    for (Tick tick = 0; tick <= 80; ++tick) {
        viewer.record(timeline.frames[tick]);
    }
    viewer.start_over(80);
    viewer.rebuild_all();
    CHECK(ticks == std::vector<Tick>{80});
    for (Tick tick = 81; tick <= 110; ++tick) {
        viewer.play(timeline.frames[tick]);
    }
    const std::size_t before = allocations();
    for (int guess = 0; guess < 15; ++guess) {
        viewer.guess();
    }
    CHECK(allocations() == before);
    CHECK(ticks.size() == 31 + 5); // a guess is told only once it is about to be forgotten
}

TEST_CASE("A viewer whose frames are late tells of exactly the sounds that a punctual one does", "[sounds]") {
    // The floor rises and falls, events are shorter than the delay, and an emitter is stopped and removed.
    std::string script = two_floors + R"({"tick":0,"op":"start","id":"x","effect":"rain","at":[0,3,0]}
{"tick":43,"op":"stop","id":"x"}
{"tick":46,"op":"remove","id":"x"}
)";
    for (Tick tick = 3; tick < 50; tick += 5) {
        script +=
            emit_at("2,0.75,0", tick) +
            fmt::format(
                "{{\"tick\":{},\"op\":\"blocks\",\"from\":[-1,1,-1],\"to\":[0,1,0],\"block\":\"{}\"}}\n",
                tick, tick % 2 == 0 ? "slab" : "air");
    }
    const Scene scene(
        {{"rain", R"({"rate": 30, "lifetime": 0.6, "velocity": [0, -10, 0], "collision": "remove",
                            "sub_emitters": [{"on": "death", "sound": "drip"}]})"},
         {"e", R"({"extends": "rain", "rate": null, "burst": 1, "lifetime": 0.1, "sound": "shot"})"}},
        script);
    constexpr Tick last = 63;
    std::vector<Sound> expected = heard_in(scene, last);
    REQUIRE(expected.size() > 60);

    const Tick batch = GENERATE(1U, 3U, 9U);
    const Timeline timeline(scene.source(), last);
    std::vector<Sound> heard;
    ViewerSimulation viewer(timeline.source->assets(), {.sound_memory = sound_memory(default_tick_rate)},
                            [&](const Sound& sound) { heard.push_back(sound); });
    viewer.play(timeline.frames[0]);
    for (Tick first = 1; first <= last; first += batch) {
        for (Tick tick = first; tick < first + batch; ++tick) {
            viewer.guess();
        }
        for (Tick tick = first; tick < first + batch; ++tick) {
            viewer.record(timeline.frames[tick]);
            viewer.follow();
        }
        viewer.rebuild_all();
    }
    CHECK(summary(heard) == summary(expected));
    CHECK((heard == expected));
}

TEST_CASE("A predicted contact is told once, with its surface", "[sounds]") {
    Names surfaces;
    Match match({.viewer = {.on_sound = [&](const Sound& sound) { surfaces.push_back(sound.surface); }}});
    match.server.submit(R"({"op":"blocks","at":[0,-1,0],"block":"stone"})");
    match.define("e",
                 EffectBuilder().burst(1).velocity({0, -10, 0}).collision("stop").sound("contact", "hit"));
    match.frames(60);
    surfaces.clear();
    match.viewer.emit("e", {.at = {0.5, 1, 0.5}, .key = 1});
    match.frames(9);
    match.server.emit("e", {.at = {0.5, 1, 0.5}, .key = 1, .predicted_by = "ana"});
    match.frames(60);
    CHECK(surfaces == Names{"stone"});
}

} // namespace sparkwire::test::sounds
