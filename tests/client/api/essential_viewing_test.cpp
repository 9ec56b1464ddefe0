// No setting of a viewer's takes anything from an essential effect.
#include "shared/effects/catalogue/builtin.hpp"
#include "tests/support/control.hpp"
#include "tests/support/match.hpp"
#include "tests/support/transfers.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::string screen_fields =
    R"("burst": 40, "lifetime": 9, "velocity": {"spread": 1}, "collision": "stop", "channels": 1, "texture": "puff")";
const std::map<std::string, std::string> screen_effects{
    {"screen", R"({"essential": true, "priority": 0, )" + screen_fields + "}"},
    {"haze", R"({"priority": 9, )" + screen_fields + "}"}};
const std::string screen_and_haze =
    R"({"tick":0,"op":"attractor","id":"a","at":[0,0,0],"radius":9,"strength":1}
{"tick":1,"op":"emit","effect":"screen"}
{"tick":2,"op":"emit","effect":"haze"}
)";

std::size_t particles_named(const Simulation& simulation, const std::string& effect) {
    std::size_t count = 0;
    for (const auto& pool : simulation.pools()) {
        count += pool->name() == effect ? pool->size() : 0;
    }
    return count;
}

} // namespace

TEST_CASE("Essential particles are under no cap, and take no room from others", "[essential]") {
    Caps caps = GENERATE(Caps{.particles = 10}, Caps{.per_emitter = 10}, Caps{.layers = {10}},
                         Caps{.colliding = 10}, Caps{.attractor_pairs = 10});
    caps.policy = GENERATE(Policy::thin, Policy::drop_new, Policy::evict_oldest);
    Playing playing(screen_effects, screen_and_haze, {.caps = caps});
    playing.at(5);
    CHECK(particles_named(playing.simulation(), "screen") == 40);
    CHECK(particles_named(playing.simulation(), "haze") >= 9);
    CHECK(particles_named(playing.simulation(), "haze") <= 10);
}

TEST_CASE("A viewer's own off and byte rate leave essential effects on, and the server's off does not",
          "[essential]") {
    std::string script;
    for (int event = 0; event < 200; ++event) {
        script += R"({"tick":20,"op":"emit","effect":"haze"}
{"tick":20,"op":"emit","effect":"screen","count":1}
)";
    }
    const Scene scene(screen_effects, script + R"({"tick":200,"op":"viewer","off":true})");
    const Timeline timeline(scene.source(), 220);
    const bool is_off = GENERATE(false, true);
    Network network(timeline);
    Playhead& viewer =
        *network.join({}, {.caps = {.byte_rate = limits::least_byte_rate, .off = is_off}}).viewer;
    network.start();
    REQUIRE(viewer.seek(190));
    CHECK(particles_named(viewer.simulation(), "screen") == 200);
    CHECK(viewer.counters().withheld == (is_off ? 0 : 200));
    CHECK(viewer.history().size() == 200);
    viewer.seek(199);
    viewer.step();
    CHECK(viewer.history().size() == 0);
}

TEST_CASE("A low byte rate does not hold up an essential effect's texture", "[essential]") {
    const bool is_essential = GENERATE(false, true);
    const std::unique_ptr<Scene> scene = textured_scene(1, 40'000, 0);
    scene->folder().write("e0.json", is_essential ? R"({"rate": 10, "texture": "0.png", "essential": true})"
                                                  : R"({"rate": 10, "texture": "0.png"})");
    const Timeline timeline(scene->source(), 100);
    Network network(timeline);
    const Network::Client& client = network.join({}, {.caps = {.byte_rate = limits::least_byte_rate}});
    network.start();
    network.wait(Seconds(2));
    CHECK((client.sent_bytes > 40'000) == is_essential);
}

TEST_CASE("A low byte rate does not keep back the level that essential smoke lands on", "[essential]") {
    SeededRandom random(1);
    std::string heights = "0";
    for (int vertex = 1; vertex < 64 * 64; ++vertex) {
        heights += "," + std::to_string(random.between(-2, -1));
    }
    const Scene scene(
        {{"smoke", R"({"burst": 9, "lifetime": 9, "collision": "stop", "essential": true})"},
         {"spark", R"({"burst": 1, "lifetime": 9})"}},
        R"({"tick":0,"op":"collider","id":1,"at":[-9,0,-9],"heightfield":{"columns":64,"heights":[)" +
            heights + R"(]}}
                      {"tick":0,"op":"emit","effect":"smoke"}
                      {"tick":50,"op":"emit","effect":"spark"})");
    const Timeline timeline(scene.source(), 200);
    Network network(timeline);
    const Network::Client& client = network.join({}, {.caps = {.byte_rate = 2000}});
    network.start();
    const Instant began = network.now();
    REQUIRE(client.viewer->seek(60));
    CHECK(network.now() - began < Seconds(4));
    CHECK(client.sent_bytes > 20'000);
    CHECK(client.viewer->simulation().particle_count() == 10); // nor is the spark withheld on that account
}

TEST_CASE("Essential emitters are rebuilt first, and at once when caps change", "[essential][rebuild]") {
    const Scene scene(screen_effects, screen_and_haze);
    Playhead viewer(open_source(scene.source()), {.rebuild_steps = 100'000});
    for (int frame = 0; frame < 10'000 && !viewer.complete(); ++frame) {
        viewer.show(150);
        REQUIRE(particles_named(viewer.simulation(), "haze") <=
                particles_named(viewer.simulation(), "screen"));
    }
    viewer.look({.caps = {.particles = 500}});
    viewer.show(150);
    CHECK(particles_named(viewer.simulation(), "screen") == 40);
    CHECK(particles_named(viewer.simulation(), "haze") == 0);
}

TEST_CASE("A texture pack, a budget and a draw distance leave an essential effect's sprites alone",
          "[essential]") {
    const Scene scene(screen_effects, screen_and_haze);
    const Folder pack;
    pack.write("puff.png", find_builtin("textures/dot.png")->content);
    Viewer plain(scene.script(), {.effects = scene.source().effects});
    Viewer viewer(scene.script(),
                  {.caps = {.particles = 10}, .effects = scene.source().effects, .textures = pack.path()});
    REQUIRE(viewer.settle(5));
    REQUIRE(plain.settle(5));
    const View far_view{.eye = {0, 0, 50}};
    CHECK(viewer.draw_list(far_view, 1, {.distance = 5}).sprites().size() == 40);

    const DrawList& list = viewer.draw_list(far_view, 1);
    CHECK(list.sprites().size() > 40);
    REQUIRE(list.materials().size() == 2);
    for (const Material& material : list.materials()) {
        const bool is_original =
            viewer.texture(material).value().pixels == plain.texture(material).value().pixels;
        CHECK(is_original == material.essential);
    }
    CHECK(list.materials()[0].essential != list.materials()[1].essential);
}

TEST_CASE("A prediction of an essential effect gives way to the server's event", "[essential]") {
    Match match({.viewer = {.caps = {.off = true}}});
    const EffectBuilder screen = EffectBuilder{}.essential().burst(1).lifetime(9).velocity({1, 0, 0});
    match.viewer.define("screen", screen);
    match.server.define("screen", screen);
    match.viewer.emit("screen", {.key = 1});
    match.frames(Match::frame_rate);
    REQUIRE(places_of(match.viewer).size() == 1);
    match.server.emit("screen", {.key = 1, .predicted_by = "ana"});
    match.frames(Match::frame_rate);
    REQUIRE(match.settle());
    // The prediction is a second older, and so a block further on.
    const std::vector<Float3> places = places_of(match.viewer);
    REQUIRE(places.size() == 1);
    CHECK(places[0][0] < 1.9F);
}

TEST_CASE("A server sends the assets of its essential effects before they are played", "[essential]") {
    const Scene scene({{"screen", R"({"burst": 1, "occlusion": 0.5, "texture": "puff"})"},
                       {"thicker", R"({"extends": "screen", "burst": 2})"},
                       {"haze", R"({"burst": 3})"}},
                      "");
    ControlFixture fixture({.effects = {scene.folder().path()}, .driven = true});
    ControlClient game(fixture, "");
    game.ask(R"({"op":"define","effect":"flash","as":{"burst":4,"essential":true}}
{"op":"define","effect":"secret","as":{"burst":5,"essential":true},"preload":false}
{"op":"tick"})");
    Feed feed({.caps = {.byte_rate = limits::least_byte_rate, .off = true}}, 0);
    ByteBudget spent;
    spent.set_rate(limits::least_byte_rate);
    spent.spend(limits::least_byte_rate);
    std::set<std::string> named;
    for (const Entry& entry : feed.next(fixture.service.distributor().history(), &spent).entries) {
        if (const auto* define = std::get_if<Define>(&entry); define != nullptr && define->preload) {
            named.insert(define->name);
        }
    }
    CHECK(named == std::set<std::string>{"flash", "screen", "thicker"});
}
