// What to draw and in what order, as plain data that any engine can draw.
#pragma once

#include "sparkwire/camera.hpp"
#include "sparkwire/sprite.hpp"

namespace sparkwire {

/// What became of a frame's particles. Blocks and the faces of models do not count.
struct DrawStatistics {
    std::size_t candidates = 0; ///< offered to the list
    std::size_t culled = 0;     ///< out of view, too far away, or with nothing to show
    std::size_t submitted = 0;  ///< the rest
    std::size_t draw_calls = 0; ///< that a renderer made for the whole list, with its blocks and shadows
};

/// What a renderer can draw beyond plain quads and meshes. A list has nothing that needs any other.
struct DrawFeatures {
    bool blends = false;     ///< `multiply` and `subtract`; without, those are left out
    bool mapping = false;    ///< a mesh's `uvs`, `offset`, `tiling` and ramps; without, see `plain_tint`
    bool shading = false;    ///< dissolving and rims; without, the whole sprite fades
    bool decals = false;     ///< boxes; without, a decal is a flat quad
    bool distortion = false; ///< without, it is left out

    /// What `OpenGlRenderer` draws.
    static constexpr DrawFeatures all() { return {true, true, true, true, true}; }
};

class DrawList {
public:
    [[nodiscard]] const View& view() const { return view_; }
    [[nodiscard]] std::span<const Material> materials() const { return materials_; }
    [[nodiscard]] std::span<const Light> lights() const { return lights_; }

    /// As they were added. They are not moved into order here, since a renderer must copy them anyway.
    [[nodiscard]] std::span<const Sprite> sprites() const { return {sprites_.data(), sprite_count_}; }

    /// One for each of those, or none if no material `has_details`. Those of other materials hold any values.
    [[nodiscard]] std::span<const SpriteDetail> details() const {
        return {details_.data(), has_details_ ? sprite_count_ : 0};
    }

    /// Indices of the sprites, in the order in which they must be drawn.
    [[nodiscard]] std::span<const std::uint32_t> order() const { return {order_.data(), sprite_count_}; }

    /// Fills `out`, such as a mapped vertex buffer, with every sprite in that order. It must have room.
    void copy_in_order(std::span<Sprite> out) const;

    /// Runs of `order`.
    [[nodiscard]] std::span<const Batch> batches() const { return batches_; }

    /// Without `draw_calls`, which only a renderer knows.
    [[nodiscard]] DrawStatistics statistics() const {
        return {candidates_, candidates_ - submitted_, submitted_};
    }

private:
    friend class ListMaker;

    View view_;
    std::size_t candidates_ = 0;
    std::size_t submitted_ = 0;
    bool has_details_ = false;
    // These three are longer than their count, so that they are neither cleared nor freed between frames.
    std::vector<Sprite> sprites_;
    std::vector<SpriteDetail> details_;
    std::vector<std::uint32_t> order_;
    std::size_t sprite_count_ = 0;
    std::vector<Material> materials_;
    std::vector<Batch> batches_;
    std::vector<Light> lights_;
};

} // namespace sparkwire
