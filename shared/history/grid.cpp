#include "shared/history/grid.hpp"

#include <bit>

namespace sparkwire {
namespace {

Grid::Cell cell_at(const std::string& world, const Place& place, int level) {
    const int shift = level + Place::fraction_bits;
    return {std::hash<std::string>()(world), level, place.steps[0] >> shift, place.steps[2] >> shift};
}

} // namespace

Grid::Cell Grid::cell_of(const std::string& world, const Place& place, double range) {
    return cell_at(world, place, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(range + slack))));
}

void Grid::insert(const Cell& cell, Id id) {
    members_.emplace(cell, id);
    levels_.insert(cell.level);
}

void Grid::find(const std::optional<Vantage>& vantage, std::vector<Id>& ids) const {
    const auto append = [&](auto from, auto to) {
        std::for_each(from, to, [&](const auto& member) { ids.push_back(member.second); });
    };
    if (!vantage) {
        append(members_.begin(), members_.end());
        return;
    }
    for (const int level : levels_) {
        const Cell own = cell_at(vantage->world, vantage->place, level);
        for (std::int64_t x = own.x - 1; x <= own.x + 1; ++x) {
            append(members_.lower_bound({{own.world, level, x, own.z - 1}, 0}),
                   members_.lower_bound({{own.world, level, x, own.z + 2}, 0}));
        }
    }
}

} // namespace sparkwire
