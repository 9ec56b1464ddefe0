// Remembers which of the eight blocks that meet at a corner are solid, so that one load tells what a short
// move could touch. A corner is looked up when it is first asked about, and again after a chunk beside it
// changes.
#pragma once

#include "shared/simulation/world/block_reader.hpp"

namespace sparkwire {

/// For the cube of 2 by 2 by 2 blocks of which a cell is the lowest. Each block has a bit, in the order of
/// `index_in_chunk`: in the low byte if it has any solid, and in the high byte if that is the whole block.
using Corner = std::uint16_t;
inline constexpr Corner unknown_corner = 0x100;

using ChunkCorners = std::array<Corner, chunk_cells>;

Corner look_up_corner(BlockReader& blocks, NameKey world, const Cell& cell);

class Corners {
public:
    /// `terrain` must outlive this.
    explicit Corners(const Terrain& terrain) : terrain_(&terrain) {}

    /// As `BlockReader::go_to`. True if what `of_chunk` has returned is no longer good.
    bool go_to(Tick tick);

    /// Within one, no block changes.
    [[nodiscard]] std::uint64_t era() const { return era_; }

    /// The caller fills in those that are unknown. Null if there is no room to remember another chunk's.
    Corner* of_chunk(const ChunkKey& key);

private:
    /// A chunk's version, and how many of its edits count.
    using Edition = std::pair<std::uint64_t, std::size_t>;

    struct CachedChunk {
        std::unique_ptr<ChunkCorners> corners; ///< null if all is air, or there was no room
        std::array<Edition, 8> editions{};     ///< of its own chunk and the seven above it
        std::uint64_t era = 0;                 ///< in which those were last checked
        bool is_used = false;

        [[nodiscard]] bool is_air() const { return editions == decltype(editions){}; }
    };

    void renew(const ChunkKey& key, CachedChunk& cached);
    [[nodiscard]] Edition edition_of(const ChunkKey& key) const;

    const Terrain* terrain_;
    Tick tick_ = 0;
    std::uint64_t revision_ = 0;
    std::uint64_t era_ = 1;
    std::uint64_t visits_ = 0;
    std::unordered_map<ChunkKey, CachedChunk, ChunkHash> cache_;
    std::size_t tables_ = 0; ///< of those, how many have `corners`
    ChunkCorners open_air_{};
    HeldMemory held_;
};

} // namespace sparkwire
