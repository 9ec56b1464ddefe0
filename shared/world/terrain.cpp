#include "shared/world/terrain.hpp"

#include "shared/engine/allowance.hpp"
#include "shared/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <atomic>

namespace sparkwire {
namespace {

std::atomic<std::uint64_t> last_version;

[[noreturn]] void refuse_size() {
    throw Error("the worlds would have over " + std::to_string(limits::chunks) + " chunks, or " +
                std::to_string(limits::block_runs) + " runs of blocks; \"unload\" what is out of use");
}

} // namespace

void expand(std::span<const Run> runs, Blocks& blocks) {
    spend(chunk_cells + runs.size() * cost::visit);
    auto* next = blocks.begin();
    for (const Run& run : runs) {
        next = std::fill_n(next, run.length, run.block);
    }
    std::fill(next, blocks.end(), air);
}

std::vector<Run> runs_of(const Blocks& blocks) {
    spend(chunk_cells * cost::visit / 4);
    std::vector<Run> runs;
    for (const BlockNumber block : blocks) {
        if (runs.empty() || runs.back().block != block) {
            runs.push_back({0, block});
        }
        ++runs.back().length;
    }
    return runs;
}

void paint(const Edit& edit, const Cell& chunk, Blocks& blocks) {
    const CellBox box = edit.box & CellBox::of_chunk(chunk);
    spend(cost::lookup + static_cast<std::uint64_t>(box.volume()) * cost::visit / 2 +
          edit.runs.size() * cost::visit);
    if (edit.runs.empty()) {
        box.each([&](const Cell& cell) {
            if (!edit.carve || edit.carve->contains(cell)) {
                blocks[index_in_chunk(cell)] = edit.carve ? air : edit.block;
            }
        });
        return;
    }
    auto* next = blocks.begin();
    for (const Run& run : edit.runs) {
        next = run.block == unchanged ? next + run.length : std::fill_n(next, run.length, run.block);
    }
}

void Terrain::define(const BlockType& type) {
    types_.resize(std::max<std::size_t>(types_.size(), type.number + 1));
    std::optional<BlockType>& known = types_[type.number];
    known = known.value_or(type);
    known->light = type.light;
    if (known->ambient) {
        ambient_types_.insert(type.number);
    }
    defined_.push_back(type.number);
}

void Terrain::require_known(const Edit& edit) const {
    const auto is_known = [this](BlockNumber block) { return block < types_.size() && types_[block]; };
    if (!is_known(edit.block) || !std::ranges::all_of(edit.runs, [&](Run run) {
            return run.block == unchanged || is_known(run.block);
        })) {
        throw Error("a block's type has not been defined");
    }
}

void Terrain::set_blocks(Chunk& chunk, std::vector<Run> runs) {
    if (runs.size() == 1 && runs[0].block == air) {
        runs.clear();
    }
    keep(runs.capacity() * sizeof(Run));
    runs_ += runs.size() - chunk.blocks.size();
    chunk.blocks = std::move(runs);
    revision_ = chunk.version = ++last_version;
}

void Terrain::apply(const Edit& edit, Tick tick) {
    require_known(edit);
    Change change{std::make_shared<const Edit>(edit)};
    const NameKey world = key_of(edit.world);
    const CellBox box = edit.box.chunks();
    change.chunks = within(world, box);
    const std::size_t known = change.chunks.size();
    if (!edit.carve && (edit.block != air || !edit.runs.empty())) {
        if (static_cast<double>(chunks_.size() - known) + box.volume() > limits::chunks ||
            runs_ + edit.runs.size() > limits::block_runs) {
            refuse_size();
        }
        change.chunks.clear();
        box.each([&](const Cell& at) { change.chunks.push_back({world, at}); });
    }
    // Each reader will paint it, and one that draws does so with no allowance.
    const double cells = std::min(edit.box.volume(), static_cast<double>(change.chunks.size() * chunk_cells));
    spend(change.chunks.size() * 4 * cost::lookup + static_cast<std::uint64_t>(cells) * cost::byte);
    keep((change.chunks.size() - known) * (chunk_overhead + edit.world.size()) +
         change.chunks.size() * (sizeof(ChunkKey) + 2 * sizeof(Dated<SharedEdit>)));
    revision_ = ++last_version;
    last_edit_ = std::max(last_edit_, tick);
    for (const ChunkKey& key : change.chunks) {
        const auto [entry, is_new] = chunks_.try_emplace(key);
        if (is_new) {
            entry->second = {.world = edit.world, .version = ++last_version};
        }
        entry->second.edits.push_back({tick, change.edit});
        edited_.insert(key);
    }
    changes_.push_back(std::move(change));
}

void Terrain::retell(const ChunkStory& story) {
    require_known({.runs = story.blocks});
    if (std::ranges::count(story.blocks, unchanged, &Run::block) != 0) {
        throw Error("a chunk leaves some of its blocks out");
    }
    std::vector<Dated<SharedEdit>> edits;
    for (const auto& [tick, edit] : story.edits) {
        require_known(edit);
        last_edit_ = std::max(last_edit_, tick);
        edits.push_back({tick, std::make_shared<const Edit>(edit)});
    }
    const ChunkKey key{key_of(story.world), story.chunk};
    // Runs count only once they are folded in, so a world within the limit may come to a little more.
    if (chunks_.size() > limits::chunks || runs_ > 2 * limits::block_runs) {
        refuse_size();
    }
    Chunk& chunk = chunks_[key];
    chunk.world = story.world;
    chunk.edits = std::move(edits);
    set_blocks(chunk, story.blocks);
    edited_.insert(key);
    changes_.push_back({nullptr, {key}});
}

void Terrain::forget_before(Tick tick) {
    spend(edited_.size() * cost::lookup);
    std::erase_if(edited_, [&](const ChunkKey& key) {
        Chunk& chunk = chunks_.at(key);
        const auto recent = std::ranges::lower_bound(chunk.edits, tick, {}, &Dated<SharedEdit>::tick);
        if (recent != chunk.edits.begin()) {
            Blocks blocks;
            expand(chunk.blocks, blocks);
            std::for_each(chunk.edits.begin(), recent,
                          [&](const auto& edit) { paint(*edit.change, key.at, blocks); });
            chunk.edits.erase(chunk.edits.begin(), recent);
            set_blocks(chunk, runs_of(blocks));
        }
        const bool is_settled = chunk.edits.empty();
        if (is_settled && chunk.blocks.empty()) {
            chunks_.erase(key);
        }
        return is_settled;
    });
}

const Chunk* Terrain::find(const ChunkKey& key) const {
    const auto found = chunks_.find(key);
    return found == chunks_.end() ? nullptr : &found->second;
}

std::vector<ChunkKey> Terrain::within(NameKey world, const CellBox& box) const {
    // Keys are in order of x, y and z, so each one that is outside tells where the next inside could be.
    std::vector<ChunkKey> keys;
    for (auto entry = chunks_.lower_bound({world, box.low});
         entry != chunks_.end() && entry->first.world == world && entry->first.at[0] <= box.high[0];) {
        spend(cost::lookup);
        const auto [x, y, z] = entry->first.at;
        if (box.contains(entry->first.at)) {
            keys.push_back((entry++)->first);
            continue;
        }
        const Cell next = y < box.low[1]    ? Cell{x, box.low[1], box.low[2]}
                          : y > box.high[1] ? Cell{x + 1, box.low[1], box.low[2]}
                                            : Cell{x, z < box.low[2] ? y : y + 1, box.low[2]};
        entry = chunks_.lower_bound({world, next});
    }
    return keys;
}

ChunkStory Terrain::story(const ChunkKey& key) const {
    ChunkStory story{.chunk = key.at};
    if (const Chunk* chunk = find(key)) {
        story.world = chunk->world;
        story.blocks = chunk->blocks;
        for (const auto& [tick, edit] : chunk->edits) {
            story.edits.push_back({tick, *edit});
            story.edits.back().change.world.clear();
        }
    }
    return story;
}

} // namespace sparkwire
