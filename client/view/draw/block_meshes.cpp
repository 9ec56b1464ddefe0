#include "client/view/draw/block_meshes.hpp"

#include "shared/simulation/engine/random.hpp"
#include "shared/simulation/world/box_face.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// How much darker a corner is for each block that crowds it, which gives steps and craters their shape.
constexpr float crowding_shade = 0.15F;

bool is_opaque(const BlockType& type) {
    return type.color[3] == 255;
}

bool fills_cell(const BlockType& type) {
    return is_opaque(type) && type.is_cube();
}

/// A little lighter or darker for each block, so that a plain of one type still shows its blocks.
Tint tint_of(const BlockType& type, const Cell& cell) {
    const Tint color = type.texture ? Tint{255, 255, 255, type.color[3]} : type.color;
    const float speckle = random_unit(mix(mix(cell[0], cell[1]), cell[2]), golden_step);
    return is_opaque(type) ? dimmed(color, 0.9F + 0.1F * speckle) : color;
}

class ChunkMesher {
public:
    ChunkMesher(BlockReader& blocks, const ChunkKey& key)
        : blocks_(blocks), world_(key.world), box_(CellBox::of_chunk(key.at)) {}

    std::vector<Material> materials() && {
        spend(chunk_cells * cell_sides * cost::visit);
        box_.each([this](const Cell& cell) {
            const BlockType& type = blocks_.at(world_, cell);
            for (std::size_t side = 0; type.color[3] != 0 && side < cell_sides; ++side) {
                add_side(type, cell, side);
            }
        });
        std::vector<Material> all;
        for (auto& [look, mesh] : meshes_) {
            all.push_back({.texture = look.first,
                           .blend = look.second,
                           .model = std::make_shared<const Mesh>(std::move(mesh))});
        }
        return all;
    }

private:
    void add_side(const BlockType& type, const Cell& cell, std::size_t side) {
        const Cell beyond = cell_beyond(cell, side);
        const BlockType& next = blocks_.at(world_, beyond);
        if (is_opaque(type) ? fills_cell(type) && fills_cell(next) : &next == &type || fills_cell(next)) {
            return;
        }
        static const std::vector whole{Solid()};
        Mesh& mesh = meshes_[{type.texture, is_opaque(type) ? Blend::opaque : Blend::alpha}];
        const std::size_t first = mesh.size();
        for (const Solid& solid : type.solids.empty() ? whole : type.solids) {
            add_face(in_chunk(cell, solid.low), in_chunk(cell, solid.high), side, tint_of(type, cell), mesh);
        }
        for (std::size_t i = first; fills_cell(type) && i < mesh.size(); ++i) {
            mesh[i].color =
                dimmed(mesh[i].color, 1 - crowding_shade * crowding(mesh[i].position, beyond, side / 2));
        }
    }

    [[nodiscard]] Float3 in_chunk(const Cell& cell, const std::array<std::uint16_t, 3>& steps) const {
        Float3 point{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            point[axis] = static_cast<float>(cell[axis] - box_.low[axis]) +
                          static_cast<float>(steps[axis]) / Place::steps_per_block;
        }
        return point;
    }

    /// The blocks that touch a face's corner, in the layer that is `beyond` the face along `axis`.
    float crowding(const Float3& corner, const Cell& beyond, std::size_t axis) {
        CellBox about;
        for (std::size_t i = 0; i < 3; ++i) {
            about.high[i] = i == axis ? beyond[i] : box_.low[i] + static_cast<std::int32_t>(corner[i]);
            about.low[i] = i == axis ? beyond[i] : about.high[i] - 1;
        }
        float count = 0;
        about.each([&](const Cell& cell) { count += fills_cell(blocks_.at(world_, cell)) ? 1.0F : 0.0F; });
        return count;
    }

    BlockReader& blocks_;
    NameKey world_;
    CellBox box_;
    std::map<std::pair<std::optional<ContentHash>, Blend>, Mesh> meshes_;
};

/// As `Terrain::within`, but with no list to allocate.
template <class Visit>
void each_chunk(const Terrain& terrain, NameKey world, const CellBox& box, Visit visit) {
    const auto& chunks = terrain.chunks();
    for (std::int32_t x = box.low[0]; x <= box.high[0]; ++x) {
        const ChunkKey last{world, {x, box.high[1], box.high[2]}};
        for (auto at = chunks.lower_bound({world, {x, box.low[1], box.low[2]}});
             at != chunks.end() && at->first <= last; ++at) {
            if (at->first.at[2] >= box.low[2] && at->first.at[2] <= box.high[2]) {
                visit(at->first, at->second);
            }
        }
    }
}

std::size_t vertices_in(const BlockMeshes::OfChunk& meshes) {
    std::size_t count = 0;
    for (const Material& material : meshes.materials) {
        count += material.model->size();
    }
    return count;
}

/// It changes whenever a chunk in the box does, or the set of them.
std::uint64_t stamp_of(const Terrain& terrain, NameKey world, const CellBox& box) {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    std::uint64_t stamp = 1;
    each_chunk(terrain, world, box, [&](const ChunkKey& /*key*/, const Chunk& chunk) {
        stamp = (stamp * odd + chunk.version) * odd + chunk.edits.size();
    });
    return stamp;
}

} // namespace

Tint dimmed(Tint color, float shade) {
    for (std::size_t i = 0; i < 3; ++i) {
        color[i] = static_cast<std::uint8_t>(static_cast<float>(color[i]) * shade);
    }
    return color;
}

const std::map<ChunkKey, BlockMeshes::OfChunk>&
BlockMeshes::update(BlockReader& blocks, NameKey world, const CellBox& chunks, WarningHandler warn) {
    const Terrain& terrain = blocks.terrain();
    const std::uint64_t stamp =
        stamp_of(terrain, world, chunks) * 3 + stamp_of(terrain, world, chunks.grown(1, 1));
    if (std::exchange(stamp_, stamp) == stamp) {
        return meshes_;
    }
    std::erase_if(meshes_, [&](const auto& entry) {
        return entry.first.world != world || !chunks.contains(entry.first.at) ||
               terrain.find(entry.first) == nullptr;
    });
    std::size_t vertices = 0;
    for (const auto& [key, meshes] : meshes_) {
        vertices += vertices_in(meshes);
    }
    const auto effort = std::make_shared<Allowance>(CostLimits{UINT64_MAX, SIZE_MAX});
    const Allowance::InForce counting(effort.get());
    each_chunk(terrain, world, chunks, [&](const ChunkKey& key, const Chunk& /*chunk*/) {
        const std::uint64_t about = stamp_of(terrain, world, CellBox{key.at, key.at}.grown(1, 1));
        OfChunk& meshes = meshes_[key];
        if (meshes.stamp == about) {
            return;
        }
        if (effort->spent() > CostLimits().work) {
            stamp_ = 0;
            return;
        }
        vertices -= vertices_in(std::exchange(meshes, {}));
        if (vertices < most_vertices_) {
            meshes = {ChunkMesher(blocks, key).materials(), about};
            vertices += vertices_in(meshes);
            spend(vertices_in(meshes) * 4 * cost::visit);
        } else if (!std::exchange(has_warned_, true)) {
            warn("the blocks in view have over " + std::to_string(most_vertices_) +
                 " vertices, so some are not drawn");
        }
    });
    return meshes_;
}

} // namespace sparkwire
