// Checks against published effect files and other implementations' results. They are not ours to ship, so
// these tests are hidden, and read the folder that SPARKWIRE_CORPUS names.
#include "shared/asset/file.hpp"
#include "shared/catalogue/effect_file.hpp"
#include "shared/simulation/digest.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <set>

using namespace sparkwire;

namespace {

std::filesystem::path corpus() {
    const char* folder = std::getenv("SPARKWIRE_CORPUS");
    REQUIRE(folder != nullptr);
    return folder;
}

std::string text_of(const std::filesystem::path& path) {
    return std::string(as_text(read_file(path, SIZE_MAX / 2)));
}

void check_list(const Json& expected, const auto& actual, double scale, double margin) {
    for (std::size_t i = 0; i < expected.items().size(); ++i) {
        CAPTURE(expected.key(), i);
        CHECK(actual[i] == Approx(expected.items()[i].number() * scale).margin(margin));
    }
}

} // namespace

TEST_CASE("Every expression has the value that other implementations give it", "[.corpus]") {
    const std::string input = text_of(corpus() / "molang_cases.jsonl");
    const std::vector<std::string> cases = test::lines_of(input);
    const std::vector<std::string> answers =
        test::lines_of(test::run({"sparkwire", "eval", "-"}, {.input = input}).out);
    REQUIRE(answers.size() == cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
        CAPTURE(cases[i], answers[i]);
        CHECK(std::stod(answers[i]) ==
              Approx(Json::parse(cases[i], {}).find("value")->number()).margin(1e-4).epsilon(1e-4));
    }
}

TEST_CASE("Effects with no randomness move as in Snowstorm's previewer", "[.corpus]") {
    const Json expected = Json::parse(text_of(corpus() / "trajectories/expected.json"), {});
    for (const Json& effect : expected.find("effects")->members()) {
        test::Playing playing(text_of(corpus() / "trajectories" / effect.key()));
        for (const Json& row : effect.items()) {
            const auto tick = static_cast<Tick>(row.find("tick")->number());
            CAPTURE(effect.key(), tick);
            if (effect.key().starts_with("16") && tick >= 22) {
                break; // the previewer makes a particle miss a step when its neighbour dies
            }
            const std::vector<Particle> particles = playing.at(tick);
            CHECK(particles.size() == row.find("count")->number());
            if (const Json& first = *row.find("first"); !particles.empty() && !first.is(Json::Kind::null)) {
                check_list(*first.find("position"), particles[0].position, 1, 1e-4);
                check_list(*first.find("size"), particles[0].size, 2, 2e-4);
                check_list(*first.find("color"), particles[0].color, 1, 1.0 / 255);
                if (!effect.key().starts_with("07")) { // the previewer does not integrate spin
                    CHECK(particles[0].rotation == Approx(first.find("rotation")->number()).margin(1e-3));
                }
            }
        }
    }
}

TEST_CASE("Every published effect plays alike on both paths, or is one with unbalanced parentheses",
          "[.corpus]") {
    std::set<std::string> refused;
    std::size_t played = 0;
    for (const std::filesystem::path& file : files_in(corpus() / "particles")) {
        try {
            if (has_extension(file, ".json")) {
                CAPTURE(file);
                Viewer vector(open_source({.source = file}), {});
                Viewer scalar(open_source({.source = file}), {.kernels = &scalar_kernels()});
                while (vector.tick() < 200U && vector.step() && scalar.step()) {
                    REQUIRE(digest(vector.simulation()) == digest(scalar.simulation()));
                }
                ++played;
            }
        } catch (const Error&) {
            refused.insert(stem(file));
        }
    }
    CHECK(played >= 600);
    CHECK(refused == std::set<std::string>{"powder_cloud", "sandattack_actor", "sandattack_impactresidual",
                                           "sandattack_residual", "sludge_bomb_target_projectile_1",
                                           "sludge_bomb_target_projectile_2", "statup_actor"});
}
