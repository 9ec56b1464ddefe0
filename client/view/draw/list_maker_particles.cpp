// How particles come into a list: a few hundred rows at a time, as sprites or as the joints of ribbons.
#include "client/view/draw/draw_adjuster.hpp"
#include "client/view/draw/list_maker.hpp"
#include "client/view/draw/styling.hpp"
#include "client/view/draw/tails.hpp"

namespace sparkwire {
namespace {

/// The channels whose values go into a sprite's details.
constexpr bool is_detail_channel(std::size_t which) {
    return which >= channel::emissive && which < channel::toward_target;
}

bool has_detail_values(const Part& part) {
    bool has_any = false;
    for (std::size_t which = 0; which < channel::count; ++which) {
        has_any = has_any || (is_detail_channel(which) && part.channels[which]);
    }
    return has_any;
}

bool has_detail_values(const Particle& particle) {
    bool has_any = false;
    channel::each_optional(particle, [&](const char* /*name*/, std::size_t which,
                                         std::span<const float> values) {
        has_any = has_any ||
                  (is_detail_channel(which) && std::ranges::any_of(values, [](float x) { return x != 0; }));
    });
    return has_any;
}

/// Nothing but its colour's alpha could make such a model see-through. While that is 1, it needs depth to
/// hide its own far side, and no sorting.
bool may_be_solid(const Material& material) {
    return material.model && material.blend == Blend::alpha && material.softness == 0 && !material.ramp &&
           !(material.texture && material.has_uvs()) && material.rim.alpha == Rim().alpha &&
           std::ranges::all_of(*material.model, [](const Vertex& vertex) { return vertex.color[3] == 255; });
}

/// Where a material's sprites wait, if their order is free.
std::optional<DrawOrder::Queue> unsorted_queue(const Material& material) {
    if (is_solid(material.blend)) {
        return material.model ? DrawOrder::solid_models : DrawOrder::solid_quads;
    }
    return material.blend == Blend::distort ? std::optional(DrawOrder::distortion) : std::nullopt;
}

bool needs_own_batch(const Material& material) {
    return material.model || blend_function(material.blend) != Blend::alpha;
}

} // namespace

std::uint32_t ListMaker::Source::emitter_row(std::size_t row) const {
    return pool != nullptr ? pool->emitter_rows()[first + row] : 0;
}

void ListMaker::add_pool(const Pool& pool, std::size_t number, const DrawAdjuster* adjuster,
                         const Material& material) {
    const Part& part = pool.part();
    const bool is_tail = &material != &part.material;
    const bool is_shown =
        can_draw(material, settings_.features) && (is_tail || !part.tail || part.tail->has_head);
    const std::size_t end = adjuster != nullptr ? adjuster->end_of(number) : pool.size();
    if (is_shown) {
        rows_->material = use(material, has_detail_values(part));
        may_be_solid_ = may_be_solid(materials_[rows_->material]);
    }
    const std::size_t submitted = submitted_;
    const std::size_t sprites = sprite_count_;
    for (std::size_t first = 0; first < end; first += rows_->count) {
        rows_->read(pool, first, settings_.fraction, frustum_);
        rows_->count = std::min(rows_->count, end - first);
        if (adjuster != nullptr) {
            adjuster->apply(number, pool, first, frustum_, *rows_);
        }
        if (!is_tail) {
            add_lights();
        }
        if (!is_shown) {
            continue;
        }
        const Source source{material, pool.ordinals().subspan(first), &pool, first};
        shape_rows(source);
        material.ribbon ? add_joints(source, number, adjuster) : stage_rows(source);
    }
    add_ribbons();
    if (is_tail) { // a particle counts once, and each unbroken tail has one more joint than links
        submitted_ = part.tail->has_head ? submitted
                                         : std::min(submitted_ - (sprite_count_ - sprites), submitted + end);
    }
}

void ListMaker::add(const Material& material, std::span<const Particle> particles) {
    if (!can_draw(material, settings_.features)) {
        return;
    }
    rows_->material =
        use(material, std::ranges::any_of(particles, [](const Particle& p) { return has_detail_values(p); }));
    may_be_solid_ = may_be_solid(materials_[rows_->material]);
    for (; !particles.empty(); particles = particles.subspan(rows_->count)) {
        rows_->read(particles, frustum_);
        add_lights();
        SpriteRows::Column<std::uint32_t> ordinals;
        std::ranges::transform(particles.first(rows_->count), ordinals.begin(), &Particle::ordinal);
        const Source source{material, ordinals};
        shape_rows(source);
        if (!material.ribbon) {
            stage_rows(source);
        }
        for (std::size_t row = 0; material.ribbon && row < rows_->count; ++row) {
            joints_.push_back(joint_of(source, row, particles[row].emitter));
        }
    }
    add_ribbons();
}

void ListMaker::add_lights() {
    const SpriteRows& rows = *rows_;
    candidates_ += rows.count;
    for (std::size_t row = 0, count = rows.uses(channel::light) ? rows.count : 0; row < count; ++row) {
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

void ListMaker::shape_rows(const Source& source) {
    SpriteRows& rows = *rows_;
    const Material& material = materials_[rows.material];
    style_rows(rows, source.material, settings_.features, frustum_, settings_.pixels);
    rows.cull(material, frustum_);
    rows.world_light.fill(1);
    const bool takes_shade =
        shade_ != nullptr && material.shading != Shading::none && rows.constants[channel::glow] != 1.0F;
    for (std::size_t row = 0; takes_shade && row < rows.count; ++row) {
        if (rows.is_seen[row] != 0) {
            rows.world_light[row] = light_at(rows.position(row));
        }
    }
    make_room(rows.seen_count, material.has_details);
    const bool is_read_back = material.ribbon || material.model || source.material.is_decal();
    const bool streams = sprite_count_ > most_cached_sprites && !is_read_back;
    rows.write(material, frustum_, sprites_.data() + sprite_count_, streams);
    for (std::size_t row = 0, next = sprite_count_; material.has_details && row < rows.count; ++row) {
        if (rows.is_seen[row] != 0) {
            // A ribbon's points differ in age, so its texture goes by the timeline's clock.
            const Tick since = source.pool == nullptr ? now_
                               : material.ribbon      ? 0
                                                      : source.pool->birth_ticks()[source.first + row];
            const double ticks = static_cast<double>(now_ - since) + settings_.fraction;
            details_[next++] = detail_of(rows, row, material, ticks / settings_.tick_rate);
        }
    }
}

void ListMaker::stage_rows(const Source& source) {
    SpriteRows& rows = *rows_;
    const Material& material = materials_[rows.material];
    submitted_ += rows.seen_count;
    has_details_ = has_details_ || (material.has_details && rows.seen_count != 0);
    const auto each_seen = [&](auto stage_row) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (rows.is_seen[row] != 0) {
                stage_row(row, sprite_count_++);
            }
        }
    };
    if (source.material.is_decal()) {
        each_seen([&](std::size_t row, std::size_t sprite) { stage_decal(source, row, sprite); });
    } else if (const std::optional<DrawOrder::Queue> queue = unsorted_queue(material)) {
        draw_order_.add_run(*queue, rows.material, sprite_count_, rows.seen_count);
        sprite_count_ += rows.seen_count;
    } else if (needs_own_batch(material)) {
        each_seen([&](std::size_t row, std::size_t sprite) {
            may_be_solid_&& sprites_[sprite].color[3] == 255
                ? draw_order_.add_run(DrawOrder::solid_models, rows.material, sprite, 1)
                : draw_order_.add_grouped(sprite, frustum_.depth_of(rows.position(row)), rows.material,
                                          source.emitter_row(row));
        });
    } else if (material.blend == Blend::additive) {
        draw_order_.add_glows(rows.material, sprite_count_, rows.of_seen(rows.depth_key, rows.depth_key));
        sprite_count_ += rows.seen_count;
    } else {
        SpriteRows::Column<std::uint32_t> room;
        draw_order_.add_translucent(rows.material, sprite_count_,
                                    rows.of_seen(rows.depth_key, rows.depth_key),
                                    rows.of_seen(source.ordinals, room));
        sprite_count_ += rows.seen_count;
    }
}

// The younger goes on top. Those that multiply or subtract come first, so that each kind makes one batch.
void ListMaker::stage_decal(const Source& source, std::size_t row, std::size_t sprite) {
    if (!settings_.features.decals) {
        lift_flat_decal(sprites_[sprite]);
    }
    std::uint32_t key = source.material.blend == Blend::multiply   ? 0
                        : source.material.blend == Blend::subtract ? 1
                                                                   : 2;
    std::uint32_t rank = source.ordinals[row];
    if (source.pool != nullptr) {
        key += key == 2 ? source.pool->birth_ticks()[source.first + row] : 0;
        rank += static_cast<std::uint32_t>(source.pool->emitter_of(source.first + row).id);
    }
    draw_order_.add_decal(sprite, key, {rows_->material, rank});
}

RibbonJoint ListMaker::joint_of(const Source& source, std::size_t row, Id emitter) {
    const RibbonJoint joint{.emitter = emitter,
                            .branch = rows_->channels[channel::branch][row],
                            .ordinal = source.ordinals[row],
                            .emitter_row = source.emitter_row(row),
                            .detail = static_cast<std::uint32_t>(joint_details_.size()),
                            .width = rows_->channels[channel::size + 1][row],
                            .look = sprites_[sprite_count_ + row]};
    if (materials_[rows_->material].has_details) {
        joint_details_.push_back(details_[sprite_count_ + row]);
    }
    return joint;
}

void ListMaker::add_joints(const Source& source, std::size_t number, const DrawAdjuster* adjuster) {
    const Pool& pool = *source.pool;
    for (std::size_t row = 0, index = source.first; row < rows_->count; ++row, ++index) {
        if (adjuster != nullptr && adjuster->hides(number, source.emitter_row(row))) {
            continue;
        }
        RibbonJoint joint = joint_of(source, row, pool.emitter_of(index).id);
        if (&source.material != &pool.part().material) {
            if (source.material.texture !=
                pool.part().material.texture) { // the particle's cells are not its own
                joint.look.uv = Sprite().uv;
                if (!joint_details_.empty()) {
                    joint_details_.back().next_share = 0;
                }
            }
            add_tail_joints(pool, index, now_, settings_.fraction, joint, joints_);
        } else {
            joint.strand = pool.strand_of(index);
            joints_.push_back(joint);
        }
    }
}

void ListMaker::add_ribbons() {
    if (!joints_.empty()) {
        const Material& material = materials_[rows_->material];
        submitted_ += link_joints(joints_, joint_details_, material, frustum_, links_);
        has_details_ = has_details_ || (material.has_details && !links_.empty());
        make_room(links_.size());
        std::ranges::for_each(links_, [&](const RibbonLink& link) { stage_link(link, material); });
    }
    draw_order_.close_groups();
    joints_.clear();
    joint_details_.clear();
    links_.clear();
}

void ListMaker::stage_link(const RibbonLink& link, const Material& material) {
    const std::size_t sprite = sprite_count_++;
    sprites_[sprite] = link.sprite;
    if (material.has_details) {
        details_[sprite] = link.detail;
    }
    const float depth = frustum_.depth_of(link.sprite.position);
    const std::uint32_t key = farthest_first(depth);
    if (const std::optional<DrawOrder::Queue> queue = unsorted_queue(material)) {
        draw_order_.add_run(*queue, rows_->material, sprite, 1);
    } else if (needs_own_batch(material)) {
        draw_order_.add_grouped(sprite, depth, rows_->material, link.younger->emitter_row);
    } else if (material.blend == Blend::additive) {
        draw_order_.add_glows(rows_->material, sprite, {&key, 1});
    } else {
        draw_order_.add_translucent(rows_->material, sprite, {&key, 1}, {&link.younger->ordinal, 1});
    }
}

} // namespace sparkwire
