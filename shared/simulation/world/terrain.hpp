// The blocks of every world, with as much of their past as particles may need.
//
// A chunk is its blocks at some time, as runs, and the edits since. Old edits are folded in. Nothing is
// stored for a chunk that is all air.
#pragma once

#include "shared/simulation/timeline/world.hpp"

#include <functional>
#include <set>

namespace sparkwire {

struct ChunkKey {
    NameKey world = 0;
    Cell at{};
    auto operator<=>(const ChunkKey&) const = default;
};

using SharedEdit = std::shared_ptr<const Edit>;

struct Chunk {
    std::string world;
    std::vector<Run> blocks; ///< before the edits; none is all air
    std::vector<Dated<SharedEdit>> edits;
    std::uint64_t version = 0; ///< of `blocks`; no two chunks ever share one
};

/// Bytes that a chunk takes before it has any blocks or edits.
inline constexpr std::size_t chunk_overhead = sizeof(Chunk) + 160;

/// In the order of `index_in_chunk`.
using Blocks = std::array<BlockNumber, chunk_cells>;

void expand(std::span<const Run> runs, Blocks& blocks);
std::vector<Run> runs_of(const Blocks& blocks);

/// Makes the part of `edit` that lies in this chunk.
void paint(const Edit& edit, const Cell& chunk, Blocks& blocks);

/// Every function that takes an entry throws an Error, and changes nothing, if that names an unknown block or
/// passes a limit.
class Terrain {
public:
    /// Something that has happened to some chunks: an edit, or else a replacement of their past too.
    struct Change {
        SharedEdit edit;
        std::vector<ChunkKey> chunks;
    };

    void define(const BlockType& type);
    void apply(const Edit& edit, Tick tick);
    void replace_history(const ChunkHistory& history);

    /// The world has no blocks, and never had any.
    void clear(NameKey world);

    /// Keeps no way to tell how things were before `tick`. So that no tick is held up, it may stop short, and
    /// is then false.
    bool forget_before(Tick tick);

    /// As `stored_size` counts it, with all the runs that its edits could come to.
    [[nodiscard]] std::size_t stored_bytes() const { return stored_bytes_; }
    /// What the edit would add to that.
    [[nodiscard]] std::size_t growth(const Edit& edit) const;

    /// For each number, whether a chunk or an edit has it.
    [[nodiscard]] std::vector<bool> types_in_use() const;

    /// `number` must be one that a chunk holds, or that `types` lists.
    [[nodiscard]] const BlockType& type(BlockNumber number) const { return *types_[number]; }
    [[nodiscard]] const std::vector<std::optional<BlockType>>& types() const { return types_; }
    [[nodiscard]] const std::set<BlockNumber>& ambient_types() const { return ambient_types_; }

    /// One whose name has that `medium_number`, or null.
    [[nodiscard]] const BlockType* type_named(float number) const;

    [[nodiscard]] const std::map<ChunkKey, Chunk>& chunks() const { return chunks_; }
    [[nodiscard]] const Chunk* find(const ChunkKey& key) const;

    /// Or it had some in the past that is kept.
    [[nodiscard]] bool has_blocks(NameKey world) const;

    /// Those that there are in a box of chunks.
    [[nodiscard]] std::vector<ChunkKey> within(NameKey world, const CellBox& box) const;

    /// Edits before `since` are folded into its blocks. Empty if there is no such chunk.
    [[nodiscard]] ChunkHistory history_of(const ChunkKey& key, Tick since = 0) const;

    /// It changes with every edit and history. No two terrains that differ share one.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

    /// No edit is for a later tick.
    [[nodiscard]] Tick last_edit() const { return last_edit_; }

    /// Since `clear_changes`.
    [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }
    [[nodiscard]] const std::vector<BlockNumber>& defined() const { return defined_; }
    void clear_changes() {
        changes_.clear();
        defined_.clear();
    }

private:
    void require_known(const Edit& edit) const;
    [[nodiscard]] std::vector<ChunkKey> touched_by(const Edit& edit) const;
    void set_blocks(Chunk& chunk, std::vector<Run> runs);

    std::vector<std::optional<BlockType>> types_{BlockType()};
    std::set<BlockNumber> ambient_types_;
    std::set<std::pair<float, BlockNumber>> by_name_; ///< by `medium_number`
    std::map<ChunkKey, Chunk> chunks_;
    std::optional<ChunkKey> unfinished_; ///< where `forget_before` goes on from
    std::set<ChunkKey> edited_;          ///< that have edits
    std::size_t runs_ = 0;
    std::size_t stored_bytes_ = 0;
    std::uint64_t revision_ = 0;
    Tick last_edit_ = 0;
    std::vector<Change> changes_;
    std::vector<BlockNumber> defined_;
};

} // namespace sparkwire
