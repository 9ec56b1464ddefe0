// The control protocol, with no socket.
#include "shared/simulation/text/limits.hpp"
#include "tests/support/control.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;
using namespace std::chrono_literals;
using Catch::Contains;
using Catch::StartsWith;

namespace {

const std::string a_spark = R"({"op":"emit","effect":"sparks"})";
const std::string as_arena = R"(,"game":"arena")";

std::string numbered_spark(int request) {
    return fmt::format(R"({{"op":"emit","effect":"sparks","request":{}}})", request);
}

/// Closes the open tick, and counts the emitters that viewers would then have.
std::size_t emitters_after_tick(ControlFixture& fixture) {
    fixture.service.advance();
    return fixture.service.stats().emitters;
}

} // namespace

TEST_CASE("No command is followed before the secret, and the refusal says how to give it", "[control]") {
    ControlFixture fixture;
    ControlClient unauthenticated(fixture);
    for (const std::string& line : {a_spark, std::string(R"({"op":"stats"})"), std::string("{")}) {
        CHECK_THAT(unauthenticated.ask(line), StartsWith(R"({"ok": false, "error": ")") &&
                                                  Contains(R"({\"op\":\"hello\",\"secret\":\"SECRET\"})") &&
                                                  Contains(R"("code": "unauthenticated")"));
    }
    CHECK(emitters_after_tick(fixture) == 0);
    CHECK(unauthenticated.ask(hello_line(ControlFixture::secret)) ==
          R"({"ok": true, "tick": 1, "tick_rate": 20})");
    CHECK(unauthenticated.ask(a_spark) == R"({"ok": true, "tick": 1})");
    CHECK(emitters_after_tick(fixture) == 1);
}

TEST_CASE("A wrong secret, HTTP or a faulty hello ends the session", "[control]") {
    const std::string secret = ControlFixture::secret;
    const std::string first = GENERATE_COPY(
        hello_line(""), hello_line(secret.substr(1)), hello_line(secret + "0"), R"({"op":"hello"})",
        R"({"op":"hello","secret":true})", "POST / HTTP/1.1", hello_line(secret, R"(,"gme":"a")"));
    ControlFixture fixture;
    ControlClient unauthenticated(fixture);
    const std::string output = unauthenticated.ask(first + "\n" + hello_line(secret) + "\n" + a_spark);
    CHECK_THAT(output, StartsWith(R"({"ok": false)") && !Contains("\n") && !Contains(secret.substr(1)));
    CHECK(unauthenticated.closed());
    CHECK(emitters_after_tick(fixture) == 0);
}

TEST_CASE("An unauthenticated client has ten seconds, sixteen lines and a few kilobytes", "[control]") {
    ControlFixture fixture;
    ControlClient slow(fixture);
    ControlClient game(fixture, "");
    fixture.wait(9999ms);
    CHECK(!slow.closed());
    fixture.wait(1ms);
    CHECK(slow.closed());
    CHECK_THAT(slow.take_output(), Contains("within 10 seconds"));
    CHECK(!game.closed());

    ControlClient chatty(fixture);
    chatty.ask(std::string(15, '\n'));
    CHECK(chatty.closed());
    ControlClient endless(fixture);
    endless.receive(std::string(9000, ' '));
    CHECK(endless.closed());
}

TEST_CASE("Unauthenticated clients cannot take the room of games", "[control]") {
    ControlFixture fixture;
    std::list<ControlClient> unauthenticated;
    std::list<ControlClient> games;
    for (std::size_t i = 0; i < limits::control_connections; ++i) {
        unauthenticated.emplace_back(fixture);
        unauthenticated.emplace_back(fixture);
        REQUIRE_THAT(games.emplace_back(fixture, "").greeting, StartsWith(R"({"ok": true)"));
    }
    CHECK(std::ranges::count(unauthenticated, false, &ControlClient::closed) == 255);
    CHECK(std::ranges::none_of(games, &ControlClient::closed));
    CHECK_THAT(ControlClient(fixture, "").greeting, Contains("already has 256 connections"));
    games.pop_back();
    CHECK_THAT(ControlClient(fixture, "").greeting, StartsWith(R"({"ok": true)"));
}

TEST_CASE("Lines are answered in order, however their bytes are cut", "[control]") {
    const std::size_t piece = GENERATE(1, 7, 16'384);
    ControlFixture fixture;
    ControlClient game(fixture);
    const std::string text = hello_line(ControlFixture::secret) + "\r\n\n" + a_spark + "\n" +
                             std::string(piece == 1 ? 1 : 70'000, '[') +
                             "\n{\"op\":\"bach\"}\n{\"op\":\"tick\"}\n";
    for (std::size_t at = 0; at < text.size(); at += piece) {
        for (game.receive(text.substr(at, piece)); game.has_line();) {
            game.answer_line();
        }
    }
    const std::vector<std::string> answers = lines_of(game.take_output());
    REQUIRE(answers.size() == 5);
    CHECK(answers[1] == R"({"ok": true, "tick": 0})");
    CHECK_THAT(answers[2], Contains("control:3") && Contains(piece == 1 ? "not valid JSON" : "bytes long"));
    CHECK_THAT(answers[3], Contains(R"(did you mean \"batch\")"));
    CHECK(answers[4] == R"({"ok": true, "tick": 0})");
}

TEST_CASE("A batch has one tick, and a result for each command", "[control]") {
    ControlFixture fixture;
    ControlClient game(fixture, "");
    CHECK(game.ask(R"({"op":"batch","tick":2,"commands":[)" + a_spark + "," + a_spark + "]}") ==
          R"({"ok": true, "tick": 2, "results": [{"ok": true, "tick": 2}, {"ok": true, "tick": 2}]})");
    CHECK_THAT(game.ask(R"({"op":"batch","commands":[)" + a_spark + R"(,{"op":"emit"}]})"),
               Contains(R"("code": "invalid")") && !Contains("results"));
    CHECK_THAT(game.ask(R"({"op":"batch","commands":[{"op":"emit","effect":"sparks","tick":1}]})"),
               Contains("share a tick"));
    CHECK(emitters_after_tick(fixture) == 0);
    CHECK_THAT(game.ask(R"({"op":"batch","commands":[{"op":"stop","id":"a"},)" + a_spark + "]}"),
               StartsWith(R"({"ok": false, "error": "1 of the batch's 2)") &&
                   Contains(R"("code": "invalid"}, {"ok": true, "tick": 1}])"));
    CHECK(emitters_after_tick(fixture) == 1);
    CHECK(emitters_after_tick(fixture) == 3);
}

TEST_CASE("Only a driven server takes ticks from the game, and only up to its last", "[control]") {
    ControlFixture clocked{ServerSettings()};
    CHECK_THAT(ControlClient(clocked, "").ask(R"({"op":"tick"})"), Contains("--driven"));
    ControlFixture held({.wait_for_viewers = 1, .driven = true});
    CHECK_THAT(ControlClient(held, "").ask(R"({"op":"tick"})"), Contains("waiting for viewers"));

    ControlFixture fixture({.last_tick = 1, .driven = true});
    ControlClient game(fixture, "");
    CHECK(game.ask(R"({"op":"tick"})") == R"({"ok": true, "tick": 0})");
    CHECK(game.ask(R"({"op":"tick"})") == R"({"ok": true, "tick": 1})");
    CHECK_THAT(game.ask(R"({"op":"tick"})"), Contains("has ended"));
}

TEST_CASE("A game keeps its handles through the grace period, and then only its own go", "[control]") {
    ControlFixture fixture;
    ControlClient(fixture, "").ask(R"({"op":"start","id":"lamp","effect":"fire"})");
    ControlClient other(fixture, R"(,"game":"other")");
    other.ask(R"({"op":"start","id":"well","effect":"fountain"})");
    ControlClient(fixture, as_arena).ask(R"({"op":"move","id":"player","at":[0,0,0]}
                {"op":"start","id":"torch","effect":"smoke","anchor":"player"}
                {"op":"start","id":"gone","effect":"smoke"}
                {"op":"stop","id":"gone"}
                {"op":"move","id":"lamp","at":[1,0,0]}
                {"op":"play","id":"man","model":"stoker"}
                {"op":"attractor","id":"hole","radius":4,"strength":1})");
    const std::string list = R"({"op":"handles"})";
    const std::string none =
        R"({"ok": true, "emitters": [], "models": [], "anchors": [], "attractors": [], "colliders": []})";
    for (int visit = 0; visit < 2; ++visit) {
        fixture.wait(29s);
        ControlClient back(fixture, as_arena);
        CHECK_THAT(back.greeting, Contains(R"("resumed": true)"));
        CHECK(back.ask(list) == R"({"ok": true, "emitters": ["torch"], "models": ["man"], )"
                                R"("anchors": ["player"], "attractors": ["hole"], "colliders": []})");
    }
    fixture.wait(30s);
    ControlClient late(fixture, as_arena);
    CHECK_THAT(late.greeting, Contains(R"("resumed": false)"));
    CHECK(late.ask(list) == none);
    for (const char* line : {R"({"op":"stop","id":"torch"})", R"({"op":"stop","id":"man"})",
                             R"({"op":"release","id":"player"})", R"({"op":"close","id":"hole"})"}) {
        CHECK_THAT(late.ask(line), StartsWith(R"({"ok": false)"));
    }
    CHECK_THAT(other.ask(list), Contains(R"("emitters": ["well"])"));
    CHECK_THAT(ControlClient(fixture, "").ask(list), Contains(R"("emitters": ["lamp"])"));
}

TEST_CASE("A game that has gone gets the ticks that it was promised, and leaves nothing", "[control]") {
    ControlFixture fixture;
    ControlClient(fixture, as_arena).ask(R"({"op":"start","id":"torch","effect":"smoke","tick":2})");
    ControlClient other(fixture, "");
    const std::string move = R"({"op":"burst","id":"torch"})";
    fixture.wait(1h);
    other.ask("{\"op\":\"tick\"}\n{\"op\":\"tick\"}");
    CHECK_THAT(other.ask(move), StartsWith(R"({"ok": true)"));
    fixture.wait(1ms);
    CHECK_THAT(other.ask(move), Contains("no emitter"));
}

TEST_CASE("A request that is sent again is answered again, but followed once", "[control]") {
    ControlFixture fixture;
    CHECK(ControlClient(fixture, as_arena).ask(numbered_spark(2)) ==
          R"({"ok": true, "tick": 0, "request": 2})");
    CHECK(emitters_after_tick(fixture) == 1);
    {
        ControlClient back(fixture, as_arena);
        CHECK_THAT(back.greeting, Contains(R"("last_request": 2)"));
        CHECK(back.ask(numbered_spark(2)) == R"({"ok": true, "tick": 0, "repeat": true, "request": 2})");
        CHECK_THAT(back.ask(R"({"op":"emit","effect":"fire","request":2})"), Contains(R"("code": "reused")"));
        CHECK_THAT(back.ask(numbered_spark(0)), Contains("from 1 to"));
        CHECK(emitters_after_tick(fixture) == 1);

        // One that never came can still be followed, and a refusal stands.
        const std::string burst = R"({"op":"burst","id":"a","request":1})";
        CHECK_THAT(back.ask(burst), StartsWith(R"({"ok": false)"));
        back.ask(R"({"op":"start","id":"a","effect":"sparks"})");
        CHECK_THAT(back.ask(burst), Contains("no emitter") && Contains(R"("repeat": true)"));
    }
    fixture.wait(30s);
    CHECK_THAT(ControlClient(fixture, as_arena).ask(numbered_spark(2)), Contains(R"("code": "too_old")"));
    CHECK_THAT(ControlClient(fixture, "").ask(numbered_spark(1)), Contains("needs a connection"));
}

TEST_CASE("A game that restarts has no handles, and numbers its requests afresh", "[control]") {
    ControlFixture fixture;
    ControlClient crashed(fixture, as_arena);
    crashed.ask(R"({"op":"start","id":"a","effect":"smoke","request":1})");
    crashed.ask(R"({"op":"start","id":"b","effect":"smoke","tick":9})");
    ControlClient again(fixture, as_arena + R"(,"restart":true)");
    CHECK(crashed.closed());
    CHECK(fixture.service.stats().scheduled == 0);
    CHECK_THAT(again.greeting, Contains(R"("resumed": false, "last_request": 0)"));
    CHECK_THAT(again.ask(R"({"op":"stop","id":"a"})"), Contains("no emitter"));
    CHECK(again.ask(numbered_spark(1)) == R"({"ok": true, "tick": 0, "request": 1})");
}

TEST_CASE("A reply cache forgets its lowest numbers, and then refuses them", "[control]") {
    FailoverState unused;
    ReplyCache reply_cache(unused, 1);
    for (std::uint64_t request = 1; request <= 20'000; ++request) {
        reply_cache.keep(request, "line", {});
    }
    CHECK_THAT(reply_cache.recall(20'000 - 16'384, "line").value_or(Reply()).json(), Contains("too_old"));
    CHECK_THAT(reply_cache.recall(20'000 - 16'383, "line").value_or(Reply()).json(), Contains("repeat"));
    CHECK(!reply_cache.recall(20'001, "line"));
    reply_cache.keep(20'001, "line", {.members = std::string(2 * limits::mebibyte, ' ')});
    CHECK_THAT(reply_cache.recall(20'001, "line").value_or(Reply()).json(), Contains("too_old"));
}

TEST_CASE("Names of games are limited, and those that have gone make way", "[control]") {
    ControlFixture fixture;
    Games games(fixture.service);
    Game& first = games.attach("first", false).game;
    first.reply_cache.keep(7, "line", {});
    for (int round = 0; round < 17; ++round) {
        for (int i = 0; i < 255; ++i) {
            games.detach(games.attach(std::to_string(round * 255 + i), false).game);
        }
        CHECK_THROWS_WITH(games.attach("more", false), Contains("256 games"));
        fixture.now += 30s;
        games.poll();
    }
    CHECK(games.attach("first", false).game.reply_cache.last() == 7);
}

TEST_CASE("Notices go to those who ask, and are counted when they are not read", "[control]") {
    ControlFixture fixture;
    ControlClient deaf(fixture, "");
    ControlClient game(fixture, R"(,"notices":true)");
    const std::string members = R"("viewer": ")" + std::string(200, 'a') + "\"";
    for (int i = 0; i < 20'000; ++i) {
        fixture.control_server.announce("joined", members);
    }
    CHECK(!deaf.has_output());
    const std::string output = game.take_output();
    const std::vector<std::string> lines = lines_of(output);
    CHECK(output.size() < 2 * limits::mebibyte + 1000);
    CHECK(lines.front() == R"({"notice": "joined", )" + members + "}");
    CHECK(lines.back() == fmt::format(R"({{"notice": "lost", "count": {}}})", 20'001 - lines.size()));
}
