// The control protocol, with no socket.
#include "shared/text/limits.hpp"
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
std::size_t emitters_after_tick(Exchange& exchange) {
    exchange.service.advance();
    return exchange.service.stats().emitters;
}

} // namespace

TEST_CASE("No command is followed before the secret, and the refusal says how to give it", "[control]") {
    Exchange exchange;
    Caller stranger(exchange);
    for (const std::string& line : {a_spark, std::string(R"({"op":"stats"})"), std::string("{")}) {
        CHECK_THAT(stranger.ask(line), StartsWith(R"({"ok": false, "error": ")") &&
                                           Contains(R"({\"op\":\"hello\",\"secret\":\"SECRET\"})") &&
                                           Contains(R"("code": "unauthenticated")"));
    }
    CHECK(emitters_after_tick(exchange) == 0);
    CHECK(stranger.ask(hello_line(Exchange::secret)) == R"({"ok": true, "tick": 1, "tick_rate": 20})");
    CHECK(stranger.ask(a_spark) == R"({"ok": true, "tick": 1})");
    CHECK(emitters_after_tick(exchange) == 1);
}

TEST_CASE("A wrong secret, HTTP or a faulty hello ends the conversation", "[control]") {
    const std::string secret = Exchange::secret;
    const std::string first = GENERATE_COPY(
        hello_line(""), hello_line(secret.substr(1)), hello_line(secret + "0"), R"({"op":"hello"})",
        R"({"op":"hello","secret":true})", "POST / HTTP/1.1", hello_line(secret, R"(,"gme":"a")"));
    Exchange exchange;
    Caller stranger(exchange);
    const std::string output = stranger.ask(first + "\n" + hello_line(secret) + "\n" + a_spark);
    CHECK_THAT(output, StartsWith(R"({"ok": false)") && !Contains("\n") && !Contains(secret.substr(1)));
    CHECK(stranger.closed());
    CHECK(emitters_after_tick(exchange) == 0);
}

TEST_CASE("A stranger has ten seconds, sixteen lines and a few kilobytes", "[control]") {
    Exchange exchange;
    Caller slow(exchange);
    Caller game(exchange, "");
    exchange.wait(9999ms);
    CHECK(!slow.closed());
    exchange.wait(1ms);
    CHECK(slow.closed());
    CHECK_THAT(slow.take_output(), Contains("within 10 seconds"));
    CHECK(!game.closed());

    Caller chatty(exchange);
    chatty.ask(std::string(15, '\n'));
    CHECK(chatty.closed());
    Caller endless(exchange);
    endless.receive(std::string(9000, ' '));
    CHECK(endless.closed());
}

TEST_CASE("Strangers cannot take the room of games", "[control]") {
    Exchange exchange;
    std::list<Caller> strangers;
    std::list<Caller> games;
    for (std::size_t i = 0; i < limits::control_connections; ++i) {
        strangers.emplace_back(exchange);
        strangers.emplace_back(exchange);
        REQUIRE_THAT(games.emplace_back(exchange, "").greeting, StartsWith(R"({"ok": true)"));
    }
    CHECK(std::ranges::count(strangers, false, &Caller::closed) == 255);
    CHECK(std::ranges::none_of(games, &Caller::closed));
    CHECK_THAT(Caller(exchange, "").greeting, Contains("already has 256 connections"));
    games.pop_back();
    CHECK_THAT(Caller(exchange, "").greeting, StartsWith(R"({"ok": true)"));
}

TEST_CASE("Lines are answered in order, however their bytes are cut", "[control]") {
    const std::size_t piece = GENERATE(1, 7, 16'384);
    Exchange exchange;
    Caller game(exchange);
    const std::string text = hello_line(Exchange::secret) + "\r\n\n" + a_spark + "\n" +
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
    Exchange exchange;
    Caller game(exchange, "");
    CHECK(game.ask(R"({"op":"batch","tick":2,"commands":[)" + a_spark + "," + a_spark + "]}") ==
          R"({"ok": true, "tick": 2, "results": [{"ok": true, "tick": 2}, {"ok": true, "tick": 2}]})");
    CHECK_THAT(game.ask(R"({"op":"batch","commands":[)" + a_spark + R"(,{"op":"emit"}]})"),
               Contains(R"("code": "invalid")") && !Contains("results"));
    CHECK_THAT(game.ask(R"({"op":"batch","commands":[{"op":"emit","effect":"sparks","tick":1}]})"),
               Contains("share a tick"));
    CHECK(emitters_after_tick(exchange) == 0);
    CHECK_THAT(game.ask(R"({"op":"batch","commands":[{"op":"stop","id":"a"},)" + a_spark + "]}"),
               StartsWith(R"({"ok": false, "error": "1 of the batch's 2)") &&
                   Contains(R"("code": "invalid"}, {"ok": true, "tick": 1}])"));
    CHECK(emitters_after_tick(exchange) == 1);
    CHECK(emitters_after_tick(exchange) == 3);
}

TEST_CASE("Only a driven server takes ticks from the game, and only up to its last", "[control]") {
    Exchange clocked{ServerSettings()};
    CHECK_THAT(Caller(clocked, "").ask(R"({"op":"tick"})"), Contains("--driven"));
    Exchange held({.wait_for_viewers = 1, .driven = true});
    CHECK_THAT(Caller(held, "").ask(R"({"op":"tick"})"), Contains("waiting for viewers"));

    Exchange exchange({.last_tick = 1, .driven = true});
    Caller game(exchange, "");
    CHECK(game.ask(R"({"op":"tick"})") == R"({"ok": true, "tick": 0})");
    CHECK(game.ask(R"({"op":"tick"})") == R"({"ok": true, "tick": 1})");
    CHECK_THAT(game.ask(R"({"op":"tick"})"), Contains("has ended"));
}

TEST_CASE("A game keeps its handles through the grace period, and then only its own go", "[control]") {
    Exchange exchange;
    Caller(exchange, "").ask(R"({"op":"start","id":"lamp","effect":"fire"})");
    Caller other(exchange, R"(,"game":"other")");
    other.ask(R"({"op":"start","id":"well","effect":"fountain"})");
    Caller(exchange, as_arena).ask(R"({"op":"move","id":"player","at":[0,0,0]}
                {"op":"start","id":"torch","effect":"smoke","anchor":"player"}
                {"op":"start","id":"gone","effect":"smoke"}
                {"op":"stop","id":"gone"}
                {"op":"move","id":"lamp","at":[1,0,0]}
                {"op":"play","id":"man","model":"stoker"}
                {"op":"attractor","id":"hole","radius":4,"strength":1})");
    const std::string list = R"({"op":"handles"})";
    const std::string none = R"({"ok": true, "emitters": [], "models": [], "anchors": [], "attractors": []})";
    for (int visit = 0; visit < 2; ++visit) {
        exchange.wait(29s);
        Caller back(exchange, as_arena);
        CHECK_THAT(back.greeting, Contains(R"("resumed": true)"));
        CHECK(back.ask(list) == R"({"ok": true, "emitters": ["torch"], "models": ["man"], )"
                                R"("anchors": ["player"], "attractors": ["hole"]})");
    }
    exchange.wait(30s);
    Caller late(exchange, as_arena);
    CHECK_THAT(late.greeting, Contains(R"("resumed": false)"));
    CHECK(late.ask(list) == none);
    for (const char* line : {R"({"op":"stop","id":"torch"})", R"({"op":"stop","id":"man"})",
                             R"({"op":"release","id":"player"})", R"({"op":"close","id":"hole"})"}) {
        CHECK_THAT(late.ask(line), StartsWith(R"({"ok": false)"));
    }
    CHECK_THAT(other.ask(list), Contains(R"("emitters": ["well"])"));
    CHECK_THAT(Caller(exchange, "").ask(list), Contains(R"("emitters": ["lamp"])"));
}

TEST_CASE("A game that has gone gets the ticks that it was promised, and leaves nothing", "[control]") {
    Exchange exchange;
    Caller(exchange, as_arena).ask(R"({"op":"start","id":"torch","effect":"smoke","tick":2})");
    Caller other(exchange, "");
    const std::string move = R"({"op":"burst","id":"torch"})";
    exchange.wait(1h);
    other.ask("{\"op\":\"tick\"}\n{\"op\":\"tick\"}");
    CHECK_THAT(other.ask(move), StartsWith(R"({"ok": true)"));
    exchange.wait(1ms);
    CHECK_THAT(other.ask(move), Contains("no emitter"));
}

TEST_CASE("A request that is sent again is answered again, but followed once", "[control]") {
    Exchange exchange;
    CHECK(Caller(exchange, as_arena).ask(numbered_spark(2)) == R"({"ok": true, "tick": 0, "request": 2})");
    CHECK(emitters_after_tick(exchange) == 1);
    {
        Caller back(exchange, as_arena);
        CHECK_THAT(back.greeting, Contains(R"("last_request": 2)"));
        CHECK(back.ask(numbered_spark(2)) == R"({"ok": true, "tick": 0, "repeat": true, "request": 2})");
        CHECK_THAT(back.ask(R"({"op":"emit","effect":"fire","request":2})"), Contains(R"("code": "reused")"));
        CHECK_THAT(back.ask(numbered_spark(0)), Contains("from 1 to"));
        CHECK(emitters_after_tick(exchange) == 1);

        // One that never came can still be followed, and a refusal stands.
        const std::string burst = R"({"op":"burst","id":"a","request":1})";
        CHECK_THAT(back.ask(burst), StartsWith(R"({"ok": false)"));
        back.ask(R"({"op":"start","id":"a","effect":"sparks"})");
        CHECK_THAT(back.ask(burst), Contains("no emitter") && Contains(R"("repeat": true)"));
    }
    exchange.wait(30s);
    CHECK_THAT(Caller(exchange, as_arena).ask(numbered_spark(2)), Contains(R"("code": "too_old")"));
    CHECK_THAT(Caller(exchange, "").ask(numbered_spark(1)), Contains("needs a connection"));
}

TEST_CASE("A game that restarts has no handles, and numbers its requests afresh", "[control]") {
    Exchange exchange;
    Caller crashed(exchange, as_arena);
    crashed.ask(R"({"op":"start","id":"a","effect":"smoke","request":1})");
    crashed.ask(R"({"op":"start","id":"b","effect":"smoke","tick":9})");
    Caller again(exchange, as_arena + R"(,"restart":true)");
    CHECK(crashed.closed());
    CHECK(exchange.service.stats().scheduled == 0);
    CHECK_THAT(again.greeting, Contains(R"("resumed": false, "last_request": 0)"));
    CHECK_THAT(again.ask(R"({"op":"stop","id":"a"})"), Contains("no emitter"));
    CHECK(again.ask(numbered_spark(1)) == R"({"ok": true, "tick": 0, "request": 1})");
}

TEST_CASE("A ledger forgets its lowest numbers, and then refuses them", "[control]") {
    Notebook unused;
    Ledger ledger(unused, 1);
    for (std::uint64_t request = 1; request <= 20'000; ++request) {
        ledger.keep(request, "line", {});
    }
    CHECK_THAT(ledger.recall(20'000 - 16'384, "line").value_or(Reply()).json(), Contains("too_old"));
    CHECK_THAT(ledger.recall(20'000 - 16'383, "line").value_or(Reply()).json(), Contains("repeat"));
    CHECK(!ledger.recall(20'001, "line"));
    ledger.keep(20'001, "line", {.members = std::string(2 * limits::mebibyte, ' ')});
    CHECK_THAT(ledger.recall(20'001, "line").value_or(Reply()).json(), Contains("too_old"));
}

TEST_CASE("Names of games are limited, and those that have gone make way", "[control]") {
    Exchange exchange;
    Games games(exchange.service);
    Game& first = games.attach("first", false).game;
    first.ledger.keep(7, "line", {});
    for (int round = 0; round < 17; ++round) {
        for (int i = 0; i < 255; ++i) {
            games.detach(games.attach(std::to_string(round * 255 + i), false).game);
        }
        CHECK_THROWS_WITH(games.attach("more", false), Contains("256 games"));
        exchange.now += 30s;
        games.poll();
    }
    CHECK(games.attach("first", false).game.ledger.last() == 7);
}

TEST_CASE("Notices go to those who ask, and are counted when they are not read", "[control]") {
    Exchange exchange;
    Caller deaf(exchange, "");
    Caller game(exchange, R"(,"notices":true)");
    const std::string members = R"("viewer": ")" + std::string(200, 'a') + "\"";
    for (int i = 0; i < 20'000; ++i) {
        exchange.switchboard.announce("joined", members);
    }
    CHECK(!deaf.has_output());
    const std::string output = game.take_output();
    const std::vector<std::string> lines = lines_of(output);
    CHECK(output.size() < 2 * limits::mebibyte + 1000);
    CHECK(lines.front() == R"({"notice": "joined", )" + members + "}");
    CHECK(lines.back() == fmt::format(R"({{"notice": "lost", "count": {}}})", 20'001 - lines.size()));
}
