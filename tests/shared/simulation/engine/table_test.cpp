#include "shared/conformance/suite.hpp"
#include "shared/simulation/engine/machine.hpp"

#include <catch2/catch.hpp>

#include <numeric>
#include <random>
#include <set>

using namespace sparkwire;

TEST_CASE("Removing rows keeps all the others whole, and changes only the holes and one run", "[engine]") {
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
        const std::size_t rows = 1 + random() % (trial % 10 == 0 ? 3000 : 40);
        const std::size_t odds = 1 + random() % 5;
        Table table(2);
        table.resize(rows);
        std::vector<std::uint32_t> holes;
        std::set<Lane> kept;
        for (std::uint32_t row = 0; row < rows; ++row) {
            table.column(0)[row] = row;
            table.column(1)[row] = ~row;
            if (random() % odds == 0) {
                holes.push_back(row);
            } else {
                kept.insert(row);
            }
        }
        const std::size_t run = table.remove(holes);
        REQUIRE(table.rows() == kept.size());
        REQUIRE(std::set(table.column(0), table.column(0) + table.rows()) == kept);
        std::size_t faults = 0;
        for (std::uint32_t row = 0; row < table.rows(); ++row) {
            const bool may_change = !kept.contains(row) || (row >= run && row < run + holes.size());
            faults +=
                table.column(1)[row] == ~table.column(0)[row] && (may_change || table.column(0)[row] == row)
                    ? 0
                    : 1;
        }
        REQUIRE(faults == 0);
    }
}

TEST_CASE("Gathering gives each row its emitter's values, from a table or records, on every target",
          "[engine]") {
    constexpr Lane emitter_count = 50;
    std::mt19937 random(2);
    for (int trial = 0; trial < 200; ++trial) {
        const auto columns = static_cast<Register>(1 + random() % 60);
        Table emitters(columns);
        emitters.resize(emitter_count);
        std::vector<Lane> all(emitter_count);
        std::iota(all.begin(), all.end(), 0);
        Records records(columns);
        records.grow_to(emitter_count);
        Program program{static_cast<Register>(1 + columns)};
        std::size_t varying = 0;
        for (Register column = 0; column < columns; ++column) {
            // Some columns have one value, and some keep to it for the first half of the emitters.
            const std::size_t alike = random() % 3 * emitter_count / 2;
            Lane* const lanes = emitters.column(column);
            std::generate_n(lanes, emitter_count, [&] { return static_cast<Lane>(random()); });
            std::fill_n(lanes, alike, lanes[0]);
            varying += alike != emitter_count ? 1 : 0;
            records.store(column, {lanes, 10}, all.data());
            records.store(column, {lanes + 10, emitter_count - 10}, all.data() + 10);
            if (trial % 2 == 0 || random() % 3 == 0) {
                program.code.push_back({Op::gather, static_cast<Register>(1 + column), column});
            }
        }
        CHECK(records.fields() == varying);

        Table given(program.columns);
        given.resize(1 + random() % 100);
        const std::size_t odds = 1 + random() % 30; // that a row has another emitter than the one before
        for (Lane row = 0, emitter = 0; row < given.rows(); ++row) {
            const Lane step = random() % odds != 0 ? 0
                              : trial % 3 == 0     ? 1
                                                   : static_cast<Lane>(random() % emitter_count);
            given.column(0)[row] = emitter = (emitter + step) % emitter_count;
        }
        std::size_t faults = 0;
        for (const Kernels* kernels : every_target()) {
            for (const Outside& outside : {Outside{.emitters = &emitters}, Outside{.records = &records}}) {
                Table table = given;
                Machine(*kernels).run(Routine(program), table, 0, outside);
                for (const Instruction& line : program.code) {
                    for (std::size_t row = 0; row < table.rows(); ++row) {
                        faults +=
                            table.column(line.result)[row] == emitters.column(line.a)[table.column(0)[row]]
                                ? 0
                                : 1;
                    }
                }
            }
        }
        CAPTURE(trial);
        REQUIRE(faults == 0);
    }
}
