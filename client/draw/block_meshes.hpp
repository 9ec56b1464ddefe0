// The blocks of a world as triangles, a chunk at a time.
#pragma once

#include "shared/timeline/material.hpp"
#include "shared/world/block_reader.hpp"

namespace sparkwire {

class BlockMeshes {
public:
    /// In blocks from the chunk's lowest corner. Either may be null.
    struct OfChunk {
        std::shared_ptr<const Mesh> solid;
        std::shared_ptr<const Mesh> translucent;
        std::pair<std::uint64_t, std::size_t> stamp; ///< the version and the edits that they show
    };

    /// Brings those of these chunks up to date with `blocks`, and forgets the rest.
    const std::map<ChunkKey, OfChunk>& update(BlockReader& blocks, std::span<const ChunkKey> keys);

private:
    std::map<ChunkKey, OfChunk> meshes_;
};

} // namespace sparkwire
