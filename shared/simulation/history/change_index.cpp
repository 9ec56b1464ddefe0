#include "shared/simulation/history/change_index.hpp"

#include <limits>
#include <numeric>

namespace sparkwire {
namespace {

std::uint32_t hash_of_cell(const Grid::Cell& cell) {
    std::uint64_t hash = cell.world;
    for (const std::int64_t part : {std::int64_t{cell.level}, cell.x, cell.z}) {
        hash = (hash + static_cast<std::uint64_t>(part)) * 0x9e3779b97f4a7c15;
    }
    return static_cast<std::uint32_t>(hash >> 32);
}

} // namespace

void ChangeIndex::clear() {
    added_.clear();
    ids_.clear();
    emitters_.clear();
    levels_ = 0;
}

void ChangeIndex::add(const Grid::Cell& cell, const Place& place, double range, Id id) {
    ids_.emplace_back(id, added_.size());
    added_.push_back({place.position(), range, hash_of_cell(cell), 0});
    levels_ |= Grid::Levels{1} << cell.level;
}

void ChangeIndex::add(const Grid::Cell& cell, Id id) {
    add(cell, {}, std::numeric_limits<double>::infinity(), id);
}

void ChangeIndex::close(const std::function<const TrackedEmitter*(Id)>& look_up) {
    std::ranges::sort(ids_, {}, &std::pair<Id, std::size_t>::first);
    for (const auto& [id, change] : ids_) {
        if (emitters_.empty() || emitters_.back().id != id) {
            emitters_.push_back({id, look_up(id)});
        }
        added_[change].emitter = static_cast<std::uint32_t>(emitters_.size() - 1);
    }
    // A counting sort. Each bucket fills from its end.
    bucket_starts_.assign(std::bit_ceil(added_.size()) + 1, 0);
    for (const Change& change : added_) {
        ++bucket_starts_[bucket_of(change.cell_hash)];
    }
    std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
    by_bucket_.resize(added_.size());
    for (const Change& change : added_) {
        by_bucket_[--bucket_starts_[bucket_of(change.cell_hash)]] = change;
    }
}

void ChangeIndex::find(const WorldLocation& location, double margin,
                       std::vector<Candidate>& candidates) const {
    // A bit for each emitter puts them in order, without a sort or a branch that could not be predicted.
    thread_local std::vector<std::uint64_t> marks;
    marks.assign(emitters_.size() / 64 + 1, 0);
    const std::span<std::uint64_t> is_near = marks;
    const Position eye = location.place.position();
    Grid::for_each_cell(location, levels_, [&](const Grid::Cell& cell) {
        const std::size_t bucket = bucket_of(hash_of_cell(cell));
        const std::size_t first = bucket_starts_[bucket];
        for (const Change& change :
             std::span(by_bucket_).subspan(first, bucket_starts_[bucket + 1] - first)) {
            const Position& at = change.position;
            const std::array apart{at[0] - eye[0], at[1] - eye[1], at[2] - eye[2]};
            const double most = change.range + margin + 1; // with room for rounding
            const bool near = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] <= most * most;
            is_near[change.emitter / 64] |= static_cast<std::uint64_t>(near) << change.emitter % 64;
        }
    });
    for (std::size_t word = 0; word < is_near.size(); ++word) {
        for (std::uint64_t bits = is_near[word]; bits != 0; bits &= bits - 1) {
            candidates.push_back(emitters_[64 * word + static_cast<std::size_t>(std::countr_zero(bits))]);
        }
    }
}

} // namespace sparkwire
