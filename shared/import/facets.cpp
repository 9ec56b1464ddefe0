#include "shared/import/facets.hpp"

#include "shared/engine/machine.hpp"

namespace sparkwire {
namespace {

using Triple = Model::Triple;

/// Outwards, across and up, for each of `Model::face_names`.
constexpr std::array<std::array<Triple, 3>, Model::face_names.size()> face_axes{{
    {{{0, 0, -1}, {-1, 0, 0}, {0, 1, 0}}},
    {{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}},
    {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
    {{{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}}},
    {{{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}},
    {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}},
}};

/// With the engine's sine, so that a model compiles to the same bytes everywhere.
Triple rotated(Triple vector, const Triple& degrees) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float sine = to_float(evaluate(Op::sin, to_lane(degrees[axis]), 0, 0));
        const float cosine = to_float(evaluate(Op::cos, to_lane(degrees[axis]), 0, 0));
        float& first = vector[(axis + 1) % 3];
        float& second = vector[(axis + 2) % 3];
        std::tie(first, second) = std::pair(first * cosine - second * sine, first * sine + second * cosine);
    }
    return vector;
}

/// In blocks, from the origin of the cube's bone.
Facet side_of(const Model& model, const Model::Cube& cube, std::size_t side) {
    Facet facet;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float size = (cube.to[axis] - cube.from[axis] + 2 * cube.inflate) / Model::units_per_block;
        const float middle =
            ((cube.from[axis] + cube.to[axis]) / 2 - cube.pivot.origin[axis]) / Model::units_per_block;
        facet.middle[axis] = middle + face_axes[side][0][axis] * size / 2;
        facet.across[axis] = face_axes[side][1][axis] * size;
        facet.up[axis] = face_axes[side][2][axis] * size;
    }
    for (Triple* vector : {&facet.middle, &facet.across, &facet.up}) {
        *vector = rotated(*vector, cube.pivot.rotation);
    }
    const Triple bone = cube.pivot.parent ? model.bones[*cube.pivot.parent].origin : Triple();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        facet.middle[axis] += (cube.pivot.origin[axis] - bone[axis]) / Model::units_per_block;
    }
    return facet;
}

void paint(const Model& model, const Model::Face& face, Facet& facet, Rig& rig) {
    for (int turn = 0; turn < face.quarter_turns; ++turn) {
        std::tie(facet.across, facet.up) =
            std::pair(Triple{-facet.up[0], -facet.up[1], -facet.up[2]}, facet.across);
    }
    facet.uv = {0, 0, 1, 1};
    const Model::Texture* texture = face.texture ? &model.textures[*face.texture] : nullptr;
    if (texture == nullptr || !texture->image) {
        return;
    }
    const auto& [left, top, right, bottom] = face.uv;
    const float width = texture->extent[0];
    const float height = texture->extent[1] * texture->frames;
    facet.uv = {left / width, top / height, (right - left) / width, (bottom - top) / height};
    facet.texture = static_cast<std::uint16_t>(
        std::ranges::find(rig.textures, texture->image->hash, &Asset::hash) - rig.textures.begin());
    if (facet.texture == rig.textures.size()) {
        rig.textures.push_back(*texture->image);
    }
}

} // namespace

void add_facets(const Model& model, std::uint16_t root, Rig& rig) {
    for (const Model::Cube& cube : model.cubes) {
        for (std::size_t side = 0; side < cube.faces.size(); ++side) {
            Facet facet = side_of(model, cube, side);
            constexpr Triple no_extent{};
            if (cube.faces[side] && facet.across != no_extent && facet.up != no_extent) {
                facet.bone =
                    static_cast<std::uint16_t>(cube.pivot.parent ? root + 1 + *cube.pivot.parent : root);
                paint(model, *cube.faces[side], facet, rig);
                rig.facets.push_back(facet);
            }
        }
    }
}

} // namespace sparkwire
