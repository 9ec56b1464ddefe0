// A server that shares its viewers among threads.
#include "client/app/load/crowd.hpp"
#include "shared/simulation/engine/share_out.hpp"
#include "sparkwire/server.hpp"
#include "sparkwire/workers.hpp"
#include "tests/laws/generator.hpp"
#include "tests/support/network.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <stdexcept>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("Any number of threads sends each viewer the same frames", "[threads]") {
    constexpr Tick last = 40;
    SeededRandom scene_rng(1);
    const SceneFiles scene_files = random_scene_files(scene_rng);
    const Timeline timeline(Scene(scene_files.files, random_script(scene_rng, scene_files, last)).source(),
                            last);
    const auto frames_by_viewer = [&](std::size_t threads) {
        SeededRandom rng(3);
        Network network(timeline, 1, {}, threads);
        std::vector<Network::Client*> clients(70);
        for (Network::Client*& client : clients) {
            client = &network.join({}, random_viewpoint(rng), false);
        }
        network.start();
        std::vector<std::vector<Frame>> frames(clients.size());
        for (Tick tick = 0; tick < last + 20; ++tick) {
            clients[rng.below(clients.size())]->end.look(random_viewpoint(rng));
            network.wait(Seconds(tick_seconds));
            for (std::size_t viewer = 0; viewer < clients.size(); ++viewer) {
                while (std::optional<Frame> frame = clients[viewer]->end.take_frame(true)) {
                    frames[viewer].push_back(std::move(*frame));
                }
            }
        }
        return frames;
    };
    const std::vector<std::vector<Frame>> shared = frames_by_viewer(3);
    CHECK(std::ranges::all_of(
        shared, [](const auto& frames) { return !frames.empty() && frames.back().tick == last; }));
    CHECK((shared == frames_by_viewer(1)));
}

TEST_CASE("A server with several threads sends every event to every viewer at its port", "[threads]") {
    constexpr std::size_t viewers = 100;
    constexpr std::size_t ticks = 10;
    constexpr std::size_t events_a_tick = 3;
    Server server({.listen = "127.0.0.1:0", .driven = true, .threads = 3});
    server.advance();
    std::vector<std::size_t> events(viewers);
    std::size_t frames = 0;
    Crowd crowd({.address = server.addresses().viewers,
                 .viewers = viewers,
                 .spread = 50,
                 .on_frame = [&](std::size_t viewer, const Frame& frame) {
                     ++frames;
                     for (const Entry& entry : frame.entries) {
                         events[viewer] += std::holds_alternative<Start>(entry) ? 1 : 0;
                     }
                 }});
    const auto run_until = [&](const std::function<bool()>& is_done) {
        for (int round = 0; round < 600 && !is_done(); ++round) {
            crowd.run(0.05);
        }
    };
    crowd.join();
    run_until([&] { return frames >= viewers; });
    for (std::size_t tick = 0; tick < ticks; ++tick) {
        for (std::size_t event = 0; event < events_a_tick; ++event) {
            server.emit("sparks");
        }
        server.advance();
        crowd.run(0.01);
    }
    const std::vector<std::size_t> all(viewers, ticks * events_a_tick);
    run_until([&] { return events == all; });
    CHECK(events == all);
}

TEST_CASE("Workers do each piece of work once, and pass on a failure", "[threads]") {
    Workers workers(4);
    std::vector<int> runs(100);
    for (std::size_t count = 0; count <= runs.size(); ++count) {
        share_out(workers.jobs(), 4, count,
                  [&](std::size_t /*thread*/, std::size_t index) { ++runs[index]; });
    }
    for (std::size_t index = 0; index < runs.size(); ++index) {
        CHECK(runs[index] == static_cast<int>(runs.size() - index));
    }
    std::atomic<int> others = 0;
    CHECK_THROWS_WITH(share_out(workers.jobs(), 4, 50,
                                [&](std::size_t /*thread*/, std::size_t index) {
                                    index == 7 ? throw std::runtime_error("seven") : ++others;
                                }),
                      "seven");
    CHECK(others == 49);
}

TEST_CASE("A server refuses a number of threads that is out of range", "[threads]") {
    CHECK_THAT(error_of([] { const Server server({.threads = 0}); }),
               Catch::Contains("from 1 to 64 threads, not 0"));
    CHECK_THAT(error_of([] { const Server server({.threads = 65}); }), Catch::Contains("not 65"));
}
