#include "client/view/draw/framing.hpp"

#include "client/view/draw/figures.hpp"
#include "shared/simulation/particles/simulation.hpp"
#include "shared/simulation/world/obstacle.hpp"

#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

namespace sparkwire {
namespace {

constexpr std::size_t particles_per_stray = 100; // at each face of the box
constexpr std::size_t most_sampled = 2048;
constexpr double framing_margin = 1.2;
constexpr double least_half_extent = 0.25; // blocks
constexpr double narrowing_seconds = 10;
constexpr double steering_seconds = 0.25;

/// The first of `values` in `order` that is not a stray.
template <typename Order>
double outermost(std::span<double> values, Order order) {
    const auto kept = values.begin() + static_cast<std::ptrdiff_t>(values.size() / particles_per_stray);
    std::nth_element(values.begin(), kept, values.end(), order);
    return *kept;
}

/// A crowd is judged by some of its particles, taken evenly.
std::optional<Box> bounds_of_sample(const Simulation& simulation) {
    if (simulation.particle_count() == 0) {
        return std::nullopt;
    }
    const std::size_t stride = (simulation.particle_count() + most_sampled - 1) / most_sampled;
    std::array<std::array<double, most_sampled>, 3> lows;
    std::array<std::array<double, most_sampled>, 3> highs;
    std::size_t count = 0;
    std::size_t index = 0;
    for (const auto& pool : simulation.pools()) {
        for (; index < pool->size(); index += stride, ++count) {
            const Particle particle = pool->particle(index);
            // A model's corners stand out farther than a quad's, whose own are seldom painted.
            const double reach =
                std::max(particle.size[0], particle.size[1]) * (pool->part().material.model ? 0.8 : 0.5);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                lows[axis][count] = particle.position[axis] - reach;
                highs[axis][count] = particle.position[axis] + reach;
            }
        }
        index -= pool->size();
    }
    Box bounds;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        bounds.low[axis] = outermost(std::span(lows[axis]).first(count), std::less());
        bounds.high[axis] = outermost(std::span(highs[axis]).first(count), std::greater());
    }
    return bounds;
}

Box box_about(const Sprite& face, const Position& origin) {
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double half = std::abs(face.axes[0][axis]) / 2 + std::abs(face.axes[1][axis]) / 2;
        box.low[axis] = origin[axis] + face.position[axis] - half;
        box.high[axis] = origin[axis] + face.position[axis] + half;
    }
    return box;
}

/// How much of a line comes before the first collider on it.
double clear_share(const Double3& from, const Double3& to, std::span<const PosedCollider> colliders) {
    constexpr double thickness = 1.0 / 256; // blocks
    double share = 1;
    const auto meet = [&](const Obstacle& obstacle) {
        share = std::min(share, obstacle.first_touch(from, to, thickness, share).value_or(Touch{1}).share);
    };
    std::vector<std::uint32_t> triangles;
    for (const PosedCollider& collider : colliders) {
        const Transform& pose = collider.now;
        const Double3 cell = Double3::of(pose.cell);
        if (!collider.piece) {
            meet({.solid = &collider, .solid_cell = cell});
            continue;
        }
        triangles.clear();
        collider.piece->find(pose.to_own(from - cell), pose.to_own(to - cell), thickness / pose.scale,
                             triangles);
        for (const std::uint32_t triangle : triangles) {
            if (const std::optional<Facet> facet = facet_of(collider, triangle)) {
                meet({*facet});
            }
        }
    }
    return share;
}

/// How much of a gap closes in `elapsed`, whatever the frame rate.
double easing(std::chrono::duration<double> elapsed, double seconds) {
    return 1 - std::exp(-elapsed.count() / seconds);
}

} // namespace

Box Box::operator|(Box other) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        other.low[axis] = std::min(low[axis], other.low[axis]);
        other.high[axis] = std::max(high[axis], other.high[axis]);
    }
    return other;
}

std::optional<Box> particle_bounds(const Simulation& simulation) {
    std::optional<Box> bounds = bounds_of_sample(simulation);
    Poser poser;
    for (const auto& pool : simulation.pools()) {
        const std::optional<Figure>& figure = pool->part().figure;
        for (std::uint32_t row = 0; figure && row < pool->emitters().rows(); ++row) {
            for (const Sprite& face : poser.faces(*figure, pool->emitters(), row, 1)) {
                const Box box = box_about(face, pool->emitters()[row].place.position());
                bounds = bounds.value_or(box) | box;
            }
        }
    }
    return bounds;
}

std::optional<Box> collider_bounds(std::span<const PosedCollider> colliders) {
    std::optional<Box> bounds;
    for (const PosedCollider& collider : colliders) {
        const auto [low, high] = collider.now.box_around(collider.bounds()) + Double3::of(collider.now.cell);
        const Box box{{low.x, low.y, low.z}, {high.x, high.y, high.z}};
        bounds = bounds.value_or(box) | box;
    }
    for (std::size_t axis = 0; bounds && axis < 3; ++axis) {
        const double spare = (bounds->high[axis] - bounds->low[axis]) / 6;
        bounds->low[axis] -= spare;
        bounds->high[axis] += spare;
    }
    return bounds;
}

OrbitCamera framed(OrbitCamera camera, const Box& bounds, double aspect,
                   const std::optional<Position>& target) {
    Position half{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double middle = target ? (*target)[axis] : (bounds.low[axis] + bounds.high[axis]) / 2;
        half[axis] = std::max({bounds.high[axis] - middle, middle - bounds.low[axis], least_half_extent});
        camera.target[axis] = middle;
    }
    // Fit the rounded body within the box. Clouds seldom fill corners, and turning then needs no zoom.
    const double radius = std::max(half[0], half[2]);
    const double pitch = glm::radians(camera.pitch);
    const double height = std::hypot(half[1] * std::cos(pitch), radius * std::sin(pitch));
    const double depth = std::hypot(half[1] * std::sin(pitch), radius * std::cos(pitch));
    const double slope = std::tan(glm::radians(double{camera.field_of_view}) / 2);
    const double distance = framing_margin * std::hypot(std::max(height, radius / aspect) / slope, depth);
    camera.distance = std::min(distance, OrbitCamera::greatest_distance);
    return camera;
}

// Nine lines go to the eye from about the target, and the median counts. So a pillar does not move the
// camera, and nor does a floor that some of the lines begin under.
OrbitCamera unobstructed(OrbitCamera camera, const Box& bounds, std::span<const PosedCollider> colliders) {
    constexpr double clearance = 0.9; // of the way to what is in the way
    const View view = camera.view();
    const Double3 spread = (Double3::of(bounds.high) - Double3::of(bounds.low)) * 0.25;
    std::array<double, 9> shares{};
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const int row = static_cast<int>(i) / 3;
        const int column = static_cast<int>(i) % 3;
        const Double3 aside{view.right[0] * spread.x, 0, view.right[2] * spread.z};
        const Double3 from =
            Double3::of(camera.target) + aside * (column - 1) + Double3{0, spread.y * (row - 1), 0};
        shares[i] = clear_share(from, Double3::of(view.eye), colliders);
    }
    std::ranges::sort(shares);
    // Without perspective, coming nearer would only magnify what is in the way.
    if (const double median = shares[shares.size() / 2]; median < 1 && !camera.orthographic) {
        camera.zoom(median * clearance);
    }
    return camera;
}

void Framing::observe(const std::optional<Box>& bounds, std::chrono::duration<double> elapsed) {
    if (!bounds) {
        return;
    }
    Box held = held_.value_or(*bounds);
    const double share = easing(elapsed, narrowing_seconds);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        held.low[axis] = std::min(bounds->low[axis], std::lerp(held.low[axis], bounds->low[axis], share));
        held.high[axis] = std::max(bounds->high[axis], std::lerp(held.high[axis], bounds->high[axis], share));
    }
    held_ = held;
}

void Framing::steer(OrbitCamera& camera, double aspect, std::chrono::duration<double> elapsed,
                    std::span<const PosedCollider> colliders) {
    if (!held_) {
        const std::optional<Box> level = collider_bounds(colliders);
        camera = level ? framed(camera, *level, aspect, target_) : camera;
        return;
    }
    const OrbitCamera goal = unobstructed(framed(camera, *held_, aspect, target_), *held_, colliders);
    const double share = steered_ ? easing(elapsed, steering_seconds) : 1;
    steered_ = true;
    camera.distance = std::lerp(camera.distance, goal.distance, share);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        camera.target[axis] = std::lerp(camera.target[axis], goal.target[axis], share);
    }
}

} // namespace sparkwire
