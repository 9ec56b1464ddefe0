// Copies of the latest segments in the next datagrams, on simulated links at 60 ticks a second.
#include "tests/support/network.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

namespace sparkwire::test::repeating {

using namespace std::chrono_literals;

constexpr std::uint32_t rate = 60;
constexpr Tick first_flash = 60;
constexpr Tick flash_interval = 10;
constexpr Tick flashes = 124;
constexpr Tick last = first_flash + flashes * flash_interval + 60;

/// Flashes of three ticks, each with `count` events. The first only has the effect fetched.
Timeline flashing(int count = 1) {
    std::string script;
    for (Tick flash = 0; flash <= flashes; ++flash) {
        for (int event = 0; event < count; ++event) {
            script += fmt::format("{{\"tick\":{},\"op\":\"emit\",\"effect\":\"flash\",\"at\":[{},0,0]}}\n",
                                  flash == 0 ? 0 : first_flash + (flash - 1) * flash_interval, event);
        }
    }
    const Scene scene({{"flash", R"({"burst": 1, "lifetime": 0.05})"}}, script);
    SourceSettings source = scene.source();
    source.tick_rate = rate;
    return {source, last};
}

struct Outcome {
    std::size_t missed = 0; ///< flashes, by a game that keeps two ticks of delay
    double mean_behind = 0; ///< ticks, of a viewer that keeps its own time
    double bytes = 0;       ///< for each tick
    double loss = 0;        ///< as the viewer knows it
};

Outcome watch(const Timeline& timeline, const Conditions& link, std::uint64_t seed, const Caps& caps = {}) {
    Network network(timeline, seed);
    Network::Client& game = network.join(link, {.caps = caps});
    Network::Client& other = network.join(link, {.caps = caps});
    const Instant began = network.now();
    network.start();
    std::set<Tick> seen;
    Outcome outcome;
    int frames = 0;
    for (double now = 0; now < last - 30;) {
        network.wait(15ms);
        now = Seconds(network.now() - began).count() * rate;
        game.viewer->show(now - link.delay.count() * rate - 2);
        if (const Tick tick = game.viewer->tick().value_or(0);
            tick >= first_flash && game.viewer->simulation().particle_count() != 0) {
            seen.insert(tick / flash_interval);
        }
        other.viewer->play(15ms);
        if (now > first_flash) {
            outcome.mean_behind += (now - other.viewer->moment() - outcome.mean_behind) / ++frames;
        }
    }
    const Link known = game.end.link(network.now());
    outcome.missed = flashes - seen.size();
    outcome.bytes = static_cast<double>(game.sent_bytes) / last;
    outcome.loss = static_cast<double>(known.lost) / static_cast<double>(known.segments);
    return outcome;
}

TEST_CASE("With 2% loss a game misses no flash, and a viewer stays as near to the server", "[transport]") {
    const Timeline timeline = flashing();
    const Outcome clean = watch(timeline, {.delay = 40ms}, 1);
    CHECK(clean.missed == 0);
    CHECK(clean.bytes < 1.1 * (88 + 60.0 / flash_interval)); // as docs/operations/performance.md has them
    for (const std::uint64_t seed : {10U, 20U, 30U}) {
        CAPTURE(seed);
        const Outcome lossy = watch(timeline, {.loss = 0.02, .delay = 40ms}, seed);
        CHECK(lossy.missed == 0);
        CHECK(lossy.mean_behind < clean.mean_behind + 0.5);
        CHECK(lossy.bytes < 2.2 * clean.bytes);
        CHECK(lossy.loss == Approx(0.02).margin(0.01));
    }
}

TEST_CASE("Copies keep within a byte rate, and reordering is not taken for loss", "[transport]") {
    const Timeline timeline = flashing();
    CHECK(watch(timeline, {.loss = 0.02, .delay = 40ms}, 1, {.byte_rate = 7000}).bytes <= 1.03 * 7000 / rate);
    CHECK(watch(timeline, {.delay = 40ms, .jitter = 15ms}, 1).loss < 0.005);
}

TEST_CASE("Copies do not crowd a slow link, nor hide that a path drops long datagrams", "[transport]") {
    const Timeline timeline = flashing(40);
    const Conditions slow{.loss = 0.02, .delay = 40ms, .bytes_per_second = 10'500}; // too little for copies
    CHECK(watch(timeline, slow, 1).mean_behind < 0.5 * rate);
    const Conditions narrow{.loss = 0.02, .delay = 40ms, .most_bytes = safe_message_bytes};
    CHECK(watch(timeline, narrow, 1).missed <= 5);
}

} // namespace sparkwire::test::repeating
