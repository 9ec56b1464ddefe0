// Lines through balls, against the formula: a ball of occlusion c lets (1 - c)^(chord / diameter) through.
#include "shared/simulation/sight/occluders.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>

#include <cmath>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

Particle ball_at(const Position& middle, float diameter, float occlusion) {
    return {.position = middle, .size = {diameter, diameter}, .occlusion = occlusion};
}

double sight_past(const std::vector<Particle>& balls, const Position& from, const Position& to) {
    Occluders occluders;
    for (const Particle& ball : balls) {
        occluders.add(ball);
    }
    return visibility_at(occluders.depth_along({from, to}));
}

/// Finds where the line crosses each sphere, as the roots of a quadratic.
double sight_by_roots(const std::vector<Particle>& balls, const Position& from, const Position& to) {
    double visibility = 1;
    const double length = distance(from, to);
    for (const Particle& ball : balls) {
        const double radius = ball.size[1] / 2.0;
        double half_b = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            half_b += (from[axis] - ball.position[axis]) * (to[axis] - from[axis]) / length;
        }
        const double discriminant =
            half_b * half_b - std::pow(distance(from, ball.position), 2) + radius * radius;
        if (discriminant > 0) {
            const double chord = std::clamp(-half_b + std::sqrt(discriminant), 0.0, length) -
                                 std::clamp(-half_b - std::sqrt(discriminant), 0.0, length);
            visibility *= std::pow(1.0 - ball.occlusion, chord / (2 * radius));
        }
    }
    return visibility;
}

} // namespace

TEST_CASE("A ball stops its occlusion of a line through its middle, and less of any other", "[sight]") {
    const double x = GENERATE(0.0, 30e6);
    const std::vector ball{ball_at({x, 0, 0}, 10, 0.75F)};
    CHECK(sight_past(ball, {x - 9, 0, 0}, {x + 9, 0, 0}) == 0.25);
    CHECK(sight_past(ball, {x, -1e9, 0}, {x, 1e9, 0}) == 0.25);
    CHECK(sight_past(ball, {x - 9, 4, 0}, {x + 9, 4, 0}) == Approx(std::pow(0.25, 0.6)).margin(1e-6));
    CHECK(sight_past(ball, {x - 9, 5, 0}, {x + 9, 5, 0}) == 1);
    // Lines that begin inside it, lie inside it, end before it, and have no length.
    CHECK(sight_past(ball, {x, 0, 0}, {x, 0, 9}) == 0.5);
    CHECK(sight_past(ball, {x - 1, 0, 0}, {x + 4, 0, 0}) == 0.5);
    CHECK(sight_past(ball, {x - 9, 0, 0}, {x - 5, 0, 0}) == 1);
    CHECK(sight_past(ball, {x, 0, 0}, {x, 0, 0}) == 1);
}

TEST_CASE("An occlusion of 1 lets nothing through, and a ball of no size or no occlusion everything",
          "[sight]") {
    CHECK(sight_past({ball_at({}, 2, 1)}, {-5, 0.9, 0}, {5, 0.9, 0}) == 0);
    CHECK(sight_past({ball_at({}, 0, 1), ball_at({}, 2, 0)}, {-5, 0, 0}, {5, 0, 0}) == 1);
    CHECK(sight_past({ball_at({}, 1e-40F, 0.5F), ball_at({}, 3e38F, 1)}, {-5, 0, 0}, {5, 0, 0}) == 0.5);
}

TEST_CASE("Sight through many balls follows the formula, in any order and from either end", "[sight]") {
    SeededRandom rng(20);
    const auto anywhere = [&] {
        return Position{rng.between(-6, 6), rng.between(-6, 6), rng.between(-6, 6)};
    };
    int dimmed = 0;
    for (int round = 0; round < 100; ++round) {
        std::vector<Particle> balls(1 + rng.below(80));
        for (Particle& ball : balls) {
            ball = {.position = anywhere(),
                    .size = {1, static_cast<float>(rng.between(0.1, 6))},
                    .occlusion = static_cast<float>(rng.between(0, 0.99))};
        }
        const Position one = anywhere();
        const Position other = anywhere();
        const double visibility = sight_past(balls, one, other);
        CHECK(visibility == Approx(sight_by_roots(balls, one, other)).margin(1e-6));
        std::ranges::sort(balls, {}, &Particle::position);
        CHECK(sight_past(balls, other, one) == visibility);
        dimmed += visibility > 0.01 && visibility < 0.99 ? 1 : 0;
    }
    CHECK(dimmed > 40);
}
