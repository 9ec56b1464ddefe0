#include "shared/conformance/suite.hpp"
#include "shared/simulation/world/probe.hpp"
#include "shared/simulation/world/sweep.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace sparkwire;

namespace {

/// Moves about the corner of eight chunks, many of them from or to a face, a seam or a resting height.
class Moves {
public:
    static constexpr std::size_t count = 300;

    /// They go up to about `fastest` blocks on each axis.
    Moves(const Cell& middle, std::mt19937& random, float fastest = 1.5F) {
        const auto one_of = [&](auto... values) {
            return std::array{values...}[random() % sizeof...(values)];
        };
        const auto within = [&](float most) {
            return most * (static_cast<float>(random() % 20'001) / 10'000 - 1);
        };
        float radius = 0;
        float slides = 0;
        for (std::size_t row = 0; row < count; ++row) {
            if (row % 100 == 0) {
                radius = one_of(0.0F, 0.0F, 0.01F, 0.1F, 0.3F, 0.7F, 0.95F);
                slides = one_of(1.0F, 1.0F, 0.0F);
            }
            const float pace = one_of(0.0F, 0.02F, 0.4F, 0.4F, fastest);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const auto shift = one_of(0, 0, 0, 1, 3, 100, -700);
                const float anywhere = within(axis == 1 ? 2 : 5) - static_cast<float>(shift);
                const float face = std::floor(anywhere);
                const float from = one_of(anywhere, anywhere, face, face + radius, face - radius,
                                          face + within(3e-5F), face + radius + within(3e-5F));
                cells_[axis][row] = static_cast<Lane>(middle[axis] + shift);
                given_[axis][row] = to_lane(from);
                given_[3 + axis][row] = to_lane(one_of(from + within(pace), from + within(pace),
                                                       from - 0.0121F, from + 0.0121F, face + radius, from));
            }
            given_[6][row] = to_lane(radius);
            given_[7][row] = to_lane(slides);
            if (random() % 50 == 0) {
                given_[random() % 8][row] = one_of(0x7fc00000U, 0xff800000U, 0x80000000U, to_lane(-1e30F));
            }
        }
        questions_.count = count;
        for (std::size_t k = 0; k < given_.size(); ++k) {
            questions_.given[k / 3][k % 3] = given_[k].data();
        }
        for (std::size_t k = 0; k < answers_.size(); ++k) {
            questions_.answer[k] = answers_[k].data();
        }
    }
    Moves(const Moves&) = delete;
    Moves& operator=(const Moves&) = delete;

    [[nodiscard]] Origins origins() const { return {cells_[0].data(), cells_[1].data(), cells_[2].data()}; }
    [[nodiscard]] const Questions& questions() const { return questions_; }

    [[nodiscard]] bool is_answered_as_by_sweep(BlockReader& blocks, NameKey world, std::size_t row) const {
        Flight flight{world, origin_at(origins(), row)};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            flight.from[axis] = std::clamp(to_finite(given_[axis][row]), -frozen::furthest_question,
                                           frozen::furthest_question);
            flight.to[axis] = std::clamp(to_finite(given_[3 + axis][row]), -frozen::furthest_question,
                                         frozen::furthest_question);
        }
        flight.radius = std::max(to_finite(given_[6][row]), 0.0F);
        flight.slides = to_finite(given_[7][row]) != 0;
        const Landing landing = sweep(blocks, flight);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (answers_[axis][row] != to_lane(landing.at[axis]) ||
                answers_[3 + axis][row] != to_lane(landing.normal[axis])) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] bool touches(std::size_t row, std::size_t axis) const {
        return answers_[3 + axis][row] != 0;
    }

    [[nodiscard]] bool is_long(std::size_t row) const {
        return std::abs(to_finite(given_[3][row]) - to_finite(given_[0][row])) > 2;
    }

private:
    std::array<BlockColumn, 3> cells_{};
    std::array<BlockColumn, 9> given_{};
    std::array<BlockColumn, 6> answers_{};
    Questions questions_;
};

/// Counts of the rows that a screen has answered.
struct Screened {
    std::size_t faults = 0;
    std::size_t long_moves = 0;
    std::array<std::size_t, 3> touches{};

    void add(SweepScreen& screen, BlockReader& blocks, const Moves& moves) {
        const auto left = screen.answer_easy(blocks, key_of(""), moves.origins(), moves.questions());
        for (std::uint32_t row = 0; row < Moves::count; ++row) {
            if (!std::ranges::binary_search(left, row)) {
                faults += moves.is_answered_as_by_sweep(blocks, key_of(""), row) ? 0 : 1;
                long_moves += moves.is_long(row) ? 1 : 0;
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    touches[axis] += moves.touches(row, axis) ? 1 : 0;
                }
            }
        }
    }
};

Terrain terrain_of_rock_and_slabs() {
    Terrain terrain;
    terrain.define({.number = 1, .name = "rock", .solids = {Solid()}});
    terrain.define({.number = 2, .name = "slab", .solids = {{.high = {256, 128, 256}}}});
    return terrain;
}

} // namespace

TEST_CASE("What the screen answers has the bits of a full sweep, as the ground changes and time goes back",
          "[collision]") {
    std::mt19937 random(3);
    std::size_t answered = 0;
    std::size_t landed = 0;
    for (const Kernels* kernels : every_target()) {
        Terrain terrain = terrain_of_rock_and_slabs();
        const std::array<Cell, 2> middles{Cell{0, 0, 0}, Cell{-29'999'984, 64, 16'384}};
        const std::array<std::string, 2> worlds{"", "nether"};
        for (std::size_t i = 0; i < 4; ++i) {
            const CellBox around = CellBox{middles[i % 2], middles[i % 2]}.grown(8, 8);
            terrain.apply(
                {worlds[i / 2], {around.low, {around.high[0], middles[i % 2][1] - 1, around.high[2]}}, 1}, 0);
        }
        BlockReader blocks(terrain);
        SweepScreen screen(terrain, *kernels);
        for (Tick tick = 1; tick < 80; ++tick) {
            const Cell& middle = middles[tick / 20 % 2];
            const std::string& world = worlds[tick / 9 % 2];
            for (int edit = 0; tick % 3 == 0 && edit < 4; ++edit) {
                const auto aside = [&](unsigned side) {
                    return static_cast<int>(random() % side - side / 2);
                };
                const Cell cell{middle[0] + aside(8), middle[1] + aside(4), middle[2] + aside(8)};
                terrain.apply({world, {cell, cell}, static_cast<BlockNumber>(random() % 3)}, tick);
            }
            if (tick % 25 == 0) {
                terrain.forget_before(tick - 8);
            }
            const Tick shown = tick % 7 == 0 ? tick - 5 : tick;
            blocks.go_to(shown);
            screen.go_to(shown);
            const Moves moves(middle, random);
            const auto left = screen.answer_easy(blocks, key_of(world), moves.origins(), moves.questions());
            std::size_t faults = 0;
            for (std::uint32_t row = 0; row < Moves::count; ++row) {
                if (!std::ranges::binary_search(left, row)) {
                    ++answered;
                    landed += moves.touches(row, 1) ? 1 : 0;
                    faults += moves.is_answered_as_by_sweep(blocks, key_of(world), row) ? 0 : 1;
                }
            }
            CAPTURE(kernels->target, tick);
            REQUIRE(faults == 0);
        }
    }
    CHECK(answered > 5000);
    CHECK(landed > 100);
}

TEST_CASE("The screen's memory is bounded however widely moves are spread, and its answers stay right",
          "[collision]") {
    Terrain terrain;
    terrain.define({.number = 1, .name = "rock", .solids = {Solid()}});
    terrain.apply({.box = {{0, -1, 0}, {479, -1, 479}}, .block = 1}, 0);
    const auto allowance = std::make_shared<Allowance>(CostLimits());
    const Allowance::InForce in_force(allowance.get());
    Corners corners(terrain);
    corners.go_to(0);
    std::size_t refused = 0;
    CellBox{{0, -1, 0}, {29, 12, 29}}.each([&](const Cell& chunk) {
        refused += corners.of_chunk({key_of(""), chunk}) == nullptr ? 1 : 0;
    });
    CHECK(refused != 0);
    CHECK(allowance->memory() < 6'000'000);

    BlockReader blocks(terrain);
    SweepScreen screen(terrain, default_kernels());
    blocks.go_to(0);
    screen.go_to(0);
    std::mt19937 random(4);
    Screened screened;
    CellBox{{1, 0, 1}, {12, 0, 12}}.each([&](const Cell& at) {
        screened.add(screen, blocks, Moves({at[0] * 32, 0, at[2] * 32}, random));
    });
    CHECK(screened.faults == 0);
}

TEST_CASE("The screen stops short moves at floors, walls and ceilings as a full sweep does", "[collision]") {
    std::mt19937 random(5);
    for (const Kernels* kernels : every_target()) {
        Terrain terrain = terrain_of_rock_and_slabs();
        CellBox().grown(6, 6).each([&](const Cell& cell) {
            if (const auto roll = random() % 16; roll < 6) {
                terrain.apply({.box = {cell, cell}, .block = static_cast<BlockNumber>(roll == 0 ? 2 : 1)}, 0);
            }
        });
        BlockReader blocks(terrain);
        SweepScreen screen(terrain, *kernels);
        blocks.go_to(0);
        screen.go_to(0);
        Screened screened;
        for (int round = 0; round < 200; ++round) {
            screened.add(screen, blocks, Moves({}, random));
        }
        CAPTURE(kernels->target);
        CHECK(screened.faults == 0);
        CHECK(std::ranges::min(screened.touches) > 100);
    }
}

TEST_CASE("The screen answers long moves over level ground, and notices when that changes", "[collision]") {
    std::mt19937 random(6);
    for (const Kernels* kernels : every_target()) {
        Terrain terrain = terrain_of_rock_and_slabs();
        terrain.apply({.box = {{-7, -4, -7}, {7, 9, 7}}, .block = 1}, 0);
        terrain.apply({.box = {{-6, -3, -6}, {7, 8, 6}}, .block = air}, 0); // a room with one side open
        terrain.apply({.box = {{-6, -4, -6}, {-2, -4, 0}}, .block = air}, 1);
        terrain.apply({.box = {{3, -3, 3}, {3, -3, 3}}, .block = 2}, 2);
        BlockReader blocks(terrain);
        SweepScreen screen(terrain, *kernels);
        for (const Tick tick : {0, 1, 2}) {
            blocks.go_to(tick);
            screen.go_to(tick);
            Screened screened;
            for (int round = 0; round < 200; ++round) {
                screened.add(screen, blocks, Moves({}, random, 6));
            }
            CAPTURE(kernels->target, tick);
            CHECK(screened.faults == 0);
            CHECK((tick != 0 || screened.long_moves > 10));
        }
    }
}

TEST_CASE("Moves within a clearing get the bits of a full sweep, with a floor and without", "[collision]") {
    Terrain terrain = terrain_of_rock_and_slabs();
    terrain.apply({.box = {{-6, -2, -6}, {5, 6, 5}}, .block = 1}, 0);
    terrain.apply({.box = {{-5, -1, -5}, {4, 5, 4}}, .block = air}, 0);
    terrain.apply({.box = {{-5, -2, -5}, {0, -2, 0}}, .block = air}, 1);
    BlockReader blocks(terrain);
    std::mt19937 random(7);
    for (const Kernels* kernels : every_target()) {
        std::size_t answered = 0;
        std::size_t landed = 0;
        std::size_t faults = 0;
        for (Tick round = 0; round < 300; ++round) {
            blocks.go_to(round % 2);
            const Moves moves({}, random, 4);
            ScreenRows rows{};
            kernels->screen.cross_clearing(moves.origins(), moves.questions(),
                                           {{-5, -1, -5}, {10, 7, 10}, round % 2 == 0}, rows);
            for (std::size_t row = 0; row < Moves::count; ++row) {
                if (rows.is_left[row] == 0) {
                    ++answered;
                    landed += moves.touches(row, 1) ? 1 : 0;
                    faults += moves.is_answered_as_by_sweep(blocks, key_of(""), row) ? 0 : 1;
                }
            }
        }
        CAPTURE(kernels->target);
        CHECK(faults == 0);
        CHECK(answered > 3000);
        CHECK(landed > 100);
    }
}

TEST_CASE("A clearing fills a room, and is smaller if the search is cut short", "[collision]") {
    Terrain terrain = terrain_of_rock_and_slabs();
    terrain.apply({.box = {{-30, 2, -10}, {20, 12, 25}}, .block = 1}, 0);
    terrain.apply({.box = {{-29, 3, -9}, {19, 11, 24}}, .block = air}, 0);
    BlockReader blocks(terrain);
    blocks.go_to(0);
    const Clearing room = find_clearing(blocks, key_of(""), {4, 8, 4}, 1'000'000);
    CHECK(room.low == Cell{-29, 3, -9});
    CHECK(room.size == Cell{49, 9, 34});
    CHECK(room.has_floor);
    CHECK(find_clearing(blocks, key_of(""), {4, 8, 4}, 1000).size[0] < 49);
    CHECK(find_clearing(blocks, key_of(""), {4, 2, 4}, 1'000'000).size == Cell{});
    CHECK_FALSE(find_clearing(blocks, key_of(""), {100, 8, 4}, 1'000'000).has_floor);
}
