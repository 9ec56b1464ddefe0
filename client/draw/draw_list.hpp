// What to draw and in what order, as plain data that any engine can draw.
//
// Solid sprites come first and write depth. Alpha sprites follow from back to front, whatever their material,
// so a batch of them ends wherever another material lies between. Additive sprites come last and unsorted,
// because a sum does not depend on its order.
#pragma once

#include "client/draw/block_meshes.hpp"
#include "client/draw/camera.hpp"
#include "shared/simulation/particle.hpp"
#include "shared/timeline/material.hpp"

#include <span>
#include <vector>

namespace sparkwire {

class Simulation;

/// One quad, or one of its material's model. Fields without a comment are as in `Particle`.
struct Sprite {
    std::array<float, 3> position{}; ///< from the view's eye, so floats suffice anywhere in the world
    float rotation = 0;
    std::array<float, 2> size{};
    std::array<float, 3> direction{}; ///< of length 1, or 0
    std::array<float, 4> color{};     ///< as lit by the world
    std::array<float, 4> uv{};
    bool operator==(const Sprite&) const = default;
};

/// A point light that a particle gives.
struct Light {
    std::array<float, 3> position{}; ///< from the view's eye
    float radius = 0;
    std::array<float, 3> color{}; ///< the particle's, times its alpha
};

/// A run of sprites that share a material.
struct Batch {
    Material material;
    std::size_t first = 0;
    std::size_t count = 0;
};

/// What became of a frame's particles. Blocks do not count.
struct DrawStatistics {
    std::size_t candidates = 0; ///< offered to the list
    std::size_t culled = 0;     ///< out of view, too far away, or with nothing to show
    std::size_t submitted = 0;  ///< the rest
    std::size_t draw_calls = 0; ///< that a renderer made for the whole list, with its blocks and shadows
};

/// Whether a sprite hides what is behind it wherever it is drawn at all, and so should write depth.
constexpr bool is_solid(Blend blend) {
    return blend == Blend::cutout || blend == Blend::opaque;
}

/// `after` as it looked `fraction` of the way from `before`. The uv is not blended: flipbooks jump.
Particle interpolate(const Particle& before, const Particle& after, float fraction);

/// Keep one from frame to frame, and it reuses its memory.
class DrawList {
public:
    /// Lists the blocks of `world` near the eye, as models, and the particles of `simulation`, `fraction` of
    /// the way from the previous tick to the last. A fraction below 1 needs
    /// `SimulationSettings::interpolate`.
    void build(const Simulation& simulation, const View& view, float fraction = 1,
               const std::string& world = {});

    /// The steps of `build`, for particles from elsewhere: `begin`, any number of `add`, then `finish`.
    void begin(const View& view);
    void add(const Material& material, const Particle& particle);
    void finish();

    [[nodiscard]] const View& view() const { return view_; }
    [[nodiscard]] std::span<const Sprite> sprites() const { return sprites_; }

    [[nodiscard]] std::span<const Light> lights() const { return lights_; }

    /// Without `draw_calls`, which only a renderer knows.
    [[nodiscard]] const DrawStatistics& statistics() const { return statistics_; }

    /// In the order in which they must be drawn.
    [[nodiscard]] std::span<const Batch> batches() const { return batches_; }

private:
    /// A sprite that waits for its place in the list.
    struct Pending {
        double depth;
        std::uint32_t ordinal;
        std::uint32_t sprite;   ///< in `added_`
        std::uint32_t material; ///< in `materials_`
    };

    void add_blocks(BlockReader& blocks, NameKey world);
    void add_ribbons(const Material& material, std::vector<Particle> particles);
    void append(std::span<const Pending> pass);

    View view_;
    DrawStatistics statistics_;
    std::vector<Material> materials_;
    std::vector<Sprite> added_;
    std::vector<Pending> solid_;
    std::vector<Pending> alpha_;
    std::vector<Pending> additive_;
    std::vector<Sprite> sprites_;
    std::vector<Batch> batches_;
    std::vector<Light> lights_;
    BlockMeshes meshes_;
    std::optional<BlockReader> blocks_;
};

} // namespace sparkwire
