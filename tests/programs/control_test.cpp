// The control port of a real server, and sparkwire send.
#include "tests/support/control.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <csignal>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;
using Catch::StartsWith;

namespace {

std::vector<std::string> controlled_server(std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"sparkwire-server", "--listen", "127.0.0.1:0", "--control", "127.0.0.1:0"});
    return more;
}

/// Those of the same user, who finds the server's secret file.
ProcessOptions beside(const Process& server, const std::string& input = "") {
    CHECK_THAT(server.await_line("control secret in "), StartsWith(server.folder().path()));
    return {{"XDG_RUNTIME_DIR=" + server.folder().path()}, input};
}

} // namespace

TEST_CASE("The control port answers every line, and bad lines and datagrams stop nothing", "[programs]") {
    Process server(controlled_server({"--wait-for-viewers", "1", "--ticks", "5"}));
    const std::string address = server.await_line("listening on ");
    const Socket stray(address);
    for (const std::size_t size : {0, 3, 40, 1200, 9000}) {
        stray.send(std::string(size, 'x'));
    }
    server.await_log("ignored a datagram from udp://127.0.0.1:");
    const ControlSocket control(server);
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
    const Process server(controlled_server());
    const Socket browser(server.await_line("control on "));
    CHECK_THAT(browser.ask("POST / HTTP/1.1\r\n\r\n{\"op\":\"emit\",\"effect\":\"fire\"}"),
               Contains("not HTTP"));
    CHECK(browser.read_line().empty());
}

TEST_CASE("A command that was accepted is in the log even if the server is stopped at once", "[programs]") {
    const Folder folder;
    Process server(controlled_server({"--wait-for-viewers", "9", "--record", folder.path("a")}));
    CHECK_THAT(ControlSocket(server).ask(R"({"op":"emit","effect":"sparks"})"), Contains("true"));
    server.signal(SIGINT);
    CHECK(server.finish().status == 0);
    CHECK_THAT(run({"sparkwire", "trace", folder.path("a"), "--ticks", "0"}).out, Contains("\"sparks\""));
}

TEST_CASE("The control port takes commands for later ticks, sets terms and gives counters", "[programs]") {
    Process server(controlled_server({"--wait-for-viewers", "1", "--budget", "40"}));
    const ControlSocket control(server);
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

TEST_CASE("Lines that wait for a model to be compiled are followed in order", "[programs][compilation]") {
    Process server(controlled_server({"--wait-for-viewers", "1"}));
    const ControlSocket control(server);
    CHECK_THAT(control.ask(R"({"op":"play","id":"a","model":"stoker","animation":"absent"})"),
               Contains("absent"));
    CHECK_THAT(
        control.ask(R"({"op":"batch","commands":[{"op":"play","id":"a","model":"stoker","animation":"idle"},)"
                    R"({"op":"stop","id":"a"},{"op":"play","id":"b","model":"stoker","hand":"left"}]})"),
        StartsWith(R"({"ok": true)") && !Contains("error"));
    CHECK_THAT(control.ask(R"({"op":"stop","id":"b"})"), StartsWith(R"({"ok": true)"));
}

TEST_CASE("--watch reloads a changed file, and keeps the last good version of a broken one", "[programs]") {
    const Folder folder;
    folder.write("mark.json", R"({"burst": 1, "lifetime": 60})");
    Process server(controlled_server({"--effects", folder.path(), "--watch", "--wait-for-viewers", "1"}));
    const ControlSocket control(server);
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
    Process server(controlled_server({"--record", log}));
    std::string lines;
    for (int line = 0; line < 3000; ++line) {
        lines += "{\"op\":\"emit\",\"effect\":\"sparks\",\"at\":[0,1,0]}\n";
    }
    Socket(server.await_line("control on "))
        .send(hello_line(read_secret(server.await_line("control secret in "))) + "\n" + lines);
    const ControlSocket control(server);
    std::string stats;
    await(
        [&] {
            return (stats = control.ask(R"({"op":"stats"})")).find(R"("commands": 3000,)") !=
                   std::string::npos;
        },
        [&] { return stats; });
    CHECK_THAT(control.ask(R"({"op":"shutdown"})"), Contains("true"));
    server.finish();
    CHECK_THAT(run({"sparkwire", "log", "info", log}).out, Contains("3000 events"));
}

TEST_CASE("The secret is in a private file while the server runs, and nothing works without it",
          "[programs]") {
    namespace fs = std::filesystem;
    Process server(controlled_server({"--log-level", "debug"}));
    const std::string address = server.await_line("control on ");
    const fs::path file = server.await_line("control secret in ");
    const std::string secret = read_secret(file);
    CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(fs::status(file.parent_path()).permissions() == fs::perms::owner_all);

    const ControlSocket game(server);
    const Socket unauthenticated(address);
    CHECK_THAT(unauthenticated.ask(R"({"op":"shutdown"})"),
               StartsWith(R"({"ok": false)") && Contains(file.string()));
    CHECK_THAT(unauthenticated.ask(hello_line(secret.substr(1))), Contains("not this port's secret"));
    CHECK(unauthenticated.read_line().empty());

    // One more than there is room for.
    std::list<Socket> idle;
    for (int i = 0; i < 257; ++i) {
        idle.emplace_back(address);
    }
    CHECK_THAT(idle.front().read_line(), Contains("too many connections"));
    CHECK_THAT(ControlSocket(server).greeting, StartsWith(R"({"ok": true)"));

    CHECK(game.ask(R"({"op":"shutdown"})") == R"({"ok": true})");
    const Outcome outcome = server.finish();
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out + outcome.err, !Contains(secret.substr(1)));
    CHECK(!fs::exists(file));
}

TEST_CASE("send finds the server and its secret, and says by its status if all was taken", "[programs]") {
    Process server(controlled_server({"--driven", "--grace", "0"}));
    const Outcome started = run(
        {"sparkwire", "send", "{\"op\":\"start\",\"id\":\"a\",\n\"effect\":\"fire\"}", R"({"op":"tick"})"},
        beside(server));
    CHECK(started.out == "{\"ok\": true, \"tick\": 0}\n{\"ok\": true, \"tick\": 0}\n");
    CHECK(started.status == 0);

    const std::string address = server.await_line("control on ");
    CHECK(run({"sparkwire", "send", "--game", "g", address, R"({"op":"start","id":"b","effect":"fire"})"},
              beside(server))
              .status == 0);
    server.await_log("its 1 handles are released");

    const Outcome piped =
        run({"sparkwire", "send", "localhost" + address.substr(address.rfind(':'))},
            beside(server, "{\"op\":\"stop\",\"id\":\"a\"}\n\n{\"op\":\"stop\",\"id\":\"b\"}\n{"));
    const std::vector<std::string> answers = lines_of(piped.out);
    REQUIRE(answers.size() == 3);
    CHECK(answers[0] == R"({"ok": true, "tick": 1})");
    CHECK_THAT(answers[1], Contains("no emitter"));
    CHECK_THAT(answers[2], Contains("control:4:"));
    CHECK(piped.status == 1);

    // A killed server's file stays, but is not taken for a running server's.
    const ProcessOptions same_user = beside(server);
    server.signal(SIGKILL);
    server.finish();
    CHECK_THAT(run({"sparkwire", "send", address, "{}"}, same_user).err, Contains("no running server"));
    const Process next({"sparkwire-server", "--listen", "127.0.0.1:0", "--control", address}, same_user);
    CHECK(next.await_line("control on ") == address);
    CHECK(run({"sparkwire", "send", R"({"op":"stats"})"}, same_user).status == 0);
}

TEST_CASE("send keeps going when there are more answers than any buffer holds", "[programs]") {
    const Process server(controlled_server({"--driven"}));
    std::string lines;
    for (int line = 0; line < 15'000; ++line) {
        lines += "{\"op\":\"stats\"}\n";
    }
    const Outcome outcome = run({"sparkwire", "send"}, beside(server, lines));
    CHECK(outcome.status == 0);
    CHECK(outcome.out.size() > 6'000'000);
    CHECK(lines_of(outcome.out).size() == 15'000);
}

TEST_CASE("A secret of one's own comes from a file or the environment", "[programs]") {
    const Folder folder;
    const std::string secret = ControlFixture::secret;
    const std::string file = folder.write("secret", secret + "\r\n");
    const Process server(controlled_server(), {{"SPARKWIRE_CONTROL_SECRET=" + secret}});
    const std::vector<std::string> send{"sparkwire", "send", server.await_line("control on "),
                                        R"({"op":"stats"})"};
    CHECK(run({send[0], send[1], "--control-secret", file, send[2], send[3]}).status == 0);
    CHECK_THAT(run(send).err, Contains("--control-secret FILE"));
    const Outcome wrong = run(send, {{"SPARKWIRE_CONTROL_SECRET=wrong"}});
    CHECK_THAT(wrong.err, Contains("not this port's secret"));
    CHECK((wrong.status == 1 && wrong.out.empty()));
    CHECK_THAT(run(controlled_server({"--control-secret", folder.write("weak", "1234")})).err,
               Contains("from 32 to 1024 bytes"));
}

TEST_CASE("A game mints a token, hears of its viewer, drives its ticks and kicks it", "[programs]") {
    Process server(controlled_server({"--driven"}),
                   {{std::string("SPARKWIRE_TOKEN_KEY=") + ControlFixture::secret}});
    const ControlSocket game(server, R"(,"notices":true)");
    const Json minted =
        Json::parse(game.ask(R"({"op":"token","id":"ana","groups":["red"],"lifetime":600})"), {});
    Process viewer({"sparkwire", "trace", server.await_line("viewers join at "), "--ticks", "0:99"},
                   {{"SPARKWIRE_TOKEN=" + Fields(minted, "the answer").need("token").text()}});
    CHECK_THAT(game.read_line(), StartsWith(R"({"notice": "joined", "id": "ana", "address": ")"));

    const std::string command = R"({"tick":1,"op":"emit","effect":"sparks","seed":4)";
    CHECK(game.ask(command + R"(,"to":{"groups":["red"]}})") == R"({"ok": true, "tick": 1})");
    CHECK(game.ask(R"({"op":"stop","id":"absent","tick":1})") == R"({"ok": true, "tick": 1})");
    CHECK_THAT(game.ask(R"({"op":"tick"})"),
               StartsWith(R"({"notice": "failed", "error": "a command for tick 1)"));
    CHECK(game.read_line() == R"({"ok": true, "tick": 0})");
    CHECK(game.ask(R"({"op":"tick"})") == R"({"ok": true, "tick": 1})");
    const Scene script({}, command + "}");
    CHECK(("{\"tick\":1," + viewer.await_line("{\"tick\":1,") + "\n" ==
           run({"sparkwire", "trace", script.script(), "--ticks", "1"}).out));

    CHECK_THAT(game.ask(R"({"op":"kick","id":"ana","reason":"idle"})"),
               StartsWith(R"({"notice": "left", "id": "ana")") && Contains("idle"));
    CHECK(game.read_line() == R"({"ok": true, "connected": true})");
    CHECK_THAT(viewer.finish().err, Contains("kicked: idle"));
}
