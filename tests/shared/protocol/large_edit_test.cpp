// A level that is set while viewers are connected, on simulated links.
#include "shared/simulation/particles/digest.hpp"
#include "tests/support/transfers.hpp"

#include <catch2/catch.hpp>

namespace sparkwire::test::large_edit {

using namespace std::chrono_literals;

constexpr Tick edited = 40;
constexpr Tick last = 400;

/// Sparks bounce on whatever is there. The level's edits are added to tick `edited`.
struct Level {
    Scene scene{{{"e", R"({"rate": 5, "lifetime": 2, "gravity": 20, "collision": {"type": "bounce"}})"}},
                R"({"tick":0,"op":"start","id":"e","effect":"e","at":[0,12,0]}
                   {"tick":0,"op":"blocks","at":[0,-40,0],"block":"stone"})"};
    Timeline timeline{scene.source(), last};

    void add(Edit edit) { timeline.frames[edited].entries.emplace_back(std::move(edit)); }
};

struct Outcome {
    Tick most_behind = 0;
    std::size_t bytes = 0;
};

/// Checks that the viewer misses no tick, and has the particles of one that is given the edits as they are.
Outcome watch(const Level& level, const Conditions& link) {
    Network network(level.timeline);
    Network::Client& client = network.join(link);
    network.start();
    ViewerSimulation perfect(level.timeline.source->assets());
    Outcome outcome;
    for (const Frame& frame : level.timeline.frames) {
        REQUIRE(client.viewer->step());
        REQUIRE(client.viewer->tick() == frame.tick);
        const Tick behind = network.server().history().tick().value() - frame.tick;
        outcome.most_behind = std::max(outcome.most_behind, behind);
        if (frame.tick < 2 * edited) {
            perfect.play(frame);
            REQUIRE(digest(client.viewer->simulation()) == digest(perfect.simulation()));
        }
    }
    CHECK(network.server().counters().gaps == 0);
    outcome.bytes = client.sent_bytes;
    return outcome;
}

TEST_CASE("A level that is set block by block costs little, and holds up few ticks", "[transport]") {
    Level level;
    CellBox{{-70, 0, -70}, {70, 0, 70}}.each([&](Cell cell) {
        cell[1] = (cell[0] + 2 * cell[2]) / 16 % 4;
        level.add({.box = {cell, cell}, .block = 1});
    });
    const Outcome outcome = watch(level, {.delay = 30ms, .bytes_per_second = 100'000});
    CHECK(outcome.bytes < 5 * 141 * 141); // an edit by itself takes ten times as many
    CHECK(outcome.most_behind <= 12);
}

TEST_CASE("Chunks that take longer to send than the connection's timeout make no gap", "[transport]") {
    Level level;
    CellBox{{-2, -1, -2}, {2, -1, 2}}.each([&](const Cell& chunk) {
        Edit edit{.box = CellBox::of_chunk(chunk)};
        for (std::size_t run = 0; run < chunk_cells / 2; ++run) {
            edit.runs.push_back({2, static_cast<BlockNumber>(run % 2)});
        }
        level.add(std::move(edit));
    });
    CHECK(watch(level, {.delay = 30ms, .bytes_per_second = 25'000}).most_behind > 5 * default_tick_rate);
}

TEST_CASE("A download of eight megabytes hardly delays frames, however deep the link's queue",
          "[transport]") {
    const Timeline timeline(textured_scene(4, 2'000'000, edited)->source(), 1000);
    for (const Conditions& link : {Conditions{.delay = 30ms, .bytes_per_second = 500'000},
                                   Conditions{.delay = 30ms, .bytes_per_second = 1e6, .longest_queue = 20ms},
                                   Conditions{.loss = 0.02, .delay = 30ms, .bytes_per_second = 1e6}}) {
        const Transfer transfer = time_fetch(timeline, link);
        CAPTURE(link.bytes_per_second, link.loss);
        CHECK(transfer.sent_bytes > 8'000'000);
        CHECK(transfer.seconds < 1.3 * 8e6 / link.bytes_per_second);
        // Assets may queue for 60 ms, and for longer only while they find the link's pace.
        CHECK(transfer.mean_behind * tick_seconds < link.delay.count() + 0.07);
        CHECK(transfer.most_behind <= 7);
    }
}

} // namespace sparkwire::test::large_edit
