#include "client/view/draw/list_maker.hpp"

#include "client/view/draw/draw_adjuster.hpp"
#include "client/view/draw/styling.hpp"
#include "client/view/playhead.hpp"
#include "sparkwire/error.hpp"

#include <cmath>
#include <utility>

namespace sparkwire {
namespace {

/// Blocks from the eye within which blocks are drawn.
constexpr std::int32_t block_distance = 160;

/// Blocks outside the picture from which a model's shadow may fall into it.
constexpr float shadow_reach = 8;

std::uint16_t sprite_light(float light) {
    return static_cast<std::uint16_t>(std::lround(light * Sprite::full));
}

} // namespace

ListSettings list_settings_for(const Playhead& viewer) {
    const std::optional<WorldLocation>& location = viewer.location();
    return {.fraction = viewer.simulation().settings().interpolate ? viewer.fraction() : 1,
            .world = location ? std::string_view(location->world) : "",
            .warn = viewer.warning_handler(),
            .interest = &viewer.interest(),
            .tick_rate = viewer.tick_rate()};
}

std::vector<PosedCollider> colliders_around(const Playhead& viewer) {
    std::vector<PosedCollider> colliders;
    list_colliders(viewer.simulation(), key_of(viewer.world()), &viewer.interest(), colliders);
    return colliders;
}

void ListMaker::build(const Simulation& simulation, const View& view, float aspect,
                      const ListSettings& settings) {
    begin(view, aspect, settings);
    add(simulation);
    finish();
}

void ListMaker::begin(const View& view, float aspect, const ListSettings& settings) {
    frustum_ = Frustum(view, aspect, settings.distance);
    view_ = frustum_.view;
    settings_ = settings;
    world_ = key_of(std::exchange(settings_.world, {}));
    candidates_ = submitted_ = sprite_count_ = material_count_ = 0;
    has_details_ = false;
    draw_order_.clear();
    batches_.clear();
    lights_.clear();
    shade_ = nullptr;
}

void ListMaker::add(const Simulation& simulation, const DrawAdjuster* adjuster) {
    settings_.fraction = adjuster != nullptr ? adjuster->fraction() : settings_.fraction;
    now_ = simulation.next_tick() - 1;
    if (const Environment* environment = simulation.settings().environment) {
        const Terrain& terrain = environment->terrain;
        if (!reader_ || &reader_->terrain() != &terrain) {
            reader_.emplace(terrain);
        }
        reader_->go_to(limits::last_tick);
        if (std::exchange(settings_.blocks, false)) {
            const std::uint16_t light = sprite_light(terrain.type(air).light);
            add_blocks(*reader_, light);
            add_colliders(simulation, light);
        }
        const bool has_shade =
            std::ranges::any_of(terrain.types(), [](const auto& type) { return type && type->light != 1; });
        shade_ = has_shade ? &*reader_ : nullptr;
    }
    const std::size_t end = settings_.pool ? *settings_.pool + 1 : simulation.pools().size();
    for (std::size_t number = settings_.pool.value_or(0); number < end; ++number) {
        const Pool& pool = *simulation.pools()[number];
        is_essential_ = pool.culling().essential;
        frustum_.distance = is_essential_ ? std::numeric_limits<float>::infinity() : settings_.distance;
        if (pool.part().figure) {
            add_figures(pool, number, adjuster);
        }
        if (pool.size() != 0) {
            add_pool(pool, number, adjuster, pool.part().material);
        }
        if (pool.size() != 0 && pool.part().tail) {
            add_pool(pool, number, adjuster, pool.part().tail->material);
        }
    }
    is_essential_ = false;
    frustum_.distance = settings_.distance;
}

std::uint32_t ListMaker::use(const Material& material, bool has_details) {
    materials_.resize(std::max<std::size_t>(materials_.size(), material_count_ + 1));
    Material& listed = materials_[material_count_] = material;
    simplify(listed, settings_.features);
    listed.essential = is_essential_;
    listed.has_details = has_details || moves_texture(listed);
    return material_count_++;
}

void ListMaker::make_room(std::size_t sprites, bool with_details) {
    if (sprites_.size() < sprite_count_ + sprites) {
        // Some to spare, since the count of a steady scene still wavers.
        const std::size_t room = (sprite_count_ + sprites) * 3 / 2;
        sprites_.resize(room);
        order_.resize(room);
        draw_order_.reserve(room);
    }
    if (has_details_ || with_details) {
        details_.resize(sprites_.size());
    }
}

void ListMaker::stage(DrawOrder::Queue queue, const Sprite& sprite) {
    make_room(1);
    sprites_[sprite_count_] = sprite;
    draw_order_.add_run(queue, sprite.material, sprite_count_++, 1);
}

float ListMaker::light_at(const Float3& point) {
    return shade_ != nullptr ? shade_->at(world_, frustum_.cell_at(point)).light : 1;
}

void ListMaker::add_blocks(BlockReader& reader, std::uint16_t light) {
    const CellBox near = CellBox{frustum_.eye_cell, frustum_.eye_cell}.grown(block_distance, block_distance);
    Sprite chunk{.axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, .light = light};
    for (const auto& [key, meshes] : block_meshes_.update(reader, world_, near.chunks(), settings_.warn)) {
        chunk.position = frustum_.from_eye(corner_of(CellBox::of_chunk(key.at).low).position());
        add_scenery(meshes.materials, chunk, {{}, {chunk_side, chunk_side, chunk_side}});
    }
}

void ListMaker::add_colliders(const Simulation& simulation, std::uint16_t light) {
    list_colliders(simulation, world_, settings_.interest, colliders_);
    const std::span<const Material* const> looks = collider_meshes_.update(colliders_, settings_.warn);
    for (std::size_t i = 0; i < looks.size(); ++i) {
        Sprite sprite = sprite_of(colliders_[i], settings_.fraction, view_.eye);
        sprite.light = light;
        const ShapeBounds bounds = colliders_[i].bounds();
        add_scenery({looks[i], 1}, sprite, {in_blocks(bounds.low), in_blocks(bounds.high)});
    }
}

void ListMaker::add_scenery(std::span<const Material> materials, Sprite sprite, const AlignedBox& box) {
    const Double3 half = (box.high - box.low) * 0.5;
    const Double3 scaled = Double3::of(sprite.axes[0]); // as long as the others
    const auto radius = static_cast<float>(std::sqrt(dot(half, half) * dot(scaled, scaled)));
    if (!frustum_.touches(sprite.on_model((box.low + half).floats()), radius)) {
        return;
    }
    for (const Material& material : materials) {
        sprite.material = use(material);
        stage(is_solid(material.blend) ? DrawOrder::blocks : DrawOrder::translucent_blocks, sprite);
    }
}

void ListMaker::add_figures(const Pool& pool, std::size_t number, const DrawAdjuster* adjuster) {
    const Figure& figure = *pool.part().figure;
    const Emitters& emitters = pool.emitters();
    const std::uint32_t untextured = use({.blend = Blend::cutout, .shadows = true});
    for (const ContentHash& texture : figure.textures) {
        use({.texture = texture, .blend = Blend::cutout, .shadows = true});
    }
    for (std::uint32_t row = 0; row < emitters.rows(); ++row) {
        if (adjuster != nullptr && adjuster->hides(number, row)) {
            continue;
        }
        const Float3 origin = frustum_.from_eye(place_between_ticks(emitters, row, settings_.fraction));
        const std::uint16_t light = sprite_light(light_at(origin));
        const std::span<const Sprite> faces = poser_.faces(figure, emitters, row, settings_.fraction);
        for (std::size_t i = 0; i < faces.size(); ++i) {
            Sprite face = faces[i];
            if (adjuster != nullptr) {
                adjuster->apply(number, row, face);
            }
            std::ranges::transform(face.position, origin, face.position.begin(), std::plus());
            if (frustum_.touches(face.position, face.reach() + shadow_reach)) {
                const std::optional<std::uint16_t>& texture = figure.cube_faces[i].texture;
                face.material = texture ? untextured + 1 + *texture : untextured;
                face.light = light;
                turn_to_eye(face, frustum_.to_eye(face.position));
                stage(DrawOrder::solid_quads, face);
            }
        }
    }
}

void ListMaker::finish() {
    finish_streaming();
    make_room(0);
    materials_.resize(material_count_);
    draw_order_.finish(materials_, order_, batches_);
}

void DrawList::copy_in_order(std::span<Sprite> out) const {
    if (out.size() < sprite_count_) {
        throw Error("there is room for " + std::to_string(out.size()) + " sprites, and the list has " +
                    std::to_string(sprite_count_));
    }
    copy_sprites(sprites_.data(), order(), out.data());
}

} // namespace sparkwire
