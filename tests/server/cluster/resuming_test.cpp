// An authority that takes over from a checkpoint does as its predecessor would have.
#include "server/cluster/replica.hpp"
#include "shared/commands/script/script.hpp"
#include "shared/effects/json/dump.hpp"
#include "shared/simulation/history/viewer_simulation.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "tests/laws/generator.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// An authority with a catalogue and a script of its own, as a new process has.
struct AuthorityProcess {
    explicit AuthorityProcess(const Scene& scene)
        : catalogue({scene.folder().path()}, default_tick_rate), script(Script::load(scene.script())) {
        authority.serve_only("");
    }

    TimelineSegment tick() {
        failures += script.play(authority).size();
        TimelineSegment segment;
        segment.frames.push_back(authority.close_tick());
        segment.failover_records = authority.take_failover_records();
        failures += authority.take_failures().size();
        for (const Entry& entry : segment.frames[0].entries) {
            for (const ContentHash& hash : assets_named(entry)) {
                stream.insert({hash, assets.find(hash)});
            }
        }
        return decode_segment(encode(segment));
    }

    static inline Assets stream;
    Catalogue catalogue;
    Assets assets;
    Authority authority{catalogue, assets, 0};
    Script script;
    std::size_t failures = 0;
};

/// A successor may forget unused effects and audiences at other ticks, and so give them other numbers.
std::vector<std::string> things_noted(const Replica& replica) {
    std::vector<std::string> keys;
    for (const auto& [key, text] : replica.checkpoint().failover_records) {
        if (!key.starts_with("lingering ") && !key.starts_with("audience ")) {
            keys.push_back(key);
        }
    }
    return keys;
}

} // namespace

TEST_CASE("Random scenes play the same however often their authority is replaced", "[cluster][resuming]") {
    const std::uint64_t seed = GENERATE(range(1U, 13U));
    CAPTURE(seed);
    constexpr Tick last = 120;
    SeededRandom rng(seed);
    const SceneFiles scene_files = random_scene_files(rng);
    std::string script = random_script(rng, scene_files, last);
    for (std::size_t at = 0; (at = script.find(R"("world":"cave")")) != std::string::npos;) {
        script.erase(at + 9, 4); // an authority has one world
    }
    for (std::size_t at = 0; (at = script.find(R"("op":"restore")")) != std::string::npos;) {
        script.replace(at, script.find('}', at) - at,
                       R"("op":"marker","name":"m")"); // a cluster refuses that
    }
    const Scene scene(scene_files.files, script);

    AuthorityProcess unbroken(scene);
    auto process = std::make_unique<AuthorityProcess>(scene);
    Replica replica(AuthorityProcess::stream, {});
    Replica unbroken_replica(AuthorityProcess::stream, {});
    ViewerSimulation expected(AuthorityProcess::stream);
    ViewerSimulation seen(AuthorityProcess::stream);
    expected.look({.viewer = "ana"});
    seen.look({.viewer = "ana"});
    for (Tick tick = 0; tick <= last; ++tick) {
        const TimelineSegment wanted = unbroken.tick();
        const TimelineSegment given = process->tick();
        expected.play(wanted.frames.at(0));
        seen.play(given.frames.at(0));
        replica.record(given);
        unbroken_replica.record(wanted);
        CAPTURE(tick);
        REQUIRE(digest(seen.simulation()) == digest(expected.simulation()));
        REQUIRE(seen.history().size() == expected.history().size());
        REQUIRE(things_noted(replica) == things_noted(unbroken_replica));
        REQUIRE(process->failures + unbroken.failures == 0);
        if (rng.chance(0.06)) {
            const TimelineSegment checkpoint = decode_segment(encode(replica.checkpoint()));
            process = std::make_unique<AuthorityProcess>(scene);
            REQUIRE(
                process->authority
                    .resume(checkpoint.frames.at(0), AuthorityProcess::stream, checkpoint.failover_records)
                    .empty());
        }
    }
}

TEST_CASE("A successor sets an emitter's parameters, even if the effect's file has changed",
          "[cluster][resuming][set]") {
    const bool is_changed = GENERATE(false, true);
    const Scene scene({{"e", R"({"params": {"life": 0.1, "speed": 1}, "rate": 20, "lifetime": "v.life",
                                 "velocity": ["v.speed", 0, 0], "collision": "stop"})"}},
                      R"({"tick":0,"op":"start","id":"a","effect":"e"}
{"tick":2,"op":"set","id":"a","params":{"speed":15}}
{"tick":6,"op":"set","id":"a","params":{"life":3}})");
    auto process = std::make_unique<AuthorityProcess>(scene);
    Replica replica(AuthorityProcess::stream, {});
    ViewerSimulation seen(AuthorityProcess::stream);
    for (Tick tick = 0; tick <= 65; ++tick) {
        const TimelineSegment segment = process->tick();
        replica.record(segment);
        seen.play(segment.frames.at(0));
        if (tick == 4) {
            if (is_changed) {
                scene.folder().write("e.json", R"({"burst": 1})");
            }
            const TimelineSegment checkpoint = decode_segment(encode(replica.checkpoint()));
            process = std::make_unique<AuthorityProcess>(scene);
            process->authority.resume(checkpoint.frames.at(0), AuthorityProcess::stream,
                                      checkpoint.failover_records);
        }
    }
    CHECK(seen.simulation().particle_count() == 60);
    const EmitterExtent extent = seen.history().find(1)->extent();
    CHECK(extent.reach >= 3 * 15);
    CHECK(extent.horizon == (is_changed ? limits::horizon_seconds : 4) * default_tick_rate);
}

TEST_CASE("A successor keeps the room that essential emitters and delayed events have",
          "[cluster][resuming]") {
    const Scene scene({{"e", R"({"burst": 30000, "lifetime": 5})"}},
                      R"({"tick":0,"op":"define","effect":"e","essential":true}
{"tick":0,"op":"start","id":"a","effect":"e"}
{"tick":0,"op":"emit","effect":"e"}
{"tick":0,"op":"emit","effect":"e","delay":1})");
    Replica replica(AuthorityProcess::stream, {});
    replica.record(AuthorityProcess(scene).tick());
    const TimelineSegment checkpoint = decode_segment(encode(replica.checkpoint()));
    AuthorityProcess successor(scene);
    successor.authority.resume(checkpoint.frames.at(0), AuthorityProcess::stream,
                               checkpoint.failover_records);
    CHECK_THAT(error_of([&] { successor.authority.apply(EmitCommand{"e"}); }),
               Catch::Contains("30000 essential particles to the 90000"));
}

TEST_CASE("JSON that is dumped reads back the same", "[json]") {
    const std::string text =
        R"({"a":[1,-2,0.1,1e+300,18446744073709551615,-9007199254740993],"b\"":{"c":null,"d":[true,"\n"]}})";
    CHECK(json_text(Json::parse("// one\n" + text, {})) == text);
}
