#include "tests/laws/generator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sparkwire::test {
namespace {

std::string random_heightfield(SeededRandom& rng, std::uint32_t side, double spacing) {
    std::vector<double> heights(std::size_t{side} * side);
    std::ranges::generate(heights, [&] { return rng.below(8) / 4.0; });
    return fmt::format(R"(,"heightfield":{{"columns":{},"spacing":{},"heights":[{}]}})", side, spacing,
                       fmt::join(heights, ","));
}

/// A bowl, whose sides are of two materials.
std::string random_bowl(SeededRandom& rng) {
    const double width = rng.between(2, 15);
    const double rim = rng.between(0, 3);
    return fmt::format(R"(,"vertices":[[0,-1,0],[{0},{1},0],[0,{1},{0}],[-{0},{1},0],[0,{1},-{0}]],)"
                       R"("triangles":[[0,1,2],[0,2,3],[0,3,4],[0,4,1]],)"
                       R"("materials":["steel","wood"],"material_indices":[0,1,0,1])",
                       width, rim) +
           (rng.chance(0.5) ? R"(,"surfaces":{"wood":"water"})" : "");
}

} // namespace

std::string random_collider_shape(SeededRandom& rng) {
    const std::uint32_t kind = rng.below(100);
    const double size = rng.between(0.3, 3);
    if (kind < 25) {
        return fmt::format(R"(,"box":[{},{},{}])", 8 * size, size / 4, 6 * size);
    }
    if (kind < 40) {
        return fmt::format(R"(,"sphere":{})", size);
    }
    if (kind < 55) {
        return fmt::format(R"(,"capsule":{{"radius":{},"height":{}}})", size, 3 * size);
    }
    if (kind < 80) {
        return random_bowl(rng);
    }
    return random_heightfield(rng, kind < 96 ? 6 : 50, 2 * size); // the larger has two pieces
}

} // namespace sparkwire::test
