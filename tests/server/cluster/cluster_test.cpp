// Authorities and edges as real programs, on real NATS servers.
#include "shared/recording/reading.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/control.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <csignal>
#include <thread>

using namespace sparkwire;
using namespace sparkwire::test;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

using Words = std::vector<std::string>;

std::string seeded_event(std::uint64_t seed, const std::string& more = "") {
    return fmt::format(R"({{"op":"emit","effect":"dot","at":[{},0,0],"seed":{}{}}})", seed % 50, seed, more);
}

/// How often each seed is an event's.
std::map<std::uint64_t, int> seeds_in(const std::string& log) {
    std::map<std::uint64_t, int> seeds;
    for (Reading reading(log); reading.advance();) {
        for (const Entry& entry : reading.frame.entries) {
            if (const auto* start = std::get_if<Start>(&entry); start != nullptr && start->once) {
                ++seeds[start->seed];
            }
        }
    }
    return seeds;
}

const std::map<std::string, std::string> cluster_effects{
    {"dot", R"({"burst": 2, "lifetime": 2, "velocity": {"spread": 1}})"},
    {"jet",
     R"({"rate": 20, "lifetime": 1, "velocity": {"spread": 2}, "gravity": 9, "collision": "bounce"})"}};

} // namespace

TEST_CASE("Viewers match the log while an edge, a NATS node and the authority die in turn", "[cluster]") {
    Broker broker(3);
    const Scene scene(cluster_effects,
                      R"({"tick":0,"op":"blocks","from":[-9,-2,-9],"to":[9,-1,9],"block":"stone"}
                                          {"tick":0,"op":"move","id":"player","at":[0,1,0]}
                                          {"tick":0,"op":"start","id":"torch","effect":"jet","anchor":"player"})");
    const Words authority_words =
        member(broker, "authority", {"--effects", scene.folder().path(), "--script", scene.script()});
    std::optional<Process> authority(authority_words);
    std::optional<ControlSocket> game(std::in_place, *authority, R"(,"game":"arena")");
    const std::string log = scene.folder().path("match.swlog");
    Process recorder(member(broker, "recorder", {"--record", log}));
    const std::array addresses{fmt::format("127.0.0.1:{}", free_port()),
                               fmt::format("127.0.0.1:{}", free_port())};
    std::array<std::optional<Process>, 2> edges;
    const auto start_edge = [&](std::size_t which) {
        edges[which].emplace(member(broker, "edge", {"--listen", addresses[which]}));
        await_ticks(*edges[which], 1);
    };
    start_edge(0);
    start_edge(1);
    await_ticks(recorder, 1);
    const auto view = [&](std::size_t first) {
        return Words{"sparkwire", "trace",   "udp://" + addresses[first] + ",udp://" + addresses[1 - first],
                     "--ticks",   "0:99999", "--summary"};
    };
    std::array viewers{Process(view(0)), Process(view(1))};
    const auto await_viewers = [&](std::size_t edge, double count) {
        await([&] { return gauge_of(*edges[edge], "connected") == count; },
              [] { return "the viewers did not come"; });
    };
    await_viewers(0, 1);
    await_viewers(1, 1);

    std::uint64_t request = 0;
    std::uint64_t published = 1000;
    const auto numbered = [](std::uint64_t n) {
        return seeded_event(n, fmt::format(R"(,"delay":{},"request":{})", n % 2, n));
    };
    const auto play = [&] {
        for (int round = 0; round < 3; ++round) {
            CHECK_THAT(confirmed(*game, numbered(++request)), Contains(R"("ok": true)"));
            ++published;
            for (int copy = 0; copy < 2; ++copy) {
                CHECK_THAT(broker.publish("sparkwire.default.commands", std::to_string(published),
                                          seeded_event(published)),
                           Contains(R"("seq")"));
            }
        }
        CHECK_THAT(
            confirmed(*game, fmt::format(R"({{"op":"move","id":"player","at":[{},1,0]}})", request % 7)),
            Contains(R"("ok": true)"));
    };
    play();

    // An edge that has fallen behind sends several ticks together.
    edges[0]->signal(SIGSTOP);
    std::this_thread::sleep_for(std::chrono::milliseconds(700));
    edges[0]->signal(SIGCONT);
    play();

    edges[0].reset();
    play();
    await_viewers(1, 2);
    start_edge(0);

    const std::size_t leader = broker.leader_of("SPARKWIRE_default_TIMELINE");
    broker.kill(leader);
    play();
    broker.start(leader);
    play();

    // It dies with some lines unanswered, and a command is published while it is down.
    const std::uint64_t answered = request;
    for (int line = 0; line < 6; ++line) {
        game->send(numbered(++request) + "\n");
        std::this_thread::sleep_for(15ms);
    }
    authority.reset();
    CHECK_THAT(broker.publish("sparkwire.default.commands", "late", seeded_event(++published)),
               Contains(R"("seq")"));
    authority.emplace(authority_words);
    game.emplace(*authority, R"(,"game":"arena")");
    CHECK_THAT(game->greeting, Contains(R"("resumed": true)"));
    CHECK_THAT(confirmed(*game, numbered(answered)), Contains(R"("repeat": true)"));
    for (std::uint64_t again = answered + 1; again <= request; ++again) {
        CHECK_THAT(confirmed(*game, numbered(again)), Contains(R"("ok": true)"));
    }
    play();
    CHECK_THAT(game->ask(R"({"op":"handles"})"), Contains(R"("emitters": [])"));
    CHECK_THAT(confirmed(*game, R"({"op":"burst","id":"torch","seed":5000})"), Contains(R"("ok": true)"));

    // The edge that was started again has the viewers for the end.
    edges[1]->signal(SIGTERM);
    CHECK(edges[1]->finish().status == 0);
    await_viewers(0, 2);
    await([&] { return gauge_of(*authority, "scheduled") == 0; }, [] { return "events are still to come"; });
    const auto last = static_cast<Tick>(gauge_of(*authority, "tick")) + 20;
    for (const Process& viewer : viewers) {
        CHECK_THAT(viewer.await_line(fmt::format(R"({{"tick":{},)", last)), Contains("digest"));
    }
    await([&] { return gauge_of(recorder, "tick") > last; }, [] { return "the recorder is behind"; });
    recorder.signal(SIGTERM);
    CHECK(recorder.finish().status == 0);

    std::map<std::uint64_t, int> once{{5000, 1}};
    for (std::uint64_t seed = 1; seed <= published; seed = seed == request ? 1001 : seed + 1) {
        once[seed] = 1;
    }
    CHECK(seeds_in(log) == once);

    const std::vector<std::string> offline =
        lines_of(run({"sparkwire", "trace", log, "--ticks", fmt::format("0:{}", last), "--summary"}).out);
    const std::set<std::string> right(offline.begin(), offline.end());
    CHECK_THAT(offline.back(), !Contains(R"("count":0)"));
    for (Process& viewer : viewers) {
        viewer.signal(SIGKILL);
        std::vector<std::string> lines = lines_of(viewer.finish().out);
        lines.erase(std::ranges::find(lines, offline.back()), lines.end());
        CHECK(lines.size() > 40);
        CHECK(std::ranges::all_of(lines, [&](const std::string& line) { return right.contains(line); }));
    }
}

TEST_CASE("A script that is carried on by three authorities plays as it does offline, in its own world",
          "[cluster]") {
    const Broker broker;
    std::string script = R"({"tick":0,"op":"start","id":"a","effect":"jet","world":"the cave.*"})"
                         "\n";
    for (int tick = 1; tick < 400; tick += 3) {
        script += fmt::format(R"({{"tick":{0},"op":"move","id":"a","at":[{1},0,0]}})"
                              "\n"
                              R"({{"tick":{0},"op":"emit","effect":"dot","delay":1,"world":"the cave.*"}})"
                              "\n",
                              tick, tick % 9);
    }
    const Scene scene(cluster_effects, script);
    const Words words = member(broker, "authority",
                               {"--world", "the cave.*", "--effects", scene.folder().path(), "--script",
                                scene.script(), "--ticks", "400", "--speed", "5", "--stream-size", "1"});
    std::optional<Process> authority(words);
    const Process other_world(member(broker, "authority"));
    Process edge(member(broker, "edge", {"--world", "the cave.*", "--listen", "127.0.0.1:0"}));
    const std::string address = edge.await_line("listening on ");
    CHECK_THAT(ControlSocket(*authority).ask(R"({"op":"emit","effect":"dot","world":"sea"})"),
               Contains(R"(has only the world \"the cave.*\")"));
    authority->signal(SIGTERM);
    CHECK(authority->finish().status == 0);
    CHECK_THAT(run({"sparkwire", "trace", address, "--ticks", "0:1"}).err,
               Contains("choose that with --world"));

    const Words tracing{"--ticks", "0:400", "--world", "the cave.*", "--summary"};
    const auto trace = [&](Words source) {
        source.insert(source.begin(), {"sparkwire", "trace"});
        source.insert(source.end(), tracing.begin(), tracing.end());
        return source;
    };
    Process viewer(trace({address}));
    await([&] { return gauge_of(edge, "connected") == 1; }, [] { return "no viewer"; });
    authority.emplace(words);
    await_ticks(edge, 30);
    authority->signal(SIGTERM);
    CHECK_THAT(authority->finish().err, !Contains("making sure")); // one that has left is not waited for
    authority.emplace(words);
    CHECK(authority->finish().status == 0);
    CHECK(edge.finish().status == 0);

    const std::string seen = viewer.finish().out;
    CHECK(lines_of(seen).size() > 30);
    CHECK(run(trace({scene.script(), "--effects", scene.folder().path()})).out.ends_with(seen));
    CHECK(gauge_of(other_world, "tick") > 0);
}

TEST_CASE("A second authority is refused, and so is the first once it has been paused and replaced",
          "[cluster]") {
    const Broker broker;
    Process first(member(broker, "authority"));
    const ControlSocket game(first);
    CHECK_THAT(confirmed(game, R"({"op":"start","id":"torch","effect":"fire"})"), Contains(R"("ok": true)"));
    const Outcome second = run(member(broker, "authority"));
    CHECK(second.status == 1);
    CHECK_THAT(second.err, Contains("another authority is writing the default world"));

    first.signal(SIGSTOP);
    const Process successor(member(broker, "authority"));
    const ControlSocket new_game(successor);
    game.send(R"({"op":"stop","id":"torch"})"
              "\n");
    first.signal(SIGCONT);
    const Outcome replaced = first.finish();
    CHECK(replaced.status == 1);
    CHECK_THAT(replaced.err, Contains("another authority has taken over the default world"));
    CHECK_THAT(game.read_all(), !Contains(R"("ok": true)"));
    CHECK_THAT(new_game.ask(R"({"op":"handles"})"), Contains(R"("emitters": ["torch"])"));
    CHECK_THAT(confirmed(new_game, R"({"op":"stop","id":"torch"})"), Contains(R"("ok": true)"));
}

TEST_CASE("An edge answers questions of sight about its world", "[cluster][sight]") {
    const Broker broker;
    const Process authority(member(broker, "authority"));
    const ControlSocket game(authority);
    confirmed(game, R"({"op":"define","effect":"puff","as":{"burst":1,"lifetime":500,"occlusion":0.5}})");
    confirmed(game, R"({"op":"emit","effect":"puff"})");
    const Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0", "--control", "127.0.0.1:0"}));
    const ControlSocket bot(edge);
    const std::string question = R"({"op":"sight","from":[-1,0,0],"to":[1,0,0])";
    await([&] { return bot.ask(question + "}").find(R"("visibility": 0.5,)") != std::string::npos; },
          [] { return "the edge never saw the puff"; });
    CHECK_THAT(bot.ask(question + R"(,"world":"cave"})"), Contains("has only the default world"));
}

TEST_CASE("With NATS unreachable, commands are refused and the health check says why", "[cluster]") {
    Broker broker;
    const Process authority(member(broker, "authority"));
    const Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0", "--control", "127.0.0.1:0"}));
    const ControlSocket game(authority, R"(,"game":"arena")");
    CHECK_THAT(ControlSocket(edge).ask(R"({"op":"emit","effect":"sparks"})"), Contains("this is an edge"));

    broker.kill(0);
    const std::string line = R"({"op":"emit","effect":"sparks","request":1})";
    CHECK_THAT(game.ask(line), Contains(R"("code": "un)") && Contains("NATS") && Contains(R"("request": 1)"));
    CHECK_THAT(game.ask(R"({"op":"emit","effect":"sparks"})"),
               Contains(R"("code": "unavailable")") && Contains("unreachable"));
    const std::string second = R"({"op":"start","id":"a","effect":"fire","request":2})";
    const std::string third = R"({"op":"stop","id":"a","request":3})";
    CHECK_THAT(game.ask(second), Contains(R"("code": "unavailable")"));
    CHECK_THAT(game.ask(R"({"op":"stats"})"), Contains(R"("cluster_fault": 1)"));
    for (const Process* server : {&authority, &edge}) {
        await([&] { return page_of(*server, "/health").find("unreachable") != std::string::npos; },
              [&] { return page_of(*server, "/health"); });
    }
    const Outcome newcomer = run(member(broker, "edge"));
    CHECK(newcomer.status == 1);
    CHECK_THAT(newcomer.err, Contains("cannot connect to NATS at " + broker.urls()));

    broker.start(0);
    CHECK_THAT(confirmed(game, line), Contains(R"("ok": true)"));
    CHECK_THAT(game.ask(third), Contains(R"("code": "unavailable")")); // or it would overtake the second
    CHECK_THAT(confirmed(game, second), Contains(R"("ok": true)"));
    CHECK_THAT(confirmed(game, third), Contains(R"("ok": true)"));
    CHECK_THAT(game.ask(R"({"op":"stats"})"), Contains(R"("commands": 3,)"));
    await([&] { return page_of(edge, "/health") == "ok\n"; }, [&] { return page_of(edge, "/health"); });
}

TEST_CASE("A stream stays within its size, and a new edge begins from a checkpoint of many parts",
          "[cluster]") {
    const Broker broker;
    const Process authority(member(broker, "authority", {"--stream-size", "4"}));
    const ControlSocket game(authority);
    // Names that do not compress.
    const auto noise = [](int count) {
        std::string text;
        for (int i = 0; i < count; ++i) {
            text += new_secret();
        }
        return text;
    };
    CHECK_THAT(confirmed(game, R"({"op":"start","id":"torch","effect":"fire"})"), Contains(R"("ok": true)"));
    for (int round = 0; round < 8; ++round) {
        std::string lines;
        for (int i = 0; i < 5000; ++i) {
            lines += fmt::format(R"({{"op":"{}":"{}"}})"
                                 "\n",
                                 round == 0 ? R"(move","at":[0,0,0],"id)" : R"(marker","name)", noise(4));
        }
        const std::jthread sending([&] { game.send(lines); });
        int taken = 0;
        for (int i = 0; i < 5000; ++i) {
            taken += game.read_line().starts_with(R"({"ok": true)") ? 1 : 0;
        }
        round -= taken == 5000 || round == 0 ? 0 : 1;
    }
    const Json info = Json::parse(broker.ask("STREAM.INFO.SPARKWIRE_default_TIMELINE"), {});
    CHECK(info.find("state")->find("bytes")->number() <= 4 << 20);
    CHECK(info.find("state")->find("first_seq")->number() > 1);

    const Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0"}));
    Playhead viewer(open_source({.source = edge.await_line("listening on ")}), {});
    REQUIRE(viewer.step());
    CHECK(viewer.simulation().particle_count() > 0);
}

TEST_CASE("A driven game's ticks are followed once, and its terms kept, across authorities", "[cluster]") {
    const Broker broker;
    const Folder folder;
    const std::string key = folder.write("key", ControlFixture::secret);
    const Words words = member(broker, "authority", {"--driven", "--budget", "900", "--token-key", key});
    const std::string lines = R"({"op":"viewer","budget":10,"request":1})"
                              "\n"
                              R"({"op":"token","id":"ana","request":2})"
                              "\n"
                              R"({"op":"tick","request":3})"
                              "\n";
    const auto answers = [&](const Process& authority) {
        const ControlSocket game(authority, R"(,"game":"arena")");
        game.send(lines);
        return std::array{game.read_line(), game.read_line(), game.read_line()};
    };
    std::optional<Process> authority(words);
    const auto first = answers(*authority);
    CHECK_THAT(first[2], Contains(R"("ok": true, "tick": 0)"));
    CHECK_THAT(answers(*authority)[0], Contains(R"("repeat": true)")); // with no further tick

    authority.reset();
    Words larger = words;
    larger.insert(larger.end(), {"--stream-size", "300"});
    authority.emplace(larger);
    const ControlSocket game(*authority, R"(,"game":"arena")");
    CHECK_THAT(game.ask(R"({"op":"tick","request":3})"), Contains(R"("tick": 0, "repeat": true)"));
    game.send(R"({"op":"token","id":"ana","request":2})"
              "\n");
    CHECK_THAT(game.ask(R"({"op":"tick"})"),
               Contains(R"("token")") && !Contains("repeat")); // it was never stored
    CHECK_THAT(game.read_line(), Contains(R"("tick": 1)"));
    CHECK_THAT(broker.ask("STREAM.INFO.SPARKWIRE_default_TIMELINE"), Contains(R"("max_bytes":314572800)"));

    const Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0"}));
    Playhead viewer(open_source({.source = edge.await_line("listening on ")}), {});
    REQUIRE(viewer.seek(1));
    CHECK(viewer.caps().particles == 10);
}

TEST_CASE("Servers exit when a stream is deleted, and no published command is followed twice or missed",
          "[cluster]") {
    const Broker broker;
    const auto publish = [&](int lines) {
        std::string text;
        for (int line = 0; line < lines; ++line) {
            text += R"({"op":"marker","name":"m"})"
                    "\n";
        }
        CHECK_THAT(broker.publish("sparkwire.default.commands", "", text), Contains(R"("seq")"));
    };
    const auto follows = [](const Process& server, double count) {
        await([&] { return gauge_of(server, "commands_total") >= count; },
              [] { return "commands are missing"; });
        await_ticks(server, 3);
        return gauge_of(server, "commands_total") == count;
    };
    const auto dies_without = [&](const std::string& stream, Process& server) {
        const Outcome outcome = server.finish();
        CHECK(outcome.status == 1);
        CHECK_THAT(outcome.err, Contains(stream + " has been deleted"));
    };
    std::optional<Process> authority(member(broker, "authority"));
    Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0"}));
    publish(10'000);
    publish(1);
    CHECK(follows(*authority, 10'001));
    await_ticks(edge, 1);

    CHECK_THAT(broker.ask("STREAM.DELETE.SPARKWIRE_default_TIMELINE"), Contains("success"));
    dies_without("TIMELINE", *authority);
    dies_without("TIMELINE", edge);
    authority.emplace(member(broker, "authority"));
    authority->await_log("2 messages from before this timeline");
    publish(1);
    CHECK(follows(*authority, 1));

    CHECK_THAT(broker.ask("STREAM.DELETE.SPARKWIRE_default_COMMANDS"), Contains("success"));
    dies_without("COMMANDS", *authority);
    authority.emplace(member(broker, "authority"));
    for (int message = 0; message < 5; ++message) {
        publish(1);
    }
    CHECK(follows(*authority, 5));
}

TEST_CASE("NATS's own credentials let a server in, and never appear in its log", "[cluster]") {
    const Broker broker(1, "authorization { user: ana, password: tell-nobody }");
    const Outcome refused =
        run(member(broker, "authority", {"--nats-user", "ana"}), {{"SPARKWIRE_NATS_PASSWORD=a-guess"}});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err,
               Contains("Authorization Violation", Catch::CaseSensitive::No) && !Contains("a-guess"));
    CHECK_THAT(run({"sparkwire-server", "--nats", "nats://ana:tell-nobody@127.0.0.1:1"}).err,
               Contains("cannot hold credentials") && !Contains("tell-nobody"));
    CHECK(run(member(broker, "authority", {"--nats-user", "ana", "--ticks", "2"}),
              {{"SPARKWIRE_NATS_PASSWORD=tell-nobody"}})
              .status == 0);
}
