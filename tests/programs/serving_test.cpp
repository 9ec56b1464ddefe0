// Real server and viewer processes, over real sockets.
#include "shared/asset/file.hpp"
#include "shared/asset/image.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"
#include "tests/support/relay.hpp"
#include "tests/support/socket.hpp"

#include <catch2/catch.hpp>

#include <csignal>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;
using Catch::StartsWith;
using Words = std::vector<std::string>;

namespace {

/// Native, Bedrock and built-in effects, and a texture that takes many datagrams.
class MixedScene : public Scene {
public:
    MixedScene()
        : Scene(
              {{"petals", R"({"rate": 90, "velocity": {"spread": 2}, "gravity": 1, "texture": "noise.png"})"},
               {"spiral",
                bedrock(
                    {{"emitter_rate_steady", R"({"spawn_rate": 70, "max_particles": 30})"},
                     {"emitter_shape_point",
                      R"j({"offset": ["v.i = v.i + 9; return math.sin(v.i);", 0, "math.random(0, 1)"]})j"}})}},
              R"({"tick":0,"op":"emit","effect":"explosion","at":[0,1,0],"seed":7}
                   {"tick":0,"op":"move","id":"player","at":[4,0,0]}
                   {"tick":0,"op":"start","id":"torch","effect":"smoke","anchor":"player"}
                   {"tick":3,"op":"start","id":"well","effect":"spiral","at":[8,0,0]}
                   {"tick":9,"op":"start","id":"tree","effect":"petals"}
                   {"tick":20,"op":"move","id":"player","at":[5,1,0]}
                   {"tick":40,"op":"stop","id":"torch"})") {
        Image noise{128, 128};
        for (std::uint32_t state = 1; noise.pixels.size() < std::size_t{4} * 128 * 128;
             state = state * 747796405 + 1) {
            noise.pixels.push_back(static_cast<std::uint8_t>(state >> 24));
        }
        folder().write("noise.png", as_text(encode_png(noise)));
    }

    [[nodiscard]] Words server(Words more) const {
        more.insert(more.begin(), {"sparkwire-server", "--listen", "127.0.0.1:0", "--effects",
                                   folder().path(), "--script", script()});
        return more;
    }

    [[nodiscard]] std::string offline(const std::string& ticks) const {
        return run({"sparkwire", "trace", script(), "--effects", folder().path(), "--ticks", ticks}).out;
    }
};

} // namespace

TEST_CASE("Two viewers with no effect files, the script and the log give the same particles", "[programs]") {
    const MixedScene scene;
    const std::string log = scene.folder().path("match.swlog");
    Process server(
        scene.server({"--ticks", "60", "--speed", "10", "--wait-for-viewers", "2", "--record", log}));
    const std::string address = server.await_line("listening on ");
    Process first({"sparkwire", "trace", address, "--ticks", "0:60"});
    Process second({"sparkwire", "trace", address, "--ticks", "0:60"}, {{"SPARKWIRE_SIMD=scalar"}});

    const std::string expected = scene.offline("0:60");
    REQUIRE(lines_of(expected).size() == 61);
    CHECK_THAT(lines_of(expected)[30],
               Contains("\"petals\"") && Contains("\"spiral\"") && Contains("\"smoke\""));
    CHECK((first.finish().out == expected));
    CHECK((second.finish().out == expected));
    CHECK(server.finish().status == 0);
    CHECK((run({"sparkwire", "trace", log, "--ticks", "0:60"}).out == expected));
    CHECK(files_in(first.folder().path("cache")).size() >= 4);
}

TEST_CASE("A viewer that joins late has the particles that were already in the air", "[programs]") {
    const MixedScene scene;
    Process server(scene.server({"--speed", "5", "--wait-for-viewers", "1"}));
    const std::string address = server.await_line("listening on ");
    REQUIRE(run({"sparkwire", "trace", address, "--ticks", "30"}).status == 0);

    Process late({"sparkwire", "trace", address, "--ticks", "0:1000000"});
    const std::string tick = std::to_string(std::stoi(late.await_line("{\"tick\":")));
    server.signal(SIGTERM);
    const Outcome outcome = late.finish();
    CHECK(std::stoi(tick) > 30);
    CHECK((lines_of(outcome.out).at(0) == lines_of(scene.offline(tick)).at(0)));
    CHECK(outcome.status == 0);
    CHECK(server.finish().status == 0);
}

TEST_CASE("The control port answers every line, and bad lines and datagrams stop nothing", "[programs]") {
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0",
                    "--wait-for-viewers", "1", "--ticks", "5"});
    const std::string address = server.await_line("listening on ");
    const Socket stray(address);
    for (const std::size_t size : {0, 3, 40, 1200, 9000}) {
        stray.send(std::string(size, 'x'));
    }
    server.await_log("ignored a datagram from udp://127.0.0.1:");
    const Socket control(server.await_line("control on "));
    CHECK_THAT(control.ask("\xff{"), StartsWith(R"({"ok": false, "error": "control:1:1: not valid JSON)"));
    CHECK_THAT(control.ask(std::string(200'000, '[')), Contains("bytes long"));
    CHECK_THAT(control.ask(R"({"op":"emit","effect":"smok"})"), Contains(R"(did you mean \"smoke\")"));
    CHECK_THAT(control.ask(R"({"op":"move","id":"a\nb","at":[0,0,0]})"), StartsWith(R"({"ok": true)"));
    const std::string command = R"({"tick":0,"op":"emit","effect":"sparks","seed":4,"params":{"colour":1}})";
    CHECK_THAT(control.ask(command + "\r"), StartsWith(R"({"ok": true, "tick": 0, "warnings": [)"));

    const Scene script({}, command);
    CHECK((run({"sparkwire", "trace", address, "--ticks", "0:5"}).out ==
           run({"sparkwire", "trace", script.script(), "--ticks", "0:5"}).out));
    const Outcome outcome = server.finish();
    CHECK(outcome.status == 0);
}

TEST_CASE("A web page's request cannot drive the control port", "[programs]") {
    const Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0"});
    const Socket browser(server.await_line("control on "));
    CHECK_THAT(browser.ask("POST / HTTP/1.1\r\n\r\n{\"op\":\"emit\",\"effect\":\"fire\"}"),
               Contains("not HTTP"));
    CHECK(browser.read_line().empty());
}

TEST_CASE("A command that was accepted is in the log even if the server is stopped at once", "[programs]") {
    const Folder folder;
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0",
                    "--wait-for-viewers", "9", "--record", folder.path("a")});
    CHECK_THAT(Socket(server.await_line("control on ")).ask(R"({"op":"emit","effect":"sparks"})"),
               Contains("true"));
    server.signal(SIGINT);
    CHECK(server.finish().status == 0);
    CHECK_THAT(run({"sparkwire", "trace", folder.path("a"), "--ticks", "0"}).out, Contains("\"sparks\""));
}

TEST_CASE("A server that cannot start says why, and harms no file", "[programs]") {
    const Process running({"sparkwire-server", "--listen", "localhost:0"});
    const std::string taken = running.await_line("listening on udp://");
    const auto refusal = [](Words options) {
        options.insert(options.begin(), "sparkwire-server");
        const Outcome outcome = run(options);
        CHECK(outcome.status == 1);
        CHECK(outcome.out.empty());
        return outcome.err;
    };
    const std::string any = "--listen=127.0.0.1:0";
    CHECK_THAT(refusal({"--listen", taken}), Contains(taken + ": the port is in use"));
    CHECK_THAT(refusal({"--listen", "0.0.0.0:0"}), Contains("needs --token-key"));
    CHECK_THAT(refusal({any, "--control", "0.0.0.0:0"}), Contains("only loopback"));
    CHECK_THAT(refusal({"--listen", "7777"}), Contains("is not an address"));
    CHECK_THAT(refusal({any, "--script", "absent.jsonl"}), Contains("absent.jsonl: cannot read it"));

    const Folder folder;
    CHECK_THAT(refusal({any, "--record", folder.write("old", "precious")}), Contains("the file exists"));
    CHECK(folder.read("old") == "precious");
}

TEST_CASE("A viewer with no server says so", "[programs]") {
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0"});
    const std::string address = server.await_line("listening on ");
    server.signal(SIGSTOP); // the port stays ours, and nothing answers on it
    const Outcome outcome = run({"sparkwire", "trace", address, "--ticks", "0"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(address + ": no server answered"));
}

TEST_CASE("Through 30% loss each way, duplicates and jitter, a viewer matches at every tick", "[programs]") {
    const MixedScene scene;
    Process server(scene.server({"--ticks", "100", "--wait-for-viewers", "1"}));
    const Relay relay(server.await_line("listening on "),
                      {.loss = 0.3, .duplication = 0.05, .delay = Seconds(0.1), .jitter = Seconds(0.05)}, 1);
    const Outcome outcome = run({"sparkwire", "trace", relay.url(), "--ticks", "0:100"});
    CAPTURE(outcome.err);
    CHECK((outcome.out == scene.offline("0:100")));
}

TEST_CASE("A viewer rejoins a server that was killed and restarted, by name or over IPv6", "[programs]") {
    const std::string host = GENERATE("localhost", "[::1]");
    if (host != "localhost" && run({"sparkwire-server", "--listen", "[::1]:0", "--ticks", "0"}).status != 0) {
        WARN("this machine has no IPv6 loopback");
        return;
    }
    const MixedScene scene;
    Process first({"sparkwire-server", "--listen", host + ":0"});
    const std::string listening = first.await_line("listening on ");
    const std::string address = host + listening.substr(listening.rfind(':'));
    Process viewer({"sparkwire", "trace", "udp://" + address, "--ticks", "0:9999"});
    CHECK_THAT(viewer.await_line("{\"tick\":"), Contains("\"count\":0"));
    first.signal(SIGKILL);
    first.finish();

    CHECK(run({"sparkwire-server", "--listen", address, "--effects", scene.folder().path(), "--script",
               scene.script(), "--ticks", "30", "--speed", "10", "--wait-for-viewers", "1"})
              .status == 0);
    const Outcome outcome = viewer.finish();
    CHECK(outcome.out.ends_with(scene.offline("0:30")));
    CHECK_THAT(outcome.err, Contains("the server was restarted"));
}

TEST_CASE("The control port takes commands for later ticks, sets terms and gives counters", "[programs]") {
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0",
                    "--wait-for-viewers", "1", "--budget", "40"});
    const Socket control(server.await_line("control on "));
    CHECK(control.ask(R"({"op":"start","id":"a","effect":"fountain","tick":4})") ==
          R"({"ok": true, "tick": 4})");
    CHECK_THAT(control.ask(R"({"op":"emit","effect":"fire","tick":1201})"),
               Contains("more than 60 seconds ahead"));
    CHECK_THAT(control.ask(R"({"op":"emit","effect":"absent","tick":9})"), Contains("no effect named"));
    CHECK_THAT(control.ask(R"({"op":"viewer","id":"ana","off":true,"tick":20})"), Contains("true"));

    const std::string address = server.await_line("listening on ");
    Process viewer({"sparkwire", "trace", address, "--ticks", "0:9999", "--viewer", "ana", "--budget", "900",
                    "--summary", "--counters"});
    const auto count = [&](int tick) {
        return std::stoi(viewer.await_line("{\"tick\":" + std::to_string(tick) + ",\"count\":"));
    };
    CHECK(count(4) == 0);
    CHECK((count(19) > 5 && count(19) <= 40));
    CHECK(count(20) == 0);
    CHECK_THAT(viewer.await_line("{\"tick\":19,"),
               Contains("\"over_budget\":") && !Contains("\"over_budget\":0"));
    CHECK_THAT(control.ask(R"({"op":"stats"})"),
               Contains(R"("emitters": 1, )") && Contains(R"("name": "ana")"));
}

TEST_CASE("--watch reloads a changed file, and keeps the last good version of a broken one", "[programs]") {
    const Folder folder;
    folder.write("mark.json", R"({"burst": 1, "lifetime": 60})");
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0", "--effects",
                    folder.path(), "--watch", "--wait-for-viewers", "1"});
    const Socket control(server.await_line("control on "));
    const auto emit = [&] { CHECK_THAT(control.ask(R"({"op":"emit","effect":"mark"})"), Contains("true")); };
    emit();
    folder.write("new", R"({"burst": 20, "lifetime": 60})");
    std::filesystem::rename(folder.path("new"), folder.path("mark.json"));
    server.await_log("reloaded the effects");
    emit();
    folder.write("mark.json", R"({"burst": 300, "lifetme": 60})");
    server.await_log("did you mean \"lifetime\"? (at lifetme); keeping the last good version");
    emit();
    CHECK_THAT(run({"sparkwire", "trace", server.await_line("listening on "), "--ticks", "0"}).out,
               Contains("\"count\":41"));
}

TEST_CASE("A game that closes without reading its answers loses no command", "[programs]") {
    const Folder folder;
    const std::string log = folder.path("run.swlog");
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0", "--record",
                    log, "--ticks", "20"});
    std::string lines;
    for (int line = 0; line < 3000; ++line) {
        lines += "{\"op\":\"emit\",\"effect\":\"sparks\",\"at\":[0,1,0]}\n";
    }
    Socket(server.await_line("control on ")).send(lines);
    server.finish();
    CHECK_THAT(run({"sparkwire", "log", "info", log}).out, Contains("3000 events"));
}
