#include "shared/simulation/history/grid.hpp"

namespace sparkwire {

Grid::Cell Grid::cell_at(const std::string& world, const Place& place, int level) {
    const int shift = level + Place::fraction_bits;
    return {std::hash<std::string>()(world), level, place.steps[0] >> shift, place.steps[2] >> shift};
}

Grid::Cell Grid::cell_of(const std::string& world, const Place& place, double range) {
    return cell_at(world, place, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(range + slack))));
}

Grid::Entry Grid::insert(const Cell& cell, const EmitterHistory& emitter, double range) {
    Members& members = cells_[cell];
    members.cell = cell;
    levels_ |= Levels{1} << cell.level;
    if (members.vacant.empty()) {
        members.vacant.push_back(members.all.size());
        members.all.emplace_back();
        members.held.set(members.all.size() * (sizeof(Listing) + sizeof(std::size_t)));
    }
    Entry entry;
    entry.members_ = &members;
    entry.index_ = members.vacant.back();
    members.vacant.pop_back();
    const bool is_fixed = emitter.start.anchor == 0 && emitter.path.empty() && !emitter.start.target;
    members.all[entry.index_] = {emitter.start.id, emitter.start.place, range,
                                 is_fixed ? Listing::Kind::fixed : Listing::Kind::moving};
    return entry;
}

void Grid::erase(const Entry& entry) {
    Members& members = *entry.members_;
    members.all[entry.index_].kind = Listing::Kind::vacant;
    members.vacant.push_back(entry.index_);
    if (members.vacant.size() == members.all.size()) {
        cells_.erase(Cell(members.cell));
    }
}

template <class Test>
void Grid::Members::find(const Test& test, std::vector<Id>& ids) const {
    for (const Listing& listing : all) {
        if (listing.kind == Listing::Kind::fixed ? test(listing) : listing.kind == Listing::Kind::moving) {
            ids.push_back(listing.id);
        }
    }
}

void Grid::find_cells(const WorldLocation& location, std::vector<const Members*>& found) const {
    for_each_cell(location, levels_, [&](const Cell& cell) {
        if (const auto listed = cells_.find(cell);
            listed != cells_.end() && std::ranges::count(found, &listed->second) == 0) {
            found.push_back(&listed->second);
        }
    });
}

void Grid::find(const std::optional<WorldLocation>& location, std::vector<Id>& ids) const {
    if (!location) {
        for (const auto& [cell, members] : cells_) {
            members.find([](const Listing& /*any*/) { return true; }, ids);
        }
        return;
    }
    std::vector<const Members*> near;
    find_cells(*location, near);
    for (const Members* members : near) {
        members->find(
            [&](const Listing& one) { return one.place.is_within(one.range + slack, location->place); }, ids);
    }
}

void Grid::find_crossed(const WorldLocation& from, const WorldLocation& to, double margin,
                        std::vector<Id>& ids) const {
    const auto is_crossed = [&](const Listing& one) {
        const auto ends_between = [&](double range) {
            return one.place.is_within(range, from.place) != one.place.is_within(range, to.place);
        };
        return ends_between(one.range + margin) || ends_between(one.range + 2 * margin);
    };
    std::vector<const Members*> near;
    find_cells(from, near);
    find_cells(to, near);
    for (const Members* members : near) {
        members->find(is_crossed, ids);
    }
}

} // namespace sparkwire
