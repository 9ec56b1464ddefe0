// Looks blocks up as they were at one tick, unpacking the chunks that it is asked about.
#pragma once

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/world/terrain.hpp"

#include <unordered_map>

namespace sparkwire {

struct ChunkHash {
    std::size_t operator()(const ChunkKey& key) const;
};

class BlockReader {
public:
    /// `terrain` must outlive this.
    explicit BlockReader(const Terrain& terrain) : terrain_(&terrain) {}

    /// Call it before the first lookup, and again after any change to the terrain.
    void go_to(Tick tick);

    /// Shows what a carve of `ball` in `tick` has to throw. The tick's edits that come before that carve
    /// count in full. The rest take nothing solid away, and if the game makes the hole by itself that is all
    /// of them.
    void go_before_carve(Tick tick, const Ball& ball);

    BlockNumber number_at(NameKey world, const Cell& cell) {
        const Cell chunk = chunk_of(cell);
        Recent& recent = recent_[(chunk[0] & 7) | (chunk[2] & 7) << 3 | (chunk[1] & 3) << 6];
        if (recent.visit != visit_ || recent.key.world != world || recent.key.at[0] != chunk[0] ||
            recent.key.at[1] != chunk[1] || recent.key.at[2] != chunk[2]) {
            recent = {{world, chunk}, visit_, open({world, chunk})};
        }
        return recent.blocks != nullptr ? (*recent.blocks)[index_in_chunk(cell)] : air;
    }

    const BlockType& at(NameKey world, const Cell& cell) { return terrain_->type(number_at(world, cell)); }

    /// The cells of a ball that are solid and have a side that is not covered.
    std::vector<Cell> surface(NameKey world, const Ball& ball);

    [[nodiscard]] const Terrain& terrain() const { return *terrain_; }

private:
    struct Unpacked {
        std::unique_ptr<Blocks> blocks; ///< null for air
        std::uint64_t version = 0;
        std::size_t edits = 0;   ///< that it has had
        std::uint64_t visit = 0; ///< in which it was last brought up to date
        HeldMemory held;
    };

    /// Saves hashing the key of a chunk that has been opened in this visit.
    struct Recent {
        ChunkKey key;
        std::uint64_t visit = 0;
        const Blocks* blocks = nullptr;
    };

    const Blocks* open(const ChunkKey& key);
    void update(const Chunk& chunk, const Cell& at, Unpacked& unpacked) const;
    void update_before_carve(const Chunk& chunk, const Cell& at, Unpacked& unpacked) const;

    const Terrain* terrain_;
    std::optional<Ball> carve_;
    Tick tick_ = 0;
    std::uint64_t visit_ = 1; ///< counts calls of `go_to`
    std::unordered_map<ChunkKey, Unpacked, ChunkHash> unpacked_;
    std::array<Recent, 256> recent_{}; ///< by the low bits of their coordinates
};

} // namespace sparkwire
