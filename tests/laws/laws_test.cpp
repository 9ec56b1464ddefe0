#include "shared/effects/expression/easing.hpp"
#include "tests/laws/shrinking.hpp"
#include "tests/laws/trial.hpp"

#include <catch2/catch.hpp>

#include <fstream>
#include <iostream>
#include <sstream>

using namespace sparkwire::test;

namespace {

constexpr std::uint64_t usual_scenes = 100;

std::uint64_t setting(const char* name, std::uint64_t usual) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoull(value) : usual;
}

std::string shrunk_report(const TrialPlan& plan, const std::string& failure) {
    Evidence unused;
    const FailureOf failure_of = [&](const TrialPlan& smaller) { return failure_of_trial(smaller, unused); };
    const TrialPlan small = shrunk(plan, failure, failure_of);
    return "Scene " + std::to_string(plan.seed) +
           " shrinks to the lines between the dashes. Save them, and run " +
           "SPARKWIRE_REPLAY=FILE ./dev test '[replay-scene]'\n-----\n" + small.text() + "-----\n" +
           failure_of(small).value_or("It does not fail every time.") + "\n";
}

} // namespace

TEST_CASE("The three laws hold over random scenes, links, join times, budgets and seeks", "[laws]") {
    const std::uint64_t first = setting("SPARKWIRE_FIRST_SCENE", 0);
    const std::uint64_t scenes = setting("SPARKWIRE_SCENES", usual_scenes);
    Evidence evidence;
    bool has_failed = false;
    for (std::uint64_t scene = first; scene < first + scenes; ++scene) {
        CAPTURE(scene);
        const TrialPlan plan = TrialPlan::random(scene);
        if (const std::optional<std::string> failure = failure_of_trial(plan, evidence)) {
            FAIL_CHECK(*failure);
            // Shrinking is slow, and one fault may fail every scene. Catch would wrap the long lines.
            if (!std::exchange(has_failed, true)) {
                std::cout << shrunk_report(plan, *failure) << std::flush;
            }
        }
    }
    std::cout << "The three laws: " << scenes << " scenes, " << evidence.ticks << " ticks and "
              << evidence.particles << " particles compared, " << evidence.left_out << " left out by caps, "
              << evidence.late << " late entries, " << evidence.gaps << " gaps\n"
              << "  " << evidence.rewound_ticks << " ticks of a server's past\n"
              << "  " << evidence.far_particles << " far from the origin\n"
              << "  " << evidence.server_particles << " through a Server\n"
              << "  " << evidence.spared << " spared by caps as essential\n"
              << "  " << evidence.dimmed_lines << " dimmed lines of sight\n"
              << "  " << evidence.sounds << " sounds compared\n"
              << "  " << evidence.shared_steps << " steps shared among threads\n"
              << "  " << evidence.budget_use.held << " held under caps, of " << evidence.budget_use.due
              << " due\n";
    for (const auto& [kind, count] : evidence.coverage) {
        std::cout << "  " << count << " " << kind << "\n";
        CHECK((scenes < usual_scenes || count > 20 * scenes));
    }
    if (scenes >= usual_scenes) {
        CHECK(evidence.particles > 1000 * scenes);
        CHECK(evidence.left_out > 100 * scenes);
        CHECK(evidence.late > scenes);
        CHECK(evidence.gaps > 0);
        CHECK(evidence.rewound_ticks > scenes);
        CHECK(evidence.sounds > 10 * scenes);
        CHECK(evidence.played_alone > scenes);
        CHECK(evidence.far_particles > 100 * scenes);
        CHECK(evidence.server_particles > 100 * scenes);
        CHECK(evidence.spared > 20 * scenes);
        CHECK(evidence.dimmed_lines > 10 * scenes);
        CHECK(evidence.shared_steps > 0);
        CHECK(evidence.budget_use.due > 100 * scenes);
        CHECK(evidence.budget_use.share() >= BudgetUse::documented_share);
        for (const char* call : {"emit", "emit with parameters", "start", "play", "anchor", "move",
                                 "teleport", "burst", "set", "address", "remove", "release", "attractor",
                                 "change", "destructor", "define", "submit", "clear"}) {
            CAPTURE(call);
            CHECK(evidence.calls[call] > 0);
        }
    }
}

TEST_CASE("The three laws hold in the printed scene that SPARKWIRE_REPLAY names", "[.replay-scene]") {
    const char* path = std::getenv("SPARKWIRE_REPLAY");
    REQUIRE(path != nullptr);
    const std::ifstream file(path);
    REQUIRE(file.is_open());
    std::ostringstream text;
    text << file.rdbuf();
    Evidence evidence;
    CHECK_NOTHROW(Trial(TrialPlan::parse(text.str()), evidence).check());
}

TEST_CASE("The usual scenes have every easing, in expressions and in native curves", "[laws]") {
    std::string files;
    for (std::uint64_t scene = 0; scene < usual_scenes; ++scene) {
        for (const auto& [name, text] : TrialPlan::random(scene).scene_files.files) {
            files += text;
        }
    }
    for (const sparkwire::Easing& easing : sparkwire::easings()) {
        CAPTURE(easing.name);
        const std::size_t family = easing.name.rfind('_');
        const std::string native =
            '"' + easing.name.substr(family + 1) + "_" + easing.name.substr(0, family) + '"';
        CHECK(files.find("math.ease_" + easing.name + "(") != std::string::npos);
        CHECK(files.find(native) != std::string::npos);
    }
}

TEST_CASE("A viewer must hold a share of the lesser of its lowest cap and what there is to see", "[laws]") {
    const auto is_enough = [](std::size_t held, std::size_t perfect, const sparkwire::Caps& caps) {
        BudgetUse use;
        for (std::uint64_t tick = 0; tick < BudgetUse::least_ticks; ++tick) {
            use.add(held, perfect, caps);
        }
        return use.is_enough();
    };
    CHECK_FALSE(is_enough(0, 500, {.particles = 1}));
    CHECK_FALSE(is_enough(29, 500, {.particles = 100}));
    CHECK(is_enough(31, 500, {.particles = 100}));
    CHECK(is_enough(4, 10, {.particles = 100}));
    CHECK(is_enough(4, 500, {.particles = 100, .per_emitter = 10}));
    CHECK(is_enough(0, 500, {.particles = 0}));
}
