// A game's own connection in place of our port.
#include "shared/simulation/particles/digest.hpp"
#include "tests/support/match.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <thread>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

TEST_CASE("A line keeps to the game's size, and converges over a link that loses datagrams", "[line]") {
    const std::size_t bytes = GENERATE(256U, 500U, 4000U);
    const Folder folder;
    Match match({.tick_rate = 20,
                 .link = {.loss = 0.1, .duplication = 0.05, .delay = Seconds(0.05), .jitter = Seconds(0.03)},
                 .line = {bytes},
                 .record = folder.path("match.swlog")});
    std::vector<EmitterHandle> emitters;
    for (const char* effect : {"fire", "smoke", "fountain", "glitter", "embers"}) {
        emitters.push_back(match.server.start(effect));
    }
    for (int i = 0; i < 200; ++i) {
        match.server.emit("sparks", {.at = {i * 0.1, 0, 0}, .to = {.viewers = {i % 2 == 0 ? "ana" : "bo"}}});
    }
    match.frames(15);
    Tick tick = 0;
    std::uint64_t shown = 0;
    REQUIRE(match.settle([&] { std::tie(tick, shown) = std::pair(match.tick, match.viewer.digest()); }));
    CHECK(match.largest_datagram <= std::min<std::size_t>(bytes, 1200));
    CHECK(match.largest_datagram > std::min<std::size_t>(bytes, 1200) * 9 / 10);

    match.line = {};
    match.server.stop();
    match.server.wait();
    Playhead log(open_source({.source = folder.path("match.swlog")}), {.viewpoint = {.viewer = "ana"}});
    REQUIRE(log.seek(tick));
    CHECK(log.simulation().particle_count() > 100);
    CHECK(digest(log.simulation()) == shown);
}

TEST_CASE("The game names a line's viewer, and a kick outlasts that line", "[line]") {
    Match match({.line = {256}, .viewer = {.name = "bo"}});
    CHECK(match.server.viewers().at(0).name == "ana");
    CHECK(match.viewer.connected());
    CHECK_THROWS_WITH(match.viewer.look_from({}, std::string(200, 'w')),
                      Contains("too long for datagrams of 256"));
    match.line.receive(Bytes(100, 0xff));
    match.line.receive(Bytes(100'000));
    CHECK(match.server.stats().distributor.bad_datagrams == 1);

    CHECK(match.server.kick("ana", std::string(250, 'x')));
    CHECK_THROWS_WITH(match.frames(30), Contains("kicked: xxx"));
    CHECK(match.largest_datagram <= 256);
    Viewer again(std::move(match.line));
    CHECK_THROWS_WITH(again.settle(match.tick, Seconds(60)), Contains("kicked"));
    Viewer forgiven(match.server.admit("ana"));
    CHECK(forgiven.settle(match.tick, Seconds(60)));

    CHECK_THROWS_WITH(match.server.admit("cy", {100}), Contains("at least 256"));
    CHECK_THROWS_WITH(match.server.admit(""), Contains("name"));
    Viewer confined(match.server.admit("cy", {}, {.worlds = Names{"lobby"}}));
    CHECK_THROWS_WITH(confined.settle(match.tick, Seconds(60)), Contains("may not see the default world"));
}

TEST_CASE("A line can outlive its viewer", "[line]") {
    Line line = std::move(Viewer(LineSettings{}).line());
    line.receive(Bytes(40));
    CHECK(!line.take());
}

TEST_CASE("A single player needs no socket, and the game hears of joining and leaving", "[line][linux]") {
    const auto sockets = [] {
        return std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/fd"),
                                     [](const auto& file) { return file.is_socket(); });
    };
    const auto before = sockets();
    std::vector<std::pair<bool, std::size_t>> news;
    {
        std::optional<Server> server;
        server.emplace(ServerSettings{.on_presence = [&](const Presence& presence) {
            news.emplace_back(presence.joined, server->viewers().size()); // a call that waits
        }});
        {
            Viewer viewer(server->admit("me"));
            const EmitterHandle fire = server->start("fire");
            for (int frame = 0; sprites_of(viewer).empty(); ++frame) {
                REQUIRE(frame < 5000);
                std::this_thread::sleep_for(Seconds(0.01));
                viewer.advance(Seconds(0.01));
            }
            CHECK(viewer.texture(viewer.draw_list({}, 1).materials().front()).value().width > 1);
            CHECK(sockets() == before);
        }
        CHECK(server->viewers().empty());
        server->stats();
        server->stop();
        server->wait();
    }
    REQUIRE(news.size() == 2);
    CHECK(news[0] == std::pair<bool, std::size_t>(true, 1));
    CHECK(!news[1].first);
}
