// The blocks of a world as triangles, a chunk at a time.
#pragma once

#include "client/view/warning_handler.hpp"
#include "shared/simulation/world/block_reader.hpp"
#include "sparkwire/sprite.hpp"

namespace sparkwire {

/// `shade` is from 0 to 1, and leaves alpha as it is.
Tint dimmed(Tint color, float shade);

class BlockMeshes {
public:
    explicit BlockMeshes(std::size_t most_vertices = limits::block_vertices)
        : most_vertices_(most_vertices) {}

    struct OfChunk {
        /// One for each texture and blend. Their models are in blocks from the chunk's lowest corner.
        std::vector<Material> materials;
        std::uint64_t stamp = 0; ///< of the state of this chunk and its neighbours that they show
    };

    /// Brings those of a box of chunks up to date with `blocks`, and forgets the rest. Unless a chunk has
    /// changed or come into the box, it allocates nothing. What would take over a few seconds is left for the
    /// next call, and chunks beyond `most_vertices` in all have no meshes.
    const std::map<ChunkKey, OfChunk>& update(BlockReader& blocks, NameKey world, const CellBox& chunks,
                                              WarningHandler warn);

private:
    std::size_t most_vertices_;
    bool has_warned_ = false;
    std::map<ChunkKey, OfChunk> meshes_;
    std::uint64_t stamp_ = 0;
};

} // namespace sparkwire
