#include "shared/simulation/history/grid.hpp"

#include <bit>

namespace sparkwire {
Grid::Cell Grid::cell_at(const std::string& world, const Place& place, int level) {
    const int shift = level + Place::fraction_bits;
    return {std::hash<std::string>()(world), level, place.steps[0] >> shift, place.steps[2] >> shift};
}

Grid::Cell Grid::cell_of(const std::string& world, const Place& place, double range) {
    return cell_at(world, place, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(range + slack))));
}

Grid::Entry Grid::insert(const Cell& cell, Id id) {
    Members& members = cells_[cell];
    if (members.ids.empty()) {
        members.cell = cell;
        levels_.insert(cell.level);
    }
    if (members.free.empty()) {
        members.free.push_back(members.ids.size());
        members.ids.emplace_back();
    }
    Entry entry;
    entry.members_ = &members;
    entry.index_ = members.free.back();
    members.free.pop_back();
    members.ids[entry.index_] = id;
    return entry;
}

void Grid::erase(const Entry& entry) {
    Members& members = *entry.members_;
    members.ids[entry.index_] = 0;
    members.free.push_back(entry.index_);
    if (members.free.size() == members.ids.size()) {
        cells_.erase(Cell(members.cell));
    }
}

void Grid::find(const std::optional<WorldLocation>& location, std::vector<Id>& ids) const {
    const auto append = [&](auto from, auto to) {
        std::for_each(from, to, [&](const auto& cell) {
            std::ranges::remove_copy(cell.second.ids, std::back_inserter(ids), Id{0});
        });
    };
    if (!location) {
        append(cells_.begin(), cells_.end());
        return;
    }
    for_each_row(*location, levels_, [&](const Cell& first, const Cell& end) {
        append(cells_.lower_bound(first), cells_.lower_bound(end));
    });
}

} // namespace sparkwire
