// What to draw and in what order, as plain data that any engine can draw.
#pragma once

#include "client/draw/block_meshes.hpp"
#include "client/draw/figures.hpp"
#include "client/draw/radix_sort.hpp"
#include "client/draw/ribbons.hpp"
#include "client/draw/shaping.hpp"

namespace sparkwire {

class Simulation;
class Viewer;

struct DrawSettings {
    /// How far the picture is from the previous tick to the last. Below 1 it needs
    /// `SimulationSettings::interpolate`.
    float fraction = 1;
    std::string_view world;
    float distance =
        std::numeric_limits<float>::infinity(); ///< blocks from the eye beyond which all is culled
    bool blocks = true;                         ///< false for a game that draws its own world
};

/// For the moment that `viewer` has reached, in the world that it is in.
DrawSettings draw_settings_for(const Viewer& viewer);

/// What became of a frame's particles. Blocks and the faces of models do not count.
struct DrawStatistics {
    std::size_t candidates = 0; ///< offered to the list
    std::size_t culled = 0;     ///< out of view, too far away, or with nothing to show
    std::size_t submitted = 0;  ///< the rest
    std::size_t draw_calls = 0; ///< that a renderer made for the whole list, with its blocks and shadows
};

/// Keep one for each viewer. Once it has met its largest frame, it allocates only when blocks change.
class DrawList {
public:
    /// Lists what `view` takes in of a simulation and its world. `aspect` is width divided by height.
    void build(const Simulation& simulation, const View& view, float aspect,
               const DrawSettings& settings = {});

    /// The steps of `build`, for adding a game's own: `begin`, any number of `add`, then `finish`.
    void begin(const View& view, float aspect, const DrawSettings& settings = {});
    void add(const Simulation& simulation);
    void add(const Material& material, std::span<const Particle> particles);
    void finish();

    [[nodiscard]] const View& view() const { return frustum_.view; }
    [[nodiscard]] std::span<const Material> materials() const { return materials_; }
    [[nodiscard]] std::span<const Light> lights() const { return lights_; }

    /// As they were added. They are not moved into order here, since a renderer must copy them anyway.
    [[nodiscard]] std::span<const Sprite> sprites() const { return {sprites_.data(), sprite_count_}; }

    /// Indices of those, in the order in which they must be drawn.
    [[nodiscard]] std::span<const std::uint32_t> order() const { return {order_.data(), sprite_count_}; }

    /// Fills `out`, such as a mapped vertex buffer, with every sprite in that order.
    void copy_in_order(std::span<Sprite> out) const;

    /// Runs of `order`.
    [[nodiscard]] std::span<const Batch> batches() const { return batches_; }

    /// Without `draw_calls`, which only a renderer knows.
    [[nodiscard]] DrawStatistics statistics() const {
        return {candidates_, candidates_ - submitted_, submitted_};
    }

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

    /// What orders sprites of one depth. It is kept apart from them so that sorting stays in the cache.
    struct Rank {
        std::uint32_t material = 0;
        std::uint32_t ordinal = 0;
    };

    static Queue queue_for(const Material& material);

    /// Returns its place among the materials.
    std::uint32_t use(const Material& material);
    void make_room(std::size_t sprites);
    void stage(Queue queue, const Sprite& sprite, std::uint32_t ordinal);

    [[nodiscard]] float light_at(const Float3& point);
    void add_blocks(BlockReader& reader);
    void add_pool(const Pool& pool);
    void add_figures(const Figure& figure, const Emitters& emitters);
    void shape_rows(const Material& material);
    void stage_rows(const Material& material, std::span<const std::uint32_t> ordinals);
    void add_joint(std::size_t row, RibbonJoint joint);
    void add_lights();
    void add_ribbons(const Material& material);
    void sort_alpha();

    Frustum frustum_{{}, 1, 0};
    float fraction_ = 1;
    NameKey world_ = 0;
    bool lists_blocks_ = true;
    std::size_t candidates_ = 0;
    std::size_t submitted_ = 0;

    // These are longer than their counts, so that what they hold is neither cleared nor freed between frames.
    std::vector<Material> materials_;
    std::uint32_t material_count_ = 0;
    std::vector<Sprite> sprites_;
    std::vector<Rank> ranks_;
    std::vector<std::uint32_t> order_;
    std::size_t sprite_count_ = 0;

    std::array<std::vector<SortItem>, queue_count> queues_;
    bool has_alpha_models_ = false;
    std::vector<Batch> batches_;
    std::vector<Light> lights_;
    std::vector<SortItem> spare_;
    std::vector<RibbonJoint> joints_;
    std::vector<std::pair<Sprite, std::uint32_t>> links_;
    std::unique_ptr<SpriteRows> rows_ = std::make_unique<SpriteRows>();
    BlockMeshes meshes_;
    Poser poser_;
    std::optional<BlockReader> reader_;
    BlockReader* shade_ = nullptr; ///< null unless some block is less than fully lit
};

} // namespace sparkwire
