#include "client/view/draw/draw_order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sparkwire {
namespace {

/// With more emitters of one material than this, those at about one depth share a group.
constexpr std::ptrdiff_t most_exact_groups = 64;
/// Of a depth's key: what tells apart depths that are within a ninth of each other.
constexpr std::uint32_t fine_depth_bits = (1U << 20) - 1;

/// A sum does not depend on its order, so a glow need only find its place among what covers it. A crowd of
/// them is counted in one pass, into slices of the depths that those span.
constexpr unsigned glow_slice_bits = 11;
/// Of a key, so that no slice is more than a 500th of its depth. A wide span takes more slices instead.
constexpr unsigned most_ignored_bits = 14;

} // namespace

class DrawOrder::BatchWriter {
public:
    BatchWriter(std::span<const Material> materials, std::span<std::uint32_t> order,
                std::vector<Batch>& batches)
        : materials_(materials), order_(order), batches_(batches) {}

    void write(DrawPass pass, std::span<const Run> runs) {
        for (const Run& run : runs) {
            const std::span<std::uint32_t> places = extend(pass, run.material, run.count);
            std::iota(places.begin(), places.end(), static_cast<std::uint32_t>(run.first));
        }
    }

    /// The places that no batch has taken yet.
    [[nodiscard]] std::span<std::uint32_t> rest() const { return order_.subspan(written_); }

    /// Gives the next places to sprites that can share a batch with a material, and returns them.
    std::span<std::uint32_t> extend(DrawPass pass, std::uint32_t number, std::size_t count) {
        const Material& material = materials_[number];
        const Material* last = std::exchange(last_, &material);
        if (last == nullptr || batches_.back().pass != pass || last->model != material.model ||
            blend_function(last->blend) != blend_function(material.blend) ||
            last->is_decal() != material.is_decal()) {
            batches_.push_back({pass, material.model, written_});
        }
        batches_.back().count += count;
        return order_.subspan(std::exchange(written_, written_ + count), count);
    }

private:
    std::span<const Material> materials_;
    std::span<std::uint32_t> order_;
    std::vector<Batch>& batches_;
    const Material* last_ = nullptr;
    std::size_t written_ = 0;
};

void DrawOrder::clear() {
    for (std::vector<Run>& queue : queues_) {
        queue.clear();
    }
    decals_.clear();
    translucent_.clear();
    glow_runs_.clear();
    glow_keys_.clear();
    has_groups_ = false;
}

void DrawOrder::reserve(std::size_t sprites) {
    ranks_.resize(sprites);
    spare_.resize(sprites);
    glow_keys_.reserve(sprites);
    decals_.reserve(sprites);
    translucent_.reserve(sprites);
    counts_.reserve(std::max<std::size_t>(sprites + 1, 4U << glow_slice_bits));
}

namespace {

template <class Run>
void append_run(std::vector<Run>& runs, const Run& run) {
    if (!runs.empty() && runs.back().material == run.material &&
        runs.back().first + runs.back().count == run.first) {
        runs.back().count += run.count;
    } else if (run.count != 0) {
        runs.push_back(run);
    }
}

} // namespace

void DrawOrder::add_run(Queue queue, std::uint32_t material, std::size_t first, std::size_t count) {
    append_run(queues_[queue], {material, first, count});
}

void DrawOrder::add_glows(std::uint32_t material, std::size_t first,
                          std::span<const std::uint32_t> depth_keys) {
    append_run(glow_runs_, {material, first, depth_keys.size()});
    glow_keys_.insert(glow_keys_.end(), depth_keys.begin(), depth_keys.end());
}

void DrawOrder::add_translucent(std::uint32_t material, std::size_t first,
                                std::span<const std::uint32_t> depth_keys,
                                std::span<const std::uint32_t> ordinals) {
    translucent_.resize(translucent_.size() + depth_keys.size());
    const std::span<SortItem> items = std::span(translucent_).last(depth_keys.size());
    const std::span<Rank> ranks = std::span(ranks_).subspan(first);
    for (std::size_t i = 0; i < items.size(); ++i) {
        items[i] = {depth_keys[i], static_cast<std::uint32_t>(first + i)};
        ranks[i] = {material, ordinals[i]};
    }
}

void DrawOrder::add_grouped(std::size_t sprite, float depth, std::uint32_t material,
                            std::uint32_t emitter_row) {
    groups_.resize(std::max<std::size_t>(groups_.size(), emitter_row + 1));
    groups_[emitter_row].depths += depth;
    ++groups_[emitter_row].count;
    add(translucent_, sprite, emitter_row, {material, farthest_first(depth)});
    ++ungrouped_;
    has_groups_ = true;
}

void DrawOrder::close_groups() {
    const bool are_many = std::ranges::count_if(groups_, [](const Group& group) {
                              return group.count != 0;
                          }) > most_exact_groups;
    for (SortItem& item : std::span(translucent_).last(std::exchange(ungrouped_, 0))) {
        const Group& group = groups_[item.key];
        item.key = farthest_first(group.depths / group.count) | (are_many ? fine_depth_bits : 0);
    }
    groups_.clear();
}

// At one key, which in a flat scene is all of them, the later material and then the higher ordinal go on top.
// Storage order changes as particles die, and would flicker.
void DrawOrder::sort(std::span<SortItem> items) {
    radix_sort(items, spare_);
    for (auto tie = items.begin(); tie != items.end();) {
        tie = std::ranges::adjacent_find(tie, items.end(), {}, &SortItem::key);
        const auto end = std::find_if(tie, items.end(), [&](const SortItem& item) {
            return item.key != tie->key || ranks_[item.index].material != ranks_[tie->index].material;
        });
        const std::uint32_t key = tie != end ? tie->key : 0;
        std::for_each(tie, end, [this](SortItem& item) { item.key = ranks_[item.index].ordinal; });
        radix_sort(items.subspan(tie - items.begin(), end - tie), spare_);
        std::for_each(tie, end, [key](SortItem& item) { item.key = key; });
        tie = end;
    }
}

// Where a glow and what covers it are at one depth, or in one slice, the glow goes on top.
void DrawOrder::place_glows() {
    const auto behind = [this](std::uint64_t key) {
        const auto end =
            std::ranges::partition_point(translucent_, [key](SortItem item) { return item.key <= key; });
        return static_cast<std::uint32_t>(end - translucent_.begin());
    };
    if (glow_keys_.size() <= 1U << glow_slice_bits) {
        std::ranges::transform(glow_keys_, glow_keys_.begin(), behind);
        return;
    }
    const std::uint32_t farthest = translucent_.front().key;
    const std::uint32_t span = translucent_.back().key - farthest;
    const unsigned shift =
        std::clamp<unsigned>(std::bit_width(span), glow_slice_bits, glow_slice_bits + most_ignored_bits) -
        glow_slice_bits;
    counts_.resize((span >> shift) + 1);
    for (std::uint64_t slice = 0; slice < counts_.size(); ++slice) {
        counts_[slice] = behind(farthest + ((slice + 1) << shift) - 1);
    }
    for (std::uint32_t& key : glow_keys_) {
        const std::uint32_t place = counts_[std::min(key - farthest, span) >> shift];
        key = key < farthest ? 0 : place;
    }
}

// The glows are counted into the gaps between the others.
void DrawOrder::write_translucent(BatchWriter& writer) {
    sort(translucent_);
    const std::span<std::uint32_t> places = writer.rest();
    if (!has_groups_) {
        writer.extend(DrawPass::alpha, ranks_[translucent_[0].index].material,
                      translucent_.size() + glow_keys_.size());
    }
    if (!has_groups_ && glow_keys_.empty()) {
        std::ranges::transform(translucent_, places.begin(), &SortItem::index);
        return;
    }
    place_glows();
    counts_.assign(translucent_.size() + 1, 0);
    for (const std::uint32_t gap : glow_keys_) {
        ++counts_[gap];
    }
    for (std::uint32_t gap = 0, next = 0; gap < counts_.size(); ++gap) {
        const std::uint32_t glows = std::exchange(counts_[gap], next);
        next += glows;
        if (has_groups_ && glows != 0) {
            writer.extend(DrawPass::alpha, glow_runs_[0].material, glows);
        }
        if (gap == translucent_.size()) {
            break;
        }
        const std::uint32_t sprite = places[next++] = translucent_[gap].index;
        if (has_groups_) {
            writer.extend(DrawPass::alpha, ranks_[sprite].material, 1);
        }
    }
    const std::uint32_t* gap = glow_keys_.data();
    for (const Run& run : glow_runs_) {
        for (std::size_t sprite = run.first, end = run.first + run.count; sprite < end; ++sprite) {
            places[counts_[*gap++]++] = static_cast<std::uint32_t>(sprite);
        }
    }
}

void DrawOrder::finish(std::span<const Material> materials, std::span<std::uint32_t> order,
                       std::vector<Batch>& batches) {
    BatchWriter writer(materials, order, batches);
    writer.write(DrawPass::blocks, queues_[blocks]);
    writer.write(DrawPass::solid, queues_[solid_models]);
    writer.write(DrawPass::solid, queues_[solid_quads]);
    writer.write(DrawPass::translucent_blocks, queues_[translucent_blocks]);
    sort(decals_);
    for (const SortItem& decal : decals_) {
        writer.extend(DrawPass::alpha, ranks_[decal.index].material, 1)[0] = decal.index;
    }
    translucent_.empty() ? writer.write(DrawPass::additive, glow_runs_) : write_translucent(writer);
    writer.write(DrawPass::distortion, queues_[distortion]);
}

} // namespace sparkwire
