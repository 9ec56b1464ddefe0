#include "client/draw/draw_list.hpp"

#include "shared/simulation/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace sparkwire {
namespace {

template <typename Number, std::size_t Size>
std::array<Number, Size> mix(std::array<Number, Size> from, const std::array<Number, Size>& to,
                             Number fraction) {
    for (std::size_t i = 0; i < Size; ++i) {
        from[i] = std::lerp(from[i], to[i], fraction);
    }
    return from;
}

std::array<float, 3> unit_or_zero(const std::array<float, 3>& vector) {
    // The square of any float fits a double.
    const double x = vector[0];
    const double y = vector[1];
    const double z = vector[2];
    const double length = std::sqrt(x * x + y * y + z * z);
    if (length == 0) {
        return {};
    }
    return {static_cast<float>(x / length), static_cast<float>(y / length), static_cast<float>(z / length)};
}

} // namespace

Particle interpolate(const Particle& before, const Particle& after, float fraction) {
    Particle particle = after;
    particle.position = mix(before.position, after.position, double{fraction});
    particle.size = mix(before.size, after.size, fraction);
    particle.color = mix(before.color, after.color, fraction);
    particle.direction = mix(before.direction, after.direction, fraction);
    particle.rotation = std::lerp(before.rotation, after.rotation, fraction);
    return particle;
}

void DrawList::build(const Simulation& simulation, const View& view, float fraction) {
    begin(view);
    for (const auto& pool : simulation.pools()) {
        for (std::size_t i = 0; i < pool->size(); ++i) {
            const Particle particle = pool->particle(i);
            add(pool->effect().material,
                fraction < 1 ? interpolate(pool->previous(i), particle, fraction) : particle);
        }
    }
    finish();
}

void DrawList::begin(const View& view) {
    view_ = view;
    materials_.clear();
    added_.clear();
    solid_.clear();
    alpha_.clear();
    additive_.clear();
    sprites_.clear();
    batches_.clear();
}

void DrawList::add(const Material& material, const Particle& particle) {
    const bool solid = is_solid(material.blend);
    if (particle.size[0] == 0 || particle.size[1] == 0 || (!solid && particle.color[3] == 0)) {
        return;
    }
    Sprite sprite{.rotation = std::fmod(particle.rotation, 360.0F), // a GPU's sine is poor far from 0
                  .size = particle.size,
                  .direction = unit_or_zero(particle.direction),
                  .color = particle.color,
                  .uv = particle.uv};
    double depth = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double offset = particle.position[axis] - view_.eye[axis];
        sprite.position[axis] = static_cast<float>(offset);
        depth -= offset * view_.back[axis];
    }
    if (materials_.empty() || materials_.back() != material) {
        materials_.push_back(material);
    }
    std::vector<Pending>& pass = solid ? solid_ : material.blend == Blend::alpha ? alpha_ : additive_;
    pass.push_back({.depth = depth,
                    .ordinal = particle.ordinal,
                    .sprite = static_cast<std::uint32_t>(added_.size()),
                    .material = static_cast<std::uint32_t>(materials_.size() - 1)});
    added_.push_back(sprite);
}

void DrawList::finish() {
    // At equal depth the younger goes on top. Storage order changes as particles die, and would flicker.
    std::sort(alpha_.begin(), alpha_.end(), [](const Pending& a, const Pending& b) {
        return std::tie(b.depth, a.material, a.ordinal, a.sprite) <
               std::tie(a.depth, b.material, b.ordinal, b.sprite);
    });
    append(solid_);
    append(alpha_);
    append(additive_);
}

void DrawList::append(std::span<const Pending> pass) {
    for (const Pending& pending : pass) {
        const Material& material = materials_[pending.material];
        if (batches_.empty() || batches_.back().material != material) {
            batches_.push_back({.material = material, .first = sprites_.size()});
        }
        ++batches_.back().count;
        sprites_.push_back(added_[pending.sprite]);
    }
}

} // namespace sparkwire
