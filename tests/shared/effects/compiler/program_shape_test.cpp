// The engine can skip work only for programs of the right shape.
#include "shared/effects/catalogue/catalogue.hpp"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace sparkwire;

TEST_CASE("A particle in turbulence reads nothing that its emitter's ticks write", "[effects]") {
    Catalogue catalogue({}, 20);
    const Part& part = catalogue.loaded("smoke").effect->parts.front();
    std::size_t gathers = 0;
    for (const Instruction& line : part.step.code) {
        if (line.op == Op::gather) {
            ++gathers;
            CHECK(std::ranges::count(part.tick.code, line.a, &Instruction::result) == 0);
        }
    }
    CHECK(gathers != 0);
}
