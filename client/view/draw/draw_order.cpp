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
/// them is sorted in one pass, into slices of the depths that those span.
constexpr unsigned glow_slice_bits = 11;
/// Of a key, so that no slice is more than a 500th of its depth. A wide span takes more passes instead.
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

    /// They can all share a batch with `material`.
    void write(std::uint32_t material, std::span<const SortItem> items) {
        if (!items.empty()) {
            std::ranges::transform(items, extend(DrawPass::alpha, material, items.size()).begin(),
                                   &SortItem::index);
        }
    }

private:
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
    for (std::vector<SortItem>* items : {&decals_, &translucent_, &glows_}) {
        items->reserve(sprites);
    }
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

// Where a glow and what covers are in one slice, the glow goes on top.
void DrawOrder::write_translucent(BatchWriter& writer) {
    sort(translucent_);
    const std::uint32_t farthest = translucent_.front().key;
    const std::uint32_t span = translucent_.back().key - farthest;
    const bool is_crowd = glow_keys_.size() > 1U << glow_slice_bits;
    const unsigned shift = is_crowd ? std::clamp<unsigned>(std::bit_width(span), glow_slice_bits,
                                                           glow_slice_bits + most_ignored_bits) -
                                          glow_slice_bits
                                    : 0;
    const auto slice_of = [=](std::uint32_t key) {
        return key < farthest ? 0 : (std::min(key - farthest, span) >> shift) + 1;
    };
    glows_.resize(glow_keys_.size());
    std::size_t next = 0;
    for (const Run& run : glow_runs_) {
        for (std::size_t i = 0; i < run.count; ++i, ++next) {
            glows_[next] = {slice_of(glow_keys_[next]), static_cast<std::uint32_t>(run.first + i)};
        }
    }
    radix_sort(glows_, spare_);

    std::span<const SortItem> glows = glows_;
    const std::uint32_t glow_material = glow_runs_.empty() ? 0 : glow_runs_.front().material;
    for (std::span<const SortItem> rest = translucent_; !rest.empty();) {
        const auto behind = static_cast<std::size_t>(
            std::ranges::find_if(
                glows, [slice = slice_of(rest[0].key)](SortItem glow) { return glow.key >= slice; }) -
            glows.begin());
        writer.write(glow_material, glows.first(behind));
        glows = glows.subspan(behind);
        const std::uint32_t material = ranks_[rest[0].index].material;
        const auto together = static_cast<std::size_t>(
            std::ranges::find_if(rest,
                                 [&](SortItem item) {
                                     return (!glows.empty() && slice_of(item.key) > glows[0].key) ||
                                            (has_groups_ && ranks_[item.index].material != material);
                                 }) -
            rest.begin());
        writer.write(material, rest.first(together));
        rest = rest.subspan(together);
    }
    writer.write(glow_material, glows);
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
        writer.write(ranks_[decal.index].material, {&decal, 1});
    }
    translucent_.empty() ? writer.write(DrawPass::additive, glow_runs_) : write_translucent(writer);
    writer.write(DrawPass::distortion, queues_[distortion]);
}

} // namespace sparkwire
