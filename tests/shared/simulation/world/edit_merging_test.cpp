#include "shared/simulation/world/block_reader.hpp"
#include "shared/simulation/world/edit_merging.hpp"
#include "shared/simulation/world/environment.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>

namespace sparkwire::test::merging {

Environment with_two_types() {
    Environment world{.memory = 100};
    world.apply(BlockType{.number = 1, .name = "stone", .solids = {Solid()}}, 0);
    world.apply(BlockType{.number = 2, .name = "water"}, 0);
    return world;
}

void apply_all(const Frame& frame, Environment& world) {
    for (const Entry& entry : frame.entries) {
        world.apply(entry, frame.tick);
    }
}

TEST_CASE("Merged edits leave the same blocks, and the same blocks for a carve to throw", "[world]") {
    SeededRandom rng(GENERATE(1U, 2U, 3U));
    const auto near = [&] { return static_cast<std::int32_t>(rng.below(16)) - 8; };
    const Ball ball{Place(), 3 * 256};
    Environment plain = with_two_types();
    Environment merged = with_two_types();
    for (Tick tick = 1; tick <= 2; ++tick) {
        Frame frame{tick};
        for (int i = 0; i < 900; ++i) {
            const Cell low{near(), near(), near()};
            frame.entries.emplace_back(i % 400 == 399 && tick == 1
                                           ? Edit{.box = ball.box(), .carve = ball}
                                           : Edit{.world = i % 9 == 0 ? "other" : "",
                                                  .box = CellBox{low, low}.grown(0, i == 600          ? 20
                                                                                    : rng.chance(0.1) ? 1
                                                                                                      : 0),
                                                  .block = static_cast<BlockNumber>(rng.below(3))});
        }
        const Frame fewer = with_merged_edits(frame, merged.terrain).value();
        CHECK(fewer.entries.size() < frame.entries.size() / 2);
        apply_all(frame, plain);
        apply_all(fewer, merged);

        BlockReader expected(plain.terrain);
        BlockReader found(merged.terrain);
        for (const bool before_carve : {false, true}) {
            for (BlockReader* reader : {&expected, &found}) {
                before_carve ? reader->go_before_carve(tick, ball) : reader->go_to(tick);
            }
            std::size_t different = 0;
            CellBox().grown(9, 9).each([&](const Cell& cell) {
                for (const NameKey world : {key_of(""), key_of("other")}) {
                    different += expected.at(world, cell).number != found.at(world, cell).number ? 1 : 0;
                }
            });
            CHECK(different == 0);
        }
    }
}

TEST_CASE("Merged edits of air make no chunk", "[world]") {
    Frame frame{1};
    CellBox().grown(0, 3).each([&](const Cell& cell) {
        frame.entries.emplace_back(Edit{.box = {cell, cell}});
    });
    Environment world;
    const Frame merged = with_merged_edits(frame, world.terrain).value();
    CHECK(merged.entries.size() == 1);
    apply_all(merged, world);
    CHECK(world.terrain.chunks().empty());
}

} // namespace sparkwire::test::merging
