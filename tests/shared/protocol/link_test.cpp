// A server and its viewers on simulated links.
#include "shared/effects/assets/image.hpp"
#include "shared/platform/file.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "tests/support/network.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;
using namespace std::chrono_literals;

namespace {

const std::map<std::string, std::string> link_effects{
    {"pop", R"({"params": {"count": 3}, "burst": "v.count", "lifetime": 2, "velocity": {"spread": 1}})"},
    {"torch", R"({"rate": 30, "lifetime": [0.5, 2], "velocity": {"spread": 1}})"}};

/// Torches on anchors that move every tick, and an event each tick.
std::string busy_script(Tick last) {
    std::string script;
    for (Tick tick = 0; tick <= last; ++tick) {
        for (int player = 0; player < 3; ++player) {
            script += fmt::format(R"({{"tick":{},"op":"move","id":{},"at":[{},{},0]}})"
                                  "\n",
                                  tick, player, tick % 50, player);
            script +=
                tick != 0
                    ? ""
                    : fmt::format(R"({{"tick":0,"op":"start","id":"t{0}","effect":"torch","anchor":{0}}})"
                                  "\n",
                                  player);
        }
        script += fmt::format(R"({{"tick":{},"op":"emit","effect":"pop"}})"
                              "\n",
                              tick);
    }
    return script;
}

/// Plays in frames of 10 ms.
void play_for(
    Network& network, Playhead& viewer, Seconds time, const std::function<void()>& each = [] {}) {
    for (; time > 0s; time -= 10ms) {
        network.wait(10ms);
        viewer.play(10ms);
        each();
    }
}

bool matches_offline(const Playhead& viewer, const Scene& scene) {
    Playhead offline(open_source(scene.source()), {});
    while (offline.tick() < viewer.tick() && offline.step()) {
    }
    return viewer.settled() && viewer.simulation().particle_count() != 0 &&
           digest(viewer.simulation()) == digest(offline.simulation());
}

/// The bytes that the server sends for ticks 20 to 119, once effects have arrived.
std::size_t bytes_for(const std::string& script, const Viewpoint& viewpoint = {}) {
    const Timeline timeline(Scene(link_effects, script).source(), 200);
    Network network(timeline);
    Network::Client& client = network.join({.delay = 1ms}, viewpoint);
    network.start();
    client.viewer->seek(19);
    const std::size_t before = client.sent_bytes;
    client.viewer->seek(119);
    return client.sent_bytes - before;
}

double moment_of(const Playhead& viewer) {
    return viewer.tick().value_or(0) + double{viewer.fraction()} - 1;
}

} // namespace

TEST_CASE("An event of 10,000 particles costs the bytes of one of 10", "[transport]") {
    const auto event = [](int count) {
        return fmt::format(R"({{"tick":0,"op":"emit","effect":"pop"}})"
                           "\n"
                           R"({{"tick":50,"op":"emit","effect":"pop","params":{{"count":{}}}}})",
                           count);
    };
    CHECK(bytes_for(event(10'000)) == bytes_for(event(10)));
    CHECK(bytes_for(event(10)) > bytes_for(""));
}

TEST_CASE("Forty plain events a tick cost at most 24 bytes each, anywhere in the world", "[transport]") {
    const auto [centre, spread] =
        GENERATE(std::pair(0.0, 70.0), std::pair(-29'999'000.0, 70.0), std::pair(0.0, 30e6));
    SeededRandom rng(1);
    std::string script = spread > 100 ? R"({"tick":0,"op":"viewer","film":true})"
                                        "\n"
                                      : "";
    for (int event = 0; event < 40 * 120; ++event) {
        const std::array at{centre + rng.between(-spread, spread), rng.between(-spread, spread),
                            centre + rng.between(-spread, spread)};
        script += fmt::format(R"({{"tick":{},"op":"emit","effect":"pop","at":[{},{},{}]}})"
                              "\n",
                              event / 40, at[0], at[1], at[2]);
    }
    const double each =
        static_cast<double>(bytes_for(script, {WorldLocation{"", Place::nearest({centre, 0, centre})}})) /
        4000;
    CAPTURE(centre, spread, each);
    CHECK((each > 12 && each <= 24));
}

TEST_CASE("A running emitter that does not change costs nothing", "[transport]") {
    CHECK(bytes_for(R"({"tick":0,"op":"start","id":"a","effect":"torch"})") == bytes_for(""));
}

TEST_CASE("A late joiner matches at once, and pays no more at tick 5000 than at tick 100", "[transport]") {
    const Scene scene(link_effects, busy_script(5000));
    const Timeline timeline(scene.source(), 5000);
    const auto cost_of_joining = [&](Tick tick) {
        Network network(timeline);
        network.fast_forward(tick);
        Network::Client& client = network.join();
        REQUIRE(client.viewer->step());
        CHECK(client.viewer->tick() == tick);
        CHECK(matches_offline(*client.viewer, scene));
        return static_cast<double>(client.sent_bytes);
    };
    CHECK(cost_of_joining(5000) == Approx(cost_of_joining(100)).epsilon(0.05));
}

TEST_CASE("Through an outage the picture keeps moving, and late entries appear already aged", "[transport]") {
    const Scene scene(link_effects, busy_script(300));
    const Timeline timeline(scene.source(), 300);
    Network network(timeline);
    Network::Client& client = network.join();
    Playhead& viewer = *client.viewer;
    network.start();
    play_for(network, viewer, 2s);
    const Tick before = *viewer.tick();
    client.conditions.down = true;
    play_for(network, viewer, 3s);
    CHECK(*viewer.tick() == Approx(before + 60).margin(1));
    CHECK(!viewer.settled());
    client.conditions.down = false;
    play_for(network, viewer, 2s);
    CHECK(matches_offline(viewer, scene));
    CHECK(viewer.counters().late >= 60 * 4);
    CHECK(viewer.counters().gaps == 0);
    CHECK(network.server().viewers().at(0).traffic.resent > 0);
}

TEST_CASE("A rebuild after late entries keeps the particles that a budget had admitted", "[transport]") {
    const Timeline timeline(Scene(link_effects, busy_script(300)).source(), 300);
    Network network(timeline);
    Network::Client& client = network.join({}, {.caps = {.particles = 200}});
    const auto torch_ids = [&] {
        std::vector<std::pair<Id, std::uint32_t>> ids;
        for (const Particle& particle : particles_of(client.viewer->simulation())) {
            ids.emplace_back(particle.emitter, particle.emitter <= 3 ? particle.ordinal : ~0U);
        }
        std::erase_if(ids, [](auto id) { return id.second == ~0U; });
        return ids;
    };
    network.start();
    client.viewer->seek(100);
    client.viewer->show(110);
    const auto guessed = torch_ids();
    network.wait(1s);
    client.viewer->show(110);
    CHECK(client.viewer->settled());
    CHECK(guessed.size() > 10);
    CHECK(torch_ids() == guessed);
}

TEST_CASE("After five seconds the server declares a gap and forgets the viewer, which rejoins",
          "[transport]") {
    const Scene scene(link_effects, busy_script(400));
    const Timeline timeline(scene.source(), 400);
    Network network(timeline);
    Network::Client& unlucky = network.join();
    Network::Client& other = network.join();
    network.start();
    unlucky.viewer->seek(20);
    unlucky.conditions.down = true;
    network.wait(4.8s);
    CHECK(network.server().viewers().size() == 2);
    network.wait(5.2s);
    CHECK(network.server().viewers().size() == 1);
    CHECK(network.server().counters().gaps == 1);
    unlucky.conditions.down = false;
    REQUIRE(unlucky.viewer->step());
    CHECK(unlucky.viewer->tick() > 215U);
    CHECK(unlucky.viewer->counters().gaps == 1);
    CHECK(matches_offline(*unlucky.viewer, scene));
    CHECK(other.viewer->seek(400));
    CHECK(other.viewer->counters().gaps == 0);
}

TEST_CASE("A viewer that stalls catches up by making only the particles that are in the air", "[transport]") {
    const Scene scene(link_effects, busy_script(600));
    const Timeline timeline(scene.source(), 600);
    Network network(timeline);
    Playhead& viewer = *network.join().viewer;
    network.start();
    play_for(network, viewer, 2s);
    const std::uint64_t before = viewer.simulation().counters().spawned;
    network.wait(10s);
    viewer.play(10s);
    CHECK(viewer.tick() > 235U);
    CHECK(matches_offline(viewer, scene));
    CHECK(viewer.simulation().counters().spawned - before == viewer.simulation().particle_count());
}

TEST_CASE("A restarted server is a new timeline", "[transport]") {
    const Timeline first(Scene(link_effects, busy_script(300)).source(), 300);
    const Scene scene(link_effects, R"({"tick":0,"op":"start","id":"a","effect":"torch","seed":5})");
    const Timeline second(scene.source(), 300);
    Network network(first);
    Playhead& viewer = *network.join().viewer;
    network.start();
    play_for(network, viewer, 8s);
    network.restart(second);
    network.start();
    play_for(network, viewer, 2s);
    CHECK(viewer.tick() < 41U);
    CHECK(viewer.counters().gaps == 1);
    CHECK(matches_offline(viewer, scene));
}

TEST_CASE("Playback follows a drifting clock and a worsening link without a jump", "[transport]") {
    const Timeline timeline(Scene(link_effects, "").source(), 2000);
    Network network(timeline);
    network.clock_rate = GENERATE(0.99, 1.01);
    Network::Client& client = network.join();
    Playhead& viewer = *client.viewer;
    network.start();
    play_for(network, viewer, 2s);
    double moment = moment_of(viewer);
    double worst = 0;
    std::size_t settled = 0;
    const auto watch = [&] {
        worst = std::max(worst,
                         std::abs((moment_of(viewer) - std::exchange(moment, moment_of(viewer))) / 0.2 - 1));
        settled += viewer.settled() ? 1 : 0;
    };
    play_for(network, viewer, 30s, watch);
    CHECK(*network.server().history().tick() - moment < 3);
    client.conditions = {.delay = 150ms, .jitter = 100ms};
    play_for(network, viewer, 10s, watch);
    settled = 0;
    play_for(network, viewer, 10s, watch);
    CHECK(settled > 950);
    CHECK(*network.server().history().tick() - moment > 4);
    client.conditions = {};
    play_for(network, viewer, 10s, watch);
    CHECK(*network.server().history().tick() - moment < 3);
    CHECK(worst < 0.16);
}

TEST_CASE("A large texture on a slow link holds up no event, and its emitter appears aged", "[transport]") {
    auto effects = link_effects;
    effects["banner"] = R"({"rate": 10, "lifetime": 3, "texture": "noise.png"})";
    const Scene scene(effects, busy_script(600) + R"({"tick":20,"op":"start","id":"b","effect":"banner"})");
    SeededRandom rng(1);
    Image noise{300, 300, Bytes(360'000)};
    std::ranges::generate(noise.pixels, [&] { return rng.below(256); });
    scene.folder().write("noise.png", as_text(encode_png(noise)));
    const Timeline timeline(scene.source(), 600);

    Network network(timeline);
    Network::Client& client = network.join({.delay = 30ms, .bytes_per_second = 30'000});
    network.start();
    play_for(network, *client.viewer, 1s);
    Tick most_behind = 0;
    play_for(network, *client.viewer, 10s, [&] {
        most_behind = std::max(most_behind, *network.server().history().tick() - client.frames.back().tick);
    });
    CHECK(client.viewer->counters().queued == 1);
    CHECK(client.viewer->simulation().particle_count() > 150);
    CHECK(most_behind <= 10);
    play_for(network, *client.viewer, 9s);
    CHECK(matches_offline(*client.viewer, scene));
    CHECK(client.largest_datagram <= 1200 - 29);
}

TEST_CASE("A clean link needs few acknowledgements, and a viewer that falls silent draws few repeats",
          "[transport]") {
    const Timeline timeline(Scene(link_effects, busy_script(400)).source(), 400);
    Network network(timeline);
    Network::Client& client = network.join({.delay = 1ms});
    network.start();
    network.wait(3s);
    const std::size_t before = client.datagrams_up;
    network.wait(10s);
    CHECK(client.datagrams_up - before == Approx(200 / 4).margin(2));
    CHECK(network.server().viewers().at(0).traffic.resent == 0);
    client.conditions.down = true;
    network.wait(2s);
    CHECK(network.server().viewers().at(0).traffic.resent <= 2 * 4 + 4);
}

TEST_CASE("A viewer knows its link's round trip and loss", "[transport]") {
    const Timeline timeline(Scene(link_effects, busy_script(400)).source(), 400);
    Network network(timeline);
    const Network::Client& clean = network.join({.delay = 40ms});
    const Network::Client& lossy = network.join({.loss = 0.2, .delay = 40ms});
    network.start();
    network.wait(19s);
    const Link good = *clean.viewer->source().link();
    CHECK(good.round_trip == Approx(0.08).margin(0.01));
    CHECK(good.lost <= 1); // the first is sent again before the server knows how long to wait
    const Link bad = *lossy.viewer->source().link();
    CHECK(static_cast<double>(bad.lost) / static_cast<double>(bad.segments) == Approx(0.2).margin(0.06));
}

TEST_CASE("A viewer that was paused with its server goes on from where it was", "[link][pause]") {
    const double pause = GENERATE(0.7, 1.5, 4.5);
    const Timeline timeline({.source = "fire"}, 200);
    Network network(timeline);
    Playhead& viewer = *network.join().viewer;
    const auto play = [&](Tick first, Tick last) {
        for (Tick tick = first; tick <= last; ++tick) {
            network.publish(timeline.frames[tick]);
            network.wait(Seconds(tick_seconds));
            viewer.play(Seconds(tick_seconds));
            REQUIRE((tick < 20 || (viewer.moment() <= tick + 1 && viewer.moment() > tick - 4)));
        }
    };
    play(0, 60);
    network.wait(Seconds(pause));
    play(61, 200);
}

TEST_CASE("A viewer that takes long to look among its own effects can still fetch one", "[transport]") {
    struct SlowCache : AssetCache {
        [[nodiscard]] bool is_busy() const override { return is_compiling; }
        [[nodiscard]] std::optional<Asset> find(const ContentHash& /*hash*/) const override { return {}; }
        void store(const Asset& /*asset*/) override {}

        bool is_compiling = true;
    } cache;
    const Scene scene({{"e", R"({"burst": 7, "lifetime": 5})"}},
                      R"({"tick":0,"op":"emit","effect":"e","at":[0,0,0]})");
    const Timeline timeline(scene.source(), GENERATE(10, 60)); // it ends during the wait, or after
    Network network(timeline);
    network.cache = &cache;
    Network::Client& client = network.join();
    network.start();
    network.wait(Seconds(2));
    CHECK(client.end.link(network.now()).asset_bytes == 0);
    cache.is_compiling = false;
    while (client.viewer->tick() != 10 && client.viewer->step()) {
    }
    CHECK(client.viewer->simulation().particle_count() == 7);
}
