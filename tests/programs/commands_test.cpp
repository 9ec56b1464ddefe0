// The commands that need no server.
#include "shared/effects/assets/image.hpp"
#include "shared/effects/json/json.hpp"
#include "shared/platform/file.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <iterator>
#include <set>
#include <sstream>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;
using Catch::StartsWith;
using Words = std::vector<std::string>;

namespace {

Outcome command(Words words, const ProcessOptions& process_options = {}) {
    words.insert(words.begin(), "sparkwire");
    return run(words, process_options);
}

std::set<std::string> particles_in(const std::string& line) {
    std::set<std::string> particles;
    for (std::size_t at = line.find("{\"id\""); at != std::string::npos; at = line.find("{\"id\"", at + 1)) {
        particles.insert(line.substr(at, line.find('}', at) - at));
    }
    return particles;
}

/// The numbers on the line of a table that begins with `label`, up to its first word.
std::vector<double> numbers_after(std::string table, const std::string& label) {
    std::erase(table, '%');
    const std::size_t first = table.find("\n" + label);
    REQUIRE(first != std::string::npos);
    std::istringstream line(table.substr(first + 1 + label.size()));
    return {std::istream_iterator<double>(line), {}};
}

} // namespace

TEST_CASE("A trace has the documented form, sorted ids and numbers that read back exactly", "[programs]") {
    const std::string effect =
        R"({"burst": 12, "velocity": {"spread": 1}, "size": [0, 1], "rotation": [0, 9]})";
    const Folder folder;
    const Json line =
        Json::parse(command({"trace", folder.write("a\"b.json", effect), "--ticks", "2"}).out, {});
    CHECK(line.find("tick")->number() == 2);
    CHECK(line.find("count")->number() == 12);
    CHECK(line.find("digest")->text().size() == 16);
    const std::span<const Json> printed = line.find("particles")->items();
    CHECK(std::ranges::is_sorted(printed, {},
                                 [](const Json& particle) { return particle.find("id")->text(); }));
    const Particle first = Playing(effect).at(2).at(0);
    CHECK(printed[0].find("effect")->text() == "a\"b");
    CHECK(printed[0].find("pos")->items()[1].number() == first.position[1]);
    CHECK(printed[0].find("size")->items()[0].number() == first.size[0]);
    CHECK(printed[0].find("rot")->number() == first.rotation);
}

TEST_CASE("--every and --summary print less, and change nothing", "[programs]") {
    const Words all = lines_of(command({"trace", "fire", "--ticks", "0:20"}).out);
    const Words some =
        lines_of(command({"trace", "fire", "--ticks", "3:20", "--every", "8", "--summary"}).out);
    REQUIRE(some.size() == 3);
    CHECK(some[2] == all[19].substr(0, all[19].find(",\"particles\"")) + "}");
}

TEST_CASE("The scalar path gives the same trace, and another seed a different one", "[programs]") {
    const Words trace{"trace", "demo", "--ticks", "0:120", "--summary"};
    const std::string usual = command(trace).out;
    CHECK(lines_of(usual).size() == 121);
    CHECK(command(trace, {{"SPARKWIRE_SIMD=scalar"}}).out == usual);
    CHECK(command(trace, {{"SPARKWIRE_SIMD=sse4"}}).out == usual);
    CHECK_THAT(command(trace, {{"SPARKWIRE_SIMD=fast"}}).err, Contains("SPARKWIRE_SIMD is \"fast\""));
    CHECK(command({"trace", "sparks", "--ticks", "3", "--seed", "1"}).out !=
          command({"trace", "sparks", "--ticks", "3", "--seed", "2"}).out);
}

TEST_CASE("With --budget 200 there are never more, and each has a twin", "[programs]") {
    const Words full = lines_of(command({"trace", "demo", "--ticks", "0:40"}).out);
    const Words thin = lines_of(command({"trace", "demo", "--ticks", "0:40", "--budget", "200"}).out);
    REQUIRE(thin.size() == 41);
    for (std::size_t tick = 0; tick < thin.size(); ++tick) {
        CHECK(particles_in(thin[tick]).size() <= 200);
        CHECK(std::ranges::includes(particles_in(full[tick]), particles_in(thin[tick])));
    }
    CHECK(particles_in(full[40]).size() > 2000);
    CHECK(particles_in(thin[40]).size() > 150);
}

TEST_CASE("eval prints a number, or a line for each line", "[programs]") {
    CHECK(command({"eval", "-v.size * 2", "--var", "variable.size=-1.25"}).out == "2.5\n");
    CHECK(command({"eval", "--var", "v.a=1", "--var", "q.b=2", "v.a + q.b"}).out == "3\n");
    CHECK(command({"eval", "1 +"}).status == 1);
    const Words answers =
        lines_of(command({"eval", "-"}, {.input = "{\"expr\": \"v.a\", \"vars\": {\"variable.a\": "
                                                  "4}}\r\n{\"expr\": \"(\"}\n{\"expr\": \"1\"}"})
                     .out);
    REQUIRE(answers.size() == 3);
    CHECK(answers[0] == "4");
    CHECK_THAT(answers[1], StartsWith("error: input:2:"));
    CHECK(answers[2] == "1");
}

TEST_CASE("check prints a line for each file, and fails if one cannot be used", "[programs]") {
    const Scene scene({{"ash", R"({"burst": 1})"}, {"manifest", "{}"}},
                      R"({"tick":4,"op":"emit","effect":"ash"})");
    const Outcome good = command({"check", scene.folder().path()});
    CHECK(good.status == 0);
    CHECK(lines_of(good.out).size() == 2);

    scene.folder().write("bad.json", R"({"burst": 1, "sise": 2})");
    scene.folder().write("torn.swlog", "text");
    const Outcome bad = command({"check", scene.folder().path(), "absent.json"});
    CHECK(bad.status == 1);
    CHECK(lines_of(bad.out).size() == 5);
    CHECK_THAT(bad.out, Contains("bad.json:1:14: \"sise\"") && Contains("not a Sparkwire log") &&
                            Contains("absent.json: cannot read"));
}

TEST_CASE("render draws particles with no display", "[programs]") {
    const Folder folder;
    const std::string effect = folder.write("red.json", R"({"burst": 1, "size": 2, "color": "#ff0000"})");
    REQUIRE(
        command({"render", effect, "--tick", "1", "-o", folder.path("a.png"), "--size", "64x32"}).status ==
        0);
    const Image image = decode_png(as_bytes(folder.read("a.png")));
    CHECK((image.width == 64 && image.height == 32));
    const std::size_t middle = std::size_t{4} * (16 * 64 + 32);
    CHECK(Bytes(&image.pixels[middle], &image.pixels[middle + 3]) == Bytes{255, 0, 0});
}

TEST_CASE("bench reports each workload beside what it is measured against", "[programs]") {
    const Outcome outcome = command({"bench", "--particles", "2000"});
    CHECK(outcome.status == 0);
    for (const char* row : {"\nfireworks ", "\nclassic ", "of the bare loop", "on two threads",
                            "its draw list", "\nflat, each from an event", "from 200 emitters"}) {
        CHECK_THAT(outcome.out, Contains(row));
    }
}

TEST_CASE("bench runs one case, on a mix of the effects that load", "[programs]") {
    const Folder folder;
    const std::string good = folder.write("good.json", R"({"burst": 10, "lifetime": 1})");
    const std::string bad = folder.write("bad.json", R"({"burst": 10, "lifetme": 1})");
    const Outcome outcome =
        command({"bench", "--case", "mix", "--effects", good, "--effects", bad, "--particles", "10000"});
    CHECK(outcome.status == 0);
    CHECK(numbers_after(outcome.out, "mix of 1 effects").at(0) == Approx(3 * 10 * 20).epsilon(0.06));
    CHECK_THAT(outcome.out, !Contains("ballistic"));
    CHECK_THAT(outcome.err, Contains("bad.json:1:"));

    CHECK(command({"bench", "--case", "mix"}).status == 1);
    CHECK(command({"bench", "--case", "fier"}).status == 2);
    CHECK(command({"bench", "fire", "--case", "fire"}).status == 2);
    CHECK(command({"bench", "--seed", "1"}).status == 2);
}

TEST_CASE("bench reports what each emitter of a source costs, by its place in the file", "[programs]") {
    const Folder folder;
    const std::string effect = folder.write("torch.json", R"({"burst": 100, "lifetime": 5, "size": 2,
        "sub_emitters": [{"on": "birth",
            "effect": {"burst": 3, "lifetime": 5, "size": 1, "blend": "additive"}}],
        "emitters": [{"burst": 7, "lifetime": 5, "size": 1, "collision": {"type": "stop"}}]})");
    const Outcome outcome = command({"bench", effect, "--ticks", "10:29"});
    REQUIRE(outcome.status == 0);
    CHECK_THAT(outcome.out, StartsWith("Ticks 10 to 29,"));
    double shares = 0;
    for (const auto& [label, particles, area] :
         {std::tuple("  emitter 1", 100, 400), {"    sub-emitter 1", 300, 300}, {"  emitter 2", 7, 7}}) {
        const std::vector<double> numbers = numbers_after(outcome.out, label);
        CHECK((numbers.at(0) == particles && numbers.at(1) == particles && numbers.at(7) == area));
        CHECK(numbers.at(3) > 0);
        shares += numbers.at(5);
    }
    CHECK(shares + numbers_after(outcome.out, "(the timeline)").at(1) == Approx(100).margin(2));
    CHECK(numbers_after(outcome.out, "total").at(0) == 407);
    CHECK_THAT(outcome.out, Contains("torch.json:3\n") && Contains("torch.json:4  collision, sorted\n"));

    const std::string log = folder.path("torch.swlog");
    REQUIRE(command({"trace", effect, "--ticks", "0:29", "--summary", "--record", log}).status == 0);
    CHECK(numbers_after(command({"bench", log}).out, "    sub-emitter 1").at(1) == 300);
    CHECK_THAT(command({"bench", log, "--effects", effect}).out, Contains("torch.json:3"));
    CHECK(command({"bench", log, "--ticks", "100:200"}).status == 1);
}

TEST_CASE("Bad input exits with 1, and bad usage with 2", "[programs]") {
    const auto says = [](const Words& words, int status, const std::string& message) {
        const Outcome outcome = command(words);
        CHECK(outcome.status == status);
        CHECK(outcome.out.empty());
        CHECK_THAT(outcome.err, Contains(message));
    };
    says({"trace", "explosoin", "--ticks", "0"}, 1, "did you mean \"explosion\"?");
    says({"trace", "absent.jsonl", "--ticks", "0"}, 1, "absent.jsonl: cannot read it");
    says({"trace", "some/match.log", "--ticks", "0"}, 1, "there is no such file");
    says({"trace", "tcp://127.0.0.1:1", "--ticks", "0"}, 1, "is not an address");
    says({"view", "fire"}, 1, "no display");
    says({"render", "fire", "--tick", "5", "-o", "absent/a.png"}, 1, "absent/a.png: cannot write");
    says({"trace", "fire"}, 2, "--ticks is required");
    says({"trace", "fire", "--ticks", "9:3"}, 2, "--ticks");
    says({"trace", "fire", "--ticks", "3:"}, 2, "--ticks");
    says({"trace", "fire", "--ticks", "1", "--budget", "-1"}, 2, "--budget");
    says({"trace", "fire", "--ticks", "1", "--at", "1,2"}, 2, "X,Y,Z");
    says({"eval"}, 2, "EXPRESSION");
    says({}, 2, "subcommand");
}

TEST_CASE("A lone effect takes parameters, and trace prints its sounds", "[programs]") {
    const test::Folder folder;
    const std::string effect = folder.write(
        "e.json", test::bedrock({{"emitter_rate_instant", R"({"num_particles": "v.crowd.size"})"},
                                 {"emitter_lifetime_events", R"({"timeline": {"0.05": "go"}})"}},
                                R"("events": {"go": {"sound_effect": {"event_name": "pop"}}})"));
    CHECK_THAT(test::run({"sparkwire", "trace", effect, "--ticks", "0:1", "--summary", "--sounds", "--params",
                          R"({"crowd": {"size": 7}})"})
                   .out,
               Catch::Contains(R"("count":7)") &&
                   Catch::Contains(R"("sounds":[{"tick":1,"sound":"pop","pos":[0,0,0]}])"));
    CHECK_THAT(test::run({"sparkwire", "trace", effect, "--ticks", "0", "--params", "size=2"}).err,
               Catch::Contains("--params:1:"));
}
