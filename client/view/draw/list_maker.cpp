#include "client/view/draw/list_maker.hpp"

#include "client/view/draw/draw_adjuster.hpp"
#include "client/view/playhead.hpp"
#include "sparkwire/error.hpp"

#include <cmath>
#include <numeric>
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
            .interest = &viewer.interest()};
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
    distance_ = settings.distance;
    fraction_ = settings.fraction;
    world_ = key_of(settings.world);
    interest_ = settings.interest;
    lists_blocks_ = settings.blocks;
    only_pool_ = settings.pool;
    warn_ = settings.warn;
    candidates_ = submitted_ = sprite_count_ = material_count_ = 0;
    for (std::vector<Run>& queue : queues_) {
        queue.clear();
    }
    sorted_.clear();
    batches_.clear();
    lights_.clear();
    shade_ = nullptr;
    has_alpha_models_ = false;
}

void ListMaker::add(const Simulation& simulation, const DrawAdjuster* adjuster) {
    fraction_ = adjuster != nullptr ? adjuster->fraction() : fraction_;
    if (const Environment* environment = simulation.settings().environment) {
        const Terrain& terrain = environment->terrain;
        if (!reader_ || &reader_->terrain() != &terrain) {
            reader_.emplace(terrain);
        }
        reader_->go_to(limits::last_tick);
        if (std::exchange(lists_blocks_, false)) {
            const std::uint16_t light = sprite_light(terrain.type(air).light);
            add_blocks(*reader_, light);
            add_colliders(simulation, light);
        }
        const bool has_shade =
            std::ranges::any_of(terrain.types(), [](const auto& type) { return type && type->light != 1; });
        shade_ = has_shade ? &*reader_ : nullptr;
    }
    const std::size_t end = only_pool_ ? *only_pool_ + 1 : simulation.pools().size();
    for (std::size_t number = only_pool_.value_or(0); number < end; ++number) {
        const Pool& pool = *simulation.pools()[number];
        is_essential_ = pool.culling().essential;
        frustum_.distance = is_essential_ ? std::numeric_limits<float>::infinity() : distance_;
        if (pool.part().figure) {
            add_figures(pool, number, adjuster);
        }
        if (pool.size() != 0) {
            add_pool(pool, number, adjuster);
        }
    }
    is_essential_ = false;
    frustum_.distance = distance_;
}

void ListMaker::add_pool(const Pool& pool, std::size_t number, const DrawAdjuster* adjuster) {
    const Material& material = pool.part().material;
    rows_->material = use(material);
    const std::size_t end = adjuster != nullptr ? adjuster->end_of(number) : pool.size();
    for (std::size_t first = 0; first < end; first += rows_->count) {
        rows_->read(pool, first, fraction_, frustum_);
        rows_->count = std::min(rows_->count, end - first);
        if (adjuster != nullptr) {
            adjuster->apply(number, pool, first, frustum_, *rows_);
        }
        shape_rows(material);
        if (!material.ribbon) {
            stage_rows(material, pool.ordinals().subspan(first));
            continue;
        }
        for (std::size_t index = first; index < first + rows_->count; ++index) {
            if (adjuster == nullptr || !adjuster->hides(number, pool.emitter_rows()[index])) {
                add_joint(index - first,
                          {pool.emitter_of(index).id, pool.strand_of(index), pool.ordinals()[index]});
            }
        }
    }
    add_ribbons(material);
}

void ListMaker::add(const Material& material, std::span<const Particle> particles) {
    rows_->material = use(material);
    for (; !particles.empty(); particles = particles.subspan(rows_->count)) {
        rows_->read(particles, frustum_);
        shape_rows(material);
        if (!material.ribbon) {
            SpriteRows::Column<std::uint32_t> ordinals;
            std::ranges::transform(particles.first(rows_->count), ordinals.begin(), &Particle::ordinal);
            stage_rows(material, ordinals);
            continue;
        }
        for (std::size_t row = 0; row < rows_->count; ++row) {
            add_joint(row, {.emitter = particles[row].emitter, .ordinal = particles[row].ordinal});
        }
    }
    add_ribbons(material);
}

ListMaker::Queue ListMaker::queue_for(const Material& material) {
    if (material.blend == Blend::alpha) {
        return alpha;
    }
    if (material.blend == Blend::additive) {
        return material.model ? additive_models : additive_quads;
    }
    return material.model ? solid_models : solid_quads;
}

std::uint32_t ListMaker::use(const Material& material) {
    materials_.resize(std::max<std::size_t>(materials_.size(), material_count_ + 1));
    materials_[material_count_] = material;
    materials_[material_count_].essential = is_essential_;
    return material_count_++;
}

void ListMaker::make_room(std::size_t sprites) {
    if (sprites_.size() < sprite_count_ + sprites) {
        // Some to spare, since the count of a steady scene still wavers.
        const std::size_t room = (sprite_count_ + sprites) * 3 / 2;
        sprites_.resize(room);
        ranks_.resize(room);
        order_.resize(room);
        sorted_.reserve(room);
        spare_.resize(room);
    }
}

void ListMaker::enqueue(Queue queue, std::uint32_t material, std::size_t count) {
    std::vector<Run>& runs = queues_[queue];
    if (!runs.empty() && runs.back().material == material &&
        runs.back().first + runs.back().count == sprite_count_) {
        runs.back().count += count;
    } else if (count != 0) {
        runs.push_back({material, sprite_count_, count});
    }
    sprite_count_ += count;
}

inline void ListMaker::enqueue_sorted(std::uint32_t depth_key, const Rank& rank) {
    SortItem& item = sorted_.emplace_back();
    item = {depth_key, static_cast<std::uint32_t>(sprite_count_)};
    ranks_[sprite_count_++] = rank;
}

void ListMaker::stage(Queue queue, const Sprite& sprite, std::uint32_t ordinal) {
    make_room(1);
    sprites_[sprite_count_] = sprite;
    if (queue == alpha) {
        enqueue_sorted(farthest_first(frustum_.depth_of(sprite.position)), {sprite.material, ordinal});
    } else {
        enqueue(queue, sprite.material, 1);
    }
}

float ListMaker::light_at(const Float3& point) {
    return shade_ != nullptr ? shade_->at(world_, frustum_.cell_at(point)).light : 1;
}

void ListMaker::add_blocks(BlockReader& reader, std::uint16_t light) {
    const CellBox near = CellBox{frustum_.eye_cell, frustum_.eye_cell}.grown(block_distance, block_distance);
    Sprite chunk{.axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, .light = light};
    for (const auto& [key, meshes] : block_meshes_.update(reader, world_, near.chunks(), warn_)) {
        chunk.position = frustum_.from_eye(corner_of(CellBox::of_chunk(key.at).low).position());
        add_scenery(meshes.materials, chunk, {{}, {chunk_side, chunk_side, chunk_side}});
    }
}

void ListMaker::add_colliders(const Simulation& simulation, std::uint16_t light) {
    list_colliders(simulation, world_, interest_, colliders_);
    const std::span<const Material* const> looks = collider_meshes_.update(colliders_, warn_);
    for (std::size_t i = 0; i < looks.size(); ++i) {
        Sprite sprite = sprite_of(colliders_[i], fraction_, view_.eye);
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
        stage(is_solid(material.blend) ? blocks : translucent_blocks, sprite, 0);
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
        const Float3 origin = frustum_.from_eye(place_between_ticks(emitters, row, fraction_));
        const std::uint16_t light = sprite_light(light_at(origin));
        const std::span<const Sprite> faces = poser_.faces(figure, emitters, row, fraction_);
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
                stage(solid_quads, face, 0);
            }
        }
    }
}

void ListMaker::shape_rows(const Material& material) {
    SpriteRows& rows = *rows_;
    rows.cull(material, frustum_);
    rows.world_light.fill(1);
    const bool takes_shade =
        shade_ != nullptr && material.shading != Shading::none && rows.constants[channel::glow] != 1.0F;
    for (std::size_t row = 0; takes_shade && row < rows.count; ++row) {
        if (rows.is_seen[row] != 0) {
            rows.world_light[row] = light_at(rows.position(row));
        }
    }
    make_room(rows.seen_count);
    const bool is_read_back = material.ribbon || material.model; // by `add_joint` and `stage_rows`
    const bool streams = sprite_count_ > most_cached_sprites && !is_read_back;
    rows.write(material, frustum_, sprites_.data() + sprite_count_, streams);
    if (rows.constants[channel::light] != 0.0F) {
        add_lights();
    }
    candidates_ += rows.count;
}

void ListMaker::stage_rows(const Material& material, std::span<const std::uint32_t> ordinals) {
    const SpriteRows& rows = *rows_;
    submitted_ += rows.seen_count;
    if (const Queue queue = queue_for(material); queue != alpha) {
        enqueue(queue, rows.material, rows.seen_count);
        return;
    }
    has_alpha_models_ = has_alpha_models_ || material.model;
    // A model that is not see-through needs depth to hide its own far side, and no sorting.
    const bool may_be_solid = material.model && material.softness == 0;
    for (std::size_t row = 0; row < rows.count; ++row) {
        if (rows.is_seen[row] == 0) {
            continue;
        }
        if (may_be_solid && sprites_[sprite_count_].color[3] == 255) {
            enqueue(solid_models, rows.material, 1);
        } else {
            enqueue_sorted(rows.depth_key[row], {rows.material, ordinals[row]});
        }
    }
}

void ListMaker::add_joint(std::size_t row, RibbonJoint joint) {
    joint.width = rows_->channels[channel::size + 1][row];
    joint.look = sprites_[sprite_count_ + row];
    joints_.push_back(joint);
}

void ListMaker::add_lights() {
    const SpriteRows& rows = *rows_;
    for (std::size_t row = 0; row < rows.count; ++row) {
        if (const float radius = rows.channels[channel::light][row];
            radius > 0 && frustum_.touches(rows.position(row), radius)) {
            const auto part = [&](std::size_t i) {
                return std::clamp(rows.channels[channel::color + i][row], 0.0F, 1.0F);
            };
            lights_.push_back(
                {rows.position(row), radius, {part(0) * part(3), part(1) * part(3), part(2) * part(3)}});
        }
    }
}

void ListMaker::add_ribbons(const Material& material) {
    submitted_ += link_joints(joints_, material, frustum_, links_);
    for (const auto& [link, ordinal] : links_) {
        stage(queue_for(material), link, ordinal);
    }
    joints_.clear();
    links_.clear();
}

// At one depth, which in a flat scene is all of them, the later material and then the younger particle go on
// top. Storage order changes as particles die, and would flicker.
void ListMaker::sort_alpha() {
    const std::span<SortItem> items = sorted_;
    radix_sort(items, spare_);
    for (auto tie = items.begin(); tie != items.end();) {
        tie = std::ranges::adjacent_find(tie, items.end(), {}, &SortItem::key);
        const auto end = std::find_if(tie, items.end(), [&](const SortItem& item) {
            return item.key != tie->key || ranks_[item.index].material != ranks_[tie->index].material;
        });
        std::for_each(tie, end, [this](SortItem& item) { item.key = ranks_[item.index].ordinal; });
        radix_sort({tie, end}, spare_);
        tie = end;
    }
}

std::span<std::uint32_t> ListMaker::extend_batches(DrawPass pass, std::uint32_t material, std::size_t count) {
    const std::shared_ptr<const Mesh>& model = materials_[material].model;
    const std::size_t first = batches_.empty() ? 0 : batches_.back().first + batches_.back().count;
    if (batches_.empty() || batches_.back().pass != pass || batches_.back().model != model) {
        batches_.push_back({pass, model, first});
    }
    batches_.back().count += count;
    return std::span(order_).subspan(first, count);
}

void ListMaker::finish() {
    constexpr std::array<DrawPass, queue_count> passes{
        DrawPass::blocks, DrawPass::solid,    DrawPass::solid,   DrawPass::translucent_blocks,
        DrawPass::alpha,  DrawPass::additive, DrawPass::additive};
    finish_streaming();
    sort_alpha();
    materials_.resize(material_count_);
    for (std::size_t queue = 0; queue < queue_count; ++queue) {
        for (const Run& run : queues_[queue]) {
            const std::span<std::uint32_t> places = extend_batches(passes[queue], run.material, run.count);
            std::iota(places.begin(), places.end(), static_cast<std::uint32_t>(run.first));
        }
        // Sorted quads make one batch, but any model among them may need one of its own.
        const std::size_t step = has_alpha_models_ ? 1 : sorted_.size();
        for (std::size_t first = 0; queue == alpha && first < sorted_.size(); first += step) {
            const std::span<const SortItem> items = std::span(sorted_).subspan(first, step);
            const std::uint32_t material = ranks_[items[0].index].material;
            std::ranges::transform(items, extend_batches(DrawPass::alpha, material, step).begin(),
                                   &SortItem::index);
        }
    }
}

void DrawList::copy_in_order(std::span<Sprite> out) const {
    if (out.size() < sprite_count_) {
        throw Error("there is room for " + std::to_string(out.size()) + " sprites, and the list has " +
                    std::to_string(sprite_count_));
    }
    copy_sprites(sprites_.data(), order(), out.data());
}

} // namespace sparkwire
