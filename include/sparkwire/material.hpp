// How an effect's particles are drawn. The numbers are stored in logs.
#pragma once

#include "sparkwire/basics.hpp"

#include <memory>
#include <optional>

namespace sparkwire {

/// Red, green, blue and alpha, not premultiplied.
using Tint = std::array<std::uint8_t, 4>;

enum class Blend : std::uint8_t {
    alpha,    ///< covers what is behind it in proportion to its alpha
    additive, ///< adds its colour times its alpha
    cutout,   ///< opaque where the texture's alpha is at least a half, absent elsewhere
    opaque,   ///< ignores alpha
    multiply, ///< multiplies what is behind it by its colour, in proportion to its alpha
    subtract, ///< takes away its colour times its alpha
    distort,  ///< shifts what is behind it, and has no colour
};
inline constexpr std::uint8_t blend_count = static_cast<std::uint8_t>(Blend::distort) + 1;

/// Which way a quad turns before its own rotation. Its x axis is its width and its y axis its height.
enum class Facing : std::uint8_t {
    screen,         ///< parallel to the screen
    camera,         ///< towards the camera's position
    upright_screen, ///< as `screen`, but turning only about the vertical
    upright_camera, ///< as `camera`, but turning only about the vertical
    streak,         ///< x along the particle's direction, rolled towards the camera
    direction_x,    ///< x along the direction, y as near to up as it can be
    direction_y,    ///< y along the direction, x level
    direction_z,    ///< square to the direction, x level
    plane_xy,       ///< in a plane of the world's axes
    plane_xz,
    plane_yz,
};
inline constexpr std::uint8_t facing_count = static_cast<std::uint8_t>(Facing::plane_yz) + 1;

/// How a model's faces are shaded.
enum class Shading : std::uint8_t {
    faces, ///< by the way that each turns
    up,    ///< all as if they turned upwards, so that nothing changes as it tumbles
    none,  ///< at full brightness, whatever the world's light
};

struct Vertex {
    std::array<float, 3> position{};
    std::array<std::uint8_t, 4> color{255, 255, 255, 255};
    bool operator==(const Vertex&) const = default;
};

/// Triangles, anticlockwise from outside, within a cube of side 1 about the origin.
using Mesh = std::vector<Vertex>;

/// More of each vertex of a mesh. Each list is empty, or as long as the mesh.
struct MeshAttributes {
    std::vector<std::array<float, 2>> uvs; ///< from the texture's top left; it repeats beyond 0 to 1
    std::vector<Float3> normals;           ///< of length 1
    bool operator==(const MeshAttributes&) const = default;
};

/// How a texture lies along a ribbon. Its left edge is at the ribbon's head.
enum class Along : std::uint8_t {
    middle,  ///< its middle column is drawn out
    stretch, ///< once over the whole ribbon
    tile,    ///< once for each block
};

/// The textures that a material can have.
enum class TextureMap : std::uint8_t {
    color,
    mask,    ///< a particle dissolves where this is darkest first
    ramp,    ///< from left to right, the colours that replace the texture's as its brightness rises
    normals, ///< red is to the right, green is up, and blue is out of the texture
};
inline constexpr std::array texture_maps{TextureMap::color, TextureMap::mask, TextureMap::ramp,
                                         TextureMap::normals};

/// The band of a particle that is about to dissolve.
struct DissolveEdge {
    float width = 0; ///< in the mask's brightness, from 0 to 1
    Tint color{255, 255, 255, 255};
    float emissive = 0;
    bool operator==(const DissolveEdge&) const = default;
};

/// What changes as a surface turns from facing the eye to edge-on.
struct Rim {
    Tint color{};                     ///< replaces the particle's at the edge, in proportion to its alpha
    std::array<float, 2> alpha{1, 1}; ///< multiplies the particle's: face-on, and edge-on
    float power = 2;                  ///< the edge's share is (1 - |cosine|) to this power
    bool operator==(const Rim&) const = default;
};

struct Material {
    std::optional<ContentHash> texture; ///< a PNG; without one the quad is white
    Blend blend = Blend::alpha;
    Facing facing = Facing::screen;
    bool smooth = false; ///< filter the texture, rather than keep its pixels crisp
    float softness = 0;  ///< blocks over which it fades where it meets the scene
    bool ribbon = false; ///< an emitter's particles are joined into a strip, in order of birth
    /// In place of a quad. It is scaled by its particle's width, height and depth.
    std::shared_ptr<const Mesh> model;
    Shading shading = Shading::faces;
    bool shadows = false;
    std::string tag; ///< for a host's own shader

    /// In a draw list: it is an essential effect's, so no texture pack replaces its textures.
    bool essential = false;
    /// In a draw list: its sprites have `DrawList::details`. If not, theirs are the defaults.
    bool has_details = false;

    /// Of the model. With no `uvs`, each face takes the texture from the axis that it turns to most.
    std::shared_ptr<const MeshAttributes> attributes;
    bool two_sided = false; ///< the model's faces are seen from behind too

    std::optional<ContentHash> mask;
    std::optional<ContentHash> ramp;
    std::optional<ContentHash> normal_map;
    DissolveEdge edge;
    Rim rim;
    float distortion = 0; ///< blocks by which `Blend::distort` shifts the scene, at most
    /// Above 0, its sprites are boxes that project the texture along -z, onto the surfaces that turn within
    /// so many degrees of their z.
    float decal_angle = 0;

    // A draw list has already applied the rest to its sprites and their details.
    std::array<float, 2> tiling{1, 1}; ///< times that the texture repeats, across and down
    std::array<float, 2> scroll{};     ///< repeats a second by which the texture moves, right and down
    Along along = Along::middle;
    std::array<float, 2> fade_near{}; ///< blocks from the eye: gone at the first, and whole at the second
    std::array<float, 2> fade_far{};  ///< whole at the first, and gone at the second; 0 is never
    float min_pixels = 0;             ///< the least width and height in the picture
    /// Stands in for the ramp, and for a texture that needs `uvs`, where a host cannot draw those.
    Tint plain_tint{255, 255, 255, 255};

    [[nodiscard]] bool has_uvs() const { return attributes && !attributes->uvs.empty(); }
    [[nodiscard]] bool is_decal() const { return decal_angle > 0; }

    /// A material whose `texture` is that map of this one's, for `Viewer::texture`.
    [[nodiscard]] Material only(TextureMap map) const {
        const std::array maps{&texture, &mask, &ramp, &normal_map};
        const bool ignores_alpha =
            map == TextureMap::normals || (map == TextureMap::color && blend == Blend::opaque);
        Material material;
        material.texture = *maps[static_cast<std::size_t>(map)];
        material.blend = ignores_alpha ? Blend::opaque : Blend::alpha;
        material.essential = essential;
        return material;
    }

    bool operator==(const Material&) const = default;
};

} // namespace sparkwire
