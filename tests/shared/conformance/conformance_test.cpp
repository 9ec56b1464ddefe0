#include "shared/conformance/suite.hpp"
#include "shared/platform/file.hpp"
#include "shared/recording/log_file.hpp"
#include "shared/recording/splicing.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "tests/shared/conformance/recorder.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// What the suite's viewer meets.
struct Coverage {
    std::set<std::size_t> ops;     ///< of parts that have particles to show
    std::set<std::size_t> entries; ///< by index in `Entry`
    std::set<Policy> policies;     ///< under a cap
    std::map<std::string, std::uint64_t> features;

    void add(const Frame& frame, const ViewerSimulation& viewer_simulation) {
        for (const Entry& entry : frame.entries) {
            entries.insert(entry.index());
        }
        if (const Caps& caps = viewer_simulation.interest().caps(); caps.limit_particles()) {
            policies.insert(caps.policy.value_or(Policy::thin));
        }
        for (const auto& pool : viewer_simulation.simulation().pools()) {
            if (pool->size() != 0) {
                add(pool->part());
            }
        }
        const Counters& counters = viewer_simulation.simulation().counters();
        for (std::size_t cause = 0; cause < Counters::causes.size(); ++cause) {
            features["births over cap " + std::to_string(cause)] += counters.*Counters::causes[cause];
        }
        features["evicted particles"] += counters.evicted;
        features["ambient events"] += viewer_simulation.ambient_events().ids().size();
        features["rebuilt emitters"] += viewer_simulation.rebuilt();
        features["sounds"] += viewer_simulation.simulation().sounds().size();
    }

    void add(const Part& part) {
        for (const Program* program : {&part.start, &part.tick, &part.birth, &part.step}) {
            for (const Instruction& instruction : program->code) {
                ops.insert(static_cast<std::size_t>(instruction.op));
            }
        }
        for (const auto& [name, is_there] :
             {std::pair("fired parts", !part.is_root),
              {"bound parts", part.is_bound},
              {"parts that follow their emitter", part.follows_emitter},
              {"firings by particles", !part.firings.empty()},
              {"firings by emitters", !part.emitter_firings.empty()},
              {"occlusion", part.channels[channel::occlusion].has_value()},
              {"beams", part.is_beam()},
              {"targets", part.has_target()},
              {"tails", part.tail.has_value()},
              {"parameters", !part.intakes.empty()},
              {"an effect's own cap", part.cap.has_value()},
              {"births in order", part.tally && !part.tally->carries.empty()}}) {
            features[name] += is_there ? 1 : 0;
        }
    }
};

std::string digests_of_log(const std::string& log) {
    Playhead viewer(open_source({.source = log}), {});
    std::string played;
    while (viewer.step()) {
        played += fmt::format("{} {} {:016x}\n", *viewer.tick(), viewer.simulation().particle_count(),
                              digest(viewer.simulation()));
    }
    return played;
}

} // namespace

TEST_CASE("Every recording plays as it did, on every vector target", "[conformance]") {
    const Outcome outcome = run({"sparkwire", "selftest"});
    INFO(outcome.out);
    CHECK(outcome.status == 0);
    for (const Kernels* kernels : {&vector_kernels(), &scalar_kernels()}) {
        CHECK_THAT(outcome.out, Catch::Contains(std::string(kernels->target) + ": identical\n"));
    }
}

TEST_CASE("The recordings hold every instruction, every kind of entry and every budget", "[conformance]") {
    Coverage met;
    std::set<std::string> names;
    for (const RecordedTimeline& recording : conformance_suite()) {
        std::size_t particles = 0;
        play_records(recording.records, vector_kernels(),
                     [&](const Frame& frame, const ViewerSimulation& viewer_simulation) {
                         met.add(frame, viewer_simulation);
                         particles += viewer_simulation.simulation().particle_count();
                     });
        CAPTURE(recording.name);
        CHECK(particles != 0);
        names.emplace(recording.name);
    }
    for (std::size_t op = 0; op < op_count; ++op) {
        CAPTURE(op);
        CHECK(met.ops.contains(op));
    }
    for (std::size_t entry = 0; entry < std::variant_size_v<Entry>; ++entry) {
        CAPTURE(entry);
        CHECK(met.entries.contains(entry));
    }
    CHECK(met.policies.size() == policy_names.size());
    for (const auto& feature : met.features) {
        CAPTURE(feature.first);
        CHECK(feature.second != 0);
    }
    for (const auto& recipe : conformance_recipes()) {
        CAPTURE(recipe.first);
        CHECK(names.contains(recipe.first));
    }
}

TEST_CASE("A new instruction or kind of entry raises the simulation version", "[conformance]") {
    // Add a row for a new version, and never change one.
    const std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> instructions_and_entries{
        {1, {34, 15}}, {2, {37, 24}}};
    REQUIRE(instructions_and_entries.rbegin()->first == simulation_version);
    CHECK(instructions_and_entries.at(simulation_version) == std::pair(op_count, std::variant_size_v<Entry>));
}

TEST_CASE("A recording that plays otherwise is reported at its first such tick", "[conformance]") {
    RecordedTimeline recording = conformance_suite().back();
    const std::vector<std::string> lines = lines_of(std::string(recording.digests));
    const std::string changed = fmt::format("{}\n{}0\n{}\n", lines[0], lines[1], lines[2]);
    recording.digests = changed;
    CHECK(first_difference(recording, vector_kernels()) ==
          fmt::format(R"({}: tick, particles and digest are "{}", but were "{}0")", recording.name, lines[1],
                      lines[1]));
}

TEST_CASE(
    "A log of each version plays as it did when a server wrote it, and keeps its version when it is cut",
    "[conformance]") {
    const std::uint32_t version = GENERATE(range(1U, simulation_version + 1));
    const std::string stem = in_source(fmt::format("tests/shared/conformance/version-{}", version)).string();
    const Folder folder;
    cut_log(stem + ".swlog", {}, {folder.path("cut.swlog")});
    for (const std::string& log : {stem + ".swlog", folder.path("cut.swlog")}) {
        CAPTURE(log);
        CHECK(digests_of_log(log) == as_text(read_file(stem + ".digests", limits::mebibyte)));
        CHECK(read_log(log).versions().simulation == version);
    }
}

TEST_CASE("The build's check for the C library's transcendentals finds them in these tests",
          "[conformance][linux]") {
    const Outcome outcome = run({"cmake", "-DNM=nm", "-DLIBRARY=" + program("sparkwire-tests"), "-P",
                                 in_source("shared/conformance/refuse_libm.cmake").string()});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Catch::Contains("The simulation calls") && Catch::Contains(" atan2"));
}

// What is there already stays as it is, or a change to the engine could be recorded over.
TEST_CASE("Recordings and digests that are missing are made", "[.record-suite]") {
    if (const std::string stem =
            in_source(fmt::format("tests/shared/conformance/version-{}", simulation_version)).string();
        !std::filesystem::exists(stem + ".swlog")) {
        record_conformance_log(stem + ".swlog");
        write_file(stem + ".digests", as_bytes(digests_of_log(stem + ".swlog")));
    }
    for (const auto& [name, recipe] : conformance_recipes()) {
        std::filesystem::path path = in_source("shared/conformance/recordings") / (name + ".records");
        const bool is_new = !exists(path);
        if (is_new) {
            write_file(path, recipe());
        }
        const Bytes records = read_file(path, limits::mebibyte);
        const std::string digests = digests_of(records, scalar_kernels());
        if (!exists(path.replace_extension(".digests")) || is_new) {
            write_file(path, as_bytes(digests));
            fmt::print("Recorded {}\n", name);
        }
        CHECK(digests == digests_of(records, vector_kernels()));
    }
}
