// Every texture in one, so that sprites sorted across textures still take a single draw call.
//
// A texture's slot has sides that are powers of two, lies at a multiple of the shorter, and is padded with
// the texture's own edge. So no texel of a mipmap that the shader uses straddles two textures.
#pragma once

#include "client/render/gl.hpp"
#include "client/sources/texture_pack.hpp"

namespace sparkwire {

class Atlas {
public:
    /// In texels.
    struct Region {
        std::uint32_t x = 0;
        std::uint32_t y = 0;
        std::uint32_t width = 0;
        std::uint32_t height = 0;
    };

    /// It grows to `largest_side` texels, or as far as the driver allows. Beyond that it forgets the textures
    /// that a frame does not use, and then halves the largest.
    Atlas(TexturePack pack, std::uint32_t largest_side);

    /// Binds the atlas to the active unit, holding the textures of these materials.
    void bind(std::span<const Material> materials, const Assets& assets);

    /// Of one of those. A texture that has yet to arrive is white, as is one that waits for the next `bind`
    /// because this one had moved the texels of eight whole atlases.
    [[nodiscard]] Region region(const Material& material) const;

    /// The same, but nothing in place of white.
    [[nodiscard]] std::optional<Region> find(const Material& material) const;

private:
    using Key = TexturePack::Key;
    struct Entry {
        Image texels;
        std::uint32_t x = 0;
        std::uint32_t y = 0;
    };
    /// A row of slots of one height.
    struct Shelf {
        std::uint32_t y = 0;
        std::uint32_t height = 0;
        std::uint32_t used = 0;
    };

    /// Says whether it added one.
    bool admit(const Material& material, std::span<const Material> wanted, const Assets& assets);
    bool place(Entry& entry);
    bool place_all();
    void make_room(std::span<const Material> wanted);
    static void upload(const Entry& entry);

    TexturePack pack_;
    std::uint32_t largest_side_;
    std::uint32_t side_ = 0;
    std::uint64_t moved_ = 0; ///< texels decoded or uploaded in this `bind`
    std::map<Key, Entry> entries_;
    std::vector<Shelf> shelves_;
    gl::Object texture_{gl::Kind::texture};
};

} // namespace sparkwire
