// Recording, and the log commands, as real processes.
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <csignal>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;
using Words = std::vector<std::string>;

namespace {

/// A recorded match with a private emitter and a marker.
class RecordedMatch : public Scene {
public:
    RecordedMatch()
        : Scene({{"secret", R"({"rate": 30, "velocity": {"spread": 1}})"}},
                R"({"tick":0,"op":"start","id":"fire","effect":"fire"}
                       {"tick":5,"op":"start","id":"plan","effect":"secret","to":{"viewers":["ana"]}}
                       {"tick":130,"op":"emit","effect":"explosion","at":[3,0,0]}
                       {"tick":140,"op":"marker","name":"first\nblood"}
                       {"tick":141,"op":"move","id":"fire","at":[1,1,1]})") {
        REQUIRE(
            run({"sparkwire-server", "--listen", "127.0.0.1:0", "--effects", folder().path(), "--script",
                 script(), "--ticks", "250", "--speed", "1000", "--record", log(), "--label", "map=dunes"})
                .status == 0);
    }

    [[nodiscard]] std::string log() const { return folder().path("match.swlog"); }

    /// Runs `sparkwire log`, and returns the log that it writes.
    [[nodiscard]] std::string make(const std::string& name, Words words) const {
        words.insert(words.begin(), {"sparkwire", "log"});
        words.insert(words.end(), {"-o", folder().path(name)});
        REQUIRE(run(words).status == 0);
        return folder().path(name);
    }
};

std::string digests(const std::string& source, const std::string& ticks, Words more = {}) {
    more.insert(more.begin(), {"sparkwire", "trace", source, "--ticks", ticks, "--summary"});
    return run(more).out;
}

} // namespace

TEST_CASE("A log keeps audiences, and replays as any viewer or as everyone", "[programs]") {
    const RecordedMatch match;
    const std::string ana = digests(match.log(), "0:250", {"--viewer", "ana"});
    CHECK(ana == digests(match.script(), "0:250", {"--viewer", "ana", "--effects", match.folder().path()}));
    CHECK(ana == digests(match.log(), "0:250", {"--everyone"}));
    CHECK(ana != digests(match.log(), "0:250", {"--viewer", "bo"}));
    CHECK(lines_of(ana).size() == 251);
}

TEST_CASE("log info gives the start time, labels and markers, as text", "[programs]") {
    const Outcome info = run({"sparkwire", "log", "info", RecordedMatch().log()});
    CHECK_THAT(info.out, Contains("complete") && Contains("0 to 250") && Contains("map=dunes") &&
                             Contains("tick 140, 2") && Contains("first\\x0ablood") && Contains("Z\n"));
}

TEST_CASE("A cut matches from its first tick, can strip private entries, and dumps to a script",
          "[programs]") {
    const RecordedMatch match;
    const std::string cut = match.make("cut", {"cut", match.log(), "--ticks", "135:200"});
    CHECK(digests(cut, "0:999", {"--everyone"}) == digests(match.log(), "135:200", {"--everyone"}));

    const std::string stripped = match.make("public", {"cut", match.log(), "--ticks", "135:200", "--public"});
    CHECK(digests(stripped, "135:200", {"--everyone"}) == digests(match.log(), "135:200"));
    const std::string dump = run({"sparkwire", "log", "dump", stripped}).out;
    CHECK_THAT(dump, Contains("explosion") && !Contains("blood") && !Contains("secret"));
    CHECK(digests(match.folder().write("dump.jsonl", dump), "135:200") == digests(match.log(), "135:200"));
}

TEST_CASE("Parts join in any order, but not with another timeline, and never over a file", "[programs]") {
    const RecordedMatch match;
    const std::string early = match.make("early", {"cut", match.log(), "--ticks", "0:150"});
    const std::string late = match.make("late", {"cut", match.log(), "--ticks", "120:250"});
    CHECK(digests(match.make("joined", {"join", late, early}), "0:250", {"--everyone"}) ==
          digests(match.log(), "0:250", {"--everyone"}));

    const std::string end = match.make("end", {"cut", match.log(), "--ticks", "200:250"});
    CHECK(digests(match.make("mended", {"join", match.make("holed", {"join", early, end}), late}), "0:250") ==
          digests(match.log(), "0:250"));
    CHECK_THAT(
        run({"sparkwire", "log", "join", late, match.make("public", {"cut", early, "--public"}), "-o", "x"})
            .err,
        Contains("other private entries"));

    const std::string before = match.folder().read("early");
    CHECK_THAT(run({"sparkwire", "log", "join", late, RecordedMatch().log(), "-o", "x"}).err,
               Contains("another timeline"));
    CHECK_THAT(run({"sparkwire", "log", "cut", late, "-o", early}).err, Contains("the file exists"));
    CHECK_THAT(run({"sparkwire", "log", "cut", early, "-o", early, "--overwrite"}).err,
               Contains("it is being read"));
    CHECK((match.folder().read("early") == before));
}

TEST_CASE("A server broadcasts a log, and a viewer records what it is sent", "[programs]") {
    const RecordedMatch match;
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--replay", match.log(), "--speed", "50",
                    "--wait-for-viewers", "1"});
    const std::string own = match.folder().path("own.swlog");
    const std::string expected = digests(match.log(), "0:250");
    CHECK(digests(server.await_line("listening on "), "0:250", {"--viewer", "bo", "--record", own}) ==
          expected);
    CHECK(server.finish().status == 0);
    CHECK(digests(own, "0:250", {"--everyone"}) == expected);
    CHECK_THAT(run({"sparkwire", "log", "info", own}).out, Contains("viewer bo") && !Contains("unknown"));
}

TEST_CASE("A log is followed while it is written, and opens after its server is killed", "[programs]") {
    const Folder folder;
    const std::string log = folder.path("live.swlog");
    Process server(
        {"sparkwire-server", "--listen", "127.0.0.1:0", "--script", "demo", "--speed", "4", "--record", log});
    const std::string address = server.await_line("listening on ");
    const std::string expected = digests("demo", "0:70");
    CHECK(digests(log, "0:70", {"--follow"}) == expected);
    server.signal(SIGKILL);
    server.finish();
    const Outcome outcome = run({"sparkwire", "trace", log, "--ticks", "0:99999", "--summary"});
    CHECK(outcome.status == 0);
    CHECK(outcome.out.starts_with(expected));
    CHECK_THAT(outcome.err, Contains("unfinished"));
}

TEST_CASE("A full disk is loud, stops no viewer, and leaves a log that opens", "[programs]") {
    const Scene scene({}, R"({"tick":0,"op":"start","id":"a","effect":"fountain"})");
    const std::string log = scene.folder().path("full.swlog");
    Process server({"prlimit", "--fsize=8000", program("sparkwire-server"), "--listen", "127.0.0.1:0",
                    "--script", scene.script(), "--ticks", "1500", "--speed", "100", "--wait-for-viewers",
                    "1", "--record", log});
    const std::string expected = digests(scene.script(), "0:1500");
    CHECK((digests(server.await_line("listening on "), "0:1500") == expected));
    const Outcome outcome = server.finish();
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains("cannot record to it") && Contains("the recording is incomplete"));
    const std::string saved = digests(log, "0:1500");
    CHECK((lines_of(saved).size() > 20 && saved.size() < expected.size() && expected.starts_with(saved)));
}

TEST_CASE("The dump of a log with a gap keeps the gap", "[programs]") {
    const RecordedMatch match;
    const std::string holed =
        match.make("holed", {"join", match.make("a", {"cut", match.log(), "--ticks", "20:50"}),
                             match.make("b", {"cut", match.log(), "--ticks", "135:200"})});
    const std::string expected = digests(holed, "0:200");
    CHECK(lines_of(expected).size() == 31 + 66);
    CHECK(digests(match.folder().write("dump.jsonl", run({"sparkwire", "log", "dump", holed}).out),
                  "0:200") == expected);
}
