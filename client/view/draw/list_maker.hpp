// Makes a draw list of simulations and their world.
#pragma once

#include "client/view/draw/block_meshes.hpp"
#include "client/view/draw/collider_meshes.hpp"
#include "client/view/draw/figures.hpp"
#include "client/view/draw/radix_sort.hpp"
#include "client/view/draw/ribbons.hpp"
#include "client/view/draw/shaping.hpp"
#include "sparkwire/draw_list.hpp"

namespace sparkwire {

class DrawAdjuster;
class Simulation;
class Playhead;

struct ListSettings {
    /// How far the picture is from the previous tick to the last. Below 1 it needs
    /// `SimulationSettings::interpolate`.
    float fraction = 1;
    std::string_view world;
    float distance = std::numeric_limits<float>::infinity(); ///< blocks from the eye beyond which only
                                                             ///< essential effects are drawn
    bool blocks = true; ///< and colliders; false for a game that draws its own world
    WarningHandler warn = ignore_warning;
    std::optional<std::size_t> pool;    ///< lists only this one of a simulation's, to measure it
    const Interest* interest = nullptr; ///< the viewer's; null lists the colliders of every audience
};

/// For the moment that `viewer` has reached, in the world that it is in.
ListSettings list_settings_for(const Playhead& viewer);

/// Those of the world that `viewer` is in, until it next moves on.
std::vector<PosedCollider> colliders_around(const Playhead& viewer);

/// Keep one for each viewer. Once it has met its largest frame, it allocates only when blocks or colliders
/// change.
class ListMaker : public DrawList {
public:
    /// Lists what `view` takes in of a simulation and its world. `aspect` is width divided by height.
    void build(const Simulation& simulation, const View& view, float aspect,
               const ListSettings& settings = {});

    /// The steps of `build`: `begin`, any number of `add`, then `finish`. The world is the first
    /// simulation's.
    void begin(const View& view, float aspect, const ListSettings& settings = {});
    void add(const Simulation& simulation, const DrawAdjuster* adjuster = nullptr);
    void add(const Material& material, std::span<const Particle> particles);
    void finish();

private:
    /// Sprites that wait for their place in the list. Quads and models wait apart wherever order is free, so
    /// that they make few batches.
    enum Queue : std::uint8_t {
        blocks,
        solid_models,
        solid_quads,
        translucent_blocks,
        alpha,
        additive_models,
        additive_quads,
        queue_count
    };

    /// Neighbouring sprites of one material, which need no sorting.
    struct Run {
        std::uint32_t material = 0;
        std::size_t first = 0;
        std::size_t count = 0;
    };

    /// What orders sprites of one depth. It is kept apart from them so that sorting stays in the cache.
    struct Rank {
        std::uint32_t material = 0;
        std::uint32_t ordinal = 0;
    };

    static Queue queue_for(const Material& material);

    /// Returns its place among the materials.
    std::uint32_t use(const Material& material);
    void make_room(std::size_t sprites);
    /// Each takes the next sprites, which have been written, into the list.
    void enqueue(Queue queue, std::uint32_t material, std::size_t count);
    void enqueue_sorted(std::uint32_t depth_key, const Rank& rank);
    void stage(Queue queue, const Sprite& sprite, std::uint32_t ordinal);

    [[nodiscard]] float light_at(const Float3& point);
    /// `light` is that of the air.
    void add_blocks(BlockReader& reader, std::uint16_t light);
    void add_colliders(const Simulation& simulation, std::uint16_t light);
    /// Stages a part of the world, unless the box of its model is out of view.
    void add_scenery(std::span<const Material> materials, Sprite sprite, const AlignedBox& box);
    void add_pool(const Pool& pool, std::size_t number, const DrawAdjuster* adjuster);
    void add_figures(const Pool& pool, std::size_t number, const DrawAdjuster* adjuster);
    /// Writes the sprites of the rows that can be seen after those in the list.
    void shape_rows(const Material& material);
    void stage_rows(const Material& material, std::span<const std::uint32_t> ordinals);
    void add_joint(std::size_t row, RibbonJoint joint);
    void add_lights();
    void add_ribbons(const Material& material);
    void sort_alpha();
    /// Returns the next `count` places of the order, for the caller to fill.
    std::span<std::uint32_t> extend_batches(DrawPass pass, std::uint32_t material, std::size_t count);

    Frustum frustum_{{}, 1, 0};
    float distance_ = 0;
    bool is_essential_ = false; ///< the pool that is being listed
    float fraction_ = 1;
    NameKey world_ = 0;
    const Interest* interest_ = nullptr;
    bool lists_blocks_ = true;
    std::optional<std::size_t> only_pool_;
    WarningHandler warn_ = ignore_warning;
    std::uint32_t material_count_ = 0; ///< so that materials keep their memory until `finish`
    std::vector<Rank> ranks_;          ///< by sprite, for those that are sorted

    std::array<std::vector<Run>, queue_count> queues_; ///< but for `alpha`
    std::vector<SortItem> sorted_;                     ///< the queue `alpha`
    bool has_alpha_models_ = false;
    std::vector<SortItem> spare_;
    std::vector<RibbonJoint> joints_;
    std::vector<std::pair<Sprite, std::uint32_t>> links_;
    std::unique_ptr<SpriteRows> rows_ = std::make_unique<SpriteRows>();
    BlockMeshes block_meshes_;
    ColliderMeshes collider_meshes_;
    std::vector<PosedCollider> colliders_;
    Poser poser_;
    std::optional<BlockReader> reader_;
    BlockReader* shade_ = nullptr; ///< null unless some block is less than fully lit
};

} // namespace sparkwire
