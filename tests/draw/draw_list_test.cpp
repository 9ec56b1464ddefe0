#include "client/draw/draw_list.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;

namespace {

Particle at(const Position& position, std::uint32_t ordinal = 0) {
    return {.ordinal = ordinal, .position = position, .size = {1, 1}, .color = {1, 1, 1, 1}};
}

std::vector<float> coordinates(const DrawList& list, std::size_t axis) {
    std::vector<float> all;
    for (const Sprite& sprite : list.sprites()) {
        all.push_back(sprite.position[axis]);
    }
    return all;
}

} // namespace

TEST_CASE("everything but the uv is blended between ticks", "[draw]") {
    const Particle before{.position = {0, 8, -4},
                          .size = {1, 2},
                          .color = {1, 0, 0, 1},
                          .rotation = 350,
                          .direction = {4, 0, 0},
                          .uv = {0, 0, 0.5, 1}};
    const Particle after{.position = {4, 8, 0},
                         .size = {5, 0},
                         .color = {0, 1, 0, 0},
                         .rotation = 390,
                         .direction = {0, 4, 0},
                         .uv = {0.5, 0, 0.5, 1}};
    CHECK(interpolate(before, after, 0.25F) == Particle{.position = {1, 8, -3},
                                                        .size = {2, 1.5},
                                                        .color = {0.75, 0.25, 0, 0.75},
                                                        .rotation = 360,
                                                        .direction = {3, 1, 0},
                                                        .uv = {0.5, 0, 0.5, 1}});
    CHECK(interpolate(before, after, 1) == after);
}

TEST_CASE("alpha sprites go from back to front, across textures", "[draw]") {
    const Material smoke{.texture = ContentHash{1}};
    const Material dust{.texture = ContentHash{2}};
    DrawList list;
    list.begin({});
    for (const double z : {-1, -5, -4}) {
        list.add(smoke, at({0, 0, z}));
    }
    list.add(dust, at({0, 0, -3}));
    list.finish();

    CHECK(coordinates(list, 2) == std::vector<float>{-5, -4, -3, -1});
    REQUIRE(list.batches().size() == 3);
    CHECK(list.batches()[0].material == smoke);
    CHECK(list.batches()[0].count == 2);
    CHECK(list.batches()[1].material == dust);
    CHECK(list.batches()[1].first == 2);
    CHECK(list.batches()[2].material == smoke);
}

TEST_CASE("alpha sprites at one depth go in order of birth, however they are stored", "[draw]") {
    DrawList list;
    list.begin({});
    for (const std::uint32_t ordinal : {2U, 0U, 1U}) {
        list.add({}, at({static_cast<double>(ordinal), 0, -1}, ordinal));
    }
    list.finish();
    CHECK(coordinates(list, 0) == std::vector<float>{0, 1, 2});
}

TEST_CASE("solid sprites come first, and additive ones last and unsorted", "[draw]") {
    DrawList list;
    list.begin({});
    for (const double z : {-1, -9, -2}) {
        list.add({.blend = Blend::additive}, at({0, 0, z}));
    }
    list.add({.blend = Blend::alpha}, at({0, 0, -3}));
    list.add({.blend = Blend::cutout}, at({0, 0, -4}));
    list.finish();
    CHECK(coordinates(list, 2) == std::vector<float>{-4, -3, -1, -9, -2});
    CHECK(list.batches().size() == 3);
}

TEST_CASE("sprites that cannot be seen are left out", "[draw]") {
    Particle thin = at({1, 0, 0});
    thin.size[0] = 0;
    Particle clear = at({2, 0, 0});
    clear.color[3] = 0;
    DrawList list;
    list.begin({});
    list.add({.blend = Blend::opaque}, thin);
    list.add({.blend = Blend::alpha}, clear);
    list.add({.blend = Blend::cutout}, clear); // which ignores the colour's alpha
    list.finish();
    REQUIRE(list.batches().size() == 1);
    CHECK(list.batches()[0].material.blend == Blend::cutout);
}

TEST_CASE("a sprite 30 million blocks out keeps its fraction of a block", "[draw]") {
    DrawList list;
    list.begin({.eye = {30'000'000, 0, -30'000'000}});
    list.add({}, at({30'000'000.015625, 1, -30'000'002.5}));
    list.finish();
    REQUIRE(list.sprites().size() == 1);
    CHECK(list.sprites()[0].position == std::array<float, 3>{0.015625F, 1, -2.5F});
}

TEST_CASE("a direction of any length becomes one of length 1", "[draw]") {
    const float length = GENERATE(1e-30F, 2.0F, 3e38F);
    Particle particle = at({});
    particle.direction = {0, -length, 0};
    DrawList list;
    list.begin({});
    list.add({}, particle);
    list.finish();
    CHECK(list.sprites()[0].direction == std::array<float, 3>{0, -1, 0});
}
