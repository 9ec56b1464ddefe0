#include "shared/simulation/world/edit_merging.hpp"

#include "shared/simulation/timeline/stored_size.hpp"

#include <iterator>
#include <map>
#include <utility>

namespace sparkwire {
namespace {

constexpr std::ptrdiff_t least_merged_edits = 32;

/// An edit of more chunks, or of more cells than a chunk has, is left as it is.
constexpr double most_merged_chunks = 16;

/// So is a chunk in which one cell changes more often in a tick.
constexpr std::size_t most_merged_layers = 4;

bool is_small_box(const Edit& edit) {
    return !edit.carve && edit.runs.empty() && edit.box.volume() <= chunk_cells &&
           edit.box.chunks().volume() <= most_merged_chunks;
}

std::size_t stored_size_of_all(std::span<const Edit> edits) {
    std::size_t bytes = 0;
    for (const Edit& edit : edits) {
        bytes += stored_size(edit);
    }
    return bytes;
}

/// Edits of runs, of which the nth has the nth block that each cell is given. `boxes` lie within `chunk`.
/// Nothing if that takes too many.
std::optional<std::vector<Edit>> as_layers(std::span<const Edit> boxes, const Cell& chunk) {
    std::vector<Blocks> layers;
    std::array<std::uint8_t, chunk_cells> depths{};
    bool fits = true;
    for (const Edit& edit : boxes) {
        edit.box.each([&](const Cell& cell) {
            const std::size_t index = index_in_chunk(cell);
            const std::size_t depth = depths[index];
            if (depth != 0 && layers[depth - 1][index] == edit.block) {
                return;
            }
            if (depth == most_merged_layers) {
                fits = false;
                return;
            }
            if (depth == layers.size()) {
                layers.emplace_back().fill(unchanged);
            }
            layers[depths[index]++][index] = edit.block;
        });
    }
    std::vector<Edit> edits;
    edits.reserve(layers.size());
    for (const Blocks& layer : layers) {
        edits.push_back({.world = boxes[0].world, .box = CellBox::of_chunk(chunk), .runs = runs_of(layer)});
    }
    return fits ? std::optional(std::move(edits)) : std::nullopt;
}

/// The same changes in as few bytes as it can.
std::vector<Edit> merged_boxes(std::vector<Edit> boxes) {
    std::map<ChunkKey, std::vector<Edit>> by_chunk;
    for (const Edit& edit : boxes) {
        edit.box.chunks().each([&](const Cell& chunk) {
            by_chunk[{key_of(edit.world), chunk}].emplace_back(edit).box =
                edit.box & CellBox::of_chunk(chunk);
        });
    }
    std::vector<Edit> merged;
    for (auto& [key, pieces] : by_chunk) {
        std::optional<std::vector<Edit>> layers =
            pieces.size() > 1 ? as_layers(pieces, key.at) : std::nullopt;
        const bool is_smaller = layers && stored_size_of_all(*layers) < stored_size_of_all(pieces);
        std::ranges::move(is_smaller ? *layers : pieces, std::back_inserter(merged));
    }
    return stored_size_of_all(merged) < stored_size_of_all(boxes) ? std::move(merged) : std::move(boxes);
}

} // namespace

std::optional<Frame> with_merged_edits(const Frame& frame, const Terrain& terrain) {
    const auto is_edit = [](const Entry& entry) { return std::holds_alternative<Edit>(entry); };
    // Near its limit, a terrain refuses runs where it would take boxes.
    const bool has_room = terrain.stored_bytes() / sizeof(Run) + chunk_cells <= limits::block_runs;
    if (frame.fresh || !has_room || std::ranges::count_if(frame.entries, is_edit) < least_merged_edits) {
        return std::nullopt;
    }
    Frame merged = frame;
    std::vector<Edit> boxes;
    const auto add_boxes = [&] {
        std::ranges::move(merged_boxes(std::exchange(boxes, {})), std::back_inserter(merged.entries));
    };
    for (Entry& entry : std::exchange(merged.entries, {})) {
        auto* edit = std::get_if<Edit>(&entry);
        if (edit != nullptr && is_small_box(*edit)) {
            boxes.push_back(std::move(*edit));
            continue;
        }
        if (edit != nullptr || std::holds_alternative<ChunkHistory>(entry)) {
            add_boxes();
        }
        merged.entries.push_back(std::move(entry));
    }
    add_boxes();
    return merged;
}

} // namespace sparkwire
