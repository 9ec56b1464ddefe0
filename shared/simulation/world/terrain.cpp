#include "shared/simulation/world/terrain.hpp"

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/stored_size.hpp"
#include "sparkwire/error.hpp"

#include <atomic>

namespace sparkwire {
namespace {

std::atomic<std::uint64_t> last_version;

/// A few milliseconds' worth. So many edits of one chunk count as another chunk.
constexpr std::size_t most_chunks_painted = 1024;
constexpr std::size_t edits_per_chunk_painted = 32;

constexpr Cell lowest_chunk{INT32_MIN, INT32_MIN, INT32_MIN};

bool fills_chunk(const Edit& edit, const Cell& chunk) {
    const CellBox whole = CellBox::of_chunk(chunk);
    return !edit.carve && edit.runs.empty() && (edit.box & whole) == whole;
}

bool is_all_air(const std::vector<Run>& runs) {
    return runs.size() == 1 && runs[0].block == air;
}

/// `edits` are the chunk's first, and there is at least one.
std::vector<Run> blocks_after(std::span<const Dated<SharedEdit>> edits, const Chunk& chunk, const Cell& at) {
    if (const Edit& last = *edits.back().change; fills_chunk(last, at)) {
        return {{chunk_cells, last.block}};
    }
    Blocks blocks;
    expand(chunk.blocks, blocks);
    std::ranges::for_each(edits, [&](const auto& edit) { paint(*edit.change, at, blocks); });
    return runs_of(blocks);
}

std::size_t stored_size_of_chunk(const std::string& world) {
    return stored_size(Edit{world});
}

/// Each stretch of cells that it paints can add two runs. A chunk's history leaves out its edits' world.
std::size_t stored_size_in(const Edit& edit, const Cell& chunk) {
    const CellBox box = edit.box & CellBox::of_chunk(chunk);
    const auto length = [&](std::size_t axis) { return std::max(box.high[axis] - box.low[axis] + 1, 0); };
    const std::size_t stretches = !edit.runs.empty()                      ? edit.runs.size()
                                  : edit.carve || length(0) != chunk_side ? length(1) * length(2)
                                  : length(2) != chunk_side               ? length(1)
                                                                          : 1;
    const bool keeps_some = edit.runs.empty() || std::ranges::count(edit.runs, unchanged, &Run::block) != 0;
    return stored_size(Edit{.carve = edit.carve}) + stretches * (keeps_some ? 2 : 1) * sizeof(Run);
}

std::size_t stored_size_of(const Chunk& chunk, const Cell& at) {
    std::size_t bytes = stored_size_of_chunk(chunk.world) + chunk.blocks.size() * sizeof(Run);
    for (const auto& [tick, edit] : chunk.edits) {
        bytes += stored_size_in(*edit, at);
    }
    return bytes;
}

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
    if (type.number != air) {
        by_name_.erase({known ? medium_number(known->name) : 0, type.number});
        by_name_.emplace(medium_number(type.name), type.number);
        known = type;
    }
    known->light = type.light;
    ambient_types_.erase(type.number);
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
    if (is_all_air(runs)) {
        runs.clear();
    }
    keep(runs.capacity() * sizeof(Run));
    runs_ += runs.size() - chunk.blocks.size();
    stored_bytes_ += (runs.size() - chunk.blocks.size()) * sizeof(Run);
    chunk.blocks = std::move(runs);
    revision_ = chunk.version = ++last_version;
}

// They are in order, which makes adding many of them quick.
std::vector<ChunkKey> Terrain::touched_by(const Edit& edit) const {
    const NameKey world = key_of(edit.world);
    const CellBox box = edit.box.chunks();
    std::vector<ChunkKey> keys = within(world, box);
    const auto adds_nothing = [](Run run) { return run.block == air || run.block == unchanged; };
    if (edit.carve || (edit.block == air && std::ranges::all_of(edit.runs, adds_nothing))) {
        return keys;
    }
    if (static_cast<double>(chunks_.size() - keys.size()) + box.volume() > limits::chunks ||
        runs_ + edit.runs.size() > limits::block_runs) {
        refuse_size();
    }
    keys.clear();
    for (std::int32_t x = box.low[0]; x <= box.high[0]; ++x) {
        for (std::int32_t y = box.low[1]; y <= box.high[1]; ++y) {
            for (std::int32_t z = box.low[2]; z <= box.high[2]; ++z) {
                keys.push_back({world, {x, y, z}});
            }
        }
    }
    return keys;
}

std::size_t Terrain::growth(const Edit& edit) const {
    const std::vector<ChunkKey> keys = touched_by(edit);
    std::size_t bytes = (keys.size() - within(key_of(edit.world), edit.box.chunks()).size()) *
                        stored_size_of_chunk(edit.world);
    for (const ChunkKey& key : keys) {
        bytes += stored_size_in(edit, key.at);
    }
    return bytes;
}

void Terrain::apply(const Edit& edit, Tick tick) {
    require_known(edit);
    Change change{std::make_shared<const Edit>(edit), touched_by(edit)};
    // Each reader will paint it, and one that draws does so with no allowance.
    const double cells = std::min(edit.box.volume(), static_cast<double>(change.chunks.size() * chunk_cells));
    spend(change.chunks.size() * 4 * cost::lookup + static_cast<std::uint64_t>(cells) * cost::byte);
    keep(change.chunks.size() *
         (chunk_overhead + edit.world.size() + sizeof(ChunkKey) + 2 * sizeof(Dated<SharedEdit>)));
    revision_ = ++last_version;
    last_edit_ = std::max(last_edit_, tick);
    auto next_chunk = chunks_.end();
    auto next_edited = edited_.end();
    for (const ChunkKey& key : change.chunks) {
        next_chunk = chunks_.try_emplace(next_chunk, key);
        Chunk& chunk = (next_chunk++)->second;
        if (chunk.version == 0) {
            chunk = {.world = edit.world, .version = ++last_version};
            stored_bytes_ += stored_size_of_chunk(edit.world);
        }
        chunk.edits.push_back({tick, change.edit});
        stored_bytes_ += stored_size_in(edit, key.at);
        next_edited = std::next(edited_.insert(next_edited, key));
    }
    changes_.push_back(std::move(change));
}

void Terrain::replace_history(const ChunkHistory& history) {
    require_known({.runs = history.blocks});
    if (std::ranges::count(history.blocks, unchanged, &Run::block) != 0) {
        throw Error("a chunk leaves some of its blocks out");
    }
    std::vector<Dated<SharedEdit>> edits;
    for (const auto& [tick, edit] : history.edits) {
        require_known(edit);
        last_edit_ = std::max(last_edit_, tick);
        edits.push_back({tick, std::make_shared<const Edit>(edit)});
    }
    const ChunkKey key{key_of(history.world), history.chunk};
    // Runs count only once they are folded in, so a world within the limit may come to a little more.
    if (chunks_.size() > limits::chunks || runs_ > 2 * limits::block_runs) {
        refuse_size();
    }
    const auto [entry, is_new] = chunks_.try_emplace(key);
    Chunk& chunk = entry->second;
    stored_bytes_ -= is_new ? 0 : stored_size_of(chunk, key.at);
    chunk.world = history.world;
    chunk.edits = std::move(edits);
    stored_bytes_ += stored_size_of(chunk, key.at);
    set_blocks(chunk, history.blocks);
    edited_.insert(key);
    changes_.push_back({nullptr, {key}});
}

void Terrain::clear(NameKey world) {
    Change change;
    for (auto entry = chunks_.lower_bound({world, lowest_chunk});
         entry != chunks_.end() && entry->first.world == world; entry = chunks_.erase(entry)) {
        const auto& [key, chunk] = *entry;
        spend((2 + chunk.edits.size()) * cost::lookup);
        runs_ -= chunk.blocks.size();
        stored_bytes_ -= stored_size_of(chunk, key.at);
        edited_.erase(key);
        change.chunks.push_back(key);
    }
    if (!change.chunks.empty()) {
        revision_ = ++last_version;
        changes_.push_back(std::move(change));
    }
}

bool Terrain::forget_before(Tick tick) {
    std::size_t painted = 0;
    for (auto key = unfinished_ ? edited_.lower_bound(*unfinished_) : edited_.begin();
         key != edited_.end();) {
        if (painted >= most_chunks_painted) {
            unfinished_ = *key;
            return false;
        }
        spend(cost::lookup);
        const auto entry = chunks_.find(*key);
        Chunk& chunk = entry->second;
        const auto recent = std::ranges::lower_bound(chunk.edits, tick, {}, &Dated<SharedEdit>::tick);
        const std::span old = std::span(chunk.edits).first(recent - chunk.edits.begin());
        if (!old.empty()) {
            set_blocks(chunk, blocks_after(old, chunk, key->at));
            painted +=
                fills_chunk(*old.back().change, key->at) ? 0 : 1 + old.size() / edits_per_chunk_painted;
        }
        std::ranges::for_each(
            old, [&](const auto& edit) { stored_bytes_ -= stored_size_in(*edit.change, key->at); });
        chunk.edits.erase(chunk.edits.begin(), recent);
        key = chunk.edits.empty() ? edited_.erase(key) : std::next(key);
        if (chunk.edits.empty() && chunk.blocks.empty()) {
            stored_bytes_ -= stored_size_of_chunk(chunk.world);
            chunks_.erase(entry);
        }
    }
    unfinished_.reset();
    return true;
}

std::vector<bool> Terrain::types_in_use() const {
    std::vector<bool> used(std::size_t{unchanged} + 1);
    const auto mark = [&](const std::vector<Run>& runs) {
        std::ranges::for_each(runs, [&](Run run) { used[run.block] = true; });
    };
    for (const auto& [key, chunk] : chunks_) {
        mark(chunk.blocks);
        for (const auto& [tick, edit] : chunk.edits) {
            mark(edit->runs);
            used[edit->block] = true;
        }
    }
    return used;
}

const BlockType* Terrain::type_named(float number) const {
    const auto found = by_name_.lower_bound({number, air});
    return found != by_name_.end() && found->first == number ? &type(found->second) : nullptr;
}

const Chunk* Terrain::find(const ChunkKey& key) const {
    const auto found = chunks_.find(key);
    return found == chunks_.end() ? nullptr : &found->second;
}

bool Terrain::has_blocks(NameKey world) const {
    const auto first = chunks_.lower_bound({world, lowest_chunk});
    return first != chunks_.end() && first->first.world == world;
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

ChunkHistory Terrain::history_of(const ChunkKey& key, Tick since) const {
    ChunkHistory history{.chunk = key.at};
    if (const Chunk* chunk = find(key)) {
        history.world = chunk->world;
        const std::span edits(chunk->edits);
        const auto old = std::ranges::lower_bound(chunk->edits, since, {}, &Dated<SharedEdit>::tick) -
                         chunk->edits.begin();
        history.blocks = old == 0 ? chunk->blocks : blocks_after(edits.first(old), *chunk, key.at);
        if (is_all_air(history.blocks)) {
            history.blocks.clear();
        }
        for (const auto& [tick, edit] : edits.subspan(old)) {
            history.edits.push_back({tick, *edit});
            history.edits.back().change.world.clear();
        }
    }
    return history;
}

} // namespace sparkwire
