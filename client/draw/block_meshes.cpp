#include "client/draw/block_meshes.hpp"

#include "shared/engine/random.hpp"
#include "shared/import/mesh.hpp"

namespace sparkwire {
namespace {

bool fills_cell(const BlockType& type) {
    return type.color[3] == 255 && type.solids.size() == 1 && type.solids[0] == Solid();
}

/// A little lighter or darker for each block, so that a plain of one colour still shows its blocks.
std::array<std::uint8_t, 4> speckled(std::array<std::uint8_t, 4> color, const Cell& cell) {
    const float shade = 0.9F + 0.1F * random_unit(mix(mix(cell[0], cell[1]), cell[2]), golden_step);
    for (std::size_t i = 0; color[3] == 255 && i < 3; ++i) {
        color[i] = static_cast<std::uint8_t>(static_cast<float>(color[i]) * shade);
    }
    return color;
}

BlockMeshes::OfChunk mesh_chunk(BlockReader& blocks, const ChunkKey& key) {
    std::array<Mesh, 2> meshes;
    const CellBox box = CellBox::of_chunk(key.at);
    box.each([&](const Cell& cell) {
        const BlockType& type = blocks.at(key.world, cell);
        static const std::vector whole{Solid()};
        for (std::size_t side = 0; type.color[3] != 0 && side < 6; ++side) {
            Cell beyond = cell;
            beyond[side / 2] += side % 2 == 0 ? 1 : -1;
            // A solid face on the chunk's border is always made, since a carve next door may bare it.
            const BlockType& next = blocks.at(key.world, beyond);
            const bool is_covered = type.color[3] == 255
                                        ? fills_cell(type) && fills_cell(next) && box.contains(beyond)
                                        : &next == &type || fills_cell(next);
            for (const Solid& solid : is_covered            ? std::span<const Solid>()
                                      : type.solids.empty() ? whole
                                                            : type.solids) {
                const auto corner = [&](const std::array<std::uint16_t, 3>& steps) {
                    const auto along = [&](std::size_t axis) {
                        return static_cast<float>(cell[axis] - box.low[axis]) +
                               static_cast<float>(steps[axis]) / Place::steps_per_block;
                    };
                    return std::array{along(0), along(1), along(2)};
                };
                add_face(corner(solid.low), corner(solid.high), side, speckled(type.color, cell),
                         meshes[type.color[3] == 255 ? 0 : 1]);
            }
        }
    });
    const auto shared = [](Mesh& mesh) {
        return mesh.empty() ? nullptr : std::make_shared<const Mesh>(std::move(mesh));
    };
    return {shared(meshes[0]), shared(meshes[1])};
}

} // namespace

const std::map<ChunkKey, BlockMeshes::OfChunk>& BlockMeshes::update(BlockReader& blocks,
                                                                    std::span<const ChunkKey> keys) {
    std::map<ChunkKey, OfChunk> kept;
    for (const ChunkKey& key : keys) {
        const Chunk& chunk = *blocks.terrain().find(key);
        OfChunk& meshes = kept[key] = std::move(meshes_[key]);
        if (const std::pair stamp(chunk.version, chunk.edits.size()); meshes.stamp != stamp) {
            meshes = mesh_chunk(blocks, key);
            meshes.stamp = stamp;
        }
    }
    return meshes_ = std::move(kept);
}

} // namespace sparkwire
