// sparkwire-server --websocket, alone and as an edge.
#include "tests/support/broker.hpp"
#include "tests/support/control.hpp"
#include "tests/support/tokens.hpp"
#include "tests/support/websocket.hpp"

#include <catch2/catch.hpp>

#include <csignal>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

TEST_CASE("A server prints its WebSocket's address, takes origins from its config, and counts browsers",
          "[programs][websocket]") {
    const Folder folder;
    const std::string config = folder.write("server.toml", R"(websocket = "127.0.0.1:0"
        websocket-origin = ["https://a.example", "https://b.example"])");
    Process server(
        {"sparkwire-server", "--config", config, "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"});
    const std::string url = "ws://127.0.0.1:" + server.await_line("listening on ws://127.0.0.1:");
    const WebViewer viewer(url, {.headers = "Origin: https://b.example\r\n"});
    CHECK(viewer.await_answer().frames != 0);
    CHECK_THAT(RawWebSocket(url).ask(upgrade_request("Origin: https://c.example\r\n")), Contains("403"));
    RawWebSocket(url).ask(upgrade_request("", "/?token=hush"));
    await(
        [&] { return gauge_of(server, "websocket_faults_total") == 2 && gauge_of(server, "connected") == 1; },
        [&] { return page_of(server, "/metrics"); });
    for (const char* name : {"websockets", "sessions", "handshakes_total", "joins_total"}) {
        CHECK(gauge_of(server, name) == 1);
    }
    CHECK(gauge_of(server, "datagrams_sent_total") > 0);

    server.signal(SIGTERM);
    CHECK(viewer.await_close().ended);
    const Outcome outcome = server.finish();
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, Catch::StartsWith("listening on udp://"));
    CHECK_THAT(outcome.err,
               Contains(R"(pages from "https://c.example" are not allowed)") && !Contains("hush"));

    CHECK_THAT(
        run({"sparkwire-server", "--config", folder.write("bad.toml", R"(websocket-origin = "a.example")")})
            .err,
        Contains(R"(bad.toml:1:20: "a.example" is not an origin)"));
}

TEST_CASE("An edge serves a WebSocket, and the authority's kick closes it", "[cluster][websocket]") {
    const Broker broker;
    const Process authority(member(broker, "authority"));
    const ControlSocket game(authority);
    const Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0", "--websocket", "127.0.0.1:0"}),
                       {{"SPARKWIRE_TOKEN_KEY=" + token_key}});
    await_ticks(edge, 1);
    const WebViewer viewer("ws://" + edge.await_line("listening on ws://"), {token_for("ana")});
    REQUIRE(viewer.await_answer().frames != 0);
    confirmed(game, R"({"op":"emit","effect":"sparks"})");
    await([&] { return viewer.seen().events == 1; }, [] { return "the event never came"; });
    confirmed(game, R"({"op":"kick","id":"ana"})");
    CHECK(viewer.await_close().close == "1008 this viewer was kicked");
}
