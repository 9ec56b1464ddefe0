// What a question of sight costs a game's thread, and what keeping sight costs a server's.
// docs/operations/performance.md has the method.
#include "sparkwire/server.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("Questions of sight among puffs", "[.benchmark][sight-cost]") {
    constexpr int rounds = 21;
    constexpr int lines_in_round = 200;
    constexpr int ticks = 200;
    fmt::print("{:>8}{:>10}{:>14}{:>16}{:>14}{:>18}\n", "puffs", "emitters", "us a question", "with a viewer",
               "us a tick", "mean visibility");
    for (const auto& [emitters, each] : {std::pair(0, 1), {1, 1000}, {10, 100}, {1000, 1}, {10, 1000}}) {
        Server server({.driven = true});
        const EffectHandle smoke = server.define(
            "cloud",
            EffectBuilder{}.burst(each).lifetime(60).spread(2).drag(0.5).size(2).occlusion({0.01, 0.05}));
        SeededRandom rng(1);
        const auto around = [&](double x) { return Position{x, rng.between(-3, 3), rng.between(-3, 3)}; };
        server.submit(R"({"op":"viewer","id":"bot","groups":["red"]})");
        for (int emitter = 0; emitter < emitters; ++emitter) {
            server.emit(smoke, {.at = around(rng.between(-9, 9))});
        }
        server.advance();
        const double cpu_before = server.stats().cpu_seconds;
        for (int tick = 0; tick < ticks; ++tick) {
            server.advance();
        }
        const double tick_seconds_each = (server.stats().cpu_seconds - cpu_before) / ticks;

        std::vector<std::array<Position, 2>> lines(lines_in_round);
        std::ranges::generate(lines, [&] { return std::array{around(-20), around(20)}; });
        double total = 0;
        const auto median_microseconds = [&](const SightSettings& settings) {
            std::array<double, rounds> times{};
            for (double& time : times) {
                const auto start = std::chrono::steady_clock::now();
                for (const auto& [from, to] : lines) {
                    total += server.sight(from, to, settings);
                }
                time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                           .count();
            }
            std::ranges::sort(times);
            return times[rounds / 2] / lines_in_round;
        };
        const std::array times{median_microseconds({}), median_microseconds({.viewer = "bot"})};
        fmt::print("{:>8}{:>10}{:>14.2f}{:>16.2f}{:>14.0f}{:>18.2f}\n", emitters * each, emitters, times[0],
                   times[1], tick_seconds_each * 1e6, total / (2 * rounds * lines_in_round));
    }
}
