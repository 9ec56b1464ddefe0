// A server inside a game's process.
#include "server/journal.hpp"
#include "sparkwire/server.hpp"
#include "tests/support/control.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using namespace std::chrono_literals;
using Catch::Contains;

TEST_CASE("A game drives ticks, sends batches, mints, hears of joins and kicks through the library",
          "[library]") {
    std::promise<Presence> joined;
    Server server({.listen = "127.0.0.1:0",
                   .admission = {.token_key = Exchange::secret},
                   .driven = true,
                   .on_presence = [&](const Presence& presence) {
                       if (presence.joined) {
                           joined.set_value(presence);
                       }
                   }});
    std::jthread serving([&](const std::stop_token& token) {
        const std::stop_callback stop(token, [&] { server.stop(); });
        server.run();
    });
    Process viewer({"sparkwire", "trace", server.invitation(), "--ticks", "0:9"},
                   {{"SPARKWIRE_TOKEN=" + server.mint("ana")}});
    std::future<Presence> presence = joined.get_future();
    REQUIRE(presence.wait_for(120s) == std::future_status::ready);
    CHECK(presence.get().viewer == "ana");

    server.advance();
    auto results =
        server.submit_batch({StartCommand{"a", {"fire"}}, StopCommand{"b"}, EmitCommand{"sparks"}});
    CHECK(server.advance().get() == 1);
    CHECK(results[0].get() == 1);
    CHECK_THROWS_WITH(results[1].get(), Contains("no emitter"));
    CHECK(results[2].get() == 1);
    CHECK_THAT(viewer.await_line("{\"tick\":1,"), Contains("\"sparks\""));
    CHECK(server.submit(StopCommand{"a"}, 5).get() == 5);
    CHECK(server.handles().get().emitters == std::vector<std::string>{"a"});
    CHECK(server.stats().get().commands.accepted == 3);
    CHECK(server.viewers().get().at(0).name == "ana");
    CHECK(server.kick("ana").get());
    CHECK(!server.kick("ana").get());

    serving = {};
    CHECK_THROWS_WITH(server.submit(StopCommand{"a"}).get(), Contains("has ended"));
}

TEST_CASE("submit refuses what would wait without bound, but no stop", "[library]") {
    Server server({.listen = "127.0.0.1:0", .driven = true});
    server.submit(StartCommand{"a", {"fire"}});
    server.submit_batch(std::vector<Command>(limits::commands_per_tick - 1, Marker{"m"}));
    CHECK_THROWS_AS(server.submit(Marker{"m"}).get(), Overloaded);
    std::future<Tick> stopped = server.submit(StopCommand{"a"});
    server.stop();
    server.run();
    CHECK(stopped.get() == 0);
}

TEST_CASE("A kind of event has twenty lines at once, and then one a second", "[journal]") {
    JournalGate gate;
    const Instant start = Instant() + 1h;
    for (int line = 0; line < 1000; ++line) {
        REQUIRE(gate.pass(start).has_value() == (line < 20));
    }
    CHECK(gate.pass(start + 1s) == 980);
    CHECK(!gate.pass(start + 1s));
    CHECK(gate.take_left_out(start + 2s) == 0);
    CHECK(gate.take_left_out(start + 3s) == 1);
    CHECK(gate.take_left_out(start + 9s) == 0);
}
