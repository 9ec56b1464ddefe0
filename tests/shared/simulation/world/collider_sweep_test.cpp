#include "shared/conformance/suite.hpp"
#include "shared/simulation/world/collider_sweep.hpp"
#include "shared/simulation/world/floor_screen.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>
#include <glm/gtx/euler_angles.hpp>

#include <cmath>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

constexpr std::array<float, 2> two_surfaces{11, 22};

Double3 point_within(SeededRandom& random, double most) {
    return {random.between(-most, most), random.between(-most, most), random.between(-most, most)};
}

void add_triangle(TriangleMesh& mesh, const std::array<Double3, 3>& corners, std::uint32_t material = 0) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (const Double3& corner : corners) {
        const Double3 steps = corner * shape_steps_per_block;
        mesh.vertices.push_back({static_cast<std::int32_t>(steps.x), static_cast<std::int32_t>(steps.y),
                                 static_cast<std::int32_t>(steps.z)});
    }
    mesh.triangles.push_back({{first, first + 1, first + 2}, material});
}

PosedCollider posed_mesh(const TriangleMesh& mesh, const Transform& pose = {}) {
    return {.piece = std::make_shared<MeshTree>(mesh), .surfaces = two_surfaces, .now = pose};
}

/// Some colliders in a world that has no blocks.
struct ColliderWorld {
    explicit ColliderWorld(std::vector<PosedCollider> open) : colliders(std::move(open)) {
        index.assign(colliders);
        blocks.go_to(0);
    }
    ColliderWorld(const ColliderWorld&) = delete;
    ColliderWorld& operator=(const ColliderWorld&) = delete;

    std::optional<ColliderLanding> sweep(const Flight& flight) {
        return sparkwire::sweep(index, blocks, flight);
    }

    std::vector<PosedCollider> colliders;
    ColliderIndex index;
    Terrain terrain;
    BlockReader blocks{terrain};
};

/// The least value of a convex function between 0 and 1, and where that is.
template <class Function>
std::pair<double, double> convex_minimum(Function function) {
    double low = 0;
    double high = 1;
    for (int round = 0; round < 45; ++round) {
        const double third = (high - low) / 3;
        function(low + third) < function(high - third) ? high -= third : low += third;
    }
    return {function(low), low};
}

using Distance = std::function<double(const glm::dvec3&)>;

glm::dvec3 in_glm(const Double3& point) {
    return {point.x, point.y, point.z};
}

/// By least squares, and not by the sweep's tests of sides.
Distance distance_to_triangle(const std::array<glm::dvec3, 3>& corners) {
    const glm::dvec3 u = corners[1] - corners[0];
    const glm::dvec3 v = corners[2] - corners[0];
    const glm::dmat3 to_own = glm::inverse(glm::dmat3(u, v, glm::normalize(glm::cross(u, v))));
    return [=](const glm::dvec3& point) {
        const glm::dvec3 own = to_own * (point - corners[0]);
        double least = own.x >= 0 && own.y >= 0 && own.x + own.y <= 1 ? std::abs(own.z) : 1e9;
        for (std::size_t i = 0; i < 3; ++i) {
            const glm::dvec3 edge = corners[(i + 1) % 3] - corners[i];
            const double along =
                glm::clamp(glm::dot(point - corners[i], edge) / glm::dot(edge, edge), 0.0, 1.0);
            least = std::min(least, glm::distance(point, corners[i] + edge * along));
        }
        return least;
    };
}

/// Random triangles and solids in random poses, each also as a function of distance that glm has posed.
struct RandomShapes {
    explicit RandomShapes(SeededRandom& random) {
        for (int collider = 0; collider < 4; ++collider) {
            const Double3 at = point_within(random, 2);
            const Place place = Place::nearest({at.x, at.y, at.z});
            Attitude attitude{.size = static_cast<std::uint16_t>(500 + random.below(1000))};
            std::ranges::generate(attitude.angles, [&] { return random.below(Attitude::steps_per_turn); });
            const auto radians = [&](std::size_t i) { return glm::radians(attitude.angles[i] / 100.0); };
            const glm::dmat3 turn(glm::eulerAngleYXZ(radians(0), radians(1), radians(2)));
            const double scale = attitude.size / 1000.0;
            const glm::dvec3 origin = in_glm(Double3::of(place.position()));
            if (collider == 0) {
                TriangleMesh mesh;
                for (std::size_t i = 0; i < 5; ++i) {
                    add_triangle(mesh,
                                 {point_within(random, 2), point_within(random, 2), point_within(random, 2)});
                    const auto corner = [&](std::size_t k) {
                        return turn * in_glm(in_blocks(mesh.vertices[3 * i + k])) * scale + origin;
                    };
                    distances.push_back(distance_to_triangle({corner(0), corner(1), corner(2)}));
                }
                colliders.push_back(posed_mesh(mesh, {place, attitude}));
                continue;
            }
            const auto length = [&] { return static_cast<std::int32_t>(1000 + random.below(2000)); };
            const RoundedBox solid = collider == 1   ? RoundedBox{{length(), length(), length()}}
                                     : collider == 2 ? RoundedBox{{}, length()}
                                                     : RoundedBox{{0, length(), 0}, length()};
            colliders.push_back({.solid = solid, .surfaces = two_surfaces, .now = {place, attitude}});
            distances.emplace_back([=](const glm::dvec3& point) {
                const glm::dvec3 beyond =
                    glm::abs((point - origin) * turn) - in_glm(in_blocks(solid.half_size)) * scale;
                return glm::length(glm::max(beyond, 0.0)) - solid.radius * scale / shape_steps_per_block;
            });
        }
    }

    [[nodiscard]] double distance(const glm::dvec3& point) const {
        double least = 1e9;
        for (const Distance& to_shape : distances) {
            least = std::min(least, to_shape(point));
        }
        return least;
    }

    /// The share of a move before a sphere first touches anything, by search alone; 2 if it does not.
    [[nodiscard]] double first_share(const glm::dvec3& from, const glm::dvec3& to, double radius) const {
        double first = 2;
        for (const Distance& to_shape : distances) {
            const auto at_share = [&](double share) { return to_shape(glm::mix(from, to, share)); };
            auto [nearest, inside] = convex_minimum(at_share);
            double outside = 0;
            for (int round = 0; nearest < radius && round < 30; ++round) {
                const double middle = (inside + outside) / 2;
                (at_share(middle) < radius ? inside : outside) = middle;
            }
            first = nearest < radius ? std::min(first, inside) : first;
        }
        return first;
    }

    std::vector<PosedCollider> colliders;
    std::vector<Distance> distances;
};

/// A floor of square tiles, some missing, raised, turned over or of another surface, with clutter about it.
TriangleMesh tiled_floor(SeededRandom& random) {
    TriangleMesh mesh;
    for (int tile = 0; tile < 25; ++tile) {
        const int row = tile / 5;
        const Double3 a{tile % 5 * 3 - 7.0, random.chance(0.1) ? 0.3 : 0, row * 3 - 7.5};
        const Double3 b = a + Double3{0, 0, 3};
        const Double3 c = a + Double3{3, 0, 3};
        const Double3 d = a + Double3{3, 0, 0};
        const std::uint32_t material = random.chance(0.1) ? 1 : 0;
        add_triangle(mesh, random.chance(0.2) ? std::array{a, c, b} : std::array{a, b, c}, material);
        add_triangle(mesh, random.chance(0.1) ? std::array{a, c, b} : std::array{a, c, d}, material);
    }
    for (int i = 0; i < 12; ++i) {
        const Double3 at{random.between(-7, 7), random.between(-1, 2), random.between(-7, 7)};
        add_triangle(mesh, {at, at + point_within(random, 1), at + point_within(random, 1)});
    }
    add_triangle(mesh, {Double3{-7, 0, 0}, {7, 0, 0}, {0, -3, 0}}); // a wall below it
    return mesh;
}

/// Most are near that floor, and many start on it, on a seam or at rest.
Flight flight_over_floor(SeededRandom& random, const Cell& floor) {
    const float radius = random.one_of({0.0F, 0.0F, 0.03F, 0.03F, 0.2F, 0.6F});
    const auto shift = random.one_of({0, 0, 2, -100, 700});
    const double rest = std::max<double>(radius, frozen::least_sphere_radius);
    const auto along = [&] {
        const double anywhere = random.between(-8, 8);
        return random.chance(0.2) ? std::round(anywhere) : anywhere;
    };
    const double height =
        random.one_of({rest, rest, 0.0, rest + random.between(-1e-3, 1e-3), random.between(-0.01, 0.01),
                       random.between(0, 0.4), random.between(-1, 3)});
    const Double3 from = Double3{along(), height, along()} - Double3{1, 1, 1} * shift;
    const Double3 move =
        random.one_of({point_within(random, 0.3), point_within(random, 0.3), point_within(random, 3),
                       Double3{0, -0.011, 0}, Double3{0.1, -0.011, 0.1}, Double3{0.1, 0, 0}});
    return {0,
            {floor[0] + shift, floor[1] + shift, floor[2] + shift},
            from.floats(),
            (from + move).floats(),
            radius,
            random.chance(0.7),
            random.chance(0.2) ? FlightStart::birth : FlightStart::last_tick};
}

/// Flights as the rows of a question, answered as if there were only air.
struct FlightRows {
    explicit FlightRows(std::span<const Flight> flights) : questions{Op::collide, 0, flights.size()} {
        for (std::size_t row = 0; const Flight& flight : flights) {
            const Float3 manner{flight.radius, flight.slides ? 1.0F : 0.0F, static_cast<float>(flight.start)};
            for (std::size_t k = 0; k < 3; ++k) {
                cells[k][row] = static_cast<Lane>(flight.origin[k]);
                given[k][row] = to_lane(flight.from[k]);
                given[3 + k][row] = answers[k][row] = to_lane(flight.to[k]);
                given[6 + k][row] = to_lane(manner[k]);
            }
            ++row;
        }
        for (std::size_t k = 0; k < given.size(); ++k) {
            questions.given[k / 3][k % 3] = given[k].data();
        }
        std::ranges::transform(answers, questions.answer.begin(),
                               [](BlockColumn& lanes) { return lanes.data(); });
    }

    [[nodiscard]] ColliderLanding answer(std::size_t row) const {
        const auto at = [&](std::size_t k) { return to_float(answers[k][row]); };
        return {{at(0), at(1), at(2)}, {at(3), at(4), at(5)}, at(6), {at(7), at(8), at(9)}};
    }

    std::array<BlockColumn, 3> cells{};
    std::array<BlockColumn, 9> given{};
    std::array<BlockColumn, largest_bundle> answers{};
    Questions questions;
};

} // namespace

TEST_CASE("A sphere stops where a search by brute force finds its first contact", "[colliders]") {
    SeededRandom random(1);
    std::size_t contacts = 0;
    std::size_t misses = 0;
    for (int scene = 0; scene < 12; ++scene) {
        const RandomShapes shapes(random);
        ColliderWorld world(shapes.colliders);
        for (int i = 0; i < 60; ++i) {
            const Double3 start = point_within(random, 3);
            const Flight flight{
                .from = start.floats(),
                .to = (start * -0.5 + point_within(random, random.one_of({0.5, 3.0, 40.0}))).floats(),
                .radius = random.one_of({0.001F, 0.05F, 0.3F, 0.8F})};
            const glm::dvec3 from = in_glm(Double3::of(flight.from));
            const glm::dvec3 to = in_glm(Double3::of(flight.to));
            if (shapes.distance(from) < flight.radius + 1e-3) {
                continue;
            }
            // Corners are rounded, so the contact is between those of a larger sphere and of a smaller.
            constexpr double rounding = 3e-5;
            const double earliest = shapes.first_share(from, to, flight.radius + rounding);
            const double latest = shapes.first_share(from, to, flight.radius - rounding);
            const std::optional<ColliderLanding> landing = world.sweep(flight);
            CAPTURE(scene, i, earliest, latest);
            REQUIRE((landing ? earliest <= 1 : latest > 1));
            ++(landing ? contacts : misses);
            if (landing) {
                const glm::dvec3 at = in_glm(Double3::of(landing->at));
                const double share = glm::dot(at - from, to - from) / glm::dot(to - from, to - from);
                CHECK((share > earliest - 1e-5 && share < latest + 1e-5));
                CHECK(glm::distance(at, glm::mix(from, to, share)) < 1e-5);
                // The normal is the way in which the distance grows fastest.
                const glm::dvec3 beyond = at + in_glm(Double3::of(landing->normal)) * 1e-4;
                CHECK(shapes.distance(beyond) - shapes.distance(at) == Approx(1e-4).epsilon(0.01));
            }
        }
    }
    CHECK(contacts > 200);
    CHECK(misses > 50);
}

TEST_CASE("A sphere that slides ends no nearer to anything than its radius", "[colliders]") {
    SeededRandom random(2);
    std::size_t contacts = 0;
    for (int scene = 0; scene < 20; ++scene) {
        const RandomShapes shapes(random);
        ColliderWorld world(shapes.colliders);
        for (int i = 0; i < 200; ++i) {
            const Flight flight{.from = point_within(random, 3).floats(),
                                .to = point_within(random, 2).floats(),
                                .radius = random.one_of({0.001F, 0.05F, 0.3F}),
                                .slides = true};
            const std::optional<ColliderLanding> landing = world.sweep(flight);
            if (landing && shapes.distance(in_glm(Double3::of(flight.from))) > flight.radius) {
                ++contacts;
                REQUIRE(shapes.distance(in_glm(Double3::of(landing->at))) > flight.radius - 3e-5);
            }
        }
    }
    CHECK(contacts > 1000);
}

TEST_CASE("Neither the order of triangles, nor the way they are found, nor their place changes a bit",
          "[colliders]") {
    SeededRandom random(3);
    const Cell far{30'000'001, -5, -29'999'997};
    std::size_t contacts = 0;
    for (int scene = 0; scene < 10; ++scene) {
        const Attitude attitude{.angles = {0, 0, random.one_of<std::uint16_t>({0, 2000})}};
        TriangleMesh mesh = tiled_floor(random);
        ColliderWorld in_grids({posed_mesh(mesh, {{}, attitude})});
        // In two pieces and another order. Those that act on one scope alone are found by their trees.
        std::ranges::reverse(mesh.triangles);
        TriangleMesh rest = mesh;
        rest.triangles.erase(rest.triangles.begin(), rest.triangles.begin() + 21);
        mesh.triangles.resize(21);
        std::vector pieces{posed_mesh(rest, {corner_of(far), attitude}),
                           posed_mesh(mesh, {corner_of(far), attitude})};
        pieces[0].scope = pieces[1].scope = 7;
        ColliderWorld in_trees(pieces);
        for (int i = 0; i < 2000; ++i) {
            SeededRandom twin = random;
            const std::optional<ColliderLanding> landing = in_grids.sweep(flight_over_floor(random, {}));
            Flight flight = flight_over_floor(twin, far);
            CAPTURE(scene, i);
            REQUIRE(!in_trees.sweep(flight));
            flight.scope = 7;
            REQUIRE(in_trees.sweep(flight) == landing);
            contacts += landing ? 1 : 0;
        }
    }
    CHECK(contacts > 4000);
}

TEST_CASE("Whatever the floor screen answers, it answers as the sweep does", "[colliders]") {
    for (const Kernels* kernels : every_target()) {
        SeededRandom random(4);
        FloorScreen screen(*kernels);
        std::size_t landings = 0;
        std::size_t free_flights = 0;
        for (int scene = 0; scene < 20; ++scene) {
            const Cell floor = random.one_of<Cell>({{}, {-30'000'000, 77, 1001}});
            ColliderWorld world(
                {posed_mesh(tiled_floor(random), {corner_of(floor), {}}),
                 {.solid = {{}, 2000}, .surfaces = two_surfaces, .now = {corner_of(floor), {}}}});
            std::vector<Flight> flights(500);
            std::ranges::generate(flights, [&] { return flight_over_floor(random, floor); });
            FlightRows rows(flights);
            const auto left = screen.answer_easy(
                world.index, false, 0, {rows.cells[0].data(), rows.cells[1].data(), rows.cells[2].data()},
                rows.questions);
            for (std::uint32_t row = 0; row < flights.size(); ++row) {
                if (!std::ranges::binary_search(left, row)) {
                    const std::optional<ColliderLanding> landing = world.sweep(flights[row]);
                    CAPTURE(scene, row);
                    REQUIRE(rows.answer(row) == landing.value_or(ColliderLanding{flights[row].to}));
                    ++(landing ? landings : free_flights);
                }
            }
        }
        CHECK(landings > 100);
        CHECK(free_flights > 300);
    }
}

TEST_CASE("Grids follow the colliders as those move, stop and close", "[colliders]") {
    TriangleMesh mesh;
    add_triangle(mesh, {Double3{-9, 0, -9}, {0, 0, 9}, {9, 0, -9}});
    ColliderWorld world({posed_mesh(mesh)});
    const Flight falling{.from = {0, 0.75F, 0}, .to = {0, -0.25F, 0}, .radius = 0.125F};
    CHECK(world.sweep(falling).value().at[1] == 0.125F);

    world.colliders[0].now = {Place::nearest({0, 0.5, 0}), {}};
    world.index.assign(world.colliders);
    CHECK(world.sweep(falling).value().at[1] == 0.625F);

    world.colliders[0].surfaces = std::span(two_surfaces).last(1);
    world.index.assign(world.colliders);
    CHECK(world.sweep(falling).value().surface == two_surfaces[1]);

    world.colliders[0].world = 1;
    world.index.assign(world.colliders);
    CHECK(!world.sweep(falling));
}
