#include "shared/simulation/timeline/id_map.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>

#include <map>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("An IdMap holds what a std::map does", "[timeline]") {
    constexpr std::uint32_t ids = 200;
    SeededRandom rng(1);
    IdMap<int> ours;
    std::map<Id, int> expected;
    for (int step = 1; step <= 5000; ++step) {
        if (const Id id = 1 + rng.below(ids); rng.chance(0.6)) {
            ours.set(id, expected[id] = step);
        } else {
            ours.erase(id);
            expected.erase(id);
        }
        const Id sought = 1 + rng.below(ids);
        REQUIRE(ours[sought] == (expected.contains(sought) ? expected.at(sought) : 0));
        REQUIRE(ours.size() == expected.size());
    }
}
