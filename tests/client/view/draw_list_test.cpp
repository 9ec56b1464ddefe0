#include "client/view/draw/list_maker.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>
#include <hwy/targets.h>

using namespace sparkwire;

namespace {

Particle at(const Position& position, std::uint32_t ordinal = 0) {
    return {.ordinal = ordinal, .position = position, .size = {1, 1}, .color = {1, 1, 1, 1}};
}

std::vector<float> coordinates(const ListMaker& list, std::size_t axis) {
    std::vector<Sprite> in_order(list.sprites().size());
    list.copy_in_order(in_order);
    std::vector<float> all;
    all.reserve(in_order.size());
    for (const Sprite& sprite : in_order) {
        all.push_back(sprite.position[axis]);
    }
    return all;
}

} // namespace

TEST_CASE("alpha sprites go from back to front, across textures", "[draw]") {
    const Material smoke{.texture = ContentHash{1}};
    const Material dust{.texture = ContentHash{2}};
    ListMaker list;
    list.begin({.field_of_view = 170}, 1);
    for (const double z : {-1, -5, -4}) {
        list.add(smoke, std::array{at({0, 0, z})});
    }
    list.add(dust, std::array{at({0, 0, -3})});
    list.finish();

    CHECK(coordinates(list, 2) == std::vector<float>{-5, -4, -3, -1});
    CHECK(list.materials()[list.sprites()[list.order()[1]].material] == smoke);
    CHECK(list.materials()[list.sprites()[list.order()[2]].material] == dust);
    REQUIRE(list.batches().size() == 1);
    CHECK((list.batches()[0].pass == DrawPass::alpha && list.batches()[0].count == 4));
}

TEST_CASE("a crowd is sorted by depth and then by birth, however it is stored", "[draw]") {
    const std::uint32_t depths = GENERATE(1, 40, 1'000'000);
    test::SeededRandom rng(depths);
    std::vector<Particle> crowd;
    for (std::uint32_t i = 0; i < 3001; ++i) {
        const std::uint32_t ordinal = i * 1000 % 3001;
        crowd.push_back(
            at({static_cast<double>(ordinal), 0, (rng.below(depths) - depths / 2.0) / 64}, ordinal));
    }
    ListMaker list;
    list.begin({.nearest = -1e6, .height = 1e4}, 1);
    list.add({}, crowd);
    list.finish();

    std::ranges::sort(crowd, {}, [](const Particle& p) { return std::pair(p.position[2], p.ordinal); });
    std::vector<float> expected;
    std::ranges::transform(crowd, std::back_inserter(expected), &Particle::ordinal);
    CHECK(coordinates(list, 0) == expected);
}

TEST_CASE("what lies wholly outside the view or too far away is culled", "[draw]") {
    // The ball about a unit square has a radius of 0.71. At a depth of 10 the picture reaches 20 to each side
    // and 10 up, and to pass its slanting faces takes 0.71 sqrt(5) = 1.58 and 0.71 sqrt(2) = 1 more.
    const auto [position, is_kept] = GENERATE(table<Position, bool>({{{21.5, 0, -10}, true},
                                                                     {{-21.7, 0, -10}, false},
                                                                     {{0, -10.9, -10}, true},
                                                                     {{0, 11.1, -10}, false},
                                                                     {{0, 0, -0.4}, true},
                                                                     {{0, 0, -0.2}, false},
                                                                     {{0, 0, -40.6}, true},
                                                                     {{0, 0, -40.8}, false},
                                                                     {{40, 0, -31}, true},
                                                                     {{40, 0, -31.5}, false}}));
    CAPTURE(position);
    const View view{.field_of_view = 90, .nearest = 1, .farthest = 40};
    ListMaker list;
    list.begin(view, 2, {.distance = 50});
    list.add({}, std::array{at(position)});
    list.finish();
    CHECK(list.sprites().size() == (is_kept ? 1 : 0));
    CHECK((list.statistics().candidates == 1 && list.statistics().culled == (is_kept ? 0 : 1)));
    const Frustum frustum(view, 2, 50);
    CHECK(frustum.touches(frustum.from_eye(position), 0.7071F) == is_kept);
}

TEST_CASE("solid sprites come first, and additive ones take their place among those that cover", "[draw]") {
    ListMaker list;
    list.begin({.field_of_view = 170}, 1);
    for (const double z : {-1, -9, -2}) {
        list.add({.blend = Blend::additive}, std::array{at({0, 0, z})});
    }
    list.add({.blend = Blend::alpha}, std::array{at({0, 0, -3})});
    list.add({.blend = Blend::cutout}, std::array{at({0, 0, -4})});
    list.finish();
    CHECK(coordinates(list, 2) == std::vector<float>{-4, -9, -3, -1, -2});
    CHECK(list.batches().size() == 2);
}

TEST_CASE("sprites that cannot be seen are left out", "[draw]") {
    Particle thin = at({1, 0, -5});
    thin.size = GENERATE(std::array{0.0F, 1.0F}, std::array{-1.0F, -1.0F}, std::array{1.0F, -1.0F});
    Particle clear = at({2, 0, -5});
    clear.color[3] = 0;
    ListMaker list;
    list.begin({.field_of_view = 170}, 1);
    list.add({.blend = Blend::opaque}, std::array{thin});
    list.add({.blend = Blend::alpha}, std::array{clear});
    list.add({.blend = Blend::cutout}, std::array{clear}); // which ignores the colour's alpha
    list.finish();
    REQUIRE(list.batches().size() == 1);
    REQUIRE(list.sprites().size() == 1);
    CHECK(list.materials()[list.sprites()[0].material].blend == Blend::cutout);
}

TEST_CASE("a sprite 30 million blocks out keeps its fraction of a block", "[draw]") {
    ListMaker list;
    list.begin({.eye = {30'000'000, 0, -30'000'000}, .field_of_view = 90}, 1);
    list.add({}, std::array{at({30'000'000.015625, 1, -30'000'002.5})});
    list.finish();
    REQUIRE(list.sprites().size() == 1);
    CHECK(list.sprites()[0].position == std::array<float, 3>{0.015625F, 1, -2.5F});
}

TEST_CASE("a direction of any length becomes one of length 1", "[draw]") {
    const float length = GENERATE(1e-30F, 2.0F, 3e38F);
    Particle particle = at({0, 0, -1});
    particle.direction = {0, -length, 0};
    ListMaker list;
    list.begin({.field_of_view = 170}, 1);
    list.add({.facing = Facing::direction_x}, std::array{particle});
    list.finish();
    CHECK(list.sprites()[0].axes[0][1] == Approx(-1));
}

TEST_CASE("a model turns anticlockwise about its direction, and is solid until it fades", "[draw]") {
    Particle particle = at({0, 0, -5});
    particle.size = {2, 3};
    particle.direction = {0, 0, 7};
    particle.rotation = 90;
    particle.color[3] = GENERATE(1.0F, 0.5F);
    ListMaker list;
    list.begin({}, 1);
    list.add({.model = std::make_shared<Mesh>()}, std::array{particle});
    list.finish();
    CHECK(list.sprites()[0].on_model({1, 1, 1}) == Float3{-3, 2, -3});
    CHECK(list.batches()[0].pass == (particle.color[3] == 1 ? DrawPass::solid : DrawPass::alpha));
}

TEST_CASE("a list too large for the caches is whole, and is copied to memory of any alignment", "[draw]") {
    const std::size_t misalignment = GENERATE(0, 4);
    std::vector<Particle> crowd;
    std::vector<float> shown;
    for (std::uint32_t i = 0; shown.size() < most_cached_sprites + 500; ++i) {
        const bool is_behind_eye = i % 7 == 3 || i % 500 > 450;
        crowd.push_back(at({static_cast<double>(i), 0, is_behind_eye ? 9.0 : -9.0}));
        if (!is_behind_eye) {
            shown.push_back(static_cast<float>(i));
        }
    }
    ListMaker list;
    list.begin({.height = 1e6}, 1);
    list.add({.blend = Blend::additive}, crowd);
    list.finish();
    REQUIRE(list.sprites().size() == shown.size());

    std::vector<std::byte> memory(list.sprites().size_bytes() + misalignment);
    const std::span out(reinterpret_cast<Sprite*>(memory.data() + misalignment), shown.size());
    list.copy_in_order(out);
    CHECK(std::ranges::equal(out, shown, [](const Sprite& sprite, float x) {
        return sprite == Sprite{.position = {x, 0, -9}, .axes = {{{1, 0, 0}, {0, 1, 0}}}, .uv = {}};
    }));
}

TEST_CASE("every vector width lists the same sprites", "[draw]") {
    test::SeededRandom rng(3);
    std::vector<Particle> crowd;
    for (std::uint32_t i = 0; i < 150; ++i) {
        const auto any = [&] { return static_cast<float>(rng.between(-9, 9)); };
        crowd.push_back({.ordinal = i,
                         .position = {any(), any(), any()},
                         .size = {1, 2},
                         .color = {0.2F, 0.4F, 0.6F, 0.8F},
                         .rotation = 50 * any(),
                         .direction = {any(), any(), any()},
                         .uv = {0.1F, 0.2F, 0.3F, 0.4F}});
    }
    const auto sprites = [&] {
        ListMaker list;
        list.begin({.field_of_view = 90}, 1);
        for (std::uint8_t facing = 0; facing < facing_count; ++facing) {
            list.add({.facing = static_cast<Facing>(facing)}, crowd);
        }
        list.finish();
        std::vector<Sprite> in_order(list.sprites().size());
        list.copy_in_order(in_order);
        return in_order;
    };
    const std::vector<Sprite> widest = sprites();
    REQUIRE(widest.size() > 100);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        const bool agrees = sprites() == widest;
        hwy::SetSupportedTargetsForTest(0);
        CHECK(agrees);
    }
}
