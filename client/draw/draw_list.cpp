#include "client/draw/draw_list.hpp"

#include "client/draw/figures.hpp"
#include "shared/simulation/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace sparkwire {
namespace {

template <typename Number, std::size_t Size>
std::array<Number, Size> blend_of(std::array<Number, Size> from, const std::array<Number, Size>& to,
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

/// Blocks from the eye within which blocks are drawn.
constexpr std::int32_t block_distance = 160;

float narrowed(double number) {
    return static_cast<float>(std::clamp(number, -1e30, 1e30));
}

std::array<float, 3> from_eye(const Position& position, const View& view) {
    return {narrowed(position[0] - view.eye[0]), narrowed(position[1] - view.eye[1]),
            narrowed(position[2] - view.eye[2])};
}

Cell cell_at(Position position) {
    for (double& coordinate : position) {
        coordinate = std::clamp(coordinate, -limits::coordinate, limits::coordinate);
    }
    return cell_of(Place::nearest(position));
}

} // namespace

Particle interpolate(const Particle& before, const Particle& after, float fraction) {
    Particle particle = after;
    particle.position = blend_of(before.position, after.position, double{fraction});
    particle.size = blend_of(before.size, after.size, fraction);
    particle.color = blend_of(before.color, after.color, fraction);
    particle.direction = blend_of(before.direction, after.direction, fraction);
    particle.glow = std::lerp(before.glow, after.glow, fraction);
    particle.light = std::lerp(before.light, after.light, fraction);
    particle.rotation = std::lerp(before.rotation, after.rotation, fraction);
    return particle;
}

void DrawList::build(const Simulation& simulation, const View& view, float fraction,
                     const std::string& world) {
    begin(view);
    const NameKey world_key = key_of(world);
    const Environment* environment = simulation.settings().environment;
    if (environment != nullptr) {
        if (!blocks_ || &blocks_->terrain() != &environment->terrain) {
            blocks_.emplace(environment->terrain);
        }
        blocks_->go_to(limits::last_tick);
        add_blocks(*blocks_, world_key);
        statistics_ = {};
    }
    for (const PosedFace& face : posed_faces(simulation)) {
        add({.texture = face.texture, .blend = Blend::cutout, .facing = Facing::direction_z}, as_quad(face));
    }
    const bool has_shade = environment != nullptr &&
                           std::ranges::any_of(environment->terrain.types(),
                                               [](const auto& type) { return type && type->light != 1; });
    for (const auto& pool : simulation.pools()) {
        const Material& material = pool->part().material;
        std::vector<Particle> ribbon;
        for (std::size_t i = 0; i < pool->size(); ++i) {
            Particle particle = fraction < 1 ? interpolate(pool->previous(i), pool->particle(i), fraction)
                                             : pool->particle(i);
            if (particle.light != 0) {
                const auto& [r, g, b, alpha] = particle.color;
                lights_.push_back(
                    {from_eye(particle.position, view), particle.light, {r * alpha, g * alpha, b * alpha}});
            }
            if (has_shade && material.shading != Shading::none) {
                const float lit =
                    std::lerp(blocks_->at(world_key, cell_at(particle.position)).light, 1.0F, particle.glow);
                std::for_each_n(particle.color.begin(), 3, [lit](float& part) { part *= lit; });
            }
            material.ribbon ? ribbon.push_back(particle) : add(material, particle);
        }
        add_ribbons(material, std::move(ribbon));
    }
    finish();
}

void DrawList::add_blocks(BlockReader& blocks, NameKey world) {
    const Cell eye = cell_at(view_.eye);
    const std::vector<ChunkKey> near =
        blocks.terrain().within(world, CellBox{eye, eye}.grown(block_distance, block_distance).chunks());
    const float light = blocks.terrain().type(air).light;
    for (const auto& [key, meshes] : meshes_.update(blocks, near)) {
        const Place corner = corner_of(CellBox::of_chunk(key.at).low);
        const Particle chunk{.position = corner.position(),
                             .size = {1, 1},
                             .color = {light, light, light, 1},
                             .uv = {0, 0, 1, 1}};
        if (meshes.solid) {
            add({.blend = Blend::opaque, .model = meshes.solid}, chunk);
        }
        if (meshes.translucent) {
            add({.blend = Blend::alpha, .model = meshes.translucent}, chunk);
        }
    }
}

void DrawList::add_ribbons(const Material& material, std::vector<Particle> particles) {
    if (particles.empty()) {
        return;
    }
    Material lengthwise = material;
    lengthwise.facing = Facing::streak;
    std::ranges::sort(particles, {}, [](const Particle& p) { return std::pair(p.emitter, p.ordinal); });
    for (std::size_t i = 1; i < particles.size(); ++i) {
        const Particle& older = particles[i - 1];
        if (older.emitter != particles[i].emitter) {
            continue;
        }
        Particle link = interpolate(older, particles[i], 0.5F);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            link.direction[axis] = narrowed(particles[i].position[axis] - older.position[axis]);
        }
        link.size[0] = std::hypot(link.direction[0], link.direction[1], link.direction[2]);
        link.rotation = 0;
        link.uv = {link.uv[0] + link.uv[2] / 2, link.uv[1], 0, link.uv[3]}; // the sprite's middle, drawn out
        add(lengthwise, link);
    }
}

void DrawList::begin(const View& view) {
    view_ = view;
    statistics_ = {};
    materials_.clear();
    added_.clear();
    solid_.clear();
    alpha_.clear();
    additive_.clear();
    sprites_.clear();
    batches_.clear();
    lights_.clear();
}

void DrawList::add(const Material& material, const Particle& particle) {
    const bool solid = is_solid(material.blend);
    ++statistics_.candidates;
    if (particle.size[0] == 0 || particle.size[1] == 0 || (!solid && particle.color[3] == 0)) {
        ++statistics_.culled;
        return;
    }
    ++statistics_.submitted;
    Sprite sprite{.position = from_eye(particle.position, view_),
                  .rotation = std::fmod(particle.rotation, 360.0F), // a GPU's sine is poor far from 0
                  .size = particle.size,
                  .direction = unit_or_zero(particle.direction),
                  .color = particle.color,
                  .uv = particle.uv};
    double depth = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        depth -= (particle.position[axis] - view_.eye[axis]) * view_.back[axis];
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
