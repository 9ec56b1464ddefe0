// Makes a draw list of simulations and their world.
#pragma once

#include "client/view/draw/block_meshes.hpp"
#include "client/view/draw/collider_meshes.hpp"
#include "client/view/draw/draw_order.hpp"
#include "client/view/draw/figures.hpp"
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
    DrawFeatures features = DrawFeatures::all();
    float pixels = 1080; ///< the picture's height
    std::uint32_t tick_rate = default_tick_rate;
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
    /// Some particles of one material.
    struct Source {
        const Material& material; ///< as its effect has it, and not as it is listed
        std::span<const std::uint32_t> ordinals;
        const Pool* pool = nullptr;
        std::size_t first = 0; ///< of the pool's

        [[nodiscard]] std::uint32_t emitter_row(std::size_t row) const;
    };

    /// Returns its place among the materials.
    std::uint32_t use(const Material& material, bool has_details = false);
    void make_room(std::size_t sprites, bool with_details = false);
    void stage(DrawOrder::Queue queue, const Sprite& sprite);

    [[nodiscard]] float light_at(const Float3& point);
    /// `light` is that of the air.
    void add_blocks(BlockReader& reader, std::uint16_t light);
    void add_colliders(const Simulation& simulation, std::uint16_t light);
    /// Stages a part of the world, unless the box of its model is out of view.
    void add_scenery(std::span<const Material> materials, Sprite sprite, const AlignedBox& box);
    void add_figures(const Pool& pool, std::size_t number, const DrawAdjuster* adjuster);

    /// `material` is the part's, or its tail's.
    void add_pool(const Pool& pool, std::size_t number, const DrawAdjuster* adjuster,
                  const Material& material);
    /// Writes the sprites of the rows that can be seen after those in the list, with any details.
    void shape_rows(const Source& source);
    /// Takes those into the list.
    void stage_rows(const Source& source);
    void stage_decal(const Source& source, std::size_t row, std::size_t sprite);
    /// Counts rows that have just been read as candidates, and lists the lights that they give.
    void add_lights();
    RibbonJoint joint_of(const Source& source, std::size_t row, Id emitter);
    void add_joints(const Source& source, std::size_t number, const DrawAdjuster* adjuster);
    /// Links the joints, and ends the particles of a material.
    void add_ribbons();
    void stage_link(const RibbonLink& link, const Material& material);

    Frustum frustum_{{}, 1, 0};
    ListSettings settings_; ///< but for its `world`, which may be gone
    NameKey world_ = 0;
    bool is_essential_ = false;        ///< the pool that is being listed
    bool may_be_solid_ = false;        ///< its models, wherever their alpha is 1
    Tick now_ = 0;                     ///< the last tick of its simulation
    std::uint32_t material_count_ = 0; ///< so that materials keep their memory until `finish`
    DrawOrder draw_order_;
    std::vector<RibbonJoint> joints_;
    std::vector<SpriteDetail> joint_details_;
    std::vector<RibbonLink> links_;
    std::unique_ptr<SpriteRows> rows_ = std::make_unique<SpriteRows>();
    BlockMeshes block_meshes_;
    ColliderMeshes collider_meshes_;
    std::vector<PosedCollider> colliders_;
    Poser poser_;
    std::optional<BlockReader> reader_;
    BlockReader* shade_ = nullptr; ///< null unless some block is less than fully lit
};

} // namespace sparkwire
