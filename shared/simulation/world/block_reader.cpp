#include "shared/simulation/world/block_reader.hpp"

#include "shared/simulation/timeline/id_hash.hpp"

namespace sparkwire {
namespace {

/// A chunk that nothing has asked about in so many visits is let go.
constexpr std::uint64_t idle_visits = 32;

} // namespace

std::size_t ChunkHash::operator()(const ChunkKey& key) const {
    std::uint64_t hash = IdHash()(key.world);
    for (const std::int32_t coordinate : key.at) {
        hash = ((hash ^ hash >> 32) + static_cast<std::uint32_t>(coordinate)) * 0x9e3779b97f4a7c15U;
    }
    return static_cast<std::size_t>(hash ^ hash >> 32);
}

void BlockReader::go_to(Tick tick) {
    tick_ = tick;
    carve_.reset();
    if (++visit_ % idle_visits == 0) {
        std::erase_if(unpacked_,
                      [this](const auto& entry) { return entry.second.visit + idle_visits < visit_; });
    }
}

void BlockReader::go_before_carve(Tick tick, const Ball& ball) {
    go_to(tick);
    carve_ = ball;
}

const Blocks* BlockReader::open(const ChunkKey& key) {
    spend(4 * cost::visit);
    Unpacked& unpacked = unpacked_[key];
    if (unpacked.visit != visit_) {
        if (const Chunk* chunk = terrain_->find(key)) {
            if (!unpacked.blocks) {
                unpacked.blocks = std::make_unique<Blocks>();
            }
            carve_ ? update_before_carve(*chunk, key.at, unpacked) : update(*chunk, key.at, unpacked);
        } else {
            unpacked = {};
        }
        spend(cost::lookup);
        unpacked.held.set(2 * sizeof(Unpacked) + (unpacked.blocks ? sizeof(Blocks) : 0));
        unpacked.visit = visit_;
    }
    return unpacked.blocks.get();
}

void BlockReader::update(const Chunk& chunk, const Cell& at, Unpacked& unpacked) const {
    if (unpacked.version != chunk.version ||
        (unpacked.edits != 0 && chunk.edits[unpacked.edits - 1].tick > tick_)) {
        expand(chunk.blocks, *unpacked.blocks);
        unpacked.version = chunk.version;
        unpacked.edits = 0;
    }
    for (; unpacked.edits < chunk.edits.size() && chunk.edits[unpacked.edits].tick <= tick_;
         ++unpacked.edits) {
        paint(*chunk.edits[unpacked.edits].change, at, *unpacked.blocks);
    }
}

// An empty chunk may be kept by one end and not by the other, and only a chunk that is kept lists a carve.
// Going by the last carve of this ball gives both ends the same blocks.
void BlockReader::update_before_carve(const Chunk& chunk, const Cell& at, Unpacked& unpacked) const {
    Blocks& blocks = *unpacked.blocks;
    expand(chunk.blocks, blocks);
    unpacked.version = 0; // these blocks are no tick's
    const auto is_this_carve = [this](const Dated<SharedEdit>& edit) {
        return edit.tick == tick_ && edit.change->carve == carve_;
    };
    spend(chunk.edits.size() * cost::visit);
    auto carves_to_come = std::ranges::count_if(chunk.edits, is_this_carve);
    for (const Dated<SharedEdit>& edit : chunk.edits) {
        if (is_this_carve(edit)) {
            --carves_to_come;
        } else if (edit.tick < tick_ || (edit.tick == tick_ && carves_to_come != 0)) {
            paint(*edit.change, at, blocks);
        } else if (edit.tick == tick_ && !edit.change->carve) {
            spend(chunk_cells * cost::visit);
            Blocks edited = blocks;
            paint(*edit.change, at, edited);
            std::ranges::transform(blocks, edited, blocks.begin(), [this](BlockNumber old, BlockNumber next) {
                return terrain_->type(next).solids.empty() ? old : next;
            });
        }
    }
}

std::vector<Cell> BlockReader::surface(NameKey world, const Ball& ball) {
    const auto is_solid = [&](const Cell& cell) { return !at(world, cell).solids.empty(); };
    spend(static_cast<std::uint64_t>(ball.box().volume()) * 4 * cost::visit);
    std::vector<Cell> cells;
    ball.box().each([&](const Cell& cell) {
        if (!ball.contains(cell) || !is_solid(cell)) {
            return;
        }
        for (std::size_t side = 0; side < cell_sides; ++side) {
            if (!is_solid(cell_beyond(cell, side))) {
                cells.push_back(cell);
                return;
            }
        }
    });
    return cells;
}

} // namespace sparkwire
