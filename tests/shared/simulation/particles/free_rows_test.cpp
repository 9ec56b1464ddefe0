#include "shared/simulation/particles/free_rows.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <set>

using namespace sparkwire;

TEST_CASE("No row is handed out twice, and a few long lives do not make a table grow", "[simulation]") {
    std::mt19937 random(3);
    FreeRows free_rows;
    std::set<std::uint32_t> used;
    std::size_t most_used = 0;
    for (int tick = 0; tick < 200; ++tick) {
        std::vector<std::uint32_t> rows(random() % 500);
        std::ranges::generate(rows, [&] { return free_rows.take(); });
        const std::size_t before = used.size();
        used.insert(rows.begin(), rows.end());
        REQUIRE(used.size() == before + rows.size());
        most_used = std::max(most_used, used.size());
        REQUIRE((used.empty() || *used.rbegin() < 2 * most_used + 64));
        for (const std::uint32_t row : rows) {
            if (random() % 40 != 0) {
                free_rows.give_back(row);
                used.erase(row);
            }
        }
        REQUIRE(free_rows.used() == used.size());
    }
}
